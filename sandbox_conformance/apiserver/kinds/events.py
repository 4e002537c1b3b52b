"""Events: one collection, shown by two API groups under different field names."""

from collections.abc import Iterator
from types import MappingProxyType

from ...kube.resources import Resource
from ...kube.transport import Obj
from .. import fields, names
from ..refusals import Cause, bad_value, required
from .base import Kind

_NEW_NAMES = {
    "involvedObject": "regarding",
    "message": "note",
    "reportingComponent": "reportingController",
    "source": "deprecatedSource",
    "firstTimestamp": "deprecatedFirstTimestamp",
    "lastTimestamp": "deprecatedLastTimestamp",
    "count": "deprecatedCount",
}
_REFERENCE = ("kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath")


def _selectable(subject: str, reporter: str) -> dict[str, str]:
    return {key: key for key in ("reason", "type", reporter, *(f"{subject}.{part}" for part in _REFERENCE))}


class CoreEvents(Kind):
    resource = Resource("", "v1", "events", "Event")
    message = "core.v1.Event"
    selectable = MappingProxyType(
        _selectable("involvedObject", "reportingComponent") | {"source": "source.component"}
    )
    columns = tuple(
        {"name": key, "type": "string", "jsonPath": f".{key}"} for key in ("type", "reason", "message")
    )
    creates_on_update = True
    finalizers_need_domain = False
    renames = MappingProxyType({new: old for old, new in _NEW_NAMES.items()})

    @property
    def collection(self) -> str:
        return "events"

    def name_problems(self, name: str) -> tuple[str, ...]:
        return names.path_segment(name)

    def convert(self, obj: Obj) -> Obj:
        if obj["apiVersion"] == self.resource.api_version:
            return obj
        renamed = {self.renames.get(key, key): value for key, value in obj.items()}
        typed = {"kind": "Event", "apiVersion": self.resource.api_version}
        return typed | fields.normalize(self.message, renamed, [])

    def check_content(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        subject = obj["involvedObject"].get("namespace", "")
        if obj["eventTime"] is None and (subject or "default") != obj["metadata"]["namespace"]:
            yield bad_value("involvedObject.namespace", subject, "does not match event.namespace")


class Events(CoreEvents):
    resource = Resource("events.k8s.io", "v1", "events", "Event")
    message = "events.v1.Event"
    selectable = MappingProxyType(_selectable("regarding", "reportingController"))
    columns = tuple(
        {"name": key, "type": "string", "jsonPath": f".{key}"} for key in ("type", "reason", "note")
    )
    renames = MappingProxyType(_NEW_NAMES)

    def name_problems(self, name: str) -> tuple[str, ...]:
        return names.dns_subdomain(name)

    def check_content(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        if old is None:
            for key in ("eventTime", "type", "reportingController", "reportingInstance", "action", "reason"):
                if not obj.get(key):
                    yield required(key)
            if len(obj.get("note", "").encode()) > 1024:
                yield bad_value("message", "", "can have at most 1024 characters")
