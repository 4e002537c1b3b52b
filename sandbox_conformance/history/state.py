"""The objects of a scenario at one point of its history."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass

from ..gateway import Call
from ..kube import objects
from ..kube.resources import Resource
from ..kube.transport import Obj

Key = tuple[str, str]
"""Namespace and name."""

Indexer = Callable[[Obj], Iterable[Hashable]]


def key_of(obj: Obj) -> Key:
    return objects.namespace(obj), objects.name(obj)


@dataclass(slots=True, eq=False)
class Change:
    """One version of one object."""

    version: int
    at: float
    resource: Resource
    before: Obj | None
    after: Obj | None
    """None when the object is removed."""
    call: Call | None = None
    """The controller's request that made this version. Known once the history is closed."""

    @property
    def obj(self) -> Obj:
        obj = self.after or self.before
        assert obj is not None
        return obj

    @property
    def deletes(self) -> bool:
        """This is where the object's deletion begins."""
        ends = self.after is None or objects.terminating(self.after)
        return ends and self.before is not None and not objects.terminating(self.before)


class _Index:
    def __init__(self, indexer: Indexer, forgets: bool) -> None:
        self._indexer = indexer
        self._forgets = forgets
        self.entries: dict[Hashable, dict[str, Obj]] = defaultdict(dict)

    def apply(self, change: Change) -> None:
        uid = objects.uid(change.obj)
        if self._forgets and change.before:
            for value in self._indexer(change.before):
                self.entries[value].pop(uid, None)
        if change.after:
            for value in self._indexer(change.after):
                self.entries[value][uid] = change.after


class State:
    """Objects are shared with the history: never modify one."""

    def __init__(self) -> None:
        self._objects: dict[Resource, dict[Key, Obj]] = defaultdict(dict)
        self._changes: dict[Resource, list[Change]] = defaultdict(list)
        self._lives: dict[str, list[Change]] = defaultdict(list)
        self._indexes: dict[Resource, dict[tuple[Indexer, bool], _Index]] = defaultdict(dict)

    def apply(self, change: Change) -> None:
        if change.after:
            self._objects[change.resource][key_of(change.after)] = change.after
        else:
            del self._objects[change.resource][key_of(change.obj)]
        self._changes[change.resource].append(change)
        self._lives[objects.uid(change.obj)].append(change)
        for index in self._indexes[change.resource].values():
            index.apply(change)

    def get(self, resource: Resource, key: Key) -> Obj | None:
        return self._objects[resource].get(key)

    def all(self, resource: Resource) -> list[Obj]:
        """Oldest first."""
        return list(self._objects[resource].values())

    def current(self, obj: Obj) -> Obj | None:
        """The latest version of this very object, or None if it is gone. A namesake does not count."""
        life = self.life(obj)
        return life[-1].after if life else None

    def life(self, obj: Obj) -> list[Change]:
        """Each change to this very object so far."""
        return self._lives[objects.uid(obj)]

    def changes(self, resource: Resource) -> list[Change]:
        return self._changes[resource]

    def find(self, resource: Resource, indexer: Indexer, value: Hashable) -> list[Obj]:
        """The objects for which `indexer`, a module-level function, yields that value."""
        return self._lookup(resource, indexer, value, forgets=True)

    def find_ever(self, resource: Resource, indexer: Indexer, value: Hashable) -> list[Obj]:
        """As `find`, over all the past: each object as it was when it last yielded that value."""
        return self._lookup(resource, indexer, value, forgets=False)

    def owned_by(self, resource: Resource, owner: Obj) -> list[Obj]:
        """The objects that `owner` controls, oldest first."""
        owned = self.find(resource, _owner_uid, objects.uid(owner))
        return sorted(owned, key=lambda obj: self.life(obj)[0].version)

    def _lookup(self, resource: Resource, indexer: Indexer, value: Hashable, forgets: bool) -> list[Obj]:
        index = self._indexes[resource].get((indexer, forgets))
        if index is None:
            index = self._indexes[resource][indexer, forgets] = _Index(indexer, forgets)
            for change in self._changes[resource]:
                index.apply(change)
        return list(index.entries.get(value, {}).values())


def _owner_uid(obj: Obj) -> list[str]:
    return [objects.owner(obj).get("uid", "")]


def replay(changes: Iterable[Change]) -> Iterator[tuple[Change, State]]:
    """Each change, with the state just after it. The state is one object that moves on."""
    state = State()
    for change in changes:
        state.apply(change)
        yield change, state
