"""The pod statuses that a kubelet reports. Each function gives a merge patch for the pod's status."""

from collections.abc import Collection

from ..errors import SuiteError, unknown
from ..kube import objects
from ..kube.objects import dig
from ..kube.transport import Obj
from .cues import Start

HOST_IP = "127.0.0.1"
CRASH_LOOP = "CrashLoopBackOff"

_KILLED = 137


def started(pod: Obj, address: str, ready: bool) -> Obj:
    """The status of a pod that has started, as the start stage in fixtures/cluster/kwok-stages.yaml gives."""
    passed = (
        _condition(type_, True) for type_ in ("PodScheduled", "PodReadyToStartContainers", "Initialized")
    )
    status = {
        "phase": "Running",
        **_networked(address),
        "conditions": _merged(pod, *passed, *_readiness(ready)),
        "containerStatuses": [_running(pod, _new(spec), ready) for spec in pod["spec"]["containers"]],
    }
    if specs := pod["spec"].get("initContainers"):
        status["initContainerStatuses"] = [_initialized(pod, spec) for spec in specs]
    return status


def start_that_ends_in(reason: str) -> Start:
    """How far a pod gets before its containers wait with that reason."""
    return Start.UNREADY if reason == CRASH_LOOP else Start.PENDING


def torn_down(pod: Obj) -> Obj:
    return {"conditions": _merged(pod, _condition("PodReadyToStartContainers", False))}


def unschedulable(pod: Obj, reason: str) -> Obj:
    refusal = {**_condition("PodScheduled", False, reason), "message": "no simulated node takes this pod"}
    return {"conditions": _merged(pod, refusal)}


def with_readiness(pod: Obj, ready: bool) -> Obj:
    """The status with readiness set. Becoming ready also restarts the containers that were waiting."""
    containers = [
        _running(pod, _next_run(status), True)
        if ready and "waiting" in status["state"]
        else {**status, "ready": ready}
        for status in _containers(pod)
    ]
    return {"conditions": _merged(pod, *_readiness(ready)), "containerStatuses": containers}


def waiting(pod: Obj, reason: str, address: str) -> Obj:
    """The status with every container waiting for that reason."""
    # A pod has its address before its images are pulled.
    containers = []
    for status in _containers(pod):
        ran = "running" in status["state"]
        last = {"lastState": _terminated(status, "Error")} if ran else {}
        counted = _next_run(status) if ran and reason == CRASH_LOOP else status
        state = {"waiting": {"reason": reason}}
        containers.append({**counted, **last, "state": state, "ready": False, "started": False})
    is_due = address and reason != "ContainerCreating" and not dig(pod, "status", "podIP")
    return {
        **(_networked(address) if is_due else {}),
        "conditions": _merged(pod, *_readiness(False)),
        "containerStatuses": containers,
    }


def finished(pod: Obj, phase: str, code: int | None = None) -> Obj:
    def stopped(status: Obj, reason: str, code: int | None = None) -> Obj:
        if "terminated" in status["state"]:
            return status
        return {**status, "state": _terminated(status, reason, code), "ready": False, "started": False}

    succeeded = phase == "Succeeded"
    reason = "Completed" if succeeded else "Error"
    status = {
        "phase": phase,
        "conditions": _merged(pod, *_readiness(False, "PodCompleted" if succeeded else "PodFailed")),
        "containerStatuses": [stopped(each, reason, code) for each in _containers(pod)],
    }
    if initial := dig(pod, "status", "initContainerStatuses"):
        status["initContainerStatuses"] = [stopped(each, "Completed") for each in initial]
    return status


def killed(pod: Obj) -> Obj:
    """The last status of a deleted pod, whose containers did not stop when they were asked to."""
    return finished(pod, "Failed", _KILLED)


def evicted(pod: Obj) -> Obj:
    """The status of a pod that the kubelet has evicted. The kubelet does not delete such a pod."""
    status = killed(pod)
    conditions = _merged({"status": status}, _condition("DisruptionTarget", True, "TerminationByKubelet"))
    why = {"reason": "Evicted", "message": "The node was low on resource: memory."}
    return {**status, **why, "conditions": conditions}


def out_of_touch(pod: Obj, is_lost: bool) -> Obj:
    """The status of a pod whose node is lost, or is back.

    Only Ready changes: Kubernetes cannot know about the containers on a silent node.
    """
    containers = objects.condition(pod, "ContainersReady")
    ready = not is_lost and containers.get("status") == "True"
    return {"conditions": _merged(pod, _condition("Ready", ready, containers.get("reason", "")))}


