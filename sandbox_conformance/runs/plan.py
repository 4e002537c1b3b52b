"""Turns options and config into a plan: what runs, and what decides the exit code."""

import dataclasses
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from ..apis import ADAPTERS
from ..apis.adapter import FAILOVER, LEASE_RELEASE, LOAD
from ..apis.templates import read_pod_template
from ..bundled import FEATURES
from ..cluster import ClusterChoice, load_crds
from ..engine.finding import feature_files
from ..engine.kind_check import check_against_kinds
from ..engine.scenario import Scenario
from ..engine.secrecy import blank_command
from ..engine.sharing import apis_in_view, apis_without_clashes, specification_of
from ..errors import UsageError, unknown
from ..gateway.roles import load_rules
from ..kube.transport import Obj
from .claims import claims_of, claims_of_reference, excluded_by
from .config import Config, load_config
from .deploying import command_for, way_of, why_not
from .implementation import Implementation, old_build, users_command
from .jobs import Job, Rounds
from .known_failures import match_known_failures
from .options import Options
from .reference import mutants_of
from .rerunning import Rerun
from .selection import Selection, check_features
from .shaping import shape_of_option
from .shares import Share
from .sources import covered_apis, nameable_scenarios, read_catalog


class RunPlan:
    """What a run will play and claim. Raises UsageError for bad options, config or feature files."""

    def __init__(
        self,
        options: Options,
        collected: Sequence[Path] | None = None,
        shared_for: Sequence[str] = (),
        config: Config | None = None,
        callers: Sequence[Path] = (),
        kept: Collection[str] | None = None,
    ) -> None:
        """Under plain pytest, `collected` are the files that it found; shared ones are for `shared_for`.

        `config` is for a caller that has read it already, since it may be a pipe. `callers` are the test
        modules that brought the config's own feature files in. `kept` are the jobs that its filters left.
        """
        self.config = config or read_config(options)
        _check_combination(options)
        self.implementation = _implementation(options, self.config)
        self.cluster = ClusterChoice(options.cluster, options.kubeconfig, options.context)
        self.selection = Selection(options.feature, options.only)
        self.rounds = rounds_of(options)
        self.rerun = Rerun(
            _subject_flags(options, self.config),
            [*options.paths, *callers],
            under_pytest=collected is not None,
        )
        self.rules = load_rules(options.rbac) if options.rbac else None
        self.request_delay = options.request_delay / 1000
        """Seconds for which the gateway holds each of the controller's requests."""
        self.shape = shape_of_option(options.load, self.config.load)
        self.pod_template = read_pod_template(self.config.template) if self.config.template else None
        named = options.api or self.config.api
        own_crds = options.crds or self.config.crds
        is_shared_cluster = options.cluster == "existing" and not (named or own_crds)
        in_view = apis_without_clashes() if is_shared_cluster else apis_in_view(named)
        self.has_whole_catalog = not options.paths and collected is None
        is_played = self.selection.takes if self.selection.filters else None
        self.catalog = read_catalog(self.config, options.paths, shared_for or in_view, collected, is_played)
        self.own_crds = load_crds(own_crds) if own_crds else []
        self.apis = self._candidate_apis(named, in_view, own_crds)
        check_features("--claim", options.claim, self.apis, self.config.features)
        check_features("--feature", options.feature, self.apis, self.config.features)
        check_features(f"{self.config.path}: claims", self.config.claims, self.apis, self.config.features)
        self._asked = {*options.claim, *options.feature, *self.config.claims, *[LOAD] * bool(options.load)}
        scenarios = [scenario for scenario in self.catalog.scenarios if scenario.api in self.apis]
        self.selection.check_ids(scenarios)
        opt_ins = {
            name for api in self.apis for name, each in ADAPTERS[api].features.items() if each.is_opt_in
        }
        if options.explores:  # which plays each workload hundreds of times
            self._asked -= opt_ins
        self._asked |= {name for name in opt_ins if self.selection.aims_at(name, scenarios)}
        unchecked = [each for each in scenarios if not each.path.is_relative_to(FEATURES)]  # `lint` has ours
        check_against_kinds(unchecked, self.catalog.step_files, self.own_crds, options.cluster)
        nameable = self.catalog.scenarios
        if nameable and self.config.known_failures and not self.has_whole_catalog:
            nameable = nameable_scenarios(self.config, in_view) + nameable
        self.known_failures = match_known_failures(self.config, nameable) if nameable else {}
        wanted = {scenario.api for scenario in scenarios if self.selection.takes(scenario)}
        self.jobs: list[Job] = []
        self.share: Share | None = None
        self.narrow([api for api in self.apis if api in wanted] or self.apis)
        if options.shard:
            self.share = Share(options.shard, self.jobs, kept)
            self.jobs = self.share.among(self.jobs)
        for api in self.apis if self.pod_template else ():
            if not ADAPTERS[api].pod_templates:
                raise UsageError(f"{self.config.path}: template: no kind of {api} has a pod template")
        if self.has_whole_specification and not self.selection.filters and self._unchecked_claims:
            raise UsageError(
                f"{self.config.path}: the feature {self._unchecked_claims[0]} is claimed, but no scenario "
                f"of {' or '.join(self.apis)} has it; list its feature files under featurePaths"
            )
        if options.attach and len(self.jobs) != 1:
            raise UsageError(
                "--attach runs one scenario; name it with --only, and a row of an Outline as ID.ROW"
            )

    def narrow(self, apis: Iterable[str]) -> None:
        """Limits the plan to these APIs, and works out its claims and jobs.

        Called again once the canary has shown which APIs the controller serves.
        """
        self.apis = list(apis)
        read = {(scenario.api, scenario.path) for scenario in self.catalog.scenarios}
        owed = {(api, file) for api in self.apis for file in feature_files(specification_of([api]))}
        has_own = set(feature_files(self.config.feature_paths)) <= {file for _, file in read}
        # Shorter waits check less than the specification asks.
        self.has_whole_specification = owed <= read and has_own and self.config.timing_scale >= 1
        selected = [s for s in self.catalog.scenarios if s.api in self.apis and self.selection.takes(s)]
        selected = list(filter(self._is_opted_into, selected))
        chosen = list(filter(self.selection.names, selected))
        matched = selected if self.selection.only else []
        self.claims = {
            api: claims_of(
                api, self.catalog.features_of(api), self._asked, chosen, matched, self._default_claims(api)
            )
            for api in self.apis
        }
        self.jobs = [
            dataclasses.replace(self.job(scenario, mutant), repetition=number)
            for scenario in selected
            for mutant, number in self.rounds.of(scenario)
        ]
        self.jobs_of_all_shards = self.jobs
        if self.share:
            self.jobs = self.share.among(self.jobs)

    @property
    def crds(self) -> list[Obj]:
        return crds_for(self.apis, self.own_crds)

    @property
    def is_filtered(self) -> bool:
        """Whether the run leaves something out. For a shard, whether all shards together do."""
        if self.share and self.share.is_filtered:
            return True
        return self.selection.filters or not self.has_whole_specification or bool(self._unchecked_claims)

    @property
    def _unchecked_claims(self) -> list[str]:
        """The user's own features that are claimed but have no scenario, and so would hold unchecked."""
        checked = {name for each in self.catalog.scenarios if each.api in self.apis for name in each.features}
        return sorted(self._asked.intersection(self.config.features) - checked)

    def decides(self, scenario: Scenario) -> bool:
        return set(scenario.features) <= self.claims[scenario.api]

    def job(self, scenario: Scenario, mutant: str | None) -> Job:
        features, claims = self.catalog.features_of(scenario.api), self.claims[scenario.api]
        excluded = (excluded_by(features, claims) - claims).intersection(scenario.features)
        if excluded and not self.rounds.all_mutants:
            return Job(scenario, None, mutant, skip=f"a claimed feature excludes {excluded.pop()}")
        way = way_of(scenario)
        if why := why_not(self.implementation, scenario.api, way):
            return Job(scenario, None, mutant, skip=why)
        active = (claims - excluded_by(features, set(scenario.features))) | set(scenario.features)
        flags = [flag for name in sorted(active) for flag in features[name].reference_flags]
        return Job(scenario, command_for(self.implementation, scenario.api, way, mutant, flags), mutant)

    def _is_opted_into(self, scenario: Scenario) -> bool:
        features = self.catalog.features_of(scenario.api)
        unasked = any(features[name].is_opt_in and name not in self._asked for name in scenario.features)
        return not unasked or self.rounds.all_mutants or self.selection.names(scenario)

    def _default_claims(self, api: str) -> set[str]:
        if not self.implementation.is_reference:
            return set()
        # Roles that were written for one replica have no Lease.
        elects = self.rules is None and not why_not(self.implementation, api, FAILOVER)
        return claims_of_reference(api, left_out=() if elects else (FAILOVER, LEASE_RELEASE))

    def _candidate_apis(
        self, named: str | None, in_view: Sequence[str], crd_source: Path | None
    ) -> list[str]:
        """The APIs that the run may judge.

        One beyond the defaults counts only if the user names it, or gives scenarios for it.
        """
        apis = list(dict.fromkeys([*in_view, *(each.api for each in self.catalog.scenarios)]))
        if mutant := self.rounds.mutant:
            owners = [api for api in apis if mutant in mutants_of(api)]
            if not owners:
                raise UsageError(
                    unknown("mutant", mutant, (name for api in apis for name in mutants_of(api)))
                )
            if named and named not in owners:
                raise UsageError(f"the mutant {mutant} belongs to {owners[0]}, not to {named}")
            named = named or owners[0]
        apis = [named] if named else apis
        return covered_apis(apis, self.own_crds, crd_source) if crd_source else apis


