"""Steps that pause and resume a sandbox, and end its commit Job in the Job controller's place."""

from sandbox_conformance.apis.opensandbox import pause
from sandbox_conformance.apis.opensandbox.pause import SNAPSHOTS
from sandbox_conformance.apis.opensandbox.wire import SANDBOXES
from sandbox_conformance.apis.tables import nested
from sandbox_conformance.authoring import Ref, State, Steps, World
from sandbox_conformance.engine.trial import Skip
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import JOBS
from sandbox_conformance.kube.transport import Obj

from .sandboxes import reports

steps = Steps("opensandbox")


def _commit_job(world: World, ref: Ref) -> Obj:
    """Waits for it. Jobs are not in the history, so each look is a list."""
    sandbox = world.get(ref)
    found: list[Obj] = []

    def check(state: State) -> str | None:
        if state is world.state:  # not when a failure is traced through the past
            jobs = world.run(world.rig.site.client.list(JOBS, objects.namespace(sandbox)))["items"]
            found[:] = filter(None, [pause.commit_job(state, sandbox, jobs)])
        return None if found else "no unfinished snapshot of it has a Job that is yet to end"

    world.expect.wait_for(check)
    return found[0]


def _end_job(world: World, ref: Ref, succeeds: bool) -> None:
    job = _commit_job(world, ref)
    world.patch(JOBS, (objects.namespace(job), objects.name(job)), pause.job_ending(succeeds), "status")


@steps.given("{sandbox} is paused")
def paused(world: World, ref: Ref) -> None:
    """From here on, "that pod" is the one that it had."""
    ask_to_pause(world, ref)
    job_succeeds(world, ref)
    reports(world, ref, {"phase": "Paused"})


@steps.when("{sandbox} is asked to pause")
def ask_to_pause(world: World, ref: Ref) -> None:
    """From here on, "that pod" is the one that it had. To ask again, the field is cleared first."""
    if world.rig.setup.cluster.kind == "existing":
        raise Skip("this cluster's own Job controller would run the commit Job; use embedded or kwok")
    world.those_pods = world.adapter.pods_of(world.state, SANDBOXES, world.key(ref))
    if objects.dig(world.get(ref), "spec", "pause"):
        world.patch(SANDBOXES, world.key(ref), nested("spec.pause", None))
        world.expect.rest()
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
def gets_job(world: World, ref: Ref) -> None:
    """One that is yet to end, owned by a snapshot of the sandbox."""
    _commit_job(world, ref)


@steps.then("{sandbox} gets no snapshot")
def gets_no_snapshot(world: World, ref: Ref) -> None:
    def check(state: State, sandbox: Obj) -> str | None:
        names = [objects.name(each) for each in state.all(SNAPSHOTS) if pause.is_of(each, sandbox)]
        return f"it has the snapshot {names[0]}" if names else None

    world.never_of(ref, check)


@steps.then("{sandbox} runs the images of its snapshot")
def runs_saved_images(world: World, ref: Ref) -> None:
    world.eventually_of(ref, pause.runs_saved_images)
