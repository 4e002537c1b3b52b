"""Network policies. They are stored and checked; nothing enforces them."""

import ipaddress
from collections.abc import Iterator

from ...kube.objects import dig
from ...kube.resources import NETWORK_POLICIES
from ...kube.transport import Obj
from .. import names
from ..refusals import Cause, bad_value, forbidden_value, required
from .base import Kind, fill
from .pod_checks import check_choice


class NetworkPolicies(Kind):
    resource = NETWORK_POLICIES
    message = "networking.v1.NetworkPolicy"
    counts_generations = True

    def set_defaults(self, obj: Obj, old: Obj | None) -> None:
        spec = obj["spec"]
        fill(spec, policyTypes=["Ingress", "Egress"] if "egress" in spec else ["Ingress"])
        for rule in (*spec.get("ingress", ()), *spec.get("egress", ())):
            for port in rule.get("ports", ()):
                fill(port, protocol="TCP")

    def check_content(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        spec = obj["spec"]
        matched = dig(spec, "podSelector", "matchLabels", default={})
        yield from names.check_labels("spec.podSelector.matchLabels", matched)
        for index, type_ in enumerate(spec["policyTypes"]):
            yield from check_choice(f"spec.policyTypes[{index}]", type_, "Ingress", "Egress")
        for direction, side in (("ingress", "from"), ("egress", "to")):
            for index, rule in enumerate(spec.get(direction, ())):
                for place, peer in enumerate(rule.get(side, ())):
                    yield from _check_peer(peer, f"spec.{direction}[{index}].{side}[{place}]")


def _check_peer(peer: Obj, path: str) -> Iterator[Cause]:
    if not peer:
        yield required(path, "must specify a peer")
    elif "ipBlock" in peer:
        if len(peer) > 1:
            yield forbidden_value(path, "may not specify both ipBlock and another peer")
        if not (cidr := peer["ipBlock"]["cidr"]):
            yield required(f"{path}.ipBlock.cidr")
        elif not _is_cidr(cidr):
            yield bad_value(f"{path}.ipBlock.cidr", cidr, "must be a valid CIDR value")


def _is_cidr(text: str) -> bool:
    try:
        ipaddress.ip_network(text, strict=False)
    except ValueError:
        return False
    return "/" in text
