"""What sandboxes and pools want of their pods, as far as a controller can be held to know it.

A controller may act on a stale cache, so an earlier spec excuses it, until its own writes show that it has
heard of a later one.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

from ...gateway import Call
from ...history import Change, Key, State, key_of, wall_time
from ...kube import objects
from ...kube.resources import PODS
from ...kube.transport import Obj
from . import wire
from .wire import POOLS, SANDBOXES, allocation

ANY_POOL = "*"

_LULL = 2
"""After this many seconds with no write, the controller's next write rests on a new read of its cache."""

Life = Sequence[Change]


def specs_in_view(state: State, grant: Change) -> list[Obj]:
    """The versions of the sandbox that this write may be acting on."""
    life = state.life(grant.obj)
    began = grant.call.at if grant.call else grant.at
    done = list(itertools.takewhile(lambda each: not each.call or _end_of(each.call) < began, life[:-1]))
    oldest = max(_oldest_in_view(state, done, [wire.replicas(each.obj) for each in done]), default=0)
    # Status may come from another loop, so it says nothing about a pass that was under way.
    fresh = _last_lull(state, began)
    oldest = max(oldest, _first_observed([each for each in life if each.at < fresh]))
    return [each.obj for each in life[oldest:]]


def has_expired(life: Life, change: Change) -> bool:
    """Whether any version of the sandbox had expired by the time of `change`.

    Timestamps hold whole seconds, so an expiry may seem one second early.
    """
    return any(wire.expiry(each.obj) < wall_time(change) + 1 for each in life)


def robbed_by(state: State, deletion: Change) -> Obj | None:
    """The sandbox that still wanted the pod that this change deleted, if any."""
    owner = objects.owner(_first_owned(state.life(deletion.obj)))
    if owner.get("kind") == SANDBOXES.kind:
        sandboxes, may_lose = [{"metadata": owner}], _may_lose_direct
    else:
        # Former holders too, since a release that the controller made up is no excuse.
        sandboxes, may_lose = users(state, key_of(deletion.obj)), _may_lose_pooled
    for sandbox in filter(None, map(state.current, sandboxes)):
        life = state.life(sandbox)
        if not (
            objects.terminating(sandbox) or has_expired(life, deletion) or may_lose(state, life, deletion)
        ):
            return sandbox
    return None


def users(state: State, pod: Key) -> list[Obj]:
    """The sandboxes that have held this pod. One that let go of an earlier namesake does not count."""
    born = min((each.version for each in pod_life(state, pod)), default=0)
    return [
        sandbox
        for sandbox in state.find_ever(SANDBOXES, wire.held_keys, pod)
        if not any(objects.version(sandbox) < each.version < born for each in state.life(sandbox))
    ]


def strategies(state: State, pod: Key, holder: Obj) -> set[str]:
    """The recycle strategies that the controller may have applied to the pod since `holder` got it."""
    pool = objects.owner(_first_owned(pod_life(state, pod)))
    life = state.life({"metadata": pool}) if pool else []
    grant = next(each for each in state.life(holder) if pod[1] in allocation(each.obj).granted)
    oldest = _first_observed([each for each in life if each.version < grant.version])
    return {wire.recycle_strategy(each.obj) for each in life[oldest:]}


def is_spent(state: State, pod: Key, holder: Obj) -> bool:
    return strategies(state, pod, holder) == {"Delete"}


def pod_life(state: State, key: Key) -> list[Change]:
    """The changes to the latest pod of this name, even if it is gone."""
    pods = state.find_ever(PODS, _own_key, key)
    return state.life(pods[-1]) if pods else []


def _own_key(obj: Obj) -> list[Key]:
    return [key_of(obj)]


def _first_owned(life: Life) -> Obj | None:
    """The pod as its first owner had it. Taking the owner or the index away is then no excuse."""
    return next((each.obj for each in life if objects.owner(each.obj)), None)


def _wanted(sandbox: Obj, pools: Sequence[str | None]) -> int:
    """How many pods this version of the sandbox wants from those pools. The pool "" means direct pods."""
    is_paused = objects.dig(sandbox, "spec", "pause")
    return 0 if is_paused or wire.pool_name(sandbox) not in pools else wire.replicas(sandbox)


def _end(life: Life) -> Change | None:
    return next((each for each in life if objects.pod_dead(each.after)), None)


def _is_by_controller(end: Change | None) -> bool:
    return end is not None and end.deletes and end.call is not None


def _ends(state: State, names: Iterable[str], until: Change) -> dict[str, Change]:
    """By name, the change in which each of these pods died, if that came before `until`."""
    ends = {name: _end(pod_life(state, (objects.namespace(until.obj), name))) for name in names}
    return {name: end for name, end in ends.items() if end and end.version < until.version}


