"""What no write of an OpenSandbox controller may ever do."""

from collections.abc import Iterator

from ...history import Change, Invariant, Key, State, key_of
from ...kube import objects
from ...kube.resources import PODS
from ...kube.transport import Obj
from ..adapter import CORE
from ..pods import listing, short
from . import wire
from .wire import POOLS, SANDBOXES, allocation


def _grants(change: Change) -> Iterator[Key]:
    if change.resource == SANDBOXES:
        for name in wire.newly_granted(change.before, change.after):
            yield objects.namespace(change.obj), name


def _own_key(obj: Obj) -> list[Key]:
    return [key_of(obj)]


def _key_if_ready(pod: Obj) -> list[Key]:
    return [key_of(pod)] if objects.pod_ready(pod) else []


def _names(found: list[Obj]) -> str:
    return listing(short(objects.name(obj)) for obj in found)


def _replica_counts(state: State, sandbox: Obj) -> list[int]:
    return [wire.replicas(change.obj) for change in state.life(sandbox)]


def _one_holder(change: Change, state: State) -> str | None:
    for pod in _grants(change):
        # A sandbox that has left the pool gives its pods up without a record.
        holders = [
            each for each in wire.holders(state, pod) if wire.pool_name(each) == wire.pool_name(change.obj)
        ]
        if len(holders) > 1:
            return f"pod {short(pod[1])} is held by the sandboxes {_names(holders)}"
    return None


def _granted_from_own_pool(change: Change, state: State) -> str | None:
    for pod in _grants(change):
        asked = {wire.pool_name(each.obj) for each in state.life(change.obj)}
        owners = [objects.owner(each) for each in state.find_ever(PODS, _own_key, pod)]
        if not any(owner.get("kind") == POOLS.kind and owner.get("name") in asked for owner in owners):
            return f"sandbox {_names([change.obj])} got {short(pod[1])}, which is no pod of its pool"
    return None


def _granted_ready(change: Change, state: State) -> str | None:
    # "Has been", since the controller may not have heard yet that it no longer is.
    for pod in _grants(change):
        if state.get(PODS, pod) and not state.find_ever(PODS, _key_if_ready, pod):
            return f"sandbox {_names([change.obj])} got pod {short(pod[1])}, which has never been ready"
    return None


def _no_reuse_under_delete(change: Change, state: State) -> str | None:
    for pod in _grants(change):
        pools = state.find_ever(POOLS, _own_key, (pod[0], wire.pool_name(change.obj)))
        if {wire.recycle_strategy(each.obj) for pool in pools for each in state.life(pool)} != {"Delete"}:
            continue
        past = state.find_ever(SANDBOXES, wire.held_keys, pod)
        earlier = [each for each in past if objects.uid(each) != objects.uid(change.obj)]
        if earlier or pod[1] in allocation(change.before).released:
            return f"pod {short(pod[1])} served {_names(earlier or past)}, and now {_names([change.obj])}"
    return None


def _served_pod_kept(change: Change, state: State) -> str | None:
    if change.resource != PODS or not change.deletes or objects.pod_dead(change.before):
        return None
    for sandbox in wire.holders(state, key_of(change.obj)):
        counts = _replica_counts(state, sandbox)
        pool = objects.owner(change.obj)
        wanted = (
            objects.name(change.obj) in allocation(sandbox).serving
            and not objects.terminating(sandbox)
            and counts == sorted(counts)
            and {wire.pool_name(each.obj) for each in state.life(sandbox)} <= {pool.get("name"), "*"}
            and not any(objects.dig(each.obj, "spec", "pause") for each in state.life(sandbox))
        )
        if wanted:
            return (
                f"the controller deleted pod {_names([change.obj])}, which serves sandbox {_names([sandbox])}"
            )
    return None


def _too_many(state: State, sandbox: Obj, names: tuple[str, ...], verb: str) -> str | None:
    living = [name for name in names if not objects.pod_dead(wire.pod_named(state, sandbox, name))]
    most = max(_replica_counts(state, sandbox))
    if len(living) > most:
        return f"sandbox {_names([sandbox])} {verb} {len(living)} living pods, not {most} at most"
    return None


def _no_surplus_grant(change: Change, state: State) -> str | None:
    if not any(_grants(change)):
        return None
    return _too_many(state, change.obj, allocation(change.obj).serving, "is served by")


def _release_before_grant(change: Change, state: State) -> str | None:
    if not any(_grants(change)):
        return None
    record = allocation(change.obj)
    for name in set(record.held).intersection(record.asked_back, allocation(change.before).held):
        if not objects.pod_dead(wire.pod_named(state, change.obj, name)):
            return f"sandbox {_names([change.obj])} got a pod while {short(name)} was still being released"
    return _too_many(state, change.obj, record.held, "holds")


INVARIANTS = (
    Invariant("one-holder", CORE, "A pod never has two holders", _one_holder),
    Invariant(
        "granted-from-own-pool", CORE, "A sandbox gets pods of its own pool only", _granted_from_own_pool
    ),
    Invariant("granted-ready", CORE, "A pod is not granted before it has been ready", _granted_ready),
    Invariant(
        "no-reuse-under-delete",
        CORE,
        "Under Delete, a used pod is never granted again",
        _no_reuse_under_delete,
    ),
    Invariant(
        "served-pod-kept", CORE, "A living pod is not deleted while its sandbox wants it", _served_pod_kept
    ),
    Invariant(
        "no-surplus-grant", CORE, "A sandbox is granted no more pods than it asks for", _no_surplus_grant
    ),
    Invariant(
        "release-before-grant",
        "scale-down",
        "A sandbox gets no pod while a living one of its own is being released",
        _release_before_grant,
    ),
)
