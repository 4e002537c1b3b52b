"""Pause and resume: snapshots, their commit Jobs, and the statuses that a Job controller would give."""

from ...history import State
from ...kube import objects
from ...kube.resources import JOBS, Resource
from ...kube.transport import Obj
from ..pods import listing, short
from . import wire

SNAPSHOTS = Resource("sandbox.opensandbox.io", "v1alpha1", "sandboxsnapshots", "SandboxSnapshot")


def is_of(snapshot: Obj, sandbox: Obj) -> bool:
    source = objects.namespace(snapshot), objects.dig(snapshot, "spec", "sandboxName")
    return source == (objects.namespace(sandbox), objects.name(sandbox))


def snapshots(state: State, sandbox: Obj) -> list[Obj]:
    return [each for each in state.all(SNAPSHOTS) if is_of(each, sandbox)]


def commit_jobs(state: State, sandbox: Obj) -> list[Obj]:
    """Those that an unfinished snapshot of the sandbox owns, and that are yet to end."""
    owners = {
        objects.uid(each) for each in snapshots(state, sandbox) if _phase(each) not in ("Succeed", "Failed")
    }
    waiting = (job for job in state.all(JOBS) if not objects.dig(job, "status", "conditions"))
    return [job for job in waiting if objects.owner(job).get("uid") in owners]


def job_ending(succeeds: bool) -> Obj:
    """The API server wants the interim condition beside the final one."""
    now = objects.timestamp()
    kinds = ("SuccessCriteriaMet", "Complete") if succeeds else ("FailureTarget", "Failed")
    reason = "CompletionsReached" if succeeds else "BackoffLimitExceeded"
    conditions = [
        {"type": kind, "status": "True", "reason": reason, "lastTransitionTime": now} for kind in kinds
    ]
    counts = {"succeeded": 1, "completionTime": now} if succeeds else {"failed": 1}
    return {"status": {"startTime": now, "conditions": conditions, **counts}}


def runs_saved_images(state: State, sandbox: Obj) -> str | None:
    """By the latest snapshot that succeeded, even if it has since been deleted."""
    versions = (change.obj for change in reversed(state.changes(SNAPSHOTS)))
    snapshot = next((each for each in versions if is_of(each, sandbox) and _phase(each) == "Succeed"), None)
    if snapshot is None:
        return "no snapshot of it has succeeded"
    containers = objects.dig(snapshot, "status", "containers", default=[])
    saved = {each["containerName"]: each["imageUri"] for each in containers}
    pods = wire.serving_pods(state, sandbox)
    for pod in pods:
        images = {each["name"]: each.get("image") for each in pod["spec"]["containers"]}
        if images != saved:
            name, runs = short(objects.name(pod)), listing(map(str, images.values()))
            return f"pod {name} runs {runs}, and the snapshot holds {listing(saved.values())}"
    return None if pods else "it has no pod"


def _phase(snapshot: Obj) -> str:
    return str(objects.dig(snapshot, "status", "phase", default="Pending"))
