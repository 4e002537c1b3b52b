"""The steps for what only this API has."""

from sandbox_conformance.apis import Obj
from sandbox_conformance.authoring import Eventually, Ref, State, Steps, World

steps = Steps("toy")


@steps.when("{pool} is given another image")
def change_image(world: World, ref: Ref) -> None:
    world.patch(ref.resource, world.key(ref), {"spec": {"image": world.settings["otherImage"]}})


@steps.then("the spares of {pool} run its image")
def spares_run_image(world: World, ref: Ref) -> Eventually:
    def check(state: State, rack: Obj) -> str | None:
        images = {pod["spec"]["containers"][0]["image"] for pod in world.adapter.spares(state, rack)}
        return None if images == {rack["spec"]["image"]} else f"they run {sorted(images)}"

    return Eventually(ref, check)
