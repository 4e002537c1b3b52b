"""Services, and the addresses that they are given."""

import ipaddress
import itertools
from collections.abc import Iterator
from types import MappingProxyType

from ...kube.resources import SERVICES
from ...kube.transport import Obj
from .. import names
from ..refusals import Cause, Unsupported, bad_value, duplicate, required
from ..store import ObjectStore, StoreEvent
from .base import Kind, fill
from .pod_checks import check_choice, check_port, check_unique_name

_NETWORK = ipaddress.ip_network("10.96.0.0/12")
_ALLOCATED = ("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy")


class ServiceKind(Kind):
    resource = SERVICES
    message = "core.v1.Service"
    subresources = ("status",)
    selectable = MappingProxyType({key: key for key in ("spec.clusterIP", "spec.type")})
    creates_on_update = True
    delete_returns_object = True

    def __init__(self, store: ObjectStore) -> None:
        self._taken: set[str] = set()
        self._offsets = itertools.count(10)
        store.collections[self.collection].observers.append(self._track_address)

    def name_problems(self, name: str) -> tuple[str, ...]:
        return names.dns_1035_label(name)

    def set_defaults(self, obj: Obj, old: Obj | None) -> None:
        spec = obj["spec"]
        fill(spec, type="ClusterIP", sessionAffinity="None")
        if spec["type"] in ("NodePort", "LoadBalancer"):
            raise Unsupported(f"{spec['type']} services")
        if spec["type"] != "ExternalName":
            fill(spec, internalTrafficPolicy="Cluster")
        for port in spec.get("ports", ()):
            fill(port, protocol="TCP")
            port["targetPort"] = port["targetPort"] or port["port"]

    def prepare_create(self, obj: Obj) -> None:
        obj["status"] = {"loadBalancer": {}}
        self._allocate(obj["spec"])

    def prepare_update(self, obj: Obj, old: Obj) -> None:
        super().prepare_update(obj, old)
        if obj["spec"]["type"] == "ExternalName":
            dropped = (*_ALLOCATED, "internalTrafficPolicy")
            obj["spec"] = {
                k: v for k, v in obj["spec"].items() if k not in dropped or v != old["spec"].get(k)
            }
        else:
            obj["spec"] = {key: old["spec"][key] for key in _ALLOCATED if key in old["spec"]} | obj["spec"]
            self._allocate(obj["spec"])

    def check(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        # The real server settles the families first, and goes no further if it cannot.
        yield from list(_check_families(obj["spec"])) or super().check(obj, old)

    def check_content(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        spec = obj["spec"]
        yield from check_choice(
            "spec.type", spec["type"], "ClusterIP", "ExternalName", "LoadBalancer", "NodePort"
        )
        yield from names.check_labels("spec.selector", spec.get("selector", {}))
        ports = spec.get("ports", ())
        if not ports and spec.get("clusterIP", "None") != "None":
            yield required("spec.ports")
        seen: set[str] = set()
        for index, port in enumerate(ports):
            if len(ports) > 1 or "name" in port:
                yield from check_unique_name(f"spec.ports[{index}].name", port.get("name", ""), seen)
            yield from check_port(f"spec.ports[{index}].port", port["port"])
            yield from check_choice(f"spec.ports[{index}].protocol", port["protocol"], "SCTP", "TCP", "UDP")
            if any((port["port"], port["protocol"]) == (p["port"], p["protocol"]) for p in ports[:index]):
                yield duplicate(f"spec.ports[{index}]", {key: port[key] for key in ("port", "protocol")})
        if "clusterIP" in spec:
            yield from self._check_address(spec["clusterIP"], old["spec"].get("clusterIP") if old else None)

    def _check_address(self, address: str, old: str | None) -> Iterator[Cause]:
        if old is not None:
            if address != old:
                yield bad_value("spec.clusterIPs[0]", [address], "may not change once set")
        elif address in self._taken:
            why = f"failed to allocate IP {address}: provided IP is already allocated"
            yield bad_value("spec.clusterIPs", [address], why)
        elif address != "None":
            try:
                ipaddress.ip_address(address)
            except ValueError:
                yield bad_value("spec.clusterIPs[0]", address, "must be a valid IP address")

    def _allocate(self, spec: Obj) -> None:
        if spec["type"] == "ExternalName":
            return
        if "clusterIP" not in spec:
            candidates = (str(_NETWORK[offset]) for offset in self._offsets)
            spec["clusterIP"] = next(address for address in candidates if address not in self._taken)
        spec["clusterIPs"] = [spec["clusterIP"]]
        if spec["clusterIP"] == "None" and "selector" not in spec:
            fill(spec, ipFamilyPolicy="RequireDualStack")
        fill(spec, ipFamilyPolicy="SingleStack")
        dual = (
            spec["clusterIP"] == "None" and "selector" not in spec and spec["ipFamilyPolicy"] != "SingleStack"
        )
        fill(spec, ipFamilies=["IPv4", "IPv6"] if dual else ["IPv4"])

    def _track_address(self, change: StoreEvent) -> None:
        if change.old:
            self._taken.discard(change.old.obj["spec"].get("clusterIP"))
        if change.new and (address := change.new.obj["spec"].get("clusterIP", "None")) != "None":
            self._taken.add(address)


def _check_families(spec: Obj) -> Iterator[Cause]:
    """Refuses IPv6 and dual-stack services, as a single-stack cluster does.

    A headless service without a selector is exempt.
    """
    if "selector" not in spec and spec.get("clusterIP") == "None":
        return
    if spec.get("ipFamilyPolicy") == "RequireDualStack":
        why = "this cluster is not configured for dual-stack services"
        yield bad_value("spec.ipFamilyPolicy", "RequireDualStack", why)
    for index, family in enumerate(spec.get("ipFamilies", ())):
        if family == "IPv6":
            yield bad_value(f"spec.ipFamilies[{index}]", family, "not configured on this cluster")
