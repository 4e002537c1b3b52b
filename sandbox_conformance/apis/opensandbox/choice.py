"""Automatic pool choice: the traits by which a sandbox's template and a pool are matched."""

from ...kube import paths
from ...kube.transport import Obj
from ..tables import Settings, merged, nested
from ..values import image, label_key, one_of

_CONTAINERS = "spec.template.spec.containers"
_OPERATOR = one_of("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")


def _pair(text: str) -> dict[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ValueError("write key=value")
    return {label_key(key): value}


def _expression(text: str) -> Obj:
    """Parses a node selector term: `gpu=yes`, or a key, an operator and its values, as in `cores Gt 8`."""
    if "=" in text or " " not in text:
        [(key, value)] = _pair(text).items()
        return {"key": key, "operator": "In", "values": [value]}
    key, operator, *values = text.split()
    return {"key": label_key(key), "operator": _OPERATOR(operator), **({"values": values} if values else {})}


def _affinity(text: str) -> Obj:
    terms = [{"matchExpressions": list(map(_expression, term.split(" and ")))} for term in text.split(" or ")]
    path = "spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"
    return nested(path, {"nodeSelectorTerms": terms})


def wish(pod: Obj) -> Obj:
    """A sandbox template that matches any pool of such pods.

    It has only the first container: with a sidecar's image in it, every pool would match.
    """
    first = pod["spec"]["containers"][0]
    placing = {key: pod["spec"][key] for key in ("schedulerName", "tolerations")}
    return {"spec": {**placing, "containers": [{key: first[key] for key in ("name", "image")}]}}


def without_cpu(obj: Obj) -> Obj:
    """The object without CPU requests or limits, so that a row's request is the pod's whole, and allowed."""
    cleared = {"resources": {"requests": {"cpu": None}, "limits": {"cpu": None}}}
    containers = paths.read(obj, paths.parse(_CONTAINERS)) or []
    bare = [merged(each, cleared) if "resources" in each else each for each in containers]
    return merged(obj, nested(_CONTAINERS, bare))


TRAITS: Settings = {
    "image": lambda text: {f"{_CONTAINERS}[0].image": image(text)},
    "cpu": lambda text: {f"{_CONTAINERS}[0].resources.requests.cpu": text},
    "node selector": lambda text: nested("spec.template.spec.nodeSelector", _pair(text)),
    "node affinity": _affinity,
    "label": lambda text: nested("metadata.labels", _pair(text)),
}
