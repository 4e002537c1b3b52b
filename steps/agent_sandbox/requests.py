"""Steps on the controller's requests themselves."""

from sandbox_conformance.step_kit import Blamed, NeverInSpan, Past, Resource, Steps, Then, World

steps = Steps("agent-sandbox")


@steps.when("the held write goes through")
def release_write(world: World) -> None:
    """Faults on watches go on."""
    world.faults.release_writes()


@steps.then("the controller no longer tries to create {kind}")
def no_creates(world: World, resource: Resource) -> Then:
    def check(past: Past, _: object) -> str | None:
        for call in past.calls:
            if call.verb == "create" and call.target and call.target.is_a(resource):
                return Blamed("it tried again", call)
        return None

    return NeverInSpan(world.scene, check)
