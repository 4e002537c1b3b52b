"""Custom resources: one kind for each served version of a CRD."""

import contextlib
import functools
from collections.abc import Iterator

import orjson

from ...kube.objects import dig
from ...kube.resources import Resource
from ...kube.transport import Obj
from .. import fields
from ..refusals import Cause, Unsupported, bad_value
from . import schema
from .base import Kind, copy_field
from .rules import Rules


class Schemaless(Kind):
    """A kind outside the field table: only its metadata has a Go struct."""

    counts_generations = True
    needs_version_on_update = True
    finalizers_need_domain = False

    def decode(self, value: Obj, old: Obj | None, unknown: list[str]) -> Obj:
        meta = value.get("metadata")
        known = old["metadata"] if old else None
        meta = fields.normalize(fields.OBJECT_META, {} if meta is None else meta, unknown, known, "metadata.")
        return {
            **value,
            "apiVersion": self.resource.api_version,
            "kind": self.resource.kind,
            "metadata": meta,
        }


class CustomKind(Schemaless):
    def __init__(self, crd: Obj, version: Obj) -> None:
        spec, names = crd["spec"], crd["spec"]["names"]
        namespaced = spec["scope"] == "Namespaced"
        self.resource = Resource(spec["group"], version["name"], names["plural"], names["kind"], namespaced)
        self.short_names = tuple(names.get("shortNames", ()))
        self.categories = tuple(names.get("categories", ()))
        self.subresources = tuple(
            s for s in ("status", "scale") if dig(version, "subresources", s) is not None
        )
        self.columns = tuple(version.get("additionalPrinterColumns") or ())
        selectable = (entry["jsonPath"].removeprefix(".") for entry in version.get("selectableFields") or ())
        self.selectable = {path: path for path in selectable}
        self.scale_paths: Obj = dig(version, "subresources", "scale", default={})
        self.singular: str = names["singular"]
        self.list_kind: str = names["listKind"]
        self._schema: Obj = version["schema"]["openAPIV3Schema"]
        stored = next(each for each in spec["versions"] if each.get("storage"))
        self._storage = self if stored is version else CustomKind(crd, stored)

    def convert(self, obj: Obj) -> Obj:
        if (converted := super().convert(obj)) is obj:
            return obj
        with self._reading_schema():
            shown: Obj = schema.pruned(self._schema, converted)
        return shown

    def stored(self, obj: Obj) -> Obj:
        return obj if self._storage is self else self._storage.decode(obj, None, [])

    def decode(self, value: Obj, old: Obj | None, unknown: list[str]) -> Obj:
        value = super().decode(value, old, unknown)
        known = old if self._storage is self else None  # a converted object lacks this version's defaults
        with self._reading_schema():
            obj: Obj = schema.conform(self._schema, value, unknown, known)
        return obj

    def prepare_create(self, obj: Obj) -> None:
        if "status" in self.subresources:
            obj.pop("status", None)

    def prepare_status_update(self, obj: Obj, old: Obj) -> None:
        updated = {**old, "metadata": dict(old["metadata"])}
        copy_field(obj, updated, "status")
        obj.clear()
        obj.update(updated)

    def finish(self, obj: Obj) -> None:
        # The real server defaults on every read, which brings back the default of a dropped status.
        status = dig(self._schema, "properties", "status", default={})
        if "status" not in obj and "default" in status:
            obj["status"] = schema.conform(status, status["default"], [], None, "status.")

    def is_new_generation(self, obj: Obj, old: Obj) -> bool:
        ignored = {"metadata", "status"} if "status" in self.subresources else {"metadata"}
        return any(obj.get(key) != old.get(key) for key in {*obj, *old} - ignored)

    def check(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        causes = list(super().check(obj, old))
        yield from causes
        with self._reading_schema():
            yield from self._rules.check(obj, old, causes)

    @functools.cached_property
    def _rules(self) -> Rules:
        return _rules_of(orjson.dumps(self._schema))

    def check_content(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        with self._reading_schema():
            yield from schema.check(self._schema, obj, old)
        for which in ("specReplicasPath", "statusReplicasPath") if self.scale_paths else ():
            replicas = dig(obj, *self.scale_path(which), default=0)
            if type(replicas) is not int or not 0 <= replicas < 2**31:
                yield bad_value(self.scale_paths[which], replicas, "should be a non-negative integer")

    @contextlib.contextmanager
    def _reading_schema(self) -> Iterator[None]:
        """Turns an error from reading a malformed schema into Unsupported.

        A real server would refuse the CRD. Here the flaw shows when the schema is first used.
        """
        try:
            yield
        except (TypeError, AttributeError, KeyError) as error:
            raise Unsupported(f"the malformed schema of {self.collection}") from error

    def scale_path(self, which: str) -> list[str]:
        return str(self.scale_paths[which]).removeprefix(".").split(".")


@functools.lru_cache(64)
def _rules_of(schema_as_json: bytes) -> Rules:
    """Each scenario has a new server with the same CRDs, and a pod template has thousands of fields."""
    return Rules(orjson.loads(schema_as_json))
