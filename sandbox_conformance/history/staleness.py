"""Tells which objects a change concerns, so that a check need not look at all of them at every version."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator

from typing_extensions import override

from ..kube import objects
from ..kube.resources import Resource
from ..kube.transport import Obj
from .state import Change, Indexer, Key, State, key_of


class _NotingState(State):
    """A view of a state that notes what is read through it."""

    def __init__(self, state: State) -> None:
        vars(self).update(vars(state))
        self.read: set[Hashable] = set()

    @override
    def get(self, resource: Resource, key: Key) -> Obj | None:
        self.read.add(key)
        return super().get(resource, key)

    @override
    def has_seen(self, key: Key, resource: Resource | None = None) -> bool:
        self.read.add(key)
        return super().has_seen(key, resource)

    @override
    def all(self, resource: Resource) -> list[Obj]:
        self.read.add(resource)
        return super().all(resource)

    @override
    def life(self, obj: Obj) -> list[Change]:
        self.read.add(objects.uid(obj))
        return super().life(obj)

    @override
    def changes(self, resource: Resource) -> list[Change]:
        self.read.add(resource)
        return super().changes(resource)

    @override
    def _lookup(self, resource: Resource, indexer: Indexer, value: Hashable, forgets: bool) -> list[Obj]:
        self.read.add((indexer, value))
        return super()._lookup(resource, indexer, value, forgets)


class Staleness:
    """Follows one state, and tells which objects of a kind must be looked at again."""

    def __init__(self, kind: Resource) -> None:
        self._kind = kind
        self._seen = 0
        self._readers: dict[Hashable, set[Key]] = defaultdict(set)

    def revisit(self, state: State, look: Callable[[State, Key], None]) -> None:
        """Calls `look` for each object that has changed, or for which `look` had read what has."""
        stale: dict[Key, None] = {}
        for change in state.applied[self._seen :]:
            if change.resource == self._kind:
                stale[key_of(change.obj)] = None
            for touched in _touched(state, change):
                stale.update(dict.fromkeys(sorted(self._readers.pop(touched, ()))))
        self._seen = len(state.applied)
        for key in stale:
            look(view := _NotingState(state), key)
            for read in view.read:
                self._readers[read].add(key)


def _touched(state: State, change: Change) -> Iterator[Hashable]:
    yield from (change.resource, key_of(change.obj), objects.uid(change.obj))
    for indexer in state.indexers(change.resource):
        for obj in filter(None, (change.before, change.after)):
            yield from ((indexer, value) for value in indexer(obj))
