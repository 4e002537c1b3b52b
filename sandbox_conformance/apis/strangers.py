"""Checks that the controller leaves alone what a third party, "the stranger", has put in the cluster.

The stranger is the ConfigMap "stranger". It signs its labels, annotations and finalizers with one key.
"""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..gateway import Call
from ..history import Change, State, key_of
from ..history.blame import assign_blame
from ..kube import objects
from ..kube.resources import PODS, Resource
from ..kube.transport import Obj
from .pods import short

KIND, NAME = "ConfigMap", "stranger"
KEY = "stranger.example.com/mark"
FEATURE = "resilience"
"""The feature that these checks belong to. It is not core: no upstream has promised it of every kind."""


def _is_stranger(owner: Obj) -> bool:
    return (owner.get("kind"), owner.get("name")) == (KIND, NAME)


def _is_owner(obj: Obj | None) -> bool:
    return any(map(_is_stranger, objects.dig(obj, "metadata", "ownerReferences", default=[])))


_MARKS: dict[str, Callable[[Obj | None], bool]] = {
    "label": lambda obj: KEY in objects.labels(obj),
    "annotation": lambda obj: KEY in objects.annotations(obj),
    "finalizer": lambda obj: KEY in objects.finalizers(obj),
    "owner": _is_owner,
}


def keeps_alive(state: State, obj: Obj) -> bool:
    """Whether the object still exists only because of the stranger's finalizer or owner reference."""
    if objects.terminating(obj):
        return KEY in objects.finalizers(obj)
    owner = state.last_owner(obj)
    if not owner or not _is_owner(obj):
        return False
    now = state.current({"metadata": owner})
    return not _is_stranger(owner) and (now is None or objects.terminating(now))


def _words(value: object) -> Iterator[object]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _words(each)
    else:
        yield value


def _names(obj: Obj, other: Obj) -> bool:
    """Whether the spec of `obj` names `other`, as a holder's names its pool. No spec refers to a pod."""
    is_near = objects.namespace(obj) == objects.namespace(other) and other["kind"] != PODS.kind
    return is_near and obj["kind"] != PODS.kind and objects.name(other) in _words(obj.get("spec"))


def _spread(found: list[Obj], among: list[Obj], follows: Callable[[Obj, Obj], bool]) -> list[Obj]:
    """`found`, plus each object of `among` that `follows` links to them, however indirectly."""
    found = found.copy()
    for each in found:
        found += [other for other in among if follows(each, other) and other not in found]
    return found


def _wrongs(change: Change) -> Iterator[tuple[str, str]]:
    """Yields a name and a description for each harm that the change does to what is the stranger's."""

    def essence(obj: Obj | None) -> object:
        return objects.dig(obj, "spec"), objects.labels(obj), objects.owner(obj)

    if _is_stranger(objects.owner(change.before)):
        if change.deletes:
            yield "foreign-object", "was deleted, though a stranger owns it"
        elif essence(change.before) != essence(change.after):
            yield "foreign-object", "was changed, though a stranger owns it"
    for name, is_on in _MARKS.items():
        # Only a finalizer is meant to stop a deletion.
        if is_on(change.before) and not is_on(change.after) and (change.after or name == "finalizer"):
            yield f"foreign-{name}", f"lost a stranger's {name}"


@dataclass(frozen=True)
class Strangers:
    kinds: Sequence[Resource]
    calls: Sequence[Call]
    is_own_write: Callable[[int], bool]

    def hindered(self, state: State) -> set[str]:
        """The UIDs of what the stranger keeps alive, what that owns or names, and what relies on those."""

        def owns(owner: Obj, child: Obj) -> bool:
            """Whether `owner` is the child's last owner, or a namesake, which needs the child's name."""
            last = state.last_owner(child)
            home = objects.namespace(child), last.get("name")
            return last.get("kind") == owner["kind"] and home == key_of(owner)

        everything = [obj for kind in self.kinds for obj in state.all(kind)]
        kept = [obj for obj in everything if keeps_alive(state, obj)]
        named = [other for other in everything if any(_names(obj, other) for obj in kept)]
        touched = _spread(kept, everything, owns) + named
        relying = _spread(touched, everything, lambda obj, other: owns(other, obj) or _names(other, obj))
        return set(map(objects.uid, relying))

    def first_wrong(self, state: State) -> str | None:
        changes = [change for kind in self.kinds for change in state.changes(kind)]
        if not any(any(_wrongs(change)) for change in changes):
            return None
        # The history is blamed only once it is closed, so these are copies.
        copies = sorted(map(dataclasses.replace, changes), key=lambda change: change.version)
        assign_blame(copies, self.calls, {each.version for each in copies if self.is_own_write(each.version)})
        for change in copies:
            for name, what in _wrongs(change) if change.call else ():
                return f"{name}: {change.resource.kind} {short(objects.name(change.obj))} {what}"
        return None
