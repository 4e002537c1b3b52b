"""Steps that order the controller's writes against its watches."""

from sandbox_conformance.authoring import Steps, World

steps = Steps("agent-sandbox")


@steps.when("the held write goes through")
def release_write(world: World) -> None:
    """Faults on watches go on."""
    for fault in world.rig.gateway.faults:
        if fault.calls:
            world.rig.loop.call(fault.lifted.set)
