"""A trial whose steps are the lines of a Python test."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..apis import CORE, Adapter
from ..history import Change, Key
from ..kube.resources import Resource
from ..kube.transport import Obj
from .scenario import Scenario, Step
from .setup import Setup
from .thens import Then
from .trial import Trial
from .world import World

_STEP = Step("Then", "then", "the test's checks hold")


class PythonTrial(Trial):
    """The trial of a Python test. The test names no API, so the history records those of all `adapters`."""

    def __init__(self, name: str, adapters: Sequence[Adapter], setup: Setup) -> None:
        super().__init__(Scenario(name, adapters[0].name, (CORE,), name, name, (_STEP,), Path()), setup)
        self._served = adapters
        # There is no step to wait for: the test has been played by the time that it is judged.
        self._played = 1

    def _make_world(self) -> World:
        return _PythonWorld(self._open_rig(self._served, namespaces=2), self._served[0], (CORE,))

    def _adapters(self, history: Sequence[Change]) -> Sequence[Adapter]:
        kinds = {change.resource for change in history}
        return [each for each in self._served if not kinds.isdisjoint(each.nouns.values())] or self._served


class _PythonWorld(World):
    """The World of a Python test. A write after a check begins a new span, as a When after a Then does."""

    _has_checked = False

    def judge(self, then: Then) -> None:
        self._has_checked = True
        with self.lookups.noting_misses():
            super().judge(then)

    def create(self, resource: Resource, key: Key, obj: Obj) -> None:
        self._end_checks()
        super().create(resource, key, obj)

    def patch(self, resource: Resource, key: Key, patch: Obj, subresource: str = "") -> None:
        self._end_checks()
        super().patch(resource, key, patch, subresource)

    def delete(self, resource: Resource, key: Key, **options: Any) -> None:
        self._end_checks()
        super().delete(resource, key, **options)

    def _end_checks(self) -> None:
        if self._has_checked and not self.rig.history_is_closed:
            self._has_checked = False
            self.expect.settle()
            self.pacing.begin_span()
