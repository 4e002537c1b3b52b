"""Checks the manifests and field paths of scenarios against the kinds that a run serves."""

from collections.abc import Sequence
from pathlib import Path

from ..apis import ADAPTERS
from ..cluster import load_crds
from ..errors import UsageError, unknown
from ..kube.transport import Obj
from . import accepting
from .catalog import is_specified, shown
from .object_check import ObjectCheck
from .scenario import Scenario
from .served_kinds import ServedKinds
from .vocabulary import BoundStep, Vocabulary

_OUR_CRDS = "; these are the suite's own CRDs, and --crds gives yours"


def check_against_kinds(
    scenarios: Sequence[Scenario], step_files: Sequence[Path], own_crds: Sequence[Obj], cluster: str = "kwok"
) -> None:
    """Raises UsageError for manifests and field paths that do not fit `own_crds`, or else the suite's CRDs.

    With `own_crds`, the specification's scenarios are not checked: their failures show what the CRDs lack.
    """
    problems = []
    for api in dict.fromkeys(scenario.api for scenario in scenarios):
        vocabulary, checker = Vocabulary(api, step_files), _Checker(api, own_crds, cluster)
        for scenario in scenarios:
            if scenario.api != api or (own_crds and is_specified(scenario)):
                continue
            checker.begin_scenario()
            for step in scenario.steps:
                try:
                    checker.check(vocabulary.bind(step))
                except ValueError as error:
                    problems.append(f"{shown(scenario.path)}:{step.line}: {error}")
    if problems:
        raise UsageError("\n".join(dict.fromkeys(problems)))


class _Checker:
    def __init__(self, api: str, own_crds: Sequence[Obj], cluster: str) -> None:
        crds = own_crds or load_crds(ADAPTERS[api].fixtures / "crds")
        self._hint = "" if own_crds else _OUR_CRDS
        self._kinds = ServedKinds(ADAPTERS[api], crds)
        self._objects = ObjectCheck(ADAPTERS[api], crds, cluster, self._hint)
        self._applied: set[str] = set()

    def begin_scenario(self) -> None:
        self._applied.clear()

    def check(self, step: BoundStep) -> None:
        """Raises ValueError if the step's manifest, kinds or field paths do not fit the served kinds."""
        if manifest := step.manifest:
            for kind, obj in manifest.objects:
                self._applied.add(kind.kind)
                if problem := self._objects.problem_with(kind, obj):
                    raise ValueError(f"{manifest.source}: {kind.kind} {obj['metadata']['name']}: {problem}")
        known = {*(kind.kind for kind in self._kinds.all), *self._applied}
        others = [each.of for each in step.fields.references] if step.fields else []
        for ref in accepting.refs([*step.values, *others]):
            if not ref.resource.plural and ref.noun not in known:
                raise ValueError(unknown("kind", ref.noun, known))
        # A retired phrase stays valid whatever a CRD lacks.
        if step.fields and not step.is_reworded:
            try:
                step.fields.check_against(self._kinds.schema)
            except ValueError as error:
                is_custom = "unknown field" in str(error) and not step.fields.resource.built_in
                raise ValueError(f"{error}{self._hint * is_custom}") from None
