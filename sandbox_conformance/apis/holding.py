"""Who holds which pod, for any API."""

from collections.abc import Callable, Iterable

from ..history import State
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


def was_made_by(state: State, pod: Obj, kind: Resource) -> bool:
    """Whether an object of that kind was the pod's first owner, or the first owner of that owner."""
    owner = objects.owner(state.life(pod)[0].obj)
    life = state.life({"metadata": owner}) if owner else []
    return kind.kind in (owner.get("kind"), life and objects.owner(life[0].obj).get("kind"))
