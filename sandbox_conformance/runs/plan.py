"""From options and config to the list of what runs, and what decides the exit code."""

import dataclasses
import functools
import os
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..apis import ADAPTERS, Adapter
from ..bundled import FEATURES, FIXTURES
from ..cluster import load_crds
from ..engine.catalog import Catalog, load_catalog
from ..engine.controller import Command
from ..engine.finding import feature_files
from ..engine.scenario import Scenario
from ..engine.secrecy import blank_command
from ..errors import UsageError, unknown
from ..gateway.roles import load_rules
from ..kube import objects
from ..kube.transport import Obj
from ..reports.folder import file_name
from .claims import claims_of, excluded_by
from .config import Config, KnownFailure, load_config
from .known_failures import match_known_failures
from .options import MARKER, Options
from .subject import mutants, proving_mutants, reference_command, users_command

SUBJECT_FLAGS = (
    "config",
    "controller",
    "crds",
    "cluster",
    "kubeconfig",
    "context",
    "rbac",
    "request_delay",
    "mutant",
)
"""Those that say what is judged, and on which cluster."""


@dataclass(frozen=True)
class Job:
    scenario: Scenario
    command: Command | None
    mutant: str | None = None
    skip: str = ""
    """Why it is not run."""
    repetition: int = 1

    @property
    def name(self) -> str:
        return job_name(self.scenario, self.mutant, self.repetition)

    def evidence_files(self, names: Iterable[str]) -> list[str]:
        """Their places in the output folder."""
        return [f"evidence/{file_name(self.name)}/{name}" for name in names]


def job_name(scenario: Scenario, mutant: str | None, repetition: int) -> str:
    name = f"{scenario.id}[{mutant}]" if mutant else scenario.id
    return name if repetition == 1 else f"{name}#{repetition}"


def playings(scenario: Scenario, options: Options) -> list[tuple[str | None, int]]:
    """The mutant and the repetition, for each time that the scenario is played."""
    if not options.all_mutants:
        return [(options.mutant, number) for number in range(1, options.repeat + 1)]
    return [
        (mutant.name, 1)
        for mutant in mutants().values()
        if options.mutant in (None, mutant.name)
        and any(map(scenario.is_named_by, mutant.caught_by))
        and (not options.listed_pairs or mutant.name in proving_mutants().get(scenario.id, ()))
    ]


