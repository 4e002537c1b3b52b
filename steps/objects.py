"""Steps on an object of any kind."""

import json

from sandbox_conformance.apis.pods import list_pods, listing, short
from sandbox_conformance.apis.tables import nested
from sandbox_conformance.authoring import PODS, Ref, Resource, State, Steps, World
from sandbox_conformance.engine.expectations import Past, Unmet
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj

steps = Steps()

_FOREIGN_FINALIZER = "example.com/someone-else"


@steps.given("{string} stands for a name of {int} characters")
def long_name(world: World, alias: str, length: int) -> None:
    """Long names differ in their last character only."""
    world.names[alias] = "n" * (length - len(alias)) + alias


@steps.given("{string} stands for a name of {int} characters with dashes from character {int} to {int}")
def long_name_with_dashes(world: World, alias: str, length: int, first: int, last: int) -> None:
    world.names[alias] = ("n" * (first - 1) + "-" * (last - first + 1)).ljust(
        length - len(alias), "n"
    ) + alias


@steps.when("{object} is deleted")
def delete(world: World, ref: Ref) -> None:
    """From here on, "those pods" are the ones that it had."""
    world.get(ref)
    world.those_pods = world.adapter.pods_of(world.state, ref.resource, world.key(ref)) or world.those_pods
    world.delete(ref.resource, world.key(ref))


@steps.when("{object} is touched")
def touch(world: World, ref: Ref) -> None:
    """Edits an annotation that means nothing to the controller."""
    note = {"example.com/touched": str(world.rig.recorder.version)}
    world.patch(ref.resource, world.key(ref), nested("metadata.annotations", note))


@steps.when("another controller adds a finalizer to {object}")
def add_finalizer(world: World, ref: Ref) -> None:
    world.expect.rest()
    finalizers = [*objects.finalizers(world.get(ref)), _FOREIGN_FINALIZER]
    world.patch(ref.resource, world.key(ref), nested("metadata.finalizers", finalizers))


@steps.then("only that finalizer is left on {object}")
def only_foreign_finalizer(world: World, ref: Ref) -> None:
    def check(state: State, obj: Obj) -> str | None:
        left = objects.finalizers(obj)
        return None if left == [_FOREIGN_FINALIZER] else f"its finalizers are {left}"

    world.eventually_of(ref, check)


@steps.then("{object} goes away")
def goes_away(world: World, ref: Ref) -> None:
    world.last_seen(ref)

    def check(state: State) -> str | None:
        obj = state.get(ref.resource, world.key(ref))
        if obj is None:
            return None
        held_up = f"; finalizers {', '.join(objects.finalizers(obj))}" if objects.terminating(obj) else ""
        return f"it is still there: {world.describe(ref, obj)}{held_up}"

    world.eventually(check)


@steps.then("{object} is never deleted")
def never_deleted(world: World, ref: Ref) -> None:
    key = key_of(world.last_seen(ref))

    def check(state: State) -> str | None:
        changes = (change for change in state.changes(ref.resource) if change.deletes)
        deleted = any(key_of(change.obj) == key for change in changes)
        return "it was deleted" if deleted else None

    world.never(check)


def _generation_observed(state: State, obj: Obj) -> str | None:
    seen, latest = objects.dig(obj, "status", "observedGeneration"), obj["metadata"]["generation"]
    return None if seen == latest else f"observedGeneration is {seen}, and generation is {latest}"


@steps.when("the controller has seen the change to {object}")
def wait_for_generation(world: World, ref: Ref) -> None:
    world.expect.wait_or_doubt(world.check_of(ref, _generation_observed))


@steps.then("{object} reports on its latest generation")
def observed_generation(world: World, ref: Ref) -> None:
    world.eventually_of(ref, _generation_observed)


@steps.then("the number of {kind} is {int}")
def number_of(world: World, resource: Resource, count: int) -> None:
    """Terminating ones count."""

    def check(state: State) -> str | None:
        found = state.all(resource)
        names = list_pods(found) if resource == PODS else listing(short(objects.name(each)) for each in found)
        return None if len(found) == count else f"there are {len(found)}: {names}"

    world.eventually(check)


@steps.then("{object} has {int} pod(s)")
def pod_count(world: World, ref: Ref, count: int) -> None:
    """Terminating pods do not count."""

    def check(state: State, obj: Obj) -> str | None:
        pods = world.adapter.pods_of(state, ref.resource, world.key(ref))
        staying = [pod for pod in pods if not objects.terminating(pod)]
        return None if len(staying) == count else f"it has {len(staying)}: {list_pods(pods)}"

    world.eventually_of(ref, check)


@steps.then("{pool} has {int} idle pod(s)")
def idle_count(world: World, ref: Ref, count: int) -> None:
    """Ready, and held by nobody."""
    idle_range(world, ref, count, count)


@steps.then("{pool} has {int} to {int} idle pods")
def idle_range(world: World, ref: Ref, least: int, most: int) -> None:
    def check(state: State, pool: Obj) -> str | None:
        idle = world.adapter.idle_pods(state, world.key(ref))
        fits = least <= len(idle) <= most and all(map(objects.pod_ready, idle))
        return None if fits else f"it has {len(idle)}: {list_pods(idle)}"

    world.eventually_of(ref, check)


@steps.then("{pool} never has more than {int} pod(s)")
def never_more_pods(world: World, ref: Ref, most: int) -> None:
    """Terminating pods do not count."""
    world.last_seen(ref)

    def check(state: State) -> str | None:
        pods = world.adapter.pods_of(state, ref.resource, world.key(ref))
        staying = [pod for pod in pods if not objects.terminating(pod)]
        return f"it has {len(staying)}: {list_pods(staying)}" if len(staying) > most else None

    world.never(check)


@steps.then("the controller writes to {object} at most {int} times")
def write_count(world: World, ref: Ref, most: int) -> None:
    world.last_seen(ref)

    def judge(past: Past) -> None:
        writes = [
            call for call in past.calls if call.is_write and call.target and call.target.is_a(ref.resource)
        ]
        writes = [call for call in writes if call.target and call.target.name == world.key(ref)[1]]
        if len(writes) > most:
            raise Unmet(f"it wrote {len(writes)} times", writes[most])

    world.expect.afterwards(judge)


@steps.then("{object} never grows by more than {int} bytes")
def object_size(world: World, ref: Ref, most: int) -> None:
    """As JSON, without the server's managedFields."""
    world.last_seen(ref)

    def size(obj: Obj) -> int:
        return len(json.dumps({**obj, "metadata": {**obj["metadata"], "managedFields": None}}))

    def judge(past: Past) -> None:
        sizes = ((change, state.get(ref.resource, world.key(ref))) for change, state in past.replay())
        first = None
        for change, obj in sizes:
            first = first or obj
            if first and obj and size(obj) - size(first) > most:
                raise Unmet(f"it grew from {size(first)} to {size(obj)} bytes", change)

    world.expect.afterwards(judge)


@steps.then("no more than {int} pod(s) is/are ever created")
def total_creations(world: World, most: int) -> None:
    """Since the scenario began."""

    def check(state: State) -> str | None:
        created = [change.obj for change in state.changes(PODS) if change.before is None]
        return f"{len(created)} were created: {list_pods(created)}" if len(created) > most else None

    world.never(check)
