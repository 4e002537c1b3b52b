"""Finds leaks: objects that the controller made, and that nothing will ever clear away."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from ..gateway import Call
from ..history import State
from ..kube import objects
from ..kube.resources import Resource
from ..kube.transport import Obj
from .adapter import Adapter
from .pods import short
from .strangers import keeps_alive


@dataclass(frozen=True)
class Leaks:
    kinds: Sequence[Resource]
    """The API's own kinds. Nobody but the scenario and the controller makes objects of these."""
    calls: Sequence[Call]
    scene: Collection[str]
    """The UIDs of what the scenario made."""
    is_own_write: Callable[[int], bool]
    bound_to: Callable[[Obj], Sequence[str]] = Adapter.bound_to

    def first(self, state: State) -> str | None:
        for resource, obj in self._suspects(state):
            if not self._is_anchored(state, obj):
                return f"leak: {resource.kind} {short(objects.name(obj))} has no owner"
        return None

    def _suspects(self, state: State) -> list[tuple[Resource, Obj]]:
        creates = [call for call in self.calls if _makes_an_object(call)]
        created = {call.uid for call in creates}
        found = [(kind, obj) for kind in self.kinds for obj in state.all(kind)]
        for kind in self._further_kinds(creates):
            found += [(kind, obj) for obj in state.all(kind) if objects.uid(obj) in created]
        return found

    def _further_kinds(self, creates: Iterable[Call]) -> list[Resource]:
        targets = (call.target for call in creates if call.target)
        further = (each for each in targets if not any(map(each.is_a, self.kinds)))
        # A path does not give the kind's name.
        return list(dict.fromkeys(Resource(t.group, t.version, t.plural, t.plural) for t in further))

    def _is_anchored(self, state: State, obj: Obj) -> bool:
        """Whether the object is accounted for, and so no leak.

        It is if its controlling owners lead to an object that the scenario made, gave an owner or orphaned,
        that is bound to a holder of the scenario's, or that the stranger keeps alive.
        """
        visited: set[str] = set()
        link: Obj | None = obj
        while link and objects.uid(link) not in visited:
            is_ours = any(uid in self.scene for uid in (objects.uid(link), *self.bound_to(link)))
            if is_ours or self._has_our_owner(state, link):
                return True
            if keeps_alive(state, link) or self._was_orphaned_by_us(state, link):
                return True
            visited.add(objects.uid(link))
            owner = objects.owner(link)
            link = state.current({"metadata": owner}) if owner else None
        return False

    def _has_our_owner(self, state: State, obj: Obj) -> bool:
        moves = [each for each in state.life(obj) if objects.owner(each.before) != objects.owner(each.after)]
        return bool(objects.owner(obj)) and self.is_own_write(moves[-1].version)

    def _was_orphaned_by_us(self, state: State, obj: Obj) -> bool:
        life = state.life({"metadata": owner}) if (owner := state.last_owner(obj)) else []
        deletions = (each for each in life if each.deletes and self.is_own_write(each.version))
        return any("orphan" in objects.finalizers(each.after) for each in deletions)


def _makes_an_object(call: Call) -> bool:
    stores = call.target is not None and bool(call.target.namespace) and not call.target.subresource
    return stores and call.status == 201 and bool(call.uid) and not call.is_chatter
