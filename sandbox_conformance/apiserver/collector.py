"""The garbage collector, and the emptying of deleted namespaces and CRDs.

It notes what each change may have left to do, and does it before the next request is served.
"""

from collections import defaultdict, deque

from ..kube.objects import finalizers, terminating, uid
from ..kube.transport import Obj
from .kinds.catalog import KindCatalog
from .kinds.definitions import CLEANUP_FINALIZER
from .metadata import FOREGROUND, ORPHAN
from .registry import PERMANENT_NAMESPACES, Deletion, Registry
from .store import ObjectStore, Record, StoreEvent, StoreKey


class GarbageCollector:
    def __init__(self, store: ObjectStore, catalog: KindCatalog, registry: Registry) -> None:
        self._store = store
        self._catalog = catalog
        self._registry = registry
        # By the owner's UID. Dictionaries serve as ordered sets, which keeps runs repeatable.
        self._dependents: defaultdict[str, dict[StoreKey, None]] = defaultdict(dict)
        self._emptying: set[StoreKey] = set()
        self._pending: deque[StoreKey] = deque()
        store.observers.append(self._note)

    def run(self) -> None:
        while self._pending:
            if record := self._store.get(self._pending.popleft()):
                self._visit(record)

    def _note(self, change: StoreEvent) -> None:
        key, before, after = change.key, _owners(change.old), _owners(change.new)
        if before != after:
            for owner in before:
                self._dependents[owner["uid"]].pop(key, None)
                if not self._dependents[owner["uid"]]:
                    del self._dependents[owner["uid"]]
                if (record := self._find_owner(key, owner)) and _awaits_dependents(record):
                    self._pending.append(record.key)
            for owner in after:
                self._dependents[owner["uid"]][key] = None
            self._pending.append(key)
        if change.new is None and change.old:
            self._pending.extend(self._dependents.get(uid(change.old.obj), ()))
            self._emptying.discard(key)
            self._pending.extend(c for c in self._emptying if c.name in (key.namespace, key.collection))
        elif change.new and terminating(change.new.obj):
            if _awaits_dependents(change.new) and not (change.old and _awaits_dependents(change.old)):
                self._pending.extend(self._dependents.get(uid(change.new.obj), ()))
            self._pending.append(key)

    def _visit(self, record: Record) -> None:
        if not terminating(record.obj):
            self._collect_if_ownerless(record)
        elif ORPHAN in finalizers(record.obj):
            for dependent in self._dependents_of(record):
                self._set(
                    dependent,
                    "ownerReferences",
                    [o for o in _owners(dependent) if o["uid"] != uid(record.obj)],
                )
            self._drop_finalizer(record.key, ORPHAN)
        elif FOREGROUND in finalizers(record.obj):
            if not self._is_blocked(record):
                self._drop_finalizer(record.key, FOREGROUND)
        elif record.key.collection in (
            self._catalog.namespaces.collection,
            self._catalog.definitions.collection,
        ):
            self._empty(record)

    def _collect_if_ownerless(self, record: Record) -> None:
        owners, living, awaited = _owners(record), [], False
        for owner in owners:
            kind = self._catalog.of_type(owner["apiVersion"], owner["kind"])
            if kind is None or (kind.resource.namespaced and not record.key.namespace):
                return  # The real collector cannot look this owner up either, and leaves the object alone.
            if found := self._find_owner(record.key, owner):
                if _awaits_dependents(found):
                    awaited = True
                else:
                    living.append(owner)
        if len(living) == len(owners):
            return
        if living:
            self._set(record, "ownerReferences", living)
        elif awaited and (dependents := self._dependents_of(record)):
            if any(map(_awaits_dependents, dependents)):  # Perhaps a cycle, in which all would wait for ever.
                unblocked = [
                    o | {"blockOwnerDeletion": False} if o.get("blockOwnerDeletion") else o for o in owners
                ]
                record = self._set(record, "ownerReferences", unblocked)
            self._delete(record, "Foreground")
        else:
            chosen = ORPHAN in finalizers(record.obj) or FOREGROUND in finalizers(record.obj)
            self._delete(record, None if chosen else "Background")

    def _empty(self, container: Record) -> None:
        """Deletes what a namespace or a CRD holds, and drops its finalizer when nothing is left."""
        name = container.key.name
        is_namespace = container.key.collection == self._catalog.namespaces.collection
        collections = (
            list(self._store.collections.values()) if is_namespace else [self._store.collections[name]]
        )
        namespace = name if is_namespace else ""
        if container.key not in self._emptying:
            self._emptying.add(container.key)
            for record in [record for collection in collections for record in collection.records(namespace)]:
                self._delete(record, "Background")
        if any(next(collection.records(namespace), None) for collection in collections):
            return
        if is_namespace:
            self._registry.replace(self._catalog.namespaces, container, {**container.obj, "spec": {}})
        else:
            self._drop_finalizer(container.key, CLEANUP_FINALIZER)

    def _is_blocked(self, record: Record) -> bool:
        owner_uid = uid(record.obj)
        return any(
            owner["uid"] == owner_uid and owner.get("blockOwnerDeletion")
            for key in self._dependents.get(owner_uid, ())
            for owner in _owners(self._store.get(key))
        )

    def _dependents_of(self, record: Record) -> list[Record]:
        return list(filter(None, map(self._store.get, self._dependents.get(uid(record.obj), ()))))

    def _find_owner(self, dependent: StoreKey, owner: Obj) -> Record | None:
        kind = self._catalog.of_type(owner["apiVersion"], owner["kind"])
        record = self._store.get(kind.key(dependent.namespace, owner["name"])) if kind else None
        return record if record and uid(record.obj) == owner["uid"] else None

    def _delete(self, record: Record, policy: str | None) -> None:
        kind = self._catalog.storing(record.key.collection)
        if kind is not self._catalog.namespaces or record.key.name not in PERMANENT_NAMESPACES:
            self._registry.delete(kind, record, Deletion(policy=policy))

    def _drop_finalizer(self, key: StoreKey, finalizer: str) -> None:
        if record := self._store.get(key):
            self._set(record, "finalizers", [name for name in finalizers(record.obj) if name != finalizer])

    def _set(self, record: Record, field: str, items: list[Obj] | list[str]) -> Record:
        meta = {**record.obj["metadata"], field: items}
        if not items:
            del meta[field]
        kind = self._catalog.storing(record.key.collection)
        return self._registry.replace(kind, record, {**record.obj, "metadata": meta})


def _owners(record: Record | None) -> list[Obj]:
    return record.obj["metadata"].get("ownerReferences", []) if record else []


def _awaits_dependents(record: Record) -> bool:
    return terminating(record.obj) and FOREGROUND in finalizers(record.obj)
