"""Creates, updates and deletes objects: the steps that are the same for every kind."""

import dataclasses
import random
import time
import uuid

from ..kube.objects import finalizers, terminating, timestamp
from ..kube.transport import ApiError, Obj
from . import refusals
from .kinds.base import Kind, copy_field
from .kinds.catalog import KindCatalog
from .metadata import FOREGROUND, ORPHAN
from .patches import same_json
from .scalars import parse_time
from .store import ObjectStore, Record, StoreKey

PERMANENT_NAMESPACES = ("default", "kube-system")

_SUFFIX_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"
_SUFFIX_LENGTH = 5
_MAX_PREFIX_LENGTH = 63 - _SUFFIX_LENGTH
_MAX_GRACE_SECONDS = 2**32
_MODIFIED = "the object has been modified; please apply your changes to the latest version and try again"


@dataclasses.dataclass(frozen=True, slots=True)
class Deletion:
    """The parsed DeleteOptions of a request."""

    grace_seconds: int | None = None
    policy: str | None = None
    uid: str | None = None
    version: str | None = None
    dry_run: bool = False


class Registry:
    """Creates, updates and deletes objects of any kind.

    An object passed in must come from Kind.decode, and the caller gives it up.
    """

    def __init__(self, store: ObjectStore, catalog: KindCatalog) -> None:
        self._store = store
        self._catalog = catalog

    def get(self, kind: Kind, namespace: str, name: str) -> Record:
        record = self._store.get(kind.key(namespace, name))
        if record is None:
            raise refusals.not_found(kind.resource, name)
        return record

    def create(self, kind: Kind, namespace: str, obj: Obj, *, dry_run: bool = False) -> Record:
        meta = obj["metadata"]
        _place(kind, namespace, meta)
        self._admit(kind, namespace, meta.get("name") or meta.get("generateName", ""))
        for field in ("deletionTimestamp", "deletionGracePeriodSeconds"):
            meta.pop(field, None)
        meta.update(uid=str(uuid.uuid4()), creationTimestamp=timestamp())
        if "name" not in meta and "generateName" in meta:
            meta["name"] = self._free_name(kind, namespace, meta["generateName"])
        if kind.counts_generations:
            meta["generation"] = 1
        kind.prepare_create(obj)
        _validate(kind, obj, None)
        key = kind.key(namespace, meta["name"])
        version = meta.get("resourceVersion", "")
        if version.isdecimal() and version.strip("0") and not dry_run:
            raise ApiError(500, "", "resourceVersion should not be set on objects to be created")
        if existing := self._store.get(key):
            error = refusals.already_exists(kind.resource, key.name)
            if terminating(existing.obj):
                error.message = f"object is being deleted: {error.message}"
            raise error
        obj = kind.stored(obj)
        return Record.of(key, obj) if dry_run else self._store.put(key, obj)

    def update(
        self, kind: Kind, current: Record, obj: Obj, *, status: bool = False, dry_run: bool = False
    ) -> Record:
        old = kind.convert(current.obj)
        old_meta = old["metadata"]
        _place(kind, current.key.namespace, obj["metadata"])
        _check_version(kind, obj["metadata"], old_meta)
        copy_field(old_meta, obj["metadata"], "generation")
        if status:
            kind.prepare_status_update(obj, old)
        else:
            kind.prepare_update(obj, old)
        meta = obj["metadata"]
        if not status and kind.is_new_generation(obj, old):
            meta["generation"] += 1
        for field in ("resourceVersion", "creationTimestamp", "deletionTimestamp"):
            if field in old_meta:
                meta[field] = old_meta[field]
        for field in ("uid", "deletionGracePeriodSeconds"):
            if field in old_meta:
                meta.setdefault(field, old_meta[field])
        _validate(kind, obj, old)
        return self.replace(kind, current, obj, dry_run=dry_run)

    def replace(self, kind: Kind, current: Record, obj: Obj, *, dry_run: bool = False) -> Record:
        """Stores a trusted new version, unless it changes nothing or lets a deletion finish."""
        meta = current.obj["metadata"]
        if (
            "deletionTimestamp" in meta
            and not meta.get("deletionGracePeriodSeconds")
            and not kind.is_held(obj)
        ):
            # The new version is only ever seen in the reply. Watchers get the old one, finalizer and all.
            if not dry_run:
                self._store.remove(current.key)
            return Record.of(current.key, obj)
        return self._save(current, kind.stored(obj), dry_run)

    def delete(self, kind: Kind, current: Record, options: Deletion) -> tuple[Record, bool]:
        """Deletes an object, or begins to. Returns its last state, and whether it is gone."""
        _check_preconditions(kind, current, options)
        if kind is self._catalog.namespaces and current.key.name in PERMANENT_NAMESPACES:
            raise refusals.forbidden(kind.resource, current.key.name, "this namespace may not be deleted")
        obj = {**current.obj, "metadata": dict(current.obj["metadata"])}
        meta = obj["metadata"]
        if remaining := meta.get("deletionGracePeriodSeconds"):
            grace = options.grace_seconds
            if grace is None or (grace := 1 if grace < 0 else grace) >= remaining:
                return current, False
        else:
            grace = None if terminating(obj) else kind.grace_period(obj, options.grace_seconds)
        _set_collector_finalizer(kind, meta, options.policy)
        held = kind.is_held(obj)
        if held or grace is not None:
            _mark_deleted(kind, obj, min(grace or 0, _MAX_GRACE_SECONDS))
            current = self._save(current, kind.stored(kind.convert(obj)), options.dry_run)
            if held or grace:
                return current, False
        return (current if options.dry_run else self._store.remove(current.key)), True

    def _save(self, current: Record, obj: Obj, dry_run: bool) -> Record:
        if same_json(obj, current.obj):
            return current
        return Record.of(current.key, obj) if dry_run else self._store.put(current.key, obj)

    def _admit(self, kind: Kind, namespace: str, name: str) -> None:
        if kind.resource.namespaced and terminating(self.get(self._catalog.namespaces, "", namespace).obj):
            raise refusals.namespace_terminating(kind.resource, name, namespace)
        definition = self._store.get(StoreKey(self._catalog.definitions.collection, "", kind.collection))
        if definition and terminating(definition.obj):
            why = "create not allowed while custom resource definition is terminating"
            raise refusals.forbidden(kind.resource, name, why)

    def _free_name(self, kind: Kind, namespace: str, prefix: str) -> str:
        while True:
            name = prefix[:_MAX_PREFIX_LENGTH] + "".join(random.choices(_SUFFIX_ALPHABET, k=_SUFFIX_LENGTH))
            if self._store.get(kind.key(namespace, name)) is None:
                return name


