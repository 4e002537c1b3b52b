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
    """When the suite's watch delivered it."""
    resource: Resource
    before: Obj | None
    after: Obj | None
    """The object after the change, or None if the change removed it."""
    call: Call | None = None
    """The controller's request that made this version. Known once the history is closed."""
    answered: float | None = None
    """When `call` was answered, if it made this version itself and not through the garbage collector."""

    @property
    def made_at(self) -> float:
        """The moment by which to time the writer: a busy server's watch may run seconds behind."""
        return self.at if self.answered is None else min(self.at, self.answered)

    @property
    def obj(self) -> Obj:
        obj = self.after or self.before
        assert obj is not None
        return obj

    @property
    def deletes(self) -> bool:
        """Whether the object's deletion begins with this change."""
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
    """The objects as of the last change applied, and their past.

    The objects are shared with the history: never modify one.
    """

    def __init__(self, on_new_kind: Callable[[Resource], object] = lambda resource: None) -> None:
        """`on_new_kind` is called when a kind is first asked about and unknown, before the answer."""
        self._on_new_kind = on_new_kind
        self.applied: list[Change] = []
        self._objects: dict[Resource, dict[Key, Obj]] = {}
        self._kinds: dict[Key, set[Resource]] = defaultdict(set)
        self.missed: set[tuple[Resource, Key]] = set()
        """The kinds and keys for which `get` found no object."""
        self._changes: dict[Resource, list[Change]] = defaultdict(list)
        self._lives: dict[str, list[Change]] = defaultdict(list)
        self._indexes: dict[Resource, dict[tuple[Indexer, bool], _Index]] = defaultdict(dict)

    def apply(self, change: Change) -> None:
        present, key = self._objects.setdefault(change.resource, {}), key_of(change.obj)
        if change.after:
            present[key] = change.after
        else:
            del present[key]
        self.applied.append(change)
        self._kinds[key].add(change.resource)
        self._changes[change.resource].append(change)
        life = self.life(change.obj)
        if not life or life[0].resource == change.resource:  # two API versions can show one object
            life.append(change)
        for index in self._indexes[change.resource].values():
            index.apply(change)

    def get(self, resource: Resource, key: Key) -> Obj | None:
        if (obj := self._of_kind(resource).get(key)) is None:
            self.missed.add((resource, key))
        return obj

    def has_seen(self, key: Key, resource: Resource | None = None) -> bool:
        """Whether an object of that kind, or of any if none is given, has ever had that name."""
        return resource in self._kinds[key] if resource else bool(self._kinds[key])

    def all(self, resource: Resource) -> list[Obj]:
        """The existing objects of a kind, oldest first."""
        return list(self._of_kind(resource).values())

    def current(self, obj: Obj) -> Obj | None:
        """The latest version of the object with this UID, or None if it is gone."""
        life = self.life(obj)
        return life[-1].after if life else None

    def life(self, obj: Obj) -> list[Change]:
        """Each change so far to the object with this UID."""
        return self._lives[objects.uid(obj)]

    def changes(self, resource: Resource) -> list[Change]:
        self._of_kind(resource)
        return self._changes[resource]

    def find(self, resource: Resource, indexer: Indexer, value: Hashable) -> list[Obj]:
        """The objects for which `indexer`, a module-level function, yields that value."""
        return self._lookup(resource, indexer, value, forgets=True)

    def find_ever(self, resource: Resource, indexer: Indexer, value: Hashable) -> list[Obj]:
        """As `find`, over all the past: each object as it was when it last yielded that value."""
        return self._lookup(resource, indexer, value, forgets=False)

    def indexers(self, resource: Resource) -> list[Indexer]:
        """Those by which the kind has been looked up."""
        return [indexer for indexer, _ in self._indexes[resource]]

    def owned_by(self, resource: Resource, owner: Obj) -> list[Obj]:
        """The objects that `owner` controls, oldest first."""
        owned = self.find(resource, controller_uid, objects.uid(owner))
        return sorted(owned, key=lambda obj: self.life(obj)[0].version)

    def last_owner(self, obj: Obj) -> Obj:
        """The object's controlling owner reference, or the last that it had. Empty if it never had one."""
        return next(filter(None, (objects.owner(each.obj) for each in reversed(self.life(obj)))), {})

    def _of_kind(self, resource: Resource) -> dict[Key, Obj]:
        if (present := self._objects.get(resource)) is None:
            self._on_new_kind(resource)
            present = self._objects.setdefault(resource, {})
        return present

    def _lookup(self, resource: Resource, indexer: Indexer, value: Hashable, forgets: bool) -> list[Obj]:
        index = self._indexes[resource].get((indexer, forgets))
        if index is None:
            self._of_kind(resource)
            index = self._indexes[resource][indexer, forgets] = _Index(indexer, forgets)
            for change in self._changes[resource]:
                index.apply(change)
        return list(index.entries.get(value, {}).values())


def controller_uid(obj: Obj) -> list[str]:
    """The indexer that finds objects by the UID of their controlling owner."""
    return [objects.owner(obj).get("uid", "")]


def replay(changes: Iterable[Change]) -> Iterator[tuple[Change, State]]:
    """Yields each change with the state just after it. The same State is updated in place each time."""
    state = State()
    for change in changes:
        state.apply(change)
        yield change, state
