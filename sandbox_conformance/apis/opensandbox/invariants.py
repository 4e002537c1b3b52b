"""What no write of an OpenSandbox controller may ever do."""

from collections.abc import Iterator

from ...history import Change, Invariant, Key, State
from ...kube import objects
from ...kube.resources import PODS
from ...kube.transport import Obj
from ..adapter import CORE
from ..pods import listing, short
from . import wants, wire
from .wire import POOLS, SANDBOXES, allocation


def _grants(change: Change) -> Iterator[Key]:
    if change.resource == SANDBOXES:
        for name in wire.newly_granted(change.before, change.after):
            yield objects.namespace(change.obj), name


def _names(found: list[Obj]) -> str:
    return listing(short(objects.name(obj)) for obj in found)


def _pool_of(state: State, pod: Key) -> str | None:
    life = wants.pod_life(state, pod)
    owner = objects.owner(life[-1].obj) if life else {}
    return owner["name"] if owner.get("kind") == POOLS.kind else None


def _one_holder(change: Change, state: State) -> str | None:
    for pod in _grants(change):
        # A sandbox that has left the pool gives its pods up without a record.
        pools = (_pool_of(state, pod), wire.pool_name(change.obj), wants.ANY_POOL)
        holders = [each for each in wire.holders(state, pod) if wire.pool_name(each) in pools]
        if len(holders) > 1:
            return f"pod {short(pod[1])} is held by the sandboxes {_names(holders)}"
    return None


def _granted_from_own_pool(change: Change, state: State) -> str | None:
    for pod in _grants(change):
        pool = _pool_of(state, pod)
        is_own = pool == wire.pool_name(change.obj)
        if not is_own and all(pool != wire.pool_name(each) for each in wants.specs_in_view(state, change)):
            return f"sandbox {_names([change.obj])} got {short(pod[1])}, which is no pod of its pool"
    return None


def _granted_ready(change: Change, state: State) -> str | None:
    # "Has been", since the controller may not have heard yet that it no longer is.
    for pod in _grants(change):
        life = wants.pod_life(state, pod)
        if life and not any(objects.pod_ready(each.after) for each in life):
            return f"sandbox {_names([change.obj])} got pod {short(pod[1])}, which has never been ready"
    return None


def _no_reuse_under_delete(change: Change, state: State) -> str | None:
    for pod in _grants(change):
        is_back = pod[1] in allocation(change.before).released
        earlier = [
            each
            for each in wants.users(state, pod)
            if (is_back or objects.uid(each) != objects.uid(change.obj)) and wants.is_spent(state, pod, each)
        ]
        if earlier:
            return f"pod {short(pod[1])} served {_names(earlier)}, and now {_names([change.obj])}"
    return None


def _served_pod_kept(change: Change, state: State) -> str | None:
    if not change.deletes:
        return None
    name = _names([change.obj])
    if change.resource == SANDBOXES and not wants.has_expired(state.life(change.obj), change):
        living = [pod for pod in wire.serving_pods(state, change.obj) if not objects.pod_dead(pod)]
        return (
            f"the controller deleted sandbox {name}, which is served by {_names(living)}" if living else None
        )
    if change.resource != PODS or objects.pod_dead(change.before):
        return None
    sandbox = wants.robbed_by(state, change)
    return f"the controller deleted pod {name}, which serves sandbox {_names([sandbox])}" if sandbox else None


def _too_many(state: State, grant: Change, names: tuple[str, ...], verb: str) -> str | None:
    living = [name for name in names if not objects.pod_dead(wire.pod_named(state, grant.obj, name))]
    # The current count settles nearly every grant, and the search for the others is slow.
    if len(living) <= wire.replicas(grant.obj):
        return None
    most = max(map(wire.replicas, wants.specs_in_view(state, grant)))
    if len(living) > most:
        return f"sandbox {_names([grant.obj])} {verb} {len(living)} living pods, not {most} at most"
    return None


def _no_surplus_grant(change: Change, state: State) -> str | None:
    if not any(_grants(change)):
        return None
    return _too_many(state, change, allocation(change.obj).serving, "is served by")


def _release_before_grant(change: Change, state: State) -> str | None:
    if not any(_grants(change)):
        return None
    record = allocation(change.obj)
    for name in set(record.held).intersection(record.asked_back, allocation(change.before).held):
        if not objects.pod_dead(wire.pod_named(state, change.obj, name)):
            return f"sandbox {_names([change.obj])} got a pod while {short(name)} was still being released"
    return _too_many(state, change, record.held, "holds")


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