class Plan:
    """Raises UsageError for anything wrong with the options, the config or the feature files."""

    def __init__(self, options: Options, collected: Sequence[Path] | None = None) -> None:
        """Under plain pytest, `collected` are the feature files that it found."""
        self.options = options
        self._under_pytest = collected is not None
        self.config = load_config(options.config) if options.config else Config()
        _check_combination(options)
        self.command = None if options.attach else users_command(options, self.config)
        self.is_reference = self.command is None and not options.attach
        self.rules = load_rules(options.rbac) if options.rbac else None
        if not self.is_reference and (options.mutant or options.all_mutants):
            raise UsageError(
                "mutants are variants of the reference controller; leave out the controller's command"
            )
        self.catalog: Catalog = load_catalog(options.paths or [FEATURES], collected)
        own_crds = options.crds or self.config.crds
        self._own_crds = load_crds(own_crds) if own_crds else []
        self.apis = self._candidate_apis(own_crds)
        self._check_names()
        self.known_failures = self._known_failures() if self.catalog.scenarios else {}
        self.narrow(self.apis)
        if options.attach and len(self.jobs) != 1:
            raise UsageError(
                "--attach runs one scenario; name it with --only, and a row of an Outline as ID.ROW"
            )

    def narrow(self, apis: Iterable[str]) -> None:
        """Keeps to these APIs, once the canary has shown which ones the controller serves."""
        self.apis = list(apis)
        files = {scenario.path for scenario in self.catalog.scenarios}
        has_all_files = set(feature_files(FEATURES / api for api in self.apis)) <= files
        # Shorter waits check less than the specification asks.
        self.has_whole_specification = has_all_files and self.config.timing_scale >= 1
        selected = [scenario for scenario in self.catalog.scenarios if self._selects(scenario)]
        asked = {*self.options.claim, *self.options.feature, *self.config.claims}
        chosen = selected if self.options.only else []
        self.claims = {api: claims_of(ADAPTERS[api], asked, chosen, self.is_reference) for api in self.apis}
        self.jobs = [
            dataclasses.replace(self.job(scenario, mutant), repetition=number)
            for scenario in selected
            for mutant, number in playings(scenario, self.options)
        ]

    @property
    def crds(self) -> list[Obj]:
        return crds_for(self.apis, self._own_crds)

    @property
    def is_filtered(self) -> bool:
        return bool(self.options.feature or self.options.only) or not self.has_whole_specification

    def decides(self, scenario: Scenario) -> bool:
        return set(scenario.features) <= self.claims[scenario.api]

    @functools.cached_property
    def public_options(self) -> Options:
        """Without secrets, for a command that a report shows."""
        command = self.options.controller
        return dataclasses.replace(
            self.options, controller=command and blank_command(command, self.config.env)
        )

    def rerun(self, job: Job) -> str:
        """The command that runs just this job again."""
        own_file = not job.scenario.path.is_relative_to(FEATURES)
        options = dataclasses.replace(self.public_options, only=[job.scenario.id], mutant=job.mutant)
        flags = options.as_arguments(*SUBJECT_FLAGS, "only")
        paths = [os.path.relpath(path) for path in self.options.paths if own_file]
        if own_file and self._under_pytest:  # its steps may need the fixtures of a conftest.py
            return shlex.join(["pytest", "-p", "sandbox_conformance.plugin", "-m", MARKER, *paths, *flags])
        return shlex.join(["sandbox-conformance", "run", *paths, *flags])

    def _candidate_apis(self, crd_folder: Path | None) -> list[str]:
        named = self.options.api or self.config.api
        if named and named not in ADAPTERS:
            raise UsageError(
                f"{'--api' if self.options.api else self.config.path}: {unknown('API', named, ADAPTERS)}"
            )
        if self.options.mutant:
            if self.options.mutant not in mutants():
                raise UsageError(unknown("mutant", self.options.mutant, mutants()))
            api = mutants()[self.options.mutant].api
            if named not in (None, api):
                raise UsageError(f"the mutant {self.options.mutant} belongs to {api}, not to {named}")
            named = api
        apis = [named] if named else list(ADAPTERS)
        if crd_folder:
            missing = {api: _missing_crds(ADAPTERS[api], self._own_crds) for api in apis}
            apis = [api for api in apis if not missing[api]]
            if not apis:
                nearest = min(missing.values(), key=len)
                raise UsageError(f"{crd_folder}: no CRD for {' or '.join(nearest)}")
        return apis

    def _check_names(self) -> None:
        features = [name for api in self.apis for name in ADAPTERS[api].features]
        for source, names in [
            ("--claim", self.options.claim),
            ("--feature", self.options.feature),
            (f"{self.config.path}: claims", self.config.claims),
        ]:
            for name in names:
                if name not in features:
                    raise UsageError(f"{source}: {unknown('feature', name, features)}")
        scenarios = [scenario for scenario in self.catalog.scenarios if scenario.api in self.apis]
        for name in self.options.only:
            if not any(scenario.is_named_by(name) for scenario in scenarios):
                raise UsageError(f"--only: {unknown('scenario', name, (each.id for each in scenarios))}")
        if self.options.api is None:
            self.apis = [
                api for api in self.apis if any(s.api == api and self._selects(s) for s in scenarios)
            ] or self.apis

    def _known_failures(self) -> dict[str, KnownFailure]:
        scenarios = self.catalog.scenarios
        if self.config.known_failures and (self.options.paths or self._under_pytest):
            scenarios = load_catalog([FEATURES]).scenarios + scenarios
        return match_known_failures(self.config, scenarios)

    def _selects(self, scenario: Scenario) -> bool:
        only, features = self.options.only, self.options.feature
        return (
            scenario.api in self.apis
            and (not only or any(map(scenario.is_named_by, only)))
            and (not features or not set(features).isdisjoint(scenario.features))
        )

    def job(self, scenario: Scenario, mutant: str | None) -> Job:
        adapter, claims = ADAPTERS[scenario.api], self.claims[scenario.api]
        excluded = (excluded_by(adapter, claims) - claims).intersection(scenario.features)
        if excluded and not self.options.all_mutants:
            return Job(scenario, None, mutant, skip=f"a claimed feature excludes {excluded.pop()}")
        active = (claims - excluded_by(adapter, set(scenario.features))) | set(scenario.features)
        flags = [flag for name in sorted(active) for flag in adapter.features[name].reference_flags]
        command = reference_command(scenario.api, mutant, flags) if self.is_reference else self.command
        return Job(scenario, command, mutant)


def default_jobs() -> int:
    """Scenarios mostly wait, so many share a core."""
    return min(8 * (os.cpu_count() or 1), 16)


def crds_for(apis: Iterable[str], own: Sequence[Obj] = ()) -> list[Obj]:
    return list(own) or [crd for api in apis for crd in load_crds(FIXTURES / api / "crds")]


def _check_combination(options: Options) -> None:
    given = [bool(options.kubeconfig), bool(options.context)]
    if options.cluster == "existing" and not all(given):
        raise UsageError("--cluster existing needs both --kubeconfig FILE and --context NAME")
    if options.cluster != "existing" and any(given):
        raise UsageError("--kubeconfig and --context are for --cluster existing")
    if options.attach and (options.controller or options.mutant):
        raise UsageError(
            "--attach waits for a controller that you start; leave out --controller and --mutant"
        )


def _missing_crds(adapter: Adapter, crds: Sequence[Obj]) -> list[str]:
    served = {(objects.name(crd), version["name"]) for crd in crds for version in crd["spec"]["versions"]}
    wanted = ((f"{kind.plural}.{kind.group}", kind.version) for kind in adapter.required)
    return [f"{name} at {version}" for name, version in wanted if (name, version) not in served]