def without_a_node(pod: Obj) -> Obj:
    """What Kubernetes writes before it removes the pod of a node that is gone."""
    return {
        "phase": "Failed",
        "conditions": _merged(pod, _condition("DisruptionTarget", True, "DeletionByPodGC")),
    }


def outdated_containers(pod: Obj) -> dict[str, str]:
    """The new image of each container that still runs another."""
    running = {
        each["name"]: each.get("image") for each in dig(pod, "status", "containerStatuses", default=[])
    }
    images = ((spec["name"], spec.get("image", "")) for spec in pod["spec"]["containers"])
    return {name: image for name, image in images if running.get(name) not in (None, "", image)}


def on_new_images(pod: Obj) -> Obj:
    images = outdated_containers(pod)
    containers = [
        {**each, **dict.fromkeys(("image", "imageID"), images[each["name"]])}
        if each["name"] in images
        else each
        for each in restarted(pod, images, "Completed")["containerStatuses"]
    ]
    return {"containerStatuses": containers}


def restarted(pod: Obj, names: Collection[str] | None, reason: str) -> Obj:
    """The status with the named containers restarted, or all ordinary ones if `names` is None.

    A sidecar restarts only when it is named.
    """

    def restart(status: Obj) -> Obj:
        again = _running(pod, _next_run(status), status["ready"])
        return {**again, "lastState": _terminated(status, reason)}

    ordinary = _containers(pod)
    sidecars = [s for s in dig(pod, "status", "initContainerStatuses", default=[]) if "running" in s["state"]]
    known = [status["name"] for status in (*ordinary, *sidecars)]
    chosen = {status["name"] for status in ordinary} if names is None else set(names)
    for name in chosen.difference(known):
        raise SuiteError(f"pod {objects.name(pod)}: {unknown('container', name, known)}")
    return {
        field: [restart(status) if status["name"] in chosen else status for status in listed]
        for field in ("containerStatuses", "initContainerStatuses")
        if (listed := dig(pod, "status", field))
    }


def _networked(address: str) -> Obj:
    return {
        "startTime": objects.timestamp(),
        "hostIP": HOST_IP,
        "hostIPs": [{"ip": HOST_IP}],
        "podIP": address,
        "podIPs": [{"ip": address}],
    }


def _containers(pod: Obj) -> list[Obj]:
    return dig(pod, "status", "containerStatuses") or [_new(spec) for spec in pod["spec"]["containers"]]


def _new(spec: Obj) -> Obj:
    image = spec.get("image", "")
    return {"name": spec["name"], "image": image, "imageID": image, "restartCount": 0, "state": {}}


def _next_run(status: Obj) -> Obj:
    return {**status, "restartCount": status["restartCount"] + 1}


def _running(pod: Obj, status: Obj, ready: bool) -> Obj:
    return {
        "lastState": {},
        **status,
        "containerID": f"simulated://{objects.uid(pod)}-{status['name']}-{status['restartCount']}",
        "state": {"running": {"startedAt": objects.timestamp()}},
        "started": True,
        "ready": ready,
    }


def _initialized(pod: Obj, spec: Obj) -> Obj:
    status = _running(pod, _new(spec), True)
    if spec.get("restartPolicy") == "Always":
        return status
    now = objects.timestamp()
    ended = {"exitCode": 0, "reason": "Completed", "startedAt": now, "finishedAt": now}
    return {**status, "started": False, "state": {"terminated": ended}}


def _terminated(status: Obj, reason: str, code: int | None = None) -> Obj:
    now = objects.timestamp()
    ended = {
        "exitCode": code or {"Completed": 0, "OOMKilled": _KILLED}.get(reason, 1),
        "reason": reason,
        "startedAt": dig(status, "state", "running", "startedAt", default=now),
        "finishedAt": now,
    }
    return {"terminated": ended | ({"containerID": status["containerID"]} if "containerID" in status else {})}


def _readiness(ready: bool, reason: str = "ContainersNotReady") -> list[Obj]:
    return [_condition(type_, ready, "" if ready else reason) for type_ in ("ContainersReady", "Ready")]


def _condition(type_: str, holds: bool, reason: str = "") -> Obj:
    condition = {"type": type_, "status": str(holds), "lastProbeTime": None}
    return condition | ({"reason": reason} if reason else {})


def _merged(pod: Obj, *changes: Obj) -> list[Obj]:
    """The pod's conditions with those changed. A transition time moves only with the status."""
    conditions = {condition["type"]: condition for condition in dig(pod, "status", "conditions", default=[])}
    for change in changes:
        old = conditions.get(change["type"], {})
        since = old.get("lastTransitionTime") if old.get("status") == change["status"] else None
        conditions[change["type"]] = {**change, "lastTransitionTime": since or objects.timestamp()}
    return list(conditions.values())
