"""Steps that pause and resume a sandbox, and end its commit Job in the Job controller's place."""

from sandbox_conformance.apis.opensandbox import pause
from sandbox_conformance.apis.opensandbox.wire import SANDBOXES
from sandbox_conformance.apis.tables import nested
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import JOBS
from sandbox_conformance.step_kit import (
    Choice,
    Chosen,
    Eventually,
    Ref,
    Skip,
    Steps,
    Then,
    Unmet,
    World,
)

from .sandboxes import reports

steps = Steps("opensandbox")

ENDING = Choice("succeeds or fails")


@steps.given("{sandbox} is paused")
def paused(world: World, ref: Ref) -> None:
    """From here on, "that pod" is the one that it had."""
    ask_to_pause(world, ref)
    job_succeeds(world, ref=ref)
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


@steps.when("the commit Job of {sandbox} {succeeds or fails}")
def end_job(world: World, ref: Ref, ending: Chosen) -> None:
    ending(world, ref=ref)


@ENDING.wording("succeeds", "opensandbox")
def job_succeeds(world: World, *, ref: Ref) -> None:
    _end_job(world, ref, succeeds=True)


@ENDING.wording("fails", "opensandbox")
def job_fails(world: World, *, ref: Ref) -> None:
    _end_job(world, ref, succeeds=False)


def _end_job(world: World, ref: Ref, succeeds: bool) -> None:
    sandbox, missing = world.get(ref), "no unfinished snapshot of it has a Job that is yet to end"
    world.wait_for(lambda state: None if pause.commit_jobs(state, sandbox) else missing)
    if not (jobs := pause.commit_jobs(world.state, sandbox)):
        raise Unmet("its Job is gone again")
    world.patch(JOBS, key_of(jobs[0]), pause.job_ending(succeeds), "status")


@steps.then("{sandbox} runs the images of its snapshot")
def runs_saved_images(world: World, ref: Ref) -> Then:
    return Eventually(ref, pause.runs_saved_images)
