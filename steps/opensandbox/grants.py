"""Steps on which pods a sandbox holds."""

from sandbox_conformance.apis.opensandbox import checks, wire
from sandbox_conformance.apis.opensandbox.wire import SANDBOXES
from sandbox_conformance.apis.pods import listing
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    Eventually,
    Never,
    PodsRef,
    Ref,
    State,
    Steps,
    Then,
    World,
)

steps = Steps("opensandbox")


@steps.when("{sandbox} gives back {pods}")
def give_back(world: World, ref: Ref, pods: PodsRef) -> None:
    """Asks for their release as a client does, through alloc-release."""
    names = [objects.name(pod) for pod in world.select(pods)]
    world.patch(SANDBOXES, world.key(ref), wire.release_request(world.get(ref), names))


@steps.then("{sandbox} is served by {pods}")
def served_by(world: World, ref: Ref, pods: PodsRef) -> Then:
    """Other pods may serve it too."""
    return Eventually((ref, pods), checks.has)


@steps.then("{sandbox} keeps {pods}")
def keeps(world: World, ref: Ref, pods: PodsRef) -> Then:
    """They serve it all along, and are not deleted."""

    def check(state: State, sandbox: Obj, wanted: list[Obj]) -> str | None:
        return checks.has(state, sandbox, wanted) if state.current(sandbox) else f"{ref} does not exist"

    return Never((ref, pods), check)


@steps.then("{sandbox} is never granted {pods}")
def never_granted(world: World, ref: Ref, pods: PodsRef) -> Then:
    def check(state: State, sandbox: Obj, unwanted: list[Obj]) -> str | None:
        granted = set(map(objects.name, unwanted)).intersection(wire.allocation(sandbox).granted)
        return f"it was granted {listing(granted)}" if granted else None

    return Never((ref, pods), check)


@steps.then("{sandbox} records {pods} as released")
def recorded_as_released(world: World, ref: Ref, pods: PodsRef) -> Then:
    """Each is listed in alloc-released, and once only."""

    def check(state: State, sandbox: Obj, wanted: list[Obj]) -> str | None:
        names, released = list(map(objects.name, wanted)), wire.allocation(sandbox).released
        if all(released.count(name) == 1 for name in names):
            return None
        return f"alloc-released lists {listing(released)}, and should list {listing(names)} once"

    return Eventually((ref, pods), check)
