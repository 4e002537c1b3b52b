"""The newest known version of each object of one kind.

News comes from the watch, in order but perhaps late, and from replies to our own requests. Whichever
comes first, an object never goes back in time, and one known to be gone never returns.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from .objects import Key, KubeObject

T = TypeVar("T", bound=KubeObject)


class Index(Generic[T]):
    """An index of objects by terms derived from them. Calling it looks one term up."""

    def __init__(self, terms: Callable[[T], Iterable[Hashable]]) -> None:
        self._terms = terms
        self._entries: dict[Hashable, dict[Key, T]] = {}

    def __call__(self, term: Hashable) -> list[T]:
        entry = self._entries.get(term)
        return list(entry.values()) if entry else []

    def count(self, term: Hashable) -> int:
        return len(self._entries.get(term, ()))

    def update(self, old: T | None, new: T | None) -> None:
        if old:
            for term in set(self._terms(old)):
                del self._entries[term][old.key]
                if not self._entries[term]:
                    del self._entries[term]
        if new:
            for term in self._terms(new):
                self._entries.setdefault(term, {})[new.key] = new


class Cache(Generic[T]):
    def __init__(self) -> None:
        self.position = 0  # The watch has told everything up to this resourceVersion.
        self._objects: dict[Key, T] = {}
        self._gone: dict[Key, T] = {}  # Deleted, though the watch has yet to say so.
        self._subscribers: list[Callable[[T | None, T | None], None]] = []

    def get(self, key: Key) -> T | None:
        return self._objects.get(key)

    def subscribe(self, handle: Callable[[T | None, T | None], None]) -> None:
        """Calls `handle(old, new)` for each present object, and from now on for each change."""
        self._subscribers.append(handle)
        for each in self._objects.values():
            handle(None, each)

    def on_each_version(self, handle: Callable[[T], None]) -> None:
        """Calls `handle` with both versions of a change: the old may name an owner that the new does not."""

        def changed(old: T | None, new: T | None) -> None:
            for each in (old, new):
                if each:
                    handle(each)

        self.subscribe(changed)

    def index(self, terms: Callable[[T], Iterable[Hashable]]) -> Index[T]:
        index = Index(terms)
        self.subscribe(index.update)
        return index

    def listed(self, objects: Iterable[T], version: int) -> None:
        present = {each.key: each for each in objects}
        for each in present.values():
            self._advance(each)
        for each in list(self._objects.values()):
            if each.key not in present and each.version <= version:
                self._set(each.key, None)
        uids = {each.uid for each in present.values()}
        self._gone = {
            key: last for key, last in self._gone.items() if last.uid in uids or last.version > version
        }
        self.position = version

    def watched(self, obj: T, *, deleted: bool = False) -> None:
        if deleted:
            self.forget(obj)
            if obj.key in self._gone and self._gone[obj.key].uid == obj.uid:
                del self._gone[obj.key]
        else:
            self._advance(obj)
        self.position = obj.version

    def learn(self, obj: T) -> None:
        """Takes in the reply to a request, unless the watch has since seen the object deleted."""
        if obj.version > self.position or obj.key in self._objects:
            self._advance(obj)

    def forget(self, obj: T) -> None:
        """Drops an object known to be gone. A namesake stays."""
        known = self.get(obj.key)
        if known and known.uid == obj.uid:
            self._gone[obj.key] = known
            self._set(obj.key, None)

    def _advance(self, obj: T) -> None:
        gone = self._gone.get(obj.key)
        if gone and gone.uid == obj.uid:
            return
        known = self.get(obj.key) or gone
        if known is None or obj.version > known.version:
            self._gone.pop(obj.key, None)
            self._set(obj.key, obj)

    def _set(self, key: Key, new: T | None) -> None:
        old = self.get(key)
        if new:
            self._objects[key] = new
        else:
            del self._objects[key]
        for handle in self._subscribers:
            handle(old, new)
