"""CustomResourceDefinitions. One is established as soon as it is stored."""

from collections.abc import Iterator
from typing import Any

from ...kube.objects import dig, finalizers, timestamp
from ...kube.resources import CRDS
from ...kube.transport import Obj
from .. import names
from ..refusals import Cause, Unsupported, bad_value, immutable, required
from .base import fill
from .custom import Schemaless
from .pod_checks import check_choice

CLEANUP_FINALIZER = "customresourcecleanup.apiextensions.k8s.io"

# The parts of a CRD that the server reads, with their JSON types.
_SHAPE = {
    "group": str,
    "scope": str,
    "conversion": {"strategy": str},
    "names": {
        "plural": str,
        "singular": str,
        "kind": str,
        "listKind": str,
        "shortNames": [str],
        "categories": [str],
    },
    "versions": [
        {
            "name": str,
            "served": bool,
            "storage": bool,
            "schema": {"openAPIV3Schema": {"properties": dict}},
            "subresources": {
                "status": dict,
                "scale": {"specReplicasPath": str, "statusReplicasPath": str, "labelSelectorPath": str},
            },
            "additionalPrinterColumns": [{"name": str, "type": str, "jsonPath": str}],
            "selectableFields": [{"jsonPath": str}],
        }
    ],
}


class Definitions(Schemaless):
    resource = CRDS
    subresources = ("status",)
    delete_returns_object = True

    def decode(self, value: Obj, old: Obj | None, unknown: list[str]) -> Obj:
        obj = super().decode(value, old, unknown)
        spec = obj["spec"] = _read(_SHAPE, obj.get("spec") or {}, "spec")
        fill(spec, group="", scope="", names={}, versions=[], conversion={"strategy": "None"})
        kind = spec["names"].get("kind", "")
        fill(spec["names"], plural="", kind=kind, singular=kind.lower(), listKind=f"{kind}List")
        served = [version for version in spec["versions"] if version.get("served")]
        if len(served) > 1 and spec["conversion"].get("strategy") == "Webhook":
            raise Unsupported("conversion webhooks")
        return obj

    def finish(self, obj: Obj) -> None:
        since = {
            "status": "True",
            "lastTransitionTime": obj["metadata"].get("creationTimestamp", timestamp()),
        }
        obj["status"] = {
            "acceptedNames": obj["spec"]["names"],
            "storedVersions": [v["name"] for v in obj["spec"]["versions"] if v.get("storage")],
            "conditions": [
                {"type": "NamesAccepted", "reason": "NoConflicts", **since},
                {"type": "Established", "reason": "InitialNamesAccepted", **since},
            ],
        }

    def check_content(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        spec, name = obj["spec"], obj["metadata"].get("name")
        if name != f"{spec['names']['plural']}.{spec['group']}":
            yield bad_value("metadata.name", name, 'must be spec.names.plural+"."+spec.group')
        if "." not in spec["group"]:
            yield bad_value("spec.group", spec["group"], "should be a domain with at least one dot")
        yield from check_choice("spec.scope", spec["scope"], "Cluster", "Namespaced")
        if old and spec["scope"] != old["spec"]["scope"]:
            yield immutable("spec.scope", spec["scope"])
        for key in ("plural", "kind"):
            yield from names.check(names.dns_1035_label, f"spec.names.{key}", spec["names"][key].lower())
        if sum(bool(version.get("storage")) for version in spec["versions"]) != 1:
            listed = [version.get("name") for version in spec["versions"]]
            yield bad_value(
                "spec.versions", listed, "must have exactly one version marked as storage version"
            )
        for index, version in enumerate(spec["versions"]):
            yield from _check_version(version, f"spec.versions[{index}]")

    def mark_deleted(self, obj: Obj) -> None:
        obj["metadata"]["finalizers"] = list(dict.fromkeys([*finalizers(obj), CLEANUP_FINALIZER]))

    def is_held(self, obj: Obj) -> bool:
        return super().is_held(obj) or "deletionTimestamp" not in obj["metadata"]


def _check_version(version: Obj, path: str) -> Iterator[Cause]:
    yield from names.check(names.dns_1035_label, f"{path}.name", version.get("name", ""))
    root = dig(version, "schema", "openAPIV3Schema")
    if root is None:
        yield required(f"{path}.schema.openAPIV3Schema")
    elif root.get("type") != "object" and not root.get("x-kubernetes-preserve-unknown-fields"):
        yield bad_value(f"{path}.schema.openAPIV3Schema.type", root.get("type"), "must be object at the root")
    if (scale := dig(version, "subresources", "scale")) is not None:
        for key in ("specReplicasPath", "statusReplicasPath"):
            if key not in scale:
                yield required(f"{path}.subresources.scale.{key}")
    for section in ("additionalPrinterColumns", "selectableFields"):
        for index, entry in enumerate(version.get(section, ())):
            for key in (
                ("name", "type", "jsonPath") if section == "additionalPrinterColumns" else ("jsonPath",)
            ):
                if key not in entry:
                    yield required(f"{path}.{section}[{index}].{key}")


def _read(shape: Any, value: Any, path: str) -> Any:
    """A copy of `value` without nulls, as deep as `shape` reaches. Raises ValueError for a wrong type."""
    expected: Any = shape if isinstance(shape, type) else type(shape)
    if not isinstance(value, expected):
        raise ValueError(f"{path} must be of type {expected.__name__}")
    if isinstance(shape, list):
        return [_read(shape[0], item, f"{path}[{index}]") for index, item in enumerate(value)]
    if isinstance(shape, dict):
        present = ((key, item) for key, item in value.items() if item is not None)
        return {key: _read(shape.get(key, object), item, f"{path}.{key}") for key, item in present}
    return value