def _given_back(life: Life) -> set[str]:
    """The names of the pods whose release was asked for: by a client, or by the controller for a task."""
    return {
        name
        for each in life
        if not each.call or objects.dig(each.obj, "spec", "taskTemplate")
        for name in set(allocation(each.after).asked_back) - set(allocation(each.before).asked_back)
    }


def _owner_and_index(pod: Obj) -> list[tuple[str | None, int]]:
    return [(objects.owner(pod).get("uid"), wire.pod_index(pod))]


def _may_lose_direct(state: State, life: Life, deletion: Change) -> bool:
    """Whether the controller was allowed to delete this pod of a direct sandbox.

    Each time that an index ceases to be wanted allows one deletion, however late the controller hears.
    """
    own_life = state.life(deletion.obj)
    [(owner, index)] = _owner_and_index(_first_owned(own_life) or deletion.obj)
    is_wanted = [0 <= index < _wanted(each.obj, [""]) for each in life]
    # A pod that has never been ready has served nobody, and may be replaced.
    if not is_wanted[-1] or not any(objects.pod_ready(each.after) for each in own_life):
        return True
    ends = (_end(state.life(pod)) for pod in state.find_ever(PODS, _owner_and_index, (owner, index)))
    earlier = sum(_is_by_controller(end) for end in ends if end is not deletion)
    return earlier < sum(was and not now for was, now in itertools.pairwise(is_wanted))


def _may_lose_pooled(state: State, life: Life, deletion: Change) -> bool:
    """Whether the controller was allowed to take this pod from a pooled sandbox.

    Each version with surplus pods allows that many to be taken, however late the controller takes them.
    """
    name = objects.name(deletion.obj)
    served = [at for at, each in enumerate(life) if name in allocation(each.obj).serving]
    if not served:
        return True
    # What counts is the write that took the pod from the sandbox, which may have come before its deletion.
    life = life[: served[-1] + 2]
    kept, given_back = allocation(life[-1].obj).serving, _given_back(life)
    loss = deletion if name in kept else life[-1]
    if name not in kept and (not loss.call or name in given_back):
        return True

    pool = objects.owner(_first_owned(state.life(deletion.obj))).get("name")
    counts = [_wanted(each.obj, [pool, ANY_POOL]) for each in life]
    oldest = list(_oldest_in_view(state, life, counts))
    for at in served:
        # A pod that died or was given back still counts, since the controller may not have heard of it.
        record = allocation(life[at].obj)
        counted = {*record.serving, *given_back.intersection(record.held)}
        ends = _ends(state, counted, loss)
        deleted = {other for other, end in ends.items() if _is_by_controller(end)}
        taken = {name, *deleted, *counted.difference(kept, ends)} - given_back.difference([name])
        fewest = min(counts[oldest[at] : at + 1])
        if not fewest or min(len(counted), max(counts)) - len(taken) >= fewest:
            return True
    return False


def _oldest_in_view(state: State, life: Life, counts: Sequence[int]) -> Iterator[int]:
    """For each version of a sandbox, the index of the oldest that the controller may act on from then on.

    A cache never goes back, so each grant or release rules out the versions that cannot explain it.
    """
    oldest = 0
    for at, change in enumerate(life):
        before, after = set(allocation(change.before).serving), set(allocation(change.after).serving)
        if change.call and before != after:
            dead, given_back = _ends(state, before | after, change).keys(), _given_back(life[: at + 1])
            views = range(oldest, at)
            if after - before:
                oldest = next((each for each in views if counts[each] >= len(after - dead)), oldest)
            elif before - after - dead - given_back:
                oldest = next((each for each in views if counts[each] <= len(after | given_back)), oldest)
        yield oldest


def _end_of(call: Call) -> float:
    return math.inf if call.ended is None else call.ended


def _last_lull(state: State, moment: float) -> float:
    """The start of the burst of controller writes that leads up to `moment`."""
    calls = [each.call for kind in (PODS, POOLS, SANDBOXES) for each in state.changes(kind) if each.call]
    for call in sorted(calls, key=_end_of, reverse=True):
        if moment - _end_of(call) < _LULL:
            moment = min(moment, call.at)
    return moment


def _first_observed(life: Life) -> int:
    """The index of the first version of the generation that the status reports as observed."""
    observed = objects.dig(life[-1].obj, "status", "observedGeneration") if life else None
    generations = [objects.dig(each.obj, "metadata", "generation") for each in life]
    return generations.index(observed) if observed in generations else 0
