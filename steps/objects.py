"""Steps on an object of any kind."""

import json

from sandbox_conformance.apis.pods import list_pods, listing, short
from sandbox_conformance.apis.tables import nested
from sandbox_conformance.apis.values import in_order
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    PODS,
    Blamed,
    Eventually,
    Ever,
    Never,
    NeverInSpan,
    Past,
    Ref,
    Resource,
    State,
    Steps,
    Then,
    World,
    accepts,
    check_name,
    gives_a_name,
)

steps = Steps()

_FOREIGN_FINALIZER = "example.com/someone-else"


def _long_name(alias: str, length: int, first: int = 1, last: int = 0) -> str:
    name = ("n" * (first - 1) + "-" * (last - first + 1)).ljust(length - len(alias), "n") + alias
    check_name(name)
    if len(name) != length:
        raise ValueError(f"that does not fit into {length} characters")
    return name


@steps.given("{string} stands for a name of {int} characters")
@gives_a_name
@accepts(_long_name)
def long_name(world: World, alias: str, length: int) -> None:
    """Long names differ in their last character only."""
    world.names[alias] = _long_name(alias, length)


@steps.given("{string} stands for a name of {int} characters with dashes from character {int} to {int}")
@gives_a_name
@accepts(_long_name)
def long_name_with_dashes(world: World, alias: str, length: int, first: int, last: int) -> None:
    world.names[alias] = _long_name(alias, length, first, last)


@steps.when("{object} is deleted")
def delete(world: World, ref: Ref) -> None:
    """From here on, "those pods" are the ones that it had."""
    world.get(ref)
    if pods := world.adapter.pods_of(world.state, ref.resource, world.key(ref)):
        world.remember(pods)
    world.delete(ref.resource, world.key(ref))


@steps.when("{object} is touched")
def touch(world: World, ref: Ref) -> None:
    """Edits an annotation that means nothing to the controller."""
    note = {"example.com/touched": str(world.version)}
    world.patch(ref.resource, world.key(ref), nested("metadata.annotations", note))


@steps.when("another controller adds a finalizer to {object}")
def add_finalizer(world: World, ref: Ref) -> None:
    world.rest()
    finalizers = [*objects.finalizers(world.get(ref)), _FOREIGN_FINALIZER]
    world.patch(ref.resource, world.key(ref), nested("metadata.finalizers", finalizers))


@steps.then("only that finalizer is left on {object}")
def only_foreign_finalizer(world: World, ref: Ref) -> Then:
    def check(state: State, obj: Obj) -> str | None:
        left = objects.finalizers(obj)
        return None if left == [_FOREIGN_FINALIZER] else f"its finalizers are {left}"

    return Eventually(ref, check)


@steps.then("{object} goes away")
def goes_away(world: World, ref: Ref) -> Then:
    def check(state: State, obj: Obj) -> str | None:
        if not state.current(obj):
            return None
        held_up = f"; finalizers {', '.join(objects.finalizers(obj))}" if objects.terminating(obj) else ""
        return f"it is still there: {world.describe(ref, obj)}{held_up}"

    return Eventually(Ever(ref), check)


@steps.then("{object} is never deleted")
def never_deleted(world: World, ref: Ref) -> Then:
    def check(state: State, obj: Obj) -> str | None:
        deletions = (change.obj for change in state.changes(ref.resource) if change.deletes)
        return "it was deleted" if key_of(obj) in map(key_of, deletions) else None

    return Never(Ever(ref), check)


def _generation_observed(state: State, obj: Obj) -> str | None:
    seen, latest = objects.dig(obj, "status", "observedGeneration"), obj["metadata"]["generation"]
    return None if seen == latest else f"observedGeneration is {seen}, and generation is {latest}"


@steps.when("the controller has seen the change to {object}")
def wait_for_generation(world: World, ref: Ref) -> None:
    world.wait_or_doubt(world.check_of(ref, _generation_observed))


@steps.then("{object} reports on its latest generation")
def observed_generation(world: World, ref: Ref) -> Then:
    return Eventually(ref, _generation_observed)


@steps.then("the number of {kind} is {int}")
def number_of(world: World, resource: Resource, count: int) -> Then:
    """Terminating ones count."""

    def check(state: State, _: object) -> str | None:
        found = state.all(resource)
        names = list_pods(found) if resource == PODS else listing(short(objects.name(each)) for each in found)
        return None if len(found) == count else f"there are {len(found)}: {names}"

    return Eventually(world.scene, check)


@steps.then("{object} has {int} pod(s)")
def pod_count(world: World, ref: Ref, count: int) -> Then:
    """Terminating pods do not count."""

    def check(state: State, obj: Obj) -> str | None:
        pods = world.adapter.pods_of(state, ref.resource, world.key(ref))
        staying = [pod for pod in pods if not objects.terminating(pod)]
        return None if len(staying) == count else f"it has {len(staying)}: {list_pods(pods)}"

    return Eventually(ref, check)


@steps.then("{pool} has {int} idle pod(s)")
def idle_count(world: World, ref: Ref, count: int) -> Then:
    """Ready, and held by nobody."""
    return idle_range(world, ref, count, count)


@steps.then("{pool} has {int} to {int} idle pods")
@accepts(in_order)
def idle_range(world: World, ref: Ref, least: int, most: int) -> Then:
    def check(state: State, pool: Obj) -> str | None:
        idle = world.adapter.idle_pods(state, world.key(ref))
        fits = least <= len(idle) <= most and all(map(objects.pod_ready, idle))
        return None if fits else f"it has {len(idle)}: {list_pods(idle)}"

    return Eventually(ref, check)


@steps.then("{pool} never has more than {int} pod(s)")
def never_more_pods(world: World, ref: Ref, most: int) -> Then:
    """Terminating pods do not count."""

    def check(state: State, pool: Obj) -> str | None:
        pods = world.adapter.pods_of(state, ref.resource, key_of(pool))
        staying = [pod for pod in pods if not objects.terminating(pod)]
        return f"it has {len(staying)}: {list_pods(staying)}" if len(staying) > most else None

    return Never(ref, check)


@steps.then("the controller writes to {object} at most {int} times")
def write_count(world: World, ref: Ref, most: int) -> Then:
    def check(past: Past, obj: Obj) -> str | None:
        aimed = ((call, call.target) for call in past.calls if call.is_write and call.target)
        writes = [
            call for call, at in aimed if at.is_a(ref.resource) and (at.namespace, at.name) == key_of(obj)
        ]
        return Blamed(f"it wrote {len(writes)} times", writes[most]) if len(writes) > most else None

    return NeverInSpan(ref, check)


@steps.then("{object} never grows by more than {int} bytes")
def object_size(world: World, ref: Ref, most: int) -> Then:
    """As JSON, without the server's managedFields."""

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


@steps.then("no more than {int} pod(s) is/are ever created")
def total_creations(world: World, most: int) -> Then:
    """Since the scenario began."""

    def check(state: State, _: object) -> str | None:
        created = [change.obj for change in state.changes(PODS) if change.before is None]
        return f"{len(created)} were created: {list_pods(created)}" if len(created) > most else None

    return Never(world.scene, check)