def rounds_of(options: Options) -> Rounds:
    return Rounds(options.mutant, options.all_mutants, options.listed_pairs, options.repeat)


def crds_for(apis: Iterable[str], own: Sequence[Obj] = ()) -> list[Obj]:
    return list(own) or [crd for api in apis for crd in load_crds(ADAPTERS[api].fixtures / "crds")]


def read_config(options: Options) -> Config:
    if options.api:
        ADAPTERS.check_name(options.api, "--api")
    return load_config(options.config, options.api) if options.config else Config()


def _subject_flags(options: Options, config: Config) -> list[str]:
    """The flags that say what is judged, and on which cluster, with secrets blanked for the report."""
    command, old = (
        each and blank_command(each, config.env) for each in (options.controller, options.upgrade_from)
    )
    names = (
        "config",
        "controller",
        "upgrade_from",
        "crds",
        "cluster",
        "kubeconfig",
        "context",
        "rbac",
        "request_delay",
        "load",
    )
    return dataclasses.replace(options, controller=command, upgrade_from=old).as_arguments(*names)


def _implementation(options: Options, config: Config) -> Implementation:
    command = None if options.attach else users_command(options.controller, config)
    old = None if options.attach else old_build(options.upgrade_from, config)
    implementation = Implementation(
        command, options.attach, options.mutant, config.implementation, old, config.leader_election
    )
    if not implementation.is_reference and (options.mutant or options.all_mutants):
        raise UsageError(
            "mutants are variants of the reference controller; leave out the controller's command"
        )
    return implementation


def _check_combination(options: Options) -> None:
    given = [bool(options.kubeconfig), bool(options.context)]
    if options.cluster == "existing" and not all(given):
        raise UsageError("--cluster existing needs both --kubeconfig FILE and --context NAME")
    if options.cluster != "existing" and any(given):
        raise UsageError("--kubeconfig and --context are for --cluster existing")
    if options.attach and options.shard:
        raise UsageError("--attach runs one scenario; leave out --shard")
    if options.attach and (options.controller or options.mutant):
        raise UsageError(
            "--attach waits for a controller that you start; leave out --controller and --mutant"
        )
