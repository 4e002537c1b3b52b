"""Pause and resume: snapshots, their commit Jobs, and the statuses that a Job controller would give."""

import json

from ...history import State
from ...kube import objects
from ...kube.resources import JOBS, Resource
from ...kube.transport import Obj
from ..pods import listing, short
from . import wire

SNAPSHOTS = Resource("sandbox.opensandbox.io", "v1alpha1", "sandboxsnapshots", "SandboxSnapshot")

_NO_NODE = "sandbox-conformance-no-node"
_INTERIM_SINCE_MINOR = 31


def is_of(snapshot: Obj, sandbox: Obj) -> bool:
    source = objects.namespace(snapshot), objects.dig(snapshot, "spec", "sandboxName")
    return source == (objects.namespace(sandbox), objects.name(sandbox))


def snapshots(state: State, sandbox: Obj) -> list[Obj]:
    return [each for each in state.all(SNAPSHOTS) if is_of(each, sandbox)]


def commit_jobs(state: State, sandbox: Obj) -> list[Obj]:
    """The Jobs that an unfinished snapshot of the sandbox owns, and that have not ended."""
    owners = {
        objects.uid(each) for each in snapshots(state, sandbox) if _phase(each) not in ("Succeed", "Failed")
    }
    waiting = (job for job in state.all(JOBS) if not objects.dig(job, "status", "conditions"))
    return [job for job in waiting if objects.owner(job).get("uid") in owners]


def job_ending(succeeds: bool, server: Obj) -> Obj:
    """The status patch that ends a Job, for the server whose /version reply is `server`.

    1.30 refuses the interim condition, and 1.34 demands it.
    """
    now = objects.timestamp()
    interim, final = ("SuccessCriteriaMet", "Complete") if succeeds else ("FailureTarget", "Failed")
    kinds = [interim, final] if int(server["minor"].rstrip("+")) >= _INTERIM_SINCE_MINOR else [final]
    reason = "CompletionsReached" if succeeds else "BackoffLimitExceeded"
    conditions = [
        {"type": kind, "status": "True", "reason": reason, "lastTransitionTime": now} for kind in kinds
    ]
    counts = {"succeeded": 1, "completionTime": now} if succeeds else {"failed": 1}
    return {"status": {"startTime": now, "conditions": conditions, **counts}}


def job_pod(job: Obj) -> Obj:
    """The pod that the Job controller would make for a Job. Its node is none of ours, so it never starts."""
    name, template = objects.name(job), job["spec"]["template"]
    owner = {"apiVersion": JOBS.api_version, "kind": JOBS.kind, "name": name, "uid": objects.uid(job)}
    metadata = {
        "labels": {**objects.labels(template), "job-name": name, "batch.kubernetes.io/job-name": name},
        "ownerReferences": [{**owner, "controller": True}],
    }
    return {"metadata": metadata, "spec": {**template["spec"], "nodeName": _NO_NODE}}


def committed(pod: Obj, snapshot: Obj) -> Obj:
    """The last status of a Job's pod, with the digests as upstream's committer leaves them: last first."""
    saved = objects.dig(snapshot, "status", "containers", default=[])
    results = [
        {"name": each["containerName"], "image": each["imageUri"], "digest": f"sha256:{number:064}"}
        for number, each in enumerate(saved, 1)
    ]
    ending = {"exitCode": 0, "reason": "Completed", "message": json.dumps({"containers": results[::-1]})}
    first = pod["spec"]["containers"][0]
    status = {"name": first["name"], "image": first["image"], "state": {"terminated": ending}}
    return {"status": {"phase": "Succeeded", "containerStatuses": [status]}}


def runs_saved_images(state: State, sandbox: Obj) -> str | None:
    """Checks that the pods run the images of the latest successful snapshot, even if that was deleted."""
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
