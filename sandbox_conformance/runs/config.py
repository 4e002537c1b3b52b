"""The config file: what an implementation says about itself."""

import math
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..apis import ADAPTERS, DEFAULT_APIS, ConfigKey, Feature
from ..engine.finding import feature_files, is_feature_name
from ..engine.tags import is_reserved
from ..errors import UsageError
from ..inputs import read_yaml
from ..schemas import load_schema, validate
from ..shapes import Shape
from .shaping import shape_of

CONFIG_VERSION = 1
_TEXT_KEYS = (
    "implementation",
    "command",
    "env",
    "crds",
    "template",
    "features",
    "featurePaths",
    "upgradeFrom",
    "leaderElection",
    "acceptedChanges",
)
_FEATURE_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,99}")


@dataclass(frozen=True)
class KnownFailure:
    scenario: str
    reason: str
    step: str | None = None
    invariant: str | None = None
    intermittent: bool = False
    also_breaks: Sequence[str] = ()

    @property
    def where(self) -> str:
        return " ".join((self.step or self.invariant or "").split())


@dataclass(frozen=True)
class LeaderElection:
    args: Sequence[str] = field(default=(), repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    needs_namespace_file: bool = False


@dataclass(frozen=True)
class Config:
    path: Path | None = None
    implementation: Mapping[str, str] = field(default_factory=dict)
    api: str | None = None
    command: str | Sequence[str] | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    crds: Path | None = None
    template: Path | None = None
    features: Mapping[str, Feature] = field(default_factory=dict)
    feature_paths: Sequence[Path] = ()
    claims: Sequence[str] = ()
    timing_scale: float = 1.0
    known_failures: Sequence[KnownFailure] = ()
    accepted_changes: Sequence[tuple[str, str]] = ()
    """For `review`: the id of each scenario whose change is intended, with the reason."""
    api_settings: Mapping[str, Any] = field(default_factory=dict)
    upgrade_from: str | Sequence[str] | None = None
    leader_election: LeaderElection | None = None
    load: Shape = field(default_factory=Shape)

    @property
    def controller_keys(self) -> list[str]:
        """The config keys that are set and that make sense only for a controller of the user's."""
        own: dict[str, object] = {"implementation": self.implementation, "env": self.env, "crds": self.crds}
        own |= {"upgradeFrom": self.upgrade_from, "leaderElection": self.leader_election}
        return [*(key for key, value in own.items() if value), *self.api_settings]


def config_schema(api: str | None) -> dict[str, Any]:
    own = {key: {"description": each.description, **each.schema} for key, each in _api_keys(api).items()}
    schema = load_schema("config")
    return {**schema, "properties": schema["properties"] | own}


def _api_keys(api: str | None) -> dict[str, ConfigKey]:
    """The config keys that adapters add. The default APIs' are always valid: a config may serve several."""
    apis = [*DEFAULT_APIS, *filter(None, [api])]
    return {key: each for name in apis for key, each in ADAPTERS[name].config_keys.items()}


def load_config(path: Path, api: str | None = None) -> Config:
    """Reads and validates a config file. `api` is the one that an option names in place of the file's.

    Several YAML documents are read as one. A key with nothing after it counts as absent.
    """
    values: dict[str, Any] = {}
    for document in read_yaml(path, _TEXT_KEYS):
        if not isinstance(document, dict):
            raise UsageError(
                f"{path}: expected `key: value` lines, as `sandbox-conformance init` writes them"
            )
        if repeated := values.keys() & document.keys():
            raise UsageError(f"{path}: the key {repeated.pop()!r} is set in two YAML documents")
        if document.get("command", "absent") is None:  # or the reference would be certified in its place
            raise UsageError(f"{path}: command: the command is empty")
        values |= {key: value for key, value in document.items() if value is not None}
    if not values:
        raise UsageError(f"{path}: the file sets nothing")
    version = values.get("configVersion", CONFIG_VERSION)
    if isinstance(version, int) and version > CONFIG_VERSION:
        raise UsageError(
            f"{path}: configVersion {version} is newer than this release reads; upgrade the suite"
        )
    if not api and isinstance(named := values.get("api"), str) and named:
        ADAPTERS.check_name(api := named, path)
    if isinstance(values.get("features"), list):
        raise UsageError(
            f"{path}: features: expected `name: summary` lines; "
            "folders go under featurePaths, and the features that must pass under claims"
        )
    validate(values, config_schema(api), path)
    if math.isnan(values.get("timingScale", 1)):
        raise UsageError(f"{path}: timingScale: must be a number")
    return Config(
        path=path,
        implementation=values.get("implementation", {}),
        api=values.get("api"),
        command=values.get("command"),
        env=values.get("env", {}),
        crds=_beside(path, values["crds"]) if "crds" in values else None,
        template=_beside(path, values["template"]) if "template" in values else None,
        features=_own_features(path, values.get("features", {}), api),
        feature_paths=_feature_paths(path, values.get("featurePaths", [])),
        claims=values.get("claims", ()),
        timing_scale=values.get("timingScale", 1.0),
        known_failures=[_known_failure(**entry) for entry in values.get("knownFailures", ())],
        accepted_changes=[(each["scenario"], each["reason"]) for each in values.get("acceptedChanges", ())],
        api_settings={key: values[key] for key in _api_keys(api) if key in values},
        upgrade_from=values.get("upgradeFrom"),
        leader_election=_leader_election(path, values.get("leaderElection")),
        load=shape_of(values.get("load", {}), f"{path}: load"),
    )


def split_words(words: str | Sequence[str], source: str) -> list[str]:
    try:
        return shlex.split(words) if isinstance(words, str) else list(words)
    except ValueError as error:
        raise UsageError(f"{source}: {error}") from None


def _leader_election(path: Path, values: Mapping[str, Any] | None) -> LeaderElection | None:
    if values is None:
        return None
    args = split_words(values.get("args", ()), f"{path}: leaderElection: args")
    return LeaderElection(args, values.get("env", {}), "namespaceFrom" in values)


def _beside(config: Path, name: str) -> Path:
    return config.parent / os.path.expanduser(name)  # noqa: PTH111 (Path raises for an unknown user)


def _own_features(path: Path, summaries: Mapping[str, str], api: str | None) -> dict[str, Feature]:
    for name in map(str, summaries):
        source = f"{path}: features: {name!r}"
        if not _FEATURE_NAME.fullmatch(name) or name not in summaries:
            raise UsageError(f"{source} must be in lower-case letters, digits and dashes")
        for each in (*filter(None, [api]), *DEFAULT_APIS):
            if name in ADAPTERS[each].features:
                raise UsageError(f"{source} is already a feature of {each}; give yours another name")
        if is_reserved(name):
            raise UsageError(f"{source} is already a pytest marker; give the feature another name")
    return {name: Feature(" ".join(summary.split())) for name, summary in summaries.items()}


def _feature_paths(path: Path, names: str | Sequence[str]) -> list[Path]:
    paths = [_beside(path, name) for name in ([names] if isinstance(names, str) else names)]
    try:
        feature_files(paths)
    except UsageError as error:
        raise UsageError(f"{path}: featurePaths: {error}") from None
    for each in paths:
        if not (each.is_dir() or is_feature_name(each)):
            raise UsageError(f"{path}: featurePaths: {each}: neither a .feature file nor a folder")
    return [each.resolve() for each in paths]


def _known_failure(**entry: Any) -> KnownFailure:
    return KnownFailure(also_breaks=entry.pop("alsoBreaks", ()), **entry)
