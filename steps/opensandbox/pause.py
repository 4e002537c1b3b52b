"""Steps that pause and resume a sandbox, and end its commit Job in the Job controller's place."""

from sandbox_conformance.apis.opensandbox import pause
from sandbox_conformance.apis.opensandbox.wire import SANDBOXES
from sandbox_conformance.apis.tables import nested
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import JOBS, PODS
from sandbox_conformance.kube.transport import Obj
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

from .sandboxes import REQUEST, reports

steps = Steps("opensandbox")

ENDING = Choice("succeeds or fails")


@steps.given("{sandbox} is paused")
def paused(world: World, ref: Ref) -> None:
    """From here on, "that pod" is the one that it had."""
    ask_to_pause(world, ref=ref)
    job_succeeds(world, ref=ref)
    world.judge(reports(world, ref, {"phase": "Paused"}))


@REQUEST.wording("asked for snapshot {string}", "opensandbox")
def ask_for_snapshot(world: World, name: str, *, ref: Ref) -> None:
    """A client creates the SandboxSnapshot. From here on, "that pod" is the one that the sandbox had."""
    _need_no_job_controller(world)
    world.remember(world.adapter.pods_of(world.state, SANDBOXES, world.key(ref)))
    world.edit.make(
        [Ref("snapshot", pause.SNAPSHOTS, name)], {}, nested("spec.sandboxName", world.key(ref)[1])
    )


@REQUEST.wording("asked to pause", "opensandbox")
def ask_to_pause(world: World, *, ref: Ref) -> None:
    """From here on, "that pod" is the one that it had. To ask again, the field is cleared first."""
    _need_no_job_controller(world)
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
    _end_open_job(world, ref, succeeds=True)


@ENDING.wording("succeeds and reports digests", "opensandbox")
def job_reports_digests(world: World, *, ref: Ref) -> None:
    """The digests are in the termination message of the Job's pod. The first image gets sha256:0...01."""
    job = _open_job(world, ref)
    [snapshot] = (
        each for each in world.state.all(pause.SNAPSHOTS) if job in world.state.owned_by(JOBS, each)
    )
    key, pod = (objects.namespace(job), f"{objects.name(job)}-pod"), pause.job_pod(job)
    world.create(PODS, key, pod)
    world.patch(PODS, key, pause.committed(pod, snapshot), "status")
    world.rest()
    job_succeeds(world, ref=ref)


@ENDING.wording("is removed", "opensandbox")
def job_is_removed(world: World, *, ref: Ref) -> None:
    world.delete(JOBS, key_of(_open_job(world, ref)), propagationPolicy="Background")


@ENDING.wording("fails", "opensandbox")
def job_fails(world: World, *, ref: Ref) -> None:
    _end_open_job(world, ref, succeeds=False)


def _end_open_job(world: World, ref: Ref, succeeds: bool) -> None:
    server = world.run(world.site.client.request("GET", "/version"))
    world.patch(JOBS, key_of(_open_job(world, ref)), pause.job_ending(succeeds, server), "status")


def _open_job(world: World, ref: Ref) -> Obj:
    _need_no_job_controller(world)
    sandbox, missing = world.get(ref), "no unfinished snapshot of it has a Job that is yet to end"
    world.wait_for(lambda state: None if pause.commit_jobs(state, sandbox) else missing)
    if not (jobs := pause.commit_jobs(world.state, sandbox)):
        raise Unmet("its Job is gone again")
    return jobs[0]


def _need_no_job_controller(world: World) -> None:
    if world.cluster_kind == "existing":
        raise Skip("this cluster's own Job controller would run the commit Job; use embedded or kwok")


@steps.then("{sandbox} runs the images of its snapshot")
def runs_saved_images(world: World, ref: Ref) -> Then:
    return Eventually(ref, pause.runs_saved_images)
