"""Steps on the life of an object of any kind, or of pods."""

import json
from collections.abc import Callable

from sandbox_conformance.apis.pods import pod_state, short
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    Blamed,
    Eventually,
    Ever,
    Never,
    NeverInSpan,
    Past,
    PodsRef,
    Ref,
    State,
    Steps,
    Then,
    World,
    varies,
)

steps = Steps()


def by_subject(ref: Ref | PodsRef) -> str:
    """Names the variant of a step's check: a named object is followed by name, and pods by UID."""
    return "pods" if isinstance(ref, PodsRef) else "an object"


def _each(holds: Callable[[Obj | None], bool]) -> Callable[[State, list[Obj]], str | None]:
    def check(state: State, pods: list[Obj]) -> str | None:
        wrong = [pod for pod in pods if not holds(state.current(pod))]
        states = (f"{short(objects.name(pod))} is {pod_state(state.current(pod))}" for pod in wrong[:6])
        return ", ".join(states) or None

    return check


@steps.then("{subject} go(es) away")
@varies(by_subject)
def goes_away(world: World, ref: Ref | PodsRef) -> Then:
    if isinstance(ref, PodsRef):
        return Eventually(ref, _each(lambda pod: pod is None))

    def check(state: State, obj: Obj) -> str | None:
        if not state.current(obj):
            return None
        held_up = f"; finalizers {', '.join(objects.finalizers(obj))}" if objects.terminating(obj) else ""
        return f"it is still there: {world.describe(ref, obj)}{held_up}"

    return Eventually(Ever(ref), check)


@steps.then("{subject} is/are never deleted")
@varies(by_subject)
def never_deleted(world: World, ref: Ref | PodsRef) -> Then:
    if isinstance(ref, PodsRef):
        return Never(ref, _each(lambda pod: pod is not None and not objects.terminating(pod)))

    def check(state: State, obj: Obj) -> str | None:
        deletions = (change.obj for change in state.changes(ref.resource) if change.deletes)
        return "it was deleted" if key_of(obj) in map(key_of, deletions) else None

    return Never(Ever(ref), check)


@steps.then("{object} never grows by more than {int} bytes")
def object_size(world: World, ref: Ref, most: int) -> Then:
    """Its size is measured as JSON, without the server's managedFields."""

    def size(obj: Obj) -> int:
        return len(json.dumps({**obj, "metadata": {**obj["metadata"], "managedFields": None}}))

    def check(past: Past, latest: Obj) -> str | None:
        first = None
        for change, state in past.replay():
            obj = state.get(ref.resource, key_of(latest))
            first = first or obj
            if change and first and obj and size(obj) - size(first) > most:
                return Blamed(f"it grew from {size(first)} to {size(obj)} bytes", change)
        return None

    return NeverInSpan(ref, check)
