"""The options of a run. The command line and pytest both take them from here."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ..errors import unknown
from .shards import Shard, parse_shard

DEFAULT_OUT = Path("conformance-report")
DEFAULT_REVIEW_OUT = Path("conformance-review")
OWN_COMMAND = "--conformance-command"
"""The pytest flag that `run` and `mutants` set, under which every feature file is ours and must be played."""
OWN_PATH = "--conformance-path"
"""The pytest flag for their feature paths. In an argument, pytest would give `[`, `::` and `@` a meaning."""


@dataclass
class Options:
    paths: list[Path] = field(default_factory=list)
    config: Path | None = None
    api: str | None = None
    controller: str | None = None
    upgrade_from: str | None = None
    crds: Path | None = None
    cluster: str = "embedded"
    kubeconfig: Path | None = None
    context: str | None = None
    claim: list[str] = field(default_factory=list)
    feature: list[str] = field(default_factory=list)
    only: list[str] = field(default_factory=list)
    mutant: str | None = None
    all_mutants: bool = False
    listed_pairs: bool = False
    jobs: int | None = None
    repeat: int = 1
    shard: Shard | None = None
    rbac: Path | None = None
    request_delay: int = 0
    load: list[str] = field(default_factory=list)
    explores: bool = False
    attach: bool = False
    hold_on_failure: bool = False
    out: Path | None = None

    @classmethod
    def read(cls, namespace: argparse.Namespace, paths: list[Path]) -> "Options":
        given = {each.name: getattr(namespace, f"conformance_{each.name}", None) for each in fields(cls)}
        return cls(paths=paths, **{name: value for name, value in given.items() if value is not None})

    def as_arguments(self, *names: str) -> list[str]:
        """The command-line flags that reproduce the named options, or by default all of them."""
        arguments = []
        for name in names or FLAGS:
            value = getattr(self, name)
            if value != getattr(Options(), name):
                flag = "--" + name.replace("_", "-")
                values = value if isinstance(value, list) else [value]
                arguments += [flag if each is True else f"{flag}={each}" for each in values]
        return arguments


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def one_of(what: str, *valid: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if text not in valid:
            raise argparse.ArgumentTypeError(unknown(what, text, valid))
        return text

    return check


FLAGS: dict[str, dict[str, Any]] = {
    "config": {
        "type": Path,
        "metavar": "FILE",
        "help": "a config file, as `init` writes it; options override it",
    },
    "api": {
        "metavar": "API",
        "help": "the API to certify (default: each default API that is served)",
    },
    "controller": {
        "metavar": "CMD",
        "help": "the controller's command, with {kubeconfig} in it (default: the reference controller)",
    },
    "upgrade_from": {
        "metavar": "CMD",
        "help": "the command of an older build, for the features upgrade and downgrade",
    },
    "crds": {
        "type": Path,
        "metavar": "PATH",
        "help": "a file or folder with the implementation's own CRDs (default: the suite's)",
    },
    "cluster": {
        "type": one_of("cluster", "embedded", "kwok", "existing"),
        "metavar": "KIND",
        "help": "embedded (default), kwok or existing",
    },
    "kubeconfig": {"type": Path, "metavar": "FILE", "help": "for --cluster existing"},
    "context": {"metavar": "NAME", "help": "for --cluster existing"},
    "claim": {"action": "append", "metavar": "FEATURE", "help": "a feature whose scenarios must pass"},
    "feature": {"action": "append", "metavar": "FEATURE", "help": "run only this feature, and claim it"},
    "only": {
        "action": "append",
        "metavar": "ID",
        "help": "run only this scenario, or those that a glob fits, and claim their features",
    },
    "mutant": {"metavar": "NAME", "help": "run the reference controller with this bug"},
    "all_mutants": {"action": "store_true", "help": argparse.SUPPRESS},
    "listed_pairs": {"action": "store_true", "help": argparse.SUPPRESS},
    "jobs": {
        "type": positive,
        "metavar": "N",
        "help": "scenarios at once (default: as many as the cores keep up with)",
    },
    "repeat": {
        "type": positive,
        "metavar": "N",
        "help": "run each scenario N times, and mark the flaky ones",
    },
    "shard": {"type": parse_shard, "metavar": "K/N", "help": "play only the Kth of N shares, such as 2/4"},
    "rbac": {
        "type": Path,
        "metavar": "FILE",
        "help": "enforce the controller's roles, and name what is missing",
    },
    "request_delay": {
        "type": positive,
        "metavar": "MS",
        "help": "hold each of the controller's requests for so many milliseconds",
    },
    "load": {
        "action": "append",
        "metavar": "SHAPE",
        "help": "claim the feature load, in this shape: small, presubmit, or nodes=N,pool=N,rate=N,seconds=N",
    },
    "attach": {
        "action": "store_true",
        "help": "with --only: wait for a controller that you start, without deadlines; certifies nothing",
    },
    "hold_on_failure": {"action": "store_true", "help": "keep a failed scenario's cluster up for kubectl"},
    "out": {"type": Path, "metavar": "DIR", "help": f"where the reports go (default: {DEFAULT_OUT})"},
}


def add_flags(add: Callable[..., object], *names: str) -> None:
    """Defines the named flags, or all of them. `add` is argparse's add_argument or pytest's addoption."""
    for name in names or FLAGS:
        add("--" + name.replace("_", "-"), dest=f"conformance_{name}", default=None, **FLAGS[name])
