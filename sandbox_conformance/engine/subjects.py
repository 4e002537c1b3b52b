"""Binds the subject of a Then to what it selects."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from ..apis.pods import list_pods
from ..errors import SuiteError
from ..gateway import Fault
from ..history import State
from ..kube import objects
from ..kube.resources import PODS
from ..kube.transport import Obj
from .naming import Naming, last_seen
from .pacing import Pacing
from .references import PodsRef, Ref
from .rig import Rig
from .stops import CutShort, Unmet
from .thens import Ever, Every, Found, LastFault, Part, Past

T = TypeVar("T")

NEVER_FIRED = "the fault never fired"

Finder = Callable[[State], object]


@dataclass(frozen=True)
class Bound:
    finder: Callable[[], Finder]
    """Makes a finder, which is given the states of a span in order, and may remember them."""
    missing: str
    """The observation to report while the finder finds nothing."""
    ref: Ref | None = None


class NoSubject(CutShort):
    """There is nothing to judge, and the controller is not to blame."""


class Subjects:
    def __init__(self, rig: Rig, naming: Naming, pacing: Pacing) -> None:
        self._rig = rig
        self._naming = naming
        self._pacing = pacing

    def bind(self, part: Part, from_start: bool) -> Bound:
        """Binds one part of a subject.

        A phrase for pods is resolved as of the span's start if `from_start`, or else as of now.
        """
        if isinstance(part, Ref | Ever):
            return self._object(part, from_start)
        if isinstance(part, Found):
            return Bound(lambda: part.find, part.missing)
        if isinstance(part, PodsRef):
            return self._pods(part, from_start)
        if isinstance(part, Every):
            return _fixed(self._rig.state.all(part.resource), f"there is no {part.resource.kind}")
        if isinstance(part, list):
            return _fixed(part, "the scenario made no such object")
        if isinstance(part, LastFault):
            return _fixed(self.fired_fault(), NEVER_FIRED)
        raise SuiteError(f"{part!r} is no subject; give what {{object}} or {{pods}} gave the step")

    def select(self, pods: PodsRef) -> list[Obj]:
        """The pods that a phrase names now. From here on they are "that pod" or "those pods"."""
        naming = self._naming
        if pods.which == "affected":
            naming.those_pods = self._affected_pods()
        elif pods.which == "any":
            self.refuse_if_unmade(naming.owner(pods), may_be_owed=False)
            naming.those_pods = naming.named(self._rig.state, pods)
        elif pods.which != "that":
            try:
                self._pacing.wait_for(lambda state: self._miss(state, pods))
            except Unmet:
                self.refuse_if_unmade(naming.owner(pods))
                raise
            naming.those_pods = naming.named(self._rig.state, pods)
        elif not naming.those_pods:
            raise SuiteError('"that pod" must follow a step that names a pod')
        return naming.those_pods

    def select_from_start(self, pods: PodsRef) -> list[Obj]:
        """The pods that a phrase has named since the span began, as a "never" means it.

        Waits only if it has named none so far.
        """
        if found := self._so_far(pods):
            self._naming.those_pods = found
        return found or self.select(pods)

    def would_differ_from_start(self, pods: PodsRef, selected: list[Obj]) -> bool:
        return set(map(objects.uid, self._so_far(pods) or selected)) != set(map(objects.uid, selected))

    def states_so_far(self) -> Iterator[State]:
        """Replays the current span's states. Kinds arrive out of order, so the latest may yet be revised."""
        history = sorted(self._rig.recorder.changes, key=lambda change: change.version)
        past = Past(history, self._pacing.span.first_version, (), 0, 0, 0, self._rig.blank_state)
        return (state for _, state in past.replay())

    @property
    def last_fault(self) -> Fault:
        if not self._rig.gateway.faults:
            raise SuiteError("this step must follow one that injects a fault")
        return self._rig.gateway.faults[-1]

    def fired_fault(self) -> Fault:
        fault = self.last_fault
        try:
            self._pacing.wait_for(
                lambda state: None if fault.fired else f"{NEVER_FIRED}: {fault.description}"
            )
        except Unmet as unmet:
            raise NoSubject(str(unmet)) from None
        return fault

    def refuse_if_unmade(self, ref: Ref, may_be_owed: bool = True) -> None:
        if self._naming.is_unmade(self._rig.state, ref, may_be_owed):
            raise NoSubject(f"the scenario never made {ref}")

    def _so_far(self, pods: PodsRef) -> list[Obj]:
        if pods.is_remembered:
            return []
        *_, found = map(_PodsFromStart(self._naming, pods), self.states_so_far())
        return found

    def _object(self, part: Ref | Ever, from_start: bool) -> Bound:
        """Binds an object by name, so that a later namesake is judged too.

        For a "never", an object that is gone stays selected, as it last was.
        """
        ref = part if isinstance(part, Ref) else part.ref
        key = self._naming.key(ref)
        if isinstance(part, Ever):
            return Bound(
                lambda: lambda state: last_seen(state, ref.resource, key), f"{ref} has never existed", ref
            )

        def finder() -> Finder:
            found = None

            def find(state: State) -> Obj | None:
                nonlocal found
                found = state.get(ref.resource, key) or (found if from_start else None)
                return found

            return find

        return Bound(finder, f"{ref} does not exist", ref)

    def _pods(self, pods: PodsRef, from_start: bool) -> Bound:
        missing = f"{self._naming.owner(pods)} has no such pod"
        if not from_start or pods.is_remembered:
            selected = _some(self.select(pods), missing)
            return Bound(lambda: lambda state: _as_in(state, selected), missing)
        self.select_from_start(pods)
        naming = self._naming.as_now()
        return Bound(lambda: _PodsFromStart(naming, pods), missing)

    def _miss(self, state: State, pods: PodsRef) -> str | None:
        if self._naming.named(state, pods):
            return None
        found = list_pods(self._naming.candidates(state, pods))
        return f"the {'idle ' * pods.idle}pods of {self._naming.owner(pods)} are: {found}"

    def _affected_pods(self) -> list[Obj]:
        state, faults = self._rig.state, self._rig.gateway.faults
        targets = [call.target for fault in faults for call in fault.calls if call.target]
        pods = [state.get(PODS, (target.namespace, target.name)) for target in targets if target.is_a(PODS)]
        if pod := next(filter(None, pods), None):
            return [pod]
        raise Unmet("the controller has made no such write to a pod")


class _PodsFromStart:
    """A finder for the pods that a phrase names as a span begins; if none, for each that it comes to name."""

    def __init__(self, naming: Naming, pods: PodsRef) -> None:
        self._naming = naming
        self._pods = pods
        self._bound: dict[str, Obj] = {}
        self._grows = False

    def __call__(self, state: State) -> list[Obj]:
        if self._grows or not self._bound:
            self._bound |= {objects.uid(pod): pod for pod in self._naming.could_mean(state, self._pods)}
            self._grows = self._grows or not self._bound
        return _as_in(state, self._bound.values())


def _as_in(state: State, pods: Iterable[Obj]) -> list[Obj]:
    """Each pod's version in this state, or its last if it is gone. Pods yet to come are left out."""
    return [life[-1].obj for life in map(state.life, pods) if life]


def _some(selected: T, missing: str) -> T:
    if not selected:
        raise NoSubject(f"there is nothing to judge: {missing}")
    return selected


def _fixed(selected: object, missing: str) -> Bound:
    _some(selected, missing)
    return Bound(lambda: lambda state: selected, missing)
