"""How mutants of every API tell what has become of a pod's node."""

from ..runtime.pods import BasePod


def is_disrupted(pod: BasePod | None) -> bool:
    return pod is not None and _holds(pod, "DisruptionTarget")


def is_out_of_touch(pod: BasePod) -> bool:
    return _holds(pod, "ContainersReady") and not _holds(pod, "Ready")


def _holds(pod: BasePod, type_: str) -> bool:
    return any(
        (each["type"], each["status"]) == (type_, "True") for each in pod.status.get("conditions") or []
    )
