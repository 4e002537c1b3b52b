"""What the rows of a Then's table read from each kind."""

from collections.abc import Callable, Mapping

from ...kube import objects
from ...kube.transport import Obj
from . import network, wire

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


def service_ports(service: Obj) -> str:
    return _joined([f"{port['port']}/{port['protocol']}" for port in service["spec"].get("ports", [])])


POLICY_KEYS = ("ingress from", "ingress namespaces", "ingress ports", "egress to", "no egress to")


def policy_difference(policy: Obj, key: str, text: str) -> str | None:
    items = [item.strip() for item in text.split(",")]
    if key == "ingress from":
        return network.ingress_difference(policy, _sources(text))
    if key in ("ingress namespaces", "ingress ports"):
        read = network.ingress_ports if key == "ingress ports" else network.ingress_namespaces
        seen = read(policy) or {"none"}
        return None if seen == set(items) else f"{key} {_joined(list(seen))}"
    if key == "egress to":
        wrong = [f"no full egress to {each}" for each in items if not network.reaches_all_of(policy, each)]
    else:
        wrong = [f"egress to {each}" for each in items if network.reaches_any_of(policy, each)]
    return ", ".join(wrong) or None


def _sources(text: str) -> list[network.Labels]:
    """Parses ingress sources: `a=1,b=2, c=3` is two, the first with two labels. Or `anywhere`, or `none`."""
    return [
        {} if source == "anywhere" else dict(label.partition("=")[::2] for label in source.split(","))
        for source in text.split(", ")
        if source != "none"
    ]
