"""Checks the manifests and field paths of scenarios against the kinds that a run serves."""

import functools
from collections.abc import Sequence
from pathlib import Path

from ..apis import ADAPTERS
from ..apiserver.dry_run import DryRun
from ..cluster import load_crds
from ..errors import UsageError, unknown
from ..kube import paths
from ..kube.resources import CRDS, Resource
from ..kube.transport import ApiError, Obj
from . import accepting
from .manifest_steps import Manifest
from .scenario import Scenario
from .served_kinds import ServedKinds
from .sharing import specification_of
from .vocabulary import BoundStep, Vocabulary

_OUR_CRDS = "; these are the suite's own CRDs, and --crds gives yours"


def check_against_kinds(
    scenarios: Sequence[Scenario], step_files: Sequence[Path], own_crds: Sequence[Obj], cluster: str = "kwok"
) -> None:
    """Raises UsageError. Without `own_crds`, each API's are the suite's.

    The specification is played whatever a user's CRDs lack: that is for its failures to show.
    """
    problems = []
    for api in dict.fromkeys(scenario.api for scenario in scenarios):
        vocabulary, checker = Vocabulary(api, step_files), _Checker(api, own_crds, cluster)
        exempt = specification_of([api]) if own_crds else []
        for scenario in scenarios:
            if scenario.api != api or any(map(scenario.path.is_relative_to, exempt)):
                continue
            checker.begin_scenario()
            for step in scenario.steps:
                try:
                    checker.check(vocabulary.bind(step))
                except ValueError as error:
                    path = scenario.path
                    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
                    problems.append(f"{shown}:{step.line}: {error}")
    if problems:
        raise UsageError("\n".join(dict.fromkeys(problems)))


class _Checker:
    def __init__(self, api: str, own_crds: Sequence[Obj], cluster: str) -> None:
        self._crds = own_crds or load_crds(ADAPTERS[api].fixtures / "crds")
        self._hint = "" if own_crds else _OUR_CRDS
        self._kinds = ServedKinds(ADAPTERS[api], self._crds)
        self._cluster = cluster
        self._applied: set[str] = set()

    def begin_scenario(self) -> None:
        self._applied.clear()

    def check(self, step: BoundStep) -> None:
        """Raises ValueError."""
        if step.manifest:
            self._check_manifest(step.manifest)
        known = {*(kind.kind for kind in self._kinds.all), *self._applied}
        for ref in accepting.refs(
            [*step.values, *(each.of for each in step.fields.references)] if step.fields else step.values
        ):
            if not ref.resource.plural and ref.noun not in known:
                raise ValueError(unknown("kind", ref.noun, known))
        # A retired phrase stays valid whatever a CRD lacks.
        if step.fields and not step.is_reworded:
            try:
                step.fields.check_against(self._kinds.schema)
            except ValueError as error:
                is_ours = "unknown field" in str(error) and not step.fields.resource.built_in
                raise ValueError(f"{error}{self._hint * is_ours}") from None

    def _check_manifest(self, manifest: Manifest) -> None:
        for named, obj in manifest.objects:
            self._applied.add(named.kind)
            if problem := self._problem_with(named, obj):
                raise ValueError(f"{manifest.source}: {named.kind} {obj['metadata']['name']}: {problem}")

    def _problem_with(self, named: Resource, obj: Obj) -> str | None:
        kind = self._kinds.find(named)
        if kind not in self._kinds.all or kind is None:
            return self._why_unserved(named)
        if kind == CRDS:
            return "give CRDs with --crds, since the scenarios of a run share them"
        if not kind.namespaced:
            return "a cluster-wide object would reach into other scenarios"
        # Namespace and owners are yet to be those of the scenario.
        refusal = self._dry_run.refusal(
            kind, paths.merged(obj, {"metadata": {"namespace": None, "ownerReferences": None}})
        )
        return refusal and refusal + self._hint * ("unknown field" in refusal and not kind.built_in)

    def _why_unserved(self, named: Resource) -> str | None:
        if self._cluster == "existing":
            return None
        if other := next((each for each in self._kinds.all if each.kind == named.kind), None):
            return f"its apiVersion is {named.api_version}, and the run serves it as {other.api_version}"
        if not named.built_in:
            return unknown("kind", named.kind, (each.kind for each in self._kinds.all)) + self._hint
        return (
            "the fake API server lacks this kind; use --cluster kwok" if self._cluster == "embedded" else None
        )

    @functools.cached_property
    def _dry_run(self) -> DryRun:
        try:
            return DryRun(self._crds)
        except ApiError as error:
            raise UsageError(f"the API server refuses a CRD: {error.message}") from None
