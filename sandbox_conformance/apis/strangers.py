"""What a stranger has put in the cluster, and whether the controller has let it be.

The stranger is the ConfigMap "stranger". It signs its labels, annotations and finalizers with one key.
"""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..gateway import Call
from ..history import Change, State
from ..history.blame import assign_blame
from ..kube import objects
from ..kube.resources import Resource
from ..kube.transport import Obj
from .pods import short

KIND, NAME = "ConfigMap", "stranger"
KEY = "stranger.example.com/mark"
FEATURE = "resilience"
"""No upstream has promised this of every kind."""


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
    """But for the stranger's finalizer, or its share in the object, the object would be gone."""
    if objects.terminating(obj):
        return KEY in objects.finalizers(obj)
    owners = [owner for each in state.life(obj) if (owner := objects.owner(each.obj))]
    if not owners or not _is_owner(obj):
        return False
    last = state.current({"metadata": owners[-1]})
    return not _is_stranger(owners[-1]) and (last is None or objects.terminating(last))


def _wrongs(change: Change) -> Iterator[tuple[str, str]]:
    """The name of each, and what was done."""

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

    def are_in_the_way(self, state: State) -> bool:
        return any(keeps_alive(state, obj) for kind in self.kinds for obj in state.all(kind))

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
