"""The pod statuses that a kubelet reports. Each function gives a merge patch for the pod's status."""

from collections.abc import Collection

from ..errors import SuiteError, unknown
from ..kube import objects
from ..kube.objects import dig
from ..kube.transport import Obj

HOST_IP = "127.0.0.1"


def started(pod: Obj, address: str, ready: bool) -> Obj:
    """The same as the start stage in fixtures/cluster/kwok-stages.yaml."""
    passed = (
        _condition(type_, True) for type_ in ("PodScheduled", "PodReadyToStartContainers", "Initialized")
    )
    status = {
        "phase": "Running",
        "startTime": objects.timestamp(),
        "hostIP": HOST_IP,
        "hostIPs": [{"ip": HOST_IP}],
        "podIP": address,
        "podIPs": [{"ip": address}],
        "conditions": _merged(pod, *passed, *_readiness(ready)),
        "containerStatuses": [_running(pod, _new(spec), ready) for spec in pod["spec"]["containers"]],
    }
    if specs := pod["spec"].get("initContainers"):
        status["initContainerStatuses"] = [_initialized(pod, spec) for spec in specs]
    return status


def torn_down(pod: Obj) -> Obj:
    return {"conditions": _merged(pod, _condition("PodReadyToStartContainers", False))}


def unschedulable(pod: Obj, reason: str) -> Obj:
    refusal = {**_condition("PodScheduled", False, reason), "message": "no simulated node takes this pod"}
    return {"conditions": _merged(pod, refusal)}


def with_readiness(pod: Obj, ready: bool) -> Obj:
    """Becoming ready also restarts the containers that were waiting."""
    containers = [
        _running(pod, _next_run(status), True)
        if ready and "waiting" in status["state"]
        else {**status, "ready": ready}
        for status in _containers(pod)
    ]
    return {"conditions": _merged(pod, *_readiness(ready)), "containerStatuses": containers}


def waiting(pod: Obj, reason: str) -> Obj:
    containers = []
    for status in _containers(pod):
        last = {"lastState": _terminated(status, "Error")} if "running" in status["state"] else {}
        state = {"waiting": {"reason": reason}}
        containers.append({**status, **last, "state": state, "ready": False, "started": False})
    return {"conditions": _merged(pod, *_readiness(False)), "containerStatuses": containers}


def finished(pod: Obj, phase: str) -> Obj:
    def stopped(status: Obj, reason: str) -> Obj:
        if "terminated" in status["state"]:
            return status
        return {**status, "state": _terminated(status, reason), "ready": False, "started": False}

    succeeded = phase == "Succeeded"
    status = {
        "phase": phase,
        "conditions": _merged(pod, *_readiness(False, "PodCompleted" if succeeded else "PodFailed")),
        "containerStatuses": [stopped(s, "Completed" if succeeded else "Error") for s in _containers(pod)],
    }
    if initial := dig(pod, "status", "initContainerStatuses"):
        status["initContainerStatuses"] = [stopped(s, "Completed") for s in initial]
    return status


def restarted(pod: Obj, names: Collection[str] | None, reason: str) -> Obj:
    """Without names, every ordinary container. A sidecar restarts only when it is named."""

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


def _terminated(status: Obj, reason: str) -> Obj:
    now = objects.timestamp()
    ended = {
        "exitCode": {"Completed": 0, "OOMKilled": 137}.get(reason, 1),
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
