"""Automatic pool choice: the traits by which a sandbox's template and a pool are matched."""

from collections.abc import Mapping

from ...kube.transport import Obj
from ..tables import Settings, merged, nested, settings_patch
from ..values import label_key

ANY_POOL = "*"


def _pair(text: str) -> dict[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ValueError("write key=value")
    return {label_key(key): value}


def _affinity(text: str) -> Obj:
    expressions = [{"key": key, "operator": "In", "values": [value]} for key, value in _pair(text).items()]
    path = "spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"
    return nested(path, {"nodeSelectorTerms": [{"matchExpressions": expressions}]})


_OF_CONTAINER: Settings = {
    "image": lambda text: {"image": f"sandbox.invalid/{text}"},
    "cpu": lambda text: nested("resources.requests.cpu", text),
}
_OF_OBJECT: Settings = {
    "node selector": lambda text: nested("spec.template.spec.nodeSelector", _pair(text)),
    "node affinity": _affinity,
    "label": lambda text: nested("metadata.labels", _pair(text)),
}
TRAITS: Settings = {**_OF_CONTAINER, **_OF_OBJECT}


def traits_patch(pod: Obj, table: Mapping[str, str]) -> Obj:
    """A template like `pod` but for those traits, or nothing if the table has none."""
    if table.keys().isdisjoint(TRAITS):
        return {}
    container = merged(pod["spec"]["containers"][0], settings_patch(_OF_CONTAINER, table))
    template = nested("spec.template.spec", {**pod["spec"], "containers": [container]})
    return merged(template, settings_patch(_OF_OBJECT, table))
