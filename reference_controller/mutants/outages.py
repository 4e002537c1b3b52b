"""How mutants of every API tell what has become of a pod's node."""

from ..runtime.pods import BasePod


def is_disrupted(pod: BasePod | None) -> bool:
    return pod is not None and pod.is_true("DisruptionTarget")


def is_out_of_touch(pod: BasePod) -> bool:
    return pod.is_true("ContainersReady") and not pod.is_true("Ready")
