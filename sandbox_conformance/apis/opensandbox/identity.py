"""Checks of the identity label, which names a pod's sandbox, and of how long an idle pod carried one."""

import time
from collections.abc import Callable, Iterable

from ...history import Change, State, key_of
from ...kube import objects
from ...kube.resources import PODS, Resource
from ...kube.transport import Obj
from ..pods import listing, short
from . import wire

_MAX_LABEL = 63


def fits(value: str | None, owner: Obj) -> bool:
    name = objects.name(owner)
    return value == name if len(name) <= _MAX_LABEL else bool(value)


def labelled_as(state: State, sandbox: Obj) -> str | None:
    return _own_label(
        state, sandbox, wire.SANDBOXES, wire.NAME_LABEL, lambda each: wire.serving_pods(state, each)
    )


def pool_labelled(state: State, pool: Obj) -> str | None:
    return _own_label(state, pool, wire.POOLS, wire.POOL_LABEL, lambda each: state.owned_by(PODS, each))


def _own_label(
    state: State, owner: Obj, resource: Resource, key: str, pods_of: Callable[[Obj], list[Obj]]
) -> str | None:
    def labels(obj: Obj) -> dict[str, str | None]:
        return {objects.name(pod): objects.labels(pod).get(key) for pod in pods_of(obj)}

    values = set(labels(owner).values())
    if len(values) != 1 or not fits(next(iter(values)), owner):
        return "its pods are: " + listing(
            f"{short(pod)} (label {value!r})" for pod, value in labels(owner).items()
        )
    for other in state.all(resource):
        is_neighbour = objects.namespace(other) == objects.namespace(owner) and other is not owner
        if is_neighbour and values.intersection(labels(other).values()):
            return f"the pods of {short(objects.name(other))} have the same label, {values.pop()!r}"
    return None


def idle_label_periods(
    replay: Iterable[tuple[Change | None, State]], until: float
) -> list[tuple[Change, float]]:
    """For each pod, the write that first labelled it while idle, and when that ended."""
    began: dict[str, Change] = {}
    ended: dict[str, float] = {}
    for change, state in replay:
        if change is None:
            continue
        if change.resource == PODS and wire.identity(change.after) and not wire.identity(change.before):
            began.setdefault(objects.uid(change.obj), change)
        for uid in began.keys() - ended.keys():
            pod = state.current(began[uid].obj)
            if (
                pod is None
                or objects.pod_dead(pod)
                or not wire.identity(pod)
                or wire.holders(state, key_of(pod))
            ):
                ended[uid] = change.made_at
    return [(change, ended.get(uid, min(until, time.monotonic()))) for uid, change in began.items()]
