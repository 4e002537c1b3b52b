"""Who holds which pod, for any API."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from ..history import Key, State
from ..history.staleness import Staleness
from ..kube import objects
from ..kube.resources import Resource
from ..kube.transport import Obj
from .pods import listing, short


def shared_pod(holders: Iterable[Obj], pods_of: Callable[[Obj], list[Obj]]) -> str | None:
    """Describes a pod that serves several of the holders, if there is one."""
    served: dict[tuple[str, str], list[str]] = {}
    for holder in holders:
        for pod in pods_of(holder):
            served.setdefault((objects.uid(pod), objects.name(pod)), []).append(short(objects.name(holder)))
    shared = ((pod, names) for (_, pod), names in served.items() if len(names) > 1)
    return next((f"pod {short(pod)} serves {listing(names)}" for pod, names in shared), None)


class Holdings:
    """Who holds which pod in one state, kept up to date at the cost of what has changed."""

    def __init__(self, kind: Resource, pods_of: Callable[[State, Resource, Key], list[Obj]]) -> None:
        self._kind = kind
        self._pods_of = pods_of
        self._staleness = Staleness(kind)
        self._pods: dict[Key, list[str]] = {}
        self._holders: dict[str, list[Key]] = defaultdict(list)
        self._shared: set[str] = set()

    def any_shared(self, state: State) -> bool:
        self._staleness.revisit(state, self._look)
        return bool(self._shared)

    def _look(self, state: State, holder: Key) -> None:
        exists = state.get(self._kind, holder)
        old = self._pods.get(holder, [])
        new = list(map(objects.uid, self._pods_of(state, self._kind, holder))) if exists else []
        self._pods[holder] = new
        for pod in old:
            self._holders[pod].remove(holder)
        for pod in new:
            self._holders[pod].append(holder)
        self._shared.difference_update(old)
        self._shared.update(pod for pod in (*old, *new) if len(self._holders[pod]) > 1)


def was_made_by(state: State, pod: Obj, kind: Resource) -> bool:
    """Whether an object of that kind was the pod's first owner, or the first owner of that owner."""
    owner = objects.owner(state.life(pod)[0].obj)
    life = state.life({"metadata": owner}) if owner else []
    return kind.kind in (owner.get("kind"), life and objects.owner(life[0].obj).get("kind"))
