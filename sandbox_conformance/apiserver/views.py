"""The forms in which a client may ask for objects: whole, as metadata only, or as a table for kubectl."""

import re
import time
from collections.abc import Iterable
from typing import Any

import orjson

from ..kube.objects import dig
from ..kube.transport import JSON, Obj
from .kinds.base import Kind
from .kinds.custom import CustomKind
from .refusals import Unsupported
from .scalars import parse_time
from .store import Record

_META = "meta.k8s.io/v1"
_NAME = {"name": "Name", "type": "string", "format": "name", "jsonPath": ".metadata.name"}
_AGE = {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}
_PATH_STEP = re.compile(
    r"""\.(?P<key>(?:\\.|[^.\[\\])+) | \[(?P<index>\d+)\]
      | \[\?\(@\.(?P<field>\w+)\s*==\s*["'](?P<value>[^"']*)["']\)\]""",
    re.VERBOSE,
)


class View:
    """Renders objects whole. Subclasses render the other forms."""

    def __init__(self, kind: Kind) -> None:
        self._kind = kind

    def one(self, record: Record) -> bytes:
        obj = self._kind.convert(record.obj)
        return record.body if obj is record.obj else orjson.dumps(obj)

    def many(self, records: Iterable[Record], meta: Obj) -> bytes:
        resource = self._kind.resource
        if not isinstance(self._kind, CustomKind):
            items = (_untyped(self._kind.convert(record.obj)) for record in records)
            return _list(resource.api_version, f"{resource.kind}List", map(orjson.dumps, items), meta)
        return _list(
            resource.api_version, self._kind.list_kind, map(self.one, records), {"continue": ""} | meta
        )

    def bookmark(self, meta: Obj) -> bytes:
        resource = self._kind.resource
        return orjson.dumps({"kind": resource.kind, "apiVersion": resource.api_version, "metadata": meta})


class MetadataView(View):
    def one(self, record: Record) -> bytes:
        return self.bookmark(record.obj["metadata"])

    def many(self, records: Iterable[Record], meta: Obj) -> bytes:
        return _list(_META, "PartialObjectMetadataList", [self.one(r) for r in records] or None, meta)

    def bookmark(self, meta: Obj) -> bytes:
        return orjson.dumps(_partial(meta))


class TableView(View):
    def __init__(self, kind: Kind, whole_objects: bool) -> None:
        super().__init__(kind)
        self._columns = (_NAME, *(kind.columns or [_AGE]))
        self._whole_objects = whole_objects

    def one(self, record: Record) -> bytes:
        return self.many([record], {"resourceVersion": record.obj["metadata"].get("resourceVersion", "")})

    def many(self, records: Iterable[Record], meta: Obj) -> bytes:
        blank = {"format": "", "description": "", "priority": 0}
        columns = [blank | {k: v for k, v in column.items() if k != "jsonPath"} for column in self._columns]
        rows = [self._row(self._kind.convert(record.obj)) for record in records]
        table = {"kind": "Table", "apiVersion": _META, "metadata": meta}
        return orjson.dumps({**table, "columnDefinitions": columns, "rows": rows})

    def bookmark(self, meta: Obj) -> bytes:
        return self.many([], meta)

    def _row(self, obj: Obj) -> Obj:
        cells = [_cell(obj, column) for column in self._columns]
        return {"cells": cells, "object": obj if self._whole_objects else _partial(obj["metadata"])}


def negotiate(kind: Kind, accept: str, include_object: str) -> View:
    """The view for the first JSON form that the Accept header lists."""
    for offer in (accept or JSON).split(","):
        media_type, *parameters = (part.strip() for part in offer.split(";"))
        form = next((p.removeprefix("as=") for p in parameters if p.startswith("as=")), "")
        if media_type not in (JSON, "application/*", "*/*"):
            continue
        if not form:
            return View(kind)
        if form == "Table" and "v=v1" in parameters:
            return TableView(kind, whole_objects=include_object == "Object")
        if form.startswith("PartialObjectMetadata") and "v=v1" in parameters:
            return MetadataView(kind)
    raise Unsupported(f"replies as {accept}", 406, "NotAcceptable")


def _list(api_version: str, kind: str, bodies: Iterable[bytes] | None, meta: Obj) -> bytes:
    items = None if bodies is None else list(map(orjson.Fragment, bodies))
    return orjson.dumps({"kind": kind, "apiVersion": api_version, "metadata": meta, "items": items})


def _untyped(obj: Obj) -> Obj:
    return {key: value for key, value in obj.items() if key not in ("kind", "apiVersion")}


def _partial(meta: Obj) -> Obj:
    return {"kind": "PartialObjectMetadata", "apiVersion": _META, "metadata": meta}


def _cell(obj: Obj, column: Obj) -> Any:
    value: Any = obj
    for step in _PATH_STEP.finditer(column["jsonPath"]):
        if step["key"]:
            value = dig(value, step["key"].replace("\\", ""))
        elif not isinstance(value, list):
            return None
        elif step["index"]:
            value = next(iter(value[int(step["index"]) :]), None)
        else:
            value = next((item for item in value if dig(item, step["field"]) == step["value"]), None)
    return _age(value) if column["type"] == "date" and isinstance(value, str) else value


def _age(moment: str) -> str:
    try:
        seconds = int(time.time() - parse_time(moment).timestamp())
    except ValueError:
        return "<invalid>"
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length}{unit}"
    return f"{seconds}s" if seconds >= 0 else "<invalid>"
