"""Steps that wait for the controller, and judge nothing."""

from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import Choice, Chosen, Ref, State, Steps, World

steps = Steps()

PROGRESS = Choice("caught up")


@steps.when("the controller has {caught up}")
def wait_for_controller(world: World, progress: Chosen) -> None:
    progress(world)


@PROGRESS.wording("had time to act")
def time_to_act(world: World) -> None:
    """Waits until all is at rest."""
    world.rest()


@PROGRESS.wording("seen the change to {object}")
def wait_for_generation(world: World, ref: Ref) -> None:
    """Waits for its status.observedGeneration."""

    def check(state: State, obj: Obj) -> str | None:
        seen, latest = objects.dig(obj, "status", "observedGeneration"), obj["metadata"]["generation"]
        return None if seen == latest else f"observedGeneration is {seen}, and generation is {latest}"

    world.wait_or_doubt(world.check_of(ref, check))


@PROGRESS.wording("outlasted its timers")
def timers_run_out(world: World) -> None:
    """Waits them out, so that a timer from the set-up cannot stand in for a missing watch."""
    world.outlast_timers()
