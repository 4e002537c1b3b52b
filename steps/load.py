"""Steps of a load, whose shape is a setting of the run."""

from sandbox_conformance.step_kit import Choice, Chosen, Ref, Steps, World

from .warm_pools import with_spares

steps = Steps()

STAGE = Choice("load stage")


@steps.when("the load {load stage}")
def load(world: World, stage: Chosen) -> None:
    """For a scenario tagged @feature:load. The config's `load`, or --load, gives the numbers."""
    stage(world)


@STAGE.wording("has its pool")
def fill_pool(world: World) -> None:
    """Creates the pool, and waits until all its spares are ready."""
    with_spares(world, ref=Ref("pool", world.adapter.nouns["pool"], "pool"), count=world.shape.pool, table={})


@STAGE.wording("is offered")
def offer(world: World) -> None:
    """Creates holders at the load's rate, without waiting for any to be served."""
    adapter = world.adapter
    names = (f"{adapter.numbered}{number + 1}" for number in range(world.shape.claims))
    holder = adapter.new_holder(world.key("pool")[1])
    world.offer_load(adapter.nouns[adapter.roles.holder], list(map(world.key, names)), holder)