def _place(kind: Kind, namespace: str, meta: Obj) -> None:
    """Sets the metadata's namespace, and drops what the server does not keep."""
    if not kind.resource.namespaced:
        meta.pop("namespace", None)
    else:
        meta["namespace"] = namespace
    meta.pop("managedFields", None)
    meta.pop("selfLink", None)
    if len(owners := meta.get("ownerReferences", ())) > 1:
        meta["ownerReferences"] = list({tuple(sorted(owner.items())): owner for owner in owners}.values())


def _validate(kind: Kind, obj: Obj, old: Obj | None) -> None:
    if causes := list(kind.check(obj, old)):
        raise refusals.invalid(
            kind.resource.kind, kind.resource.group, obj["metadata"].get("name", ""), causes
        )
    kind.finish(obj)


def _check_version(kind: Kind, meta: Obj, old: Obj) -> None:
    version, resource = meta.get("resourceVersion", "0"), kind.resource
    if version == old["resourceVersion"]:
        return
    if not version.isdecimal():
        raise ApiError(500, "", f'strconv.ParseUint: parsing "{version}": invalid syntax')
    if version != "0":
        raise refusals.conflict(resource, old["name"], _MODIFIED)
    if kind.needs_version_on_update:
        cause = refusals.bad_value("metadata.resourceVersion", 0, "must be specified for an update")
        raise refusals.invalid(resource.plural, resource.group, old["name"], [cause])


def _check_preconditions(kind: Kind, current: Record, options: Deletion) -> None:
    meta = current.obj["metadata"]
    for label, wanted, actual in (
        ("UID", options.uid, meta["uid"]),
        ("ResourceVersion", options.version, meta["resourceVersion"]),
    ):
        if wanted not in (None, actual):
            why = (
                f"the {label} in the precondition ({wanted}) does not match the {label} in record ({actual})"
            )
            named = dataclasses.replace(
                kind.resource, plural=kind.resource.kind
            )  # here alone it gives the kind
            raise refusals.conflict(named, current.key.name, why)


def _set_collector_finalizer(kind: Kind, meta: Obj, policy: str | None) -> None:
    """Sets the orphan or foreground finalizer that a deletion calls for.

    The policy outranks a finalizer that is already there, which outranks the kind's default.
    """
    present = finalizers({"metadata": meta})
    if policy is None:
        if not kind.orphans_by_default or ORPHAN in present or FOREGROUND in present:
            return
        policy = "Orphan"
    wanted = [name for name in present if name not in (ORPHAN, FOREGROUND)]
    wanted += {"Orphan": [ORPHAN], "Foreground": [FOREGROUND]}.get(policy, [])
    if not wanted:
        meta.pop("finalizers", None)
    elif set(wanted) != set(present):
        meta["finalizers"] = wanted


def _mark_deleted(kind: Kind, obj: Obj, grace: int) -> None:
    meta = obj["metadata"]
    now = time.time()
    if "deletionTimestamp" not in meta:
        if meta.get("generation"):
            meta["generation"] += 1
        meta.update(deletionTimestamp=timestamp(now + grace), deletionGracePeriodSeconds=grace)
        kind.mark_deleted(obj)
    elif earlier_grace := meta.get("deletionGracePeriodSeconds"):
        deadline = parse_time(meta["deletionTimestamp"]).timestamp() - earlier_grace + grace
        if deadline < now:
            deadline, grace = now, min(grace, 1)
        meta.update(deletionTimestamp=timestamp(deadline), deletionGracePeriodSeconds=grace)
