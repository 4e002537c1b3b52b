"""Steps that pause and resume a sandbox, and end its commit Job in the Job controller's place."""

from sandbox_conformance.apis.opensandbox import pause
from sandbox_conformance.apis.opensandbox.pause import SNAPSHOTS
from sandbox_conformance.apis.opensandbox.wire import SANDBOXES
from sandbox_conformance.apis.tables import nested
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import JOBS
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    Eventually,
    Never,
    Ref,
    Skip,
    State,
    Steps,
    Then,
    Unmet,
    World,
)

from .sandboxes import reports

steps = Steps("opensandbox")


def _lacks_job(state: State, sandbox: Obj) -> str | None:
    return (
        None
        if pause.commit_job(state, sandbox)
        else "no unfinished snapshot of it has a Job that is yet to end"
    )


def _end_job(world: World, ref: Ref, succeeds: bool) -> None:
    sandbox = world.get(ref)
    world.wait_for(lambda state: _lacks_job(state, sandbox))
    if not (job := pause.commit_job(world.state, sandbox)):
        raise Unmet("its Job is gone again")
    world.patch(JOBS, (objects.namespace(job), objects.name(job)), pause.job_ending(succeeds), "status")


@steps.given("{sandbox} is paused")
def paused(world: World, ref: Ref) -> None:
    """From here on, "that pod" is the one that it had."""
    ask_to_pause(world, ref)
    job_succeeds(world, ref)
    world.judge(reports(world, ref, {"phase": "Paused"}))


@steps.when("{sandbox} is asked to pause")
def ask_to_pause(world: World, ref: Ref) -> None:
    """From here on, "that pod" is the one that it had. To ask again, the field is cleared first."""
    if world.cluster_kind == "existing":
        raise Skip("this cluster's own Job controller would run the commit Job; use embedded or kwok")
    world.remember(world.adapter.pods_of(world.state, SANDBOXES, world.key(ref)))
    if objects.dig(world.get(ref), "spec", "pause"):
        world.patch(SANDBOXES, world.key(ref), nested("spec.pause", None))
        world.rest()
    world.patch(SANDBOXES, world.key(ref), nested("spec.pause", True))


@steps.when("{sandbox} is asked to resume")
def ask_to_resume(world: World, ref: Ref) -> None:
    world.patch(SANDBOXES, world.key(ref), nested("spec.pause", False))


@steps.when("the commit Job of {sandbox} succeeds")
def job_succeeds(world: World, ref: Ref) -> None:
    _end_job(world, ref, succeeds=True)


@steps.when("the commit Job of {sandbox} fails")
def job_fails(world: World, ref: Ref) -> None:
    _end_job(world, ref, succeeds=False)


@steps.then("{sandbox} gets a new commit Job")
def gets_job(world: World, ref: Ref) -> Then:
    """One that is yet to end, owned by a snapshot of the sandbox."""
    return Eventually(ref, _lacks_job)


@steps.then("{sandbox} gets no snapshot")
def gets_no_snapshot(world: World, ref: Ref) -> Then:
    def check(state: State, sandbox: Obj) -> str | None:
        names = [objects.name(each) for each in state.all(SNAPSHOTS) if pause.is_of(each, sandbox)]
        return f"it has the snapshot {names[0]}" if names else None

    return Never(ref, check)


@steps.then("{sandbox} runs the images of its snapshot")
def runs_saved_images(world: World, ref: Ref) -> Then:
    return Eventually(ref, pause.runs_saved_images)
