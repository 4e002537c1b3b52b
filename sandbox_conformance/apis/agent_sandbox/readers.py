"""What the rows of a Then's table read from each kind."""

from collections.abc import Callable, Mapping

from ...kube import objects
from ...kube.transport import Obj
from . import network, wire
from .manifests import pairs

Readers = Mapping[str, Callable[[Obj], object]]


def _condition(type_: str) -> Callable[[Obj], object]:
    return lambda obj: objects.condition(obj, type_).get("status", "False")


def _joined(items: list[str]) -> str:
    return ", ".join(sorted(items)) or "none"


# Upstream leaves zero counts out, and some releases leave False conditions out.
STATUS: Readers = {
    **{type_: _condition(type_) for type_ in ("Ready", "Finished", "Suspended", "PodScheduled")},
    "reason": wire.reason,
    "Finished reason": lambda obj: objects.condition(obj, "Finished").get("reason"),
    "PodScheduled reason": lambda obj: objects.condition(obj, "PodScheduled").get("reason"),
    "addresses": lambda obj: _joined(wire.addresses(obj)),
    "node": lambda obj: objects.dig(obj, "status", "nodeName", default="none").rpartition("-")[2],
    "replicas": lambda pool: objects.dig(pool, "status", "replicas", default=0),
    "ready replicas": lambda pool: objects.dig(pool, "status", "readyReplicas", default=0),
}


def _main(pod: Obj) -> Obj:
    container: Obj = pod["spec"]["containers"][0]
    return container


_POD_MAPS: Mapping[str, Callable[[Obj], Mapping[str, str]]] = {
    "labels": objects.labels,
    "annotations": objects.annotations,
    "env": lambda pod: {each["name"]: each.get("value", "") for each in _main(pod).get("env", [])},
}
_POD_FIELDS: Readers = {
    "image": lambda pod: _main(pod)["image"],
    "service account token": lambda pod: str(pod["spec"].get("automountServiceAccountToken", True)).lower(),
    "DNS policy": lambda pod: pod["spec"].get("dnsPolicy"),
}
POD_KEYS = (*_POD_MAPS, *_POD_FIELDS)


def pod_difference(pod: Obj, key: str, text: str) -> str | None:
    """Labels, annotations and variables that the row does not name may have any value."""
    if key in _POD_FIELDS:
        seen = _POD_FIELDS[key](pod)
        return None if seen == text else f"{key} {seen}"
    found = _POD_MAPS[key](pod)
    wrong = [name for name, value in pairs(text).items() if found.get(name) != value]
    return ", ".join(f"{name}={found[name]}" if name in found else f"no {name}" for name in wrong) or None


def service_ports(service: Obj) -> str:
    return _joined([f"{port['port']}/{port['protocol']}" for port in service["spec"].get("ports", [])])


POLICY_KEYS = ("ingress from", "ingress ports", "egress to", "no egress to")


def policy_difference(policy: Obj, key: str, text: str) -> str | None:
    items = [item.strip() for item in text.split(",")]
    if key == "ingress from":
        return network.ingress_difference(policy, _sources(text))
    if key == "ingress ports":
        seen = network.ingress_ports(policy) or {"none"}
        return None if seen == set(items) else f"{key} {_joined(list(seen))}"
    if key == "egress to":
        wrong = [f"no full egress to {each}" for each in items if not network.reaches_all_of(policy, each)]
    else:
        wrong = [f"egress to {each}" for each in items if network.reaches_any_of(policy, each)]
    return ", ".join(wrong) or None


def _sources(text: str) -> list[network.Labels]:
    """`a=1,b=2, c=3` is two sources, the first with two labels. Or `anywhere`, or `none`."""
    return [
        {} if source == "anywhere" else dict(label.partition("=")[::2] for label in source.split(","))
        for source in text.split(", ")
        if source != "none"
    ]
