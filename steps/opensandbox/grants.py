"""Steps on which pods a sandbox holds."""

from sandbox_conformance.apis.opensandbox import checks, wire
from sandbox_conformance.apis.opensandbox.wire import SANDBOXES
from sandbox_conformance.apis.pods import listing
from sandbox_conformance.authoring import PodsRef, Ref, State, Steps, World
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj

steps = Steps("opensandbox")


@steps.when("{sandbox} gives back {pods}")
def give_back(world: World, ref: Ref, pods: PodsRef) -> None:
    """As a client does, through alloc-release."""
    names = [objects.name(pod) for pod in world.select(pods)]
    world.patch(SANDBOXES, world.key(ref), wire.release_request(world.get(ref), names))


@steps.then("{sandbox} holds {int} pod(s)")
def holds_count(world: World, ref: Ref, count: int) -> None:
    """By its record: alloc-status minus alloc-released."""

    def check(state: State, sandbox: Obj) -> str | None:
        return None if wire.held_count(state, sandbox) == count else world.describe(ref, sandbox)

    world.eventually_of(ref, check)


@steps.then("{sandbox} never holds more than {int} pod(s)")
def never_holds_more(world: World, ref: Ref, most: int) -> None:
    world.never_of(
        ref, lambda state, it: world.describe(ref, it) if wire.held_count(state, it) > most else None
    )


@steps.then("{sandbox} never holds fewer than {int} pod(s)")
def never_holds_fewer(world: World, ref: Ref, least: int) -> None:
    world.never_of(
        ref, lambda state, it: world.describe(ref, it) if wire.held_count(state, it) < least else None
    )


@steps.then("{sandbox} is served by {pods}")
def served_by(world: World, ref: Ref, pods: PodsRef) -> None:
    """Among others, perhaps."""
    wanted = world.select(pods)
    world.eventually_of(ref, lambda state, sandbox: checks.has(state, sandbox, wanted))


@steps.then("{sandbox} keeps {pods}")
def keeps(world: World, ref: Ref, pods: PodsRef) -> None:
    """They serve it all along, and are not deleted."""
    wanted = world.select(pods)
    world.never(world.check_of(ref, lambda state, sandbox: checks.has(state, sandbox, wanted)))


@steps.then("{sandbox} is never granted {pods}")
def never_granted(world: World, ref: Ref, pods: PodsRef) -> None:
    names = {objects.name(pod) for pod in world.select(pods)}

    def check(state: State, sandbox: Obj) -> str | None:
        granted = names.intersection(wire.allocation(sandbox).granted)
        return f"it was granted {listing(granted)}" if granted else None

    world.never_of(ref, check)


@steps.then("{sandbox} records {pods} as released")
def recorded_as_released(world: World, ref: Ref, pods: PodsRef) -> None:
    """In alloc-released, and once only."""
    names = [objects.name(pod) for pod in world.select(pods)]

    def check(state: State, sandbox: Obj) -> str | None:
        released = wire.allocation(sandbox).released
        once = all(released.count(name) == 1 for name in names)
        return (
            None
            if once
            else f"alloc-released lists {listing(released)}, and should list {listing(names)} once"
        )

    world.eventually_of(ref, check)
