"""Steps on the controller's own requests."""

from sandbox_conformance.step_kit import Steps, World

steps = Steps("agent-sandbox")


@steps.when("the held write goes through")
def release_write(world: World) -> None:
    """Faults on watches stay in force."""
    world.faults.release_writes()
