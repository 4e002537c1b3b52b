"""Steps on sandboxes and claims."""

from collections.abc import Iterator

from sandbox_conformance.apis.kruise_agents import checks, wire
from sandbox_conformance.apis.kruise_agents.wire import CLAIMS, SANDBOXES
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    Delay,
    Eventually,
    Past,
    Ref,
    State,
    Steps,
    Then,
    Within,
    World,
    accepts,
    gives_a_name,
)

from ..making import SETTINGS

steps = Steps("kruise-agents")


def _sandbox_or_claim(ref: Ref) -> None:
    if ref.resource not in (SANDBOXES, CLAIMS):
        raise ValueError("this can be said only of a sandbox or a claim")


@steps.given("{object} is ready", keys=SETTINGS)
@accepts(_sandbox_or_claim)
def create_ready(world: World, ref: Ref, table: dict[str, str]) -> None:
    """Creates a sandbox or a claim, and waits for it."""
    world.edit.make([ref], table)
    world.judge(becomes_ready(world, ref))


@steps.when("{string} stands for the sandbox of {object}")
@gives_a_name
def name_sandbox(world: World, alias: str, ref: Ref) -> None:
    """Waits until a claim or a pool has exactly one."""

    def check(state: State, owner: Obj) -> str | None:
        found = world.adapter.belonging_to(state, SANDBOXES, owner)
        if len(found) != 1:
            return f"its sandboxes are: {checks.list_sandboxes(found)}"
        world.names[alias] = objects.name(found[0])
        return None

    world.wait_for(world.check_of(ref, check))


@steps.then("{object} becomes ready")
@accepts(_sandbox_or_claim)
def becomes_ready(world: World, ref: Ref) -> Then:
    """A sandbox is Running and Ready on one ready pod. A claim has completed, and holds such sandboxes."""
    return Eventually(ref, checks.ready)


@steps.then("{object} goes away on time")
@accepts(_sandbox_or_claim)
def expires(world: World, ref: Ref) -> list[Then]:
    """Within 5 seconds of a sandbox's shutdown time, or the end of a claim's time to live, and not before."""
    obj = world.last_seen(ref)

    def check(state: State, _: object) -> str | None:
        if now := state.current(obj):
            return f"it is still there: {world.describe(ref, now)}"
        return None if wire.deletion_due(state.life(obj)[-1].obj) else "it went with no time set"

    def delays(past: Past, _: object) -> Iterator[Delay]:
        for change in past.state.life(obj):
            if change.deletes and (due := wire.deletion_due(change.obj)):
                yield past.delay("the deletion", change, due)

    return [Eventually([obj], check), Within([obj], 5, delays)]
