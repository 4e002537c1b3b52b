"""Holds the objects and their recent changes, as etcd does. It judges nothing.

A stored object is never changed, so versions share their unchanged parts.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from ..kube.transport import ApiError, Obj

RETAINED_CHANGES = 20_000
"""How many changes each collection keeps. Watches and lists cannot start from before them."""

_MAX_OBJECT_BYTES = 3 * 2**19


class StoreKey(NamedTuple):
    collection: str
    namespace: str
    name: str


@dataclass(frozen=True, slots=True)
class Record:
    key: StoreKey
    obj: Obj
    body: bytes

    @classmethod
    def of(cls, key: StoreKey, obj: Obj) -> "Record":
        return cls(key, obj, orjson.dumps(obj))


@dataclass(frozen=True, slots=True)
class StoreEvent:
    version: int
    old: Record | None
    new: Record | None
    key: StoreKey


Observer = Callable[[StoreEvent], None]


@dataclass(slots=True)
class StoredCollection:
    namespaces: defaultdict[str, dict[str, Record]] = field(default_factory=lambda: defaultdict(dict))
    changes: deque[StoreEvent] = field(default_factory=deque)
    compacted_through: int = 0
    observers: list[Observer] = field(default_factory=list)

    def records(self, namespace: str = "") -> Iterator[Record]:
        for group in [self.namespaces.get(namespace, {})] if namespace else self.namespaces.values():
            yield from group.values()

    def changes_after(self, version: int) -> list[StoreEvent]:
        """The changes after that version, oldest first. Raises 410 if some were compacted away."""
        if version < self.compacted_through:
            raise ApiError(410, "Expired", f"too old resource version: {version} ({self.compacted_through})")
        newest_first = []
        for change in reversed(self.changes):
            if change.version <= version:
                break
            newest_first.append(change)
        return newest_first[::-1]

    def snapshot(self, namespace: str, version: int) -> list[Record]:
        """The records as they were at that version, in etcd's order."""
        records: dict[StoreKey, Record | None] = {record.key: record for record in self.records(namespace)}
        for change in reversed(self.changes_after(version)):
            if namespace in ("", change.key.namespace):
                records[change.key] = change.old
        return sorted(filter(None, records.values()), key=lambda record: position(record.key))


def position(key: StoreKey) -> str:
    return f"{key.namespace}/{key.name}"


def at_version(obj: Obj, version: int) -> Obj:
    return {**obj, "metadata": {**obj["metadata"], "resourceVersion": str(version)}}


class ObjectStore:
    def __init__(self) -> None:
        self.version = 1
        self.collections: defaultdict[str, StoredCollection] = defaultdict(StoredCollection)
        self.observers: list[Observer] = []

    def get(self, key: StoreKey) -> Record | None:
        group = self.collections[key.collection].namespaces.get(key.namespace)
        return group.get(key.name) if group else None

    def put(self, key: StoreKey, obj: Obj) -> Record:
        record = Record.of(key, at_version(obj, self.version + 1))
        if len(record.body) > _MAX_OBJECT_BYTES:
            raise ApiError(500, "", "etcdserver: request is too large")
        group = self.collections[key.collection].namespaces[key.namespace]
        old, group[key.name] = group.get(key.name), record
        self._publish(key, old, record)
        return record

    def remove(self, key: StoreKey) -> Record:
        """Removes an object, and returns its last state at the version of its removal."""
        old = self.collections[key.collection].namespaces[key.namespace].pop(key.name)
        self._publish(key, old, None)
        return Record.of(key, at_version(old.obj, self.version))

    def compact(self) -> None:
        for collection in self.collections.values():
            collection.changes.clear()
            collection.compacted_through = self.version

    def _publish(self, key: StoreKey, old: Record | None, new: Record | None) -> None:
        self.version += 1
        change = StoreEvent(self.version, old, new, key)
        collection = self.collections[key.collection]
        collection.changes.append(change)
        if len(collection.changes) > RETAINED_CHANGES:
            collection.compacted_through = collection.changes.popleft().version
        for observer in (*collection.observers, *self.observers):
            observer(change)
