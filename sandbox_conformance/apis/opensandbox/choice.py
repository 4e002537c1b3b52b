"""Automatic pool choice: the traits by which a sandbox's template and a pool are matched."""

from ...kube.transport import Obj
from ..tables import Settings, nested
from ..values import image, label_key

_CONTAINER = "spec.template.spec.containers[0]"


def _pair(text: str) -> dict[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ValueError("write key=value")
    return {label_key(key): value}


def _affinity(text: str) -> Obj:
    expressions = [{"key": key, "operator": "In", "values": [value]} for key, value in _pair(text).items()]
    path = "spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"
    return nested(path, {"nodeSelectorTerms": [{"matchExpressions": expressions}]})


def _cpu(text: str) -> Obj:
    """A limit below the request would make the pod invalid."""
    return {f"{_CONTAINER}.resources.requests.cpu": text, f"{_CONTAINER}.resources.limits.cpu": None}


TRAITS: Settings = {
    "image": lambda text: {f"{_CONTAINER}.image": image(text)},
    "cpu": _cpu,
    "node selector": lambda text: nested("spec.template.spec.nodeSelector", _pair(text)),
    "node affinity": _affinity,
    "label": lambda text: nested("metadata.labels", _pair(text)),
}
