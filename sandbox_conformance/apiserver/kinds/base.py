"""The base class of kinds, with the behaviour that a kind has unless it overrides it."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType

from ...kube.resources import Resource
from ...kube.transport import Obj
from .. import fields, metadata, names
from ..refusals import Cause
from ..store import StoreKey


class Kind:
    """One kind of the fake server, with hooks to decode, default and validate its objects.

    The hooks may change the top level and the metadata of a new object. Anything deeper may be shared with a
    stored version: it is replaced, or gains a default that a stored version would already have.
    """

    resource: Resource
    message = ""
    """The Go struct in the field table. Only kinds that have one take protobuf and strategic patches."""
    subresources: tuple[str, ...] = ()
    selectable: Mapping[str, str] = MappingProxyType({})
    columns: tuple[Obj, ...] = ()
    counts_generations = False
    creates_on_update = False
    needs_version_on_update = False
    delete_returns_object = False
    orphans_by_default = False
    finalizers_need_domain = True

    @property
    def collection(self) -> str:
        """The name of the kind's collection in the store. Kinds that show the same objects share one."""
        return f"{self.resource.plural}.{self.resource.group}".rstrip(".")

    def key(self, namespace: str, name: str) -> StoreKey:
        return StoreKey(self.collection, namespace if self.resource.namespaced else "", name)

    def name_problems(self, name: str) -> tuple[str, ...]:
        return names.dns_subdomain(name)

    def convert(self, obj: Obj) -> Obj:
        """An object of this collection as this kind shows it: the very same one if it needs no change."""
        api_version = self.resource.api_version
        return obj if obj["apiVersion"] == api_version else {**obj, "apiVersion": api_version}

    def stored(self, obj: Obj) -> Obj:
        """An object as the store keeps it."""
        return obj

    def decode(self, value: Obj, old: Obj | None, unknown: list[str]) -> Obj:
        """A copy of `value` with defaults. The paths of dropped fields go to `unknown`. Raises ValueError."""
        obj = fields.normalize(self.message, value, unknown, old)
        obj["metadata"] = dict(obj["metadata"])
        self.set_defaults(obj, old)
        return {"kind": self.resource.kind, "apiVersion": self.resource.api_version, **obj}

    def set_defaults(self, obj: Obj, old: Obj | None) -> None:
        pass

    def prepare_create(self, obj: Obj) -> None:
        if "status" in self.subresources:
            obj["status"] = {}

    def prepare_update(self, obj: Obj, old: Obj) -> None:
        if "status" in self.subresources:
            copy_field(old, obj, "status")

    def prepare_status_update(self, obj: Obj, old: Obj) -> None:
        copy_field(old, obj, "spec")

    def is_new_generation(self, obj: Obj, old: Obj) -> bool:
        return self.counts_generations and obj.get("spec") != old.get("spec")

    def check(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        meta = obj["metadata"]
        if old is None:
            yield from metadata.check_new(meta, self.name_problems)
        else:
            yield from metadata.check_change(meta, old["metadata"])
        if self.finalizers_need_domain:
            yield from metadata.check_finalizer_domains(meta)
        yield from self.check_content(obj, old)

    def check_content(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        yield from ()

    def finish(self, obj: Obj) -> None:
        """Called on a valid object, just before it is stored."""

    def grace_period(self, obj: Obj, requested: int | None) -> int | None:
        """The seconds that the object gets to shut down. None if the kind knows no graceful deletion."""
        return None

    def is_held(self, obj: Obj) -> bool:
        """Whether something keeps a deleted object in the store."""
        return bool(obj["metadata"].get("finalizers"))

    def mark_deleted(self, obj: Obj) -> None:
        """Called when a deletion begins."""


def copy_field(source: Obj, target: Obj, key: str) -> None:
    """Copies one key from `source` to `target`, or removes it there if `source` lacks it."""
    if key in source:
        target[key] = source[key]
    else:
        target.pop(key, None)


def fill(target: Obj, **defaults: object) -> None:
    for key, value in defaults.items():
        target.setdefault(key, value)
