"""The built-in kinds that have few rules of their own."""

import base64
from collections.abc import Iterator
from types import MappingProxyType

from ...kube import resources
from ...kube.objects import dig, labels
from ...kube.resources import Resource
from ...kube.transport import Obj
from .. import names
from ..refusals import Cause, forbidden_value, immutable, required, too_long
from .base import Kind, copy_field, fill
from .pod_checks import check_least

_MAX_DATA_BYTES = 2**20


class ConfigMaps(Kind):
    resource = resources.CONFIG_MAPS
    message = "core.v1.ConfigMap"
    size_field = "[]"

    def size(self, obj: Obj) -> int:
        return sum(len(text.encode()) for text in obj.get("data", {}).values()) + _decoded_size(
            obj, "binaryData"
        )

    def check_content(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        for section in ("data", "binaryData"):
            for key in obj.get(section, ()):
                yield from names.check(names.data_key, f"{section}[{key}]", key)
        if self.size(obj) > _MAX_DATA_BYTES:
            yield too_long(self.size_field, _MAX_DATA_BYTES)
        if old and old.get("immutable"):
            for key in ("immutable", "data", "binaryData"):
                if obj.get(key) != old.get(key):
                    yield forbidden_value(key, "field is immutable when `immutable` is set")


class Secrets(ConfigMaps):
    resource = Resource("", "v1", "secrets", "Secret")
    message = "core.v1.Secret"
    selectable = MappingProxyType({"type": "type"})
    size_field = "data"

    def size(self, obj: Obj) -> int:
        return _decoded_size(obj, "data")

    def set_defaults(self, obj: Obj, old: Obj | None) -> None:
        fill(obj, type="Opaque")
        if plain := obj.pop("stringData", None):
            encoded = {key: base64.b64encode(text.encode()).decode() for key, text in plain.items()}
            obj["data"] = obj.get("data", {}) | encoded

    def check_content(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        yield from super().check_content(obj, old)
        if old and obj["type"] != old["type"]:
            yield immutable("type", obj["type"])


def _decoded_size(obj: Obj, section: str) -> int:
    return sum(len(base64.b64decode(text)) for text in obj.get(section, {}).values())


class VolumeClaims(Kind):
    resource = resources.VOLUME_CLAIMS
    message = "core.v1.PersistentVolumeClaim"
    subresources = ("status",)
    delete_returns_object = True

    def set_defaults(self, obj: Obj, old: Obj | None) -> None:
        fill(obj["spec"], volumeMode="Filesystem")
        fill(obj["status"], phase="Pending")

    def prepare_create(self, obj: Obj) -> None:
        obj["status"] = {"phase": "Pending"}

    def check_content(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        spec = obj["spec"]
        if "accessModes" not in spec:
            yield required("spec.accessModes", "at least 1 access mode is required")
        if dig(spec, "resources", "requests", "storage") is None:
            yield required("spec.resources[storage]")
        if old:
            settable = {"volumeName", "storageClassName"} - old["spec"].keys()
            if old["status"]["phase"] == "Bound":
                settable |= {"resources", "volumeAttributesClassName"}
            if any(spec.get(key) != old["spec"].get(key) for key in {*spec, *old["spec"]} - settable):
                why = "spec is immutable after creation except resources.requests for bound claims"
                yield forbidden_value("spec", why)


class Nodes(Kind):
    resource = resources.NODES
    message = "core.v1.Node"
    subresources = ("status",)
    selectable = MappingProxyType({"spec.unschedulable": "spec.unschedulable|false"})

    def set_defaults(self, obj: Obj, old: Obj | None) -> None:
        if "capacity" in obj["status"]:
            fill(obj["status"], allocatable=obj["status"]["capacity"])
        if "podCIDR" in obj["spec"]:
            fill(obj["spec"], podCIDRs=[obj["spec"]["podCIDR"]])
        elif "podCIDRs" in obj["spec"]:
            obj["spec"]["podCIDR"] = obj["spec"]["podCIDRs"][0]

    def prepare_create(self, obj: Obj) -> None:
        """Keeps the status: a node may be created with one."""


class Namespaces(Kind):
    resource = resources.NAMESPACES
    message = "core.v1.Namespace"
    subresources = ("status",)
    selectable = MappingProxyType({"status.phase": "status.phase"})
    columns = ({"name": "Status", "type": "string", "jsonPath": ".status.phase"},)

    def name_problems(self, name: str) -> tuple[str, ...]:
        return names.dns_label(name)

    def prepare_create(self, obj: Obj) -> None:
        obj["spec"] = {"finalizers": list(dict.fromkeys([*obj["spec"].get("finalizers", ()), "kubernetes"]))}
        obj["status"] = {"phase": "Active"}
        self._label_with_name(obj)

    def prepare_update(self, obj: Obj, old: Obj) -> None:
        super().prepare_update(obj, old)
        copy_field(old, obj, "spec")
        self._label_with_name(obj)

    def is_held(self, obj: Obj) -> bool:
        return super().is_held(obj) or "finalizers" in obj["spec"]

    def mark_deleted(self, obj: Obj) -> None:
        obj["status"] = {**obj["status"], "phase": "Terminating"}
        del obj["metadata"]["deletionGracePeriodSeconds"]

    def _label_with_name(self, obj: Obj) -> None:
        obj["metadata"]["labels"] = labels(obj) | {
            "kubernetes.io/metadata.name": obj["metadata"].get("name", "")
        }


class ServiceAccounts(Kind):
    resource = Resource("", "v1", "serviceaccounts", "ServiceAccount")
    message = "core.v1.ServiceAccount"
    delete_returns_object = True


class Leases(Kind):
    resource = Resource("coordination.k8s.io", "v1", "leases", "Lease")
    message = "coordination.v1.Lease"
    creates_on_update = True
    needs_version_on_update = True
    finalizers_need_domain = False

    def check_content(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        yield from check_least(obj["spec"], "spec", leaseDurationSeconds=1, leaseTransitions=0)
