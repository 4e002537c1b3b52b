"""Steps on the controller's requests themselves."""

from sandbox_conformance.authoring import Resource, Steps, World
from sandbox_conformance.engine.expectations import Past, Unmet

steps = Steps("agent-sandbox")


@steps.when("the held write goes through")
def release_write(world: World) -> None:
    """Faults on watches go on."""
    for fault in world.rig.gateway.faults:
        if fault.calls:
            world.rig.loop.call(fault.lifted.set)


@steps.then("the controller no longer tries to create {kind}")
def no_creates(world: World, resource: Resource) -> None:
    def judge(past: Past) -> None:
        for call in past.calls:
            if call.verb == "create" and call.target and call.target.is_a(resource):
                raise Unmet("it tried again", call)

    world.expect.outlast_timers()
    world.expect.afterwards(judge)
