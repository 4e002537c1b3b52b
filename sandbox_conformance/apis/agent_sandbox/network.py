"""Works out what a NetworkPolicy lets through, however its rules are written.

Which namespace a selector names is not read: where the router runs is up to each installation.
"""

import functools
from collections.abc import Iterable, Mapping
from ipaddress import ip_network

from ...kube.transport import Obj

Labels = Mapping[str, str]
Spans = list[range]
"""Ranges of addresses or of port numbers."""

_ALL_PORTS = range(1, 65536)
_NAME_LABEL = "kubernetes.io/metadata.name"
"""A label that every namespace has."""
_POD_NETWORKS = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")


def matches(selector: Obj, labels: Labels) -> bool:
    def holds(term: Obj) -> bool:
        key, operator = term["key"], term["operator"]
        found = labels.get(key) in term["values"] if operator in ("In", "NotIn") else key in labels
        return found == (operator in ("In", "Exists"))

    return all(map(holds, _terms(selector)))


def ingress_difference(policy: Obj, sources: list[Labels]) -> str | None:
    """How the policy's ingress differs from admitting exactly the pods with the labels of a source.

    Returns None if it does not. A source with no labels stands for anywhere.
    """
    peers = [peer for rule in _rules(policy, "ingress") for peer in rule.get("from") or [{}]]
    for peer in peers:
        if not any(_demands(peer.get("podSelector", {}), source) for source in sources):
            return f"ingress from {_describe(peer)}"
    selectors = [peer.get("podSelector", {}) for peer in peers if "ipBlock" not in peer]
    for source in sources:
        if not (any(matches(each, source) for each in selectors) if source else {} in peers):
            return f"no ingress from {','.join(map('='.join, source.items())) or 'anywhere'}"
    return None


def ingress_namespaces(policy: Obj) -> set[str]:
    """Where the pods that get in may live: in its `own` namespace, in `named` ones, or in `any`."""

    def narrows(term: Obj) -> bool:
        return bool(term["operator"] == "In" or (term["operator"] == "Exists" and term["key"] != _NAME_LABEL))

    def scope(peer: Obj) -> str:
        if "namespaceSelector" not in peer:
            return "own" if peer else "any"
        return "named" if any(map(narrows, _terms(peer["namespaceSelector"]))) else "any"

    peers = (peer for rule in _rules(policy, "ingress") for peer in rule.get("from") or [{}])
    return {scope(peer) for peer in peers if "ipBlock" not in peer}


def ingress_ports(policy: Obj) -> set[str]:
    """The ports open to ingress, such as `8080`, `9000-9010`, `53/UDP` and `http`; or `any` alone."""
    rules = _rules(policy, "ingress")
    if not all(rule.get("ports") for rule in rules):
        return {"any"}
    ports = [port for rule in rules for port in rule["ports"]]
    found = {port["port"] for port in ports if isinstance(port.get("port"), str)}
    for protocol, suffix in (("TCP", ""), ("UDP", "/UDP"), ("SCTP", "/SCTP")):
        for span in _port_numbers(ports, protocol):
            found.add(f"{span[0]}{f'-{span[-1]}' if len(span) > 1 else ''}{suffix}")
    return found


def reaches_all_of(policy: Obj, cidr: str) -> bool:
    """Whether egress is open to every address of `cidr`, on every TCP port."""
    rules = [rule for rule in _rules(policy, "egress") if _opens_every_port(rule)]
    return not _without([_addresses(cidr)], (span for rule in rules for span in _destinations(rule, cidr)))


def reaches_any_of(policy: Obj, cidr: str) -> bool:
    """Whether egress is open to some address of `cidr`, on some port.

    A rule that opens whole namespaces reaches wherever pods may live.
    """
    rules = _rules(policy, "egress")
    spans = [span for rule in rules for span in _destinations(rule, cidr)]
    if ip_network(cidr).version == 4 and any(map(_opens_namespaces, rules)):
        spans += map(_addresses, _POD_NETWORKS)
    return _without([_addresses(cidr)], spans) != [_addresses(cidr)]


def _rules(policy: Obj, direction: str) -> list[Obj]:
    """The ingress or egress rules. A direction that the policy does not govern has one empty, open rule."""
    spec = policy["spec"]
    governed = spec.get("policyTypes") or ["Ingress", *(["Egress"] if spec.get("egress") else [])]
    return spec.get(direction) or [] if direction.title() in governed else [{}]


def _terms(selector: Obj) -> list[Obj]:
    labels = selector.get("matchLabels") or {}
    equalities = [{"key": key, "operator": "In", "values": [value]} for key, value in labels.items()]
    return [*equalities, *(selector.get("matchExpressions") or [])]


def _demands(selector: Obj, labels: Labels) -> bool:
    fixed = [(term["key"], set(term["values"])) for term in _terms(selector) if term["operator"] == "In"]
    return all((key, {value}) in fixed for key, value in labels.items())


def _describe(peer: Obj) -> str:
    if "ipBlock" in peer:
        return str(peer["ipBlock"]["cidr"])
    terms = (
        " ".join([term["key"], term["operator"], *term.get("values", [])])
        for term in _terms(peer.get("podSelector", {}))
    )
    return " and ".join(terms) or ("every pod of a namespace" if peer else "anywhere")


def _port_numbers(ports: list[Obj], protocol: str) -> Spans:
    spans = [
        range(port["port"], (port.get("endPort") or port["port"]) + 1) if "port" in port else _ALL_PORTS
        for port in ports
        if port.get("protocol", "TCP") == protocol and not isinstance(port.get("port"), str)
    ]
    return _without([_ALL_PORTS], _without([_ALL_PORTS], spans))  # sorted, and with neighbours joined


def _opens_every_port(rule: Obj) -> bool:
    return not rule.get("ports") or _port_numbers(rule["ports"], "TCP") == [_ALL_PORTS]


def _opens_namespaces(rule: Obj) -> bool:
    selectors = (peer.get("podSelector", {}) for peer in rule.get("to") or [] if "ipBlock" not in peer)
    return _opens_every_port(rule) and not all(map(_terms, selectors))


def _destinations(rule: Obj, cidr: str) -> Spans:
    """The addresses that an egress rule opens, in the same address family as `cidr`."""
    if not rule.get("to"):
        return [_addresses(cidr)]
    blocks = (peer["ipBlock"] for peer in rule["to"] if "ipBlock" in peer)
    return [
        span
        for block in blocks
        if (":" in block["cidr"]) == (":" in cidr)
        for span in _without([_addresses(block["cidr"])], map(_addresses, block.get("except") or []))
    ]


@functools.lru_cache(256)
def _addresses(cidr: str) -> range:
    network = ip_network(cidr, strict=False)
    return range(int(network.network_address), int(network.broadcast_address) + 1)


def _without(spans: Spans, holes: Iterable[range]) -> Spans:
    for hole in filter(None, holes):
        parts = (
            (range(span.start, min(span.stop, hole.start)), range(max(span.start, hole.stop), span.stop))
            for span in spans
        )
        spans = [part for pair in parts for part in pair if part]
    return spans
