"""Steps that end the controller's process, and start the same build or another."""

from sandbox_conformance.step_kit import Choice, Chosen, Steps, World, WritesRef

from .faults import aimed

steps = Steps()

EVENT = Choice("stops or starts")


@steps.when("the controller {stops or starts}")
def stop_or_start(world: World, which: Chosen) -> None:
    which(world)


@EVENT.wording("stops")
def stop_controller(world: World) -> None:
    """It gets SIGKILL."""
    world.faults.stop_controller()


@EVENT.wording("(re)starts")
def restart_controller(world: World) -> None:
    """A controller that is running is killed first."""
    world.faults.start_controller()


@EVENT.wording("is killed just before {writes}")
def kill_before(world: World, writes: WritesRef) -> None:
    """It is started again at once."""
    world.faults.kill_at(aimed(world, writes), after=False)


@EVENT.wording("is killed just after {writes}")
def kill_after(world: World, writes: WritesRef) -> None:
    """The write is applied. The controller is started again at once."""
    world.faults.kill_at(aimed(world, writes), after=True)


@EVENT.wording("stops just after {writes}")
def stop_after(world: World, writes: WritesRef) -> None:
    """The write is applied. The controller is killed, and stays down until it is told to start."""
    world.faults.kill_at(aimed(world, writes), after=True, for_good=True)


@EVENT.wording("is upgraded")
def upgrade(world: World) -> None:
    """For @feature:upgrade, which begins under the old build. The old build gets SIGTERM."""
    world.faults.switch(to_old=False)


@EVENT.wording("is upgraded just after {writes}")
def upgrade_after(world: World, writes: WritesRef) -> None:
    """The write is applied, and the old build is killed."""
    world.faults.switch_after(aimed(world, writes), to_old=False)


@EVENT.wording("is downgraded")
def downgrade(world: World) -> None:
    """For @feature:downgrade, which begins under the new build. The new build gets SIGTERM."""
    world.faults.switch(to_old=True)


@EVENT.wording("is downgraded just after {writes}")
def downgrade_after(world: World, writes: WritesRef) -> None:
    """The write is applied, and the new build is killed."""
    world.faults.switch_after(aimed(world, writes), to_old=True)
