"""What the rows of a Then's table read from each kind."""

from collections.abc import Callable, Mapping
from ipaddress import ip_network

from ...kube import objects
from ...kube.transport import Obj
from . import wire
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


def _rules(policy: Obj, direction: str) -> list[Obj]:
    """A direction that the policy does not govern is open, as if by one empty rule."""
    governed = direction.title() in policy["spec"].get("policyTypes", [])
    return policy["spec"].get(direction, []) if governed else [{}]


def _ingress_sources(policy: Obj) -> str:
    peers = [peer for rule in _rules(policy, "ingress") for peer in rule.get("from") or [{}]]
    selectors = [objects.dig(peer, "podSelector", "matchLabels", default={}) for peer in peers]
    return _joined([",".join(map("=".join, each.items())) or "anywhere" for each in selectors])


def _ingress_ports(policy: Obj) -> str:
    ports = [port for rule in _rules(policy, "ingress") for port in rule.get("ports") or [{}]]
    return _joined([str(port.get("port", "any")) for port in ports])


def _reaches(peer: Obj, target: str) -> bool:
    if "ipBlock" not in peer:
        return not peer
    wanted, block = ip_network(target), peer["ipBlock"]
    holes = map(ip_network, block.get("except", []))
    cut_out = any(wanted[0] in hole and wanted[-1] in hole for hole in holes)
    return ip_network(block["cidr"]).overlaps(wanted) and not cut_out


POLICY_KEYS = ("ingress from", "ingress ports", "egress to", "no egress to")


def policy_difference(policy: Obj, key: str, text: str) -> str | None:
    if key.startswith("ingress"):
        seen = _ingress_sources(policy) if key == "ingress from" else _ingress_ports(policy)
        return None if seen == text else f"{key} {seen}"
    peers = [peer for rule in _rules(policy, "egress") for peer in rule.get("to") or [{}]]
    for target in map(str.strip, text.split(",")):
        is_open = any(_reaches(peer, target) for peer in peers)
        if is_open != (key == "egress to"):
            return f"{'' if is_open else 'no '}egress to {target}"
    return None
