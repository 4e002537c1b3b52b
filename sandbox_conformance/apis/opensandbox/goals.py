"""The desired state of pools and sandboxes. It asks only what core and the given features promise."""

import time

from ...history import Change, State, controller_uid, key_of
from ...kube import objects
from ...kube.resources import PODS
from ...kube.transport import Obj
from ..goals import Features, Goal, specs_behind
from ..pods import list_pods, listing, short
from ..tables import differences
from . import checks, identity, manifests, wants, wire
from .wire import POOLS, SANDBOXES, allocation

_STARTING = (None, "ContainerCreating", "PodInitializing")


def _pool_of(state: State, sandbox: Obj) -> Obj | None:
    return state.get(POOLS, (objects.namespace(sandbox), wire.pool_name(sandbox)))


def _has_template(obj: Obj) -> bool:
    return bool(objects.dig(obj, "spec", "template"))


def _has_one_source(state: State, sandbox: Obj) -> bool:
    """Whether the sandbox has either a pool or a template. Both are fine if the template chose the pool."""
    has_chosen = any(wire.pool_name(each.obj) == wants.ANY_POOL for each in state.life(sandbox))
    return has_chosen or _has_template(sandbox) != bool(wire.pool_name(sandbox))


def _unheld(state: State, pool: Obj) -> list[Obj]:
    return [pod for pod in state.owned_by(PODS, pool) if not wire.holders(state, key_of(pod))]


def _all_ready(pods: list[Obj]) -> bool:
    return all(map(objects.pod_ready, pods))


def _dead(state: State, sandbox: Obj, names: tuple[str, ...]) -> list[str]:
    return [name for name in names if objects.pod_dead(wire.pod_named(state, sandbox, name))]


def _lost_count(state: State, pool: Obj) -> int:
    """How many dead pods the pool's sandboxes still hold. Without `rebind` a pool may go on counting them."""
    own = (sandbox for sandbox in state.all(SANDBOXES) if _pool_of(state, sandbox) is pool)
    return sum(len(_dead(state, sandbox, allocation(sandbox).held)) for sandbox in own)


def _is_trouble(change: Change) -> bool:
    containers = objects.dig(change.obj, "status", "containerStatuses", default=[])
    is_stuck = any(objects.dig(each, "state", "waiting", "reason") not in _STARTING for each in containers)
    return is_stuck or objects.pod_dead(change.after) or any(each.get("restartCount") for each in containers)


def _is_failed_for_good(state: State, sandbox: Obj, features: Features) -> bool:
    """Whether the sandbox may stay Failed.

    The controller's word is not enough: a pod must have been in trouble, or a pause may have gone wrong.
    """
    if objects.dig(sandbox, "status", "phase") != "Failed" or "resilience" in features:
        return False
    lives = [state.life(pod) for pod in state.find_ever(PODS, controller_uid, objects.uid(sandbox))]
    lives += [
        wants.pod_life(state, (objects.namespace(sandbox), name)) for name in allocation(sandbox).granted
    ]
    return "pause" in sandbox["spec"] or any(_is_trouble(change) for life in lives for change in life)


def _was_paused(state: State, sandbox: Obj) -> bool:
    return any(each.obj["spec"].get("pause") for each in state.life(sandbox))


def _is_pausing(state: State, sandbox: Obj) -> bool:
    """Whether the sandbox asks for a pause, or is still in one.

    A pause waits for a step to end its Job, so it may be under way whatever the spec now says.
    """
    is_under_way = objects.dig(sandbox, "status", "phase") == "Pausing" and _was_paused(state, sandbox)
    return is_under_way or bool(sandbox["spec"].get("pause"))


def _deleted(state: State, sandbox: Obj, features: Features) -> str | None:
    if objects.terminating(sandbox):
        return f"is still terminating, with the finalizers {listing(objects.finalizers(sandbox))}"
    return "has expired, and is still there" if wire.expiry(sandbox) < time.time() else None


def _direct_pods(state: State, sandbox: Obj, features: Features) -> str | None:
    if (
        wire.pool_name(sandbox)
        or not _has_template(sandbox)
        or _is_pausing(state, sandbox)
        or _is_failed_for_good(state, sandbox, features)
    ):
        return None
    pods = wire.serving_pods(state, sandbox)
    found, wanted = set(map(wire.pod_index, pods)), set(range(wire.replicas(sandbox)))
    fits = found == wanted if "scale-down" in features else found >= wanted
    return None if fits else f"asks for {len(wanted)}, and has {list_pods(pods)}"


def _images_asked(sandbox: Obj, index: int) -> dict[str, str]:
    """The image that the template and shard patches ask for in each container of the pod of that index."""
    # Both fields are free-form, and may hold anything.
    patches = objects.dig(sandbox, "spec", "shardPatches")
    patch = patches[index : index + 1] if isinstance(patches, list) else []
    parts = (objects.dig(each, "spec", "containers") for each in (sandbox["spec"].get("template"), *patch))
    containers = (each for part in parts if isinstance(part, list) for each in part)
    return {each.get("name"): each["image"] for each in containers if objects.dig(each, "image")}


def _observed_generation(sandbox: Obj) -> object:
    return objects.dig(sandbox, "status", "observedGeneration")


def _direct_images(state: State, sandbox: Obj, features: Features) -> str | None:
    for pod in () if _was_paused(state, sandbox) else state.owned_by(PODS, sandbox):
        images, index = checks.images(state.life(pod)[0].obj), wire.pod_index(pod)
        asked = [
            _images_asked(each, index) for each in specs_behind(state, sandbox, pod, _observed_generation)
        ]
        if asked and not any(each.items() <= images.items() for each in asked):
            return (
                f"has the pod {short(objects.name(pod))} with the images {images}, and asked for {asked[-1]}"
            )
    return None


def _slots_in_use(state: State, sandbox: Obj, features: Features) -> int:
    """The most slots that the sandbox may count as filled. None need be refilled unless a feature says so."""
    record = allocation(sandbox)
    counts = [wire.replicas(change.obj) for change in state.life(sandbox)]
    freeing = "rebind" if counts == sorted(counts) else "scale-down"
    freed = set(record.released) if freeing in features else set()
    if "rebind" in features:
        freed.update(_dead(state, sandbox, record.held))
    return len(set(record.granted) - freed.difference(record.asked_back))


def _served(state: State, sandbox: Obj, features: Features) -> str | None:
    pool = _pool_of(state, sandbox)
    if pool is None or not _has_one_source(state, sandbox):
        return None
    serving, wanted = allocation(sandbox).serving, wire.replicas(sandbox)
    if "scale-down" in features and len(serving) > wanted:
        return f"asks for {wanted}, and is still served by {len(serving)}"
    pods = state.owned_by(PODS, pool)
    can_grow = (
        _has_template(pool) and _all_ready(pods) and len(pods) < pool["spec"]["capacitySpec"]["poolMax"]
    )
    can_supply = can_grow or any(map(objects.pod_ready, _unheld(state, pool)))
    if can_supply and _slots_in_use(state, sandbox, features) < wanted:
        has = list_pods(wire.serving_pods(state, sandbox))
        return f"asks for {wanted} and has {has}, though its pool could give more"
    return None


def _released(state: State, sandbox: Obj, features: Features) -> str | None:
    if _pool_of(state, sandbox) is None:
        return None
    record = allocation(sandbox)
    due = [name for name in record.held if name in record.asked_back]
    due += _dead(state, sandbox, record.serving) if "rebind" in features else []
    return f"still holds {listing(map(short, due))}" if due else None


def _was_disturbed(state: State, pod: Obj | None) -> bool:
    if pod is None:
        return True
    return any(
        objects.pod_ready(each.before) and not objects.pod_ready(each.after) for each in state.life(pod)
    )


def _sandbox_status(state: State, sandbox: Obj, features: Features) -> str | None:
    granted = (wire.pod_named(state, sandbox, name) for name in allocation(sandbox).serving)
    # Core lets a pooled sandbox's status go stale when its pod changes.
    if "resilience" not in features and any(_was_disturbed(state, pod) for pod in granted):
        return None
    if _is_pausing(state, sandbox) or not _has_one_source(state, sandbox):
        return None
    pods = wire.serving_pods(state, sandbox)
    ready = sum(map(objects.pod_ready, pods))
    wanted = {"ready": str(ready)}
    if pods and _all_ready(pods) and not _is_failed_for_good(state, sandbox, features):
        wanted |= {"replicas": str(ready), "phase": "Succeed"}
    if observed := differences(manifests.SANDBOX_STATUS, sandbox, wanted):
        return f"has {list_pods(pods)}, but {observed}"
    if _all_ready(pods) and (observed := checks.endpoints_match(state, sandbox)):
        return f"is ready, but {observed}"
    return None


def _pool_size(state: State, pool: Obj, features: Features) -> str | None:
    pods, capacity = state.owned_by(PODS, pool), pool["spec"]["capacitySpec"]
    if not _all_ready(pods) or not _has_template(pool):
        return None
    idle, most = len(_unheld(state, pool)), capacity["poolMax"]
    too_few = len(pods) < most and (idle < capacity["bufferMin"] or len(pods) < capacity["poolMin"])
    too_many = len(pods) > capacity["poolMin"] and idle > capacity["bufferMax"] + _lost_count(state, pool)
    above_max = "resilience" in features and len(pods) > most and idle > 0
    return (
        f"has {len(pods)} pods, {idle} of them idle, for {capacity}"
        if too_few or too_many or above_max
        else None
    )


def _is_outdated(pod: Obj, pool: Obj) -> bool:
    return not checks.images(pool["spec"]["template"]).items() <= checks.images(pod).items()


def _idle_pods_fit(state: State, pool: Obj, features: Features) -> str | None:
    can_roll = _has_template(pool) and _all_ready(state.owned_by(PODS, pool))
    for pod in _unheld(state, pool):
        holders = wants.users(state, key_of(pod))
        flaws = {
            "has been used": any(wants.is_spent(state, key_of(pod), holder) for holder in holders),
            "is marked for eviction": wire.EVICT_LABEL in objects.labels(pod),
            "has finished": "resilience" in features and objects.pod_dead(pod),
            "is of an old template": can_roll and _is_outdated(pod, pool),
        }
        for flaw, found in flaws.items():
            if found and not objects.terminating(pod):
                return f"keeps the idle pod {short(objects.name(pod))}, which {flaw}"
    return None


def _pool_status(state: State, pool: Obj, features: Features) -> str | None:
    pods, idle = state.owned_by(PODS, pool), _unheld(state, pool)
    if _lost_count(state, pool) or any(map(objects.pod_dead, pods)) or not _has_template(pool):
        return None
    counts = {
        "total": len(pods),
        "allocated": len(pods) - len(idle),
        "available": sum(map(objects.pod_ready, idle)),
    }
    observed = differences(manifests.POOL_STATUS, pool, {key: str(count) for key, count in counts.items()})
    return f"has {counts}, but {observed}" if observed else None


def _labels(state: State, pool: Obj, features: Features) -> str | None:
    if "identity-label" not in features:
        return None
    pods = [pod for pod in state.owned_by(PODS, pool) if not objects.pod_dead(pod)]
    # A config may opt in by another patch, so a pool that has ever labelled a pod counts too.
    opted_in = manifests.LABEL_OPT_IN["metadata"]["annotations"].items() <= objects.annotations(pool).items()
    opted_in = opted_in or any(wire.identity(change.obj) for pod in pods for change in state.life(pod))
    for pod in pods if opted_in else ():
        holders, label = wire.holders(state, key_of(pod)), wire.identity(pod)
        if not identity.fits(label, holders[0]) if holders else label:
            holder = short(objects.name(holders[0])) if holders else "nobody"
            return f"has the pod {short(objects.name(pod))}, held by {holder} and labelled {label!r}"
    return None


GOALS = (
    Goal("sandbox-deleted", SANDBOXES, "A deleted or expired sandbox is gone", _deleted),
    Goal("direct-pods", SANDBOXES, "A direct sandbox has a pod for each index", _direct_pods),
    Goal("direct-images", SANDBOXES, "A direct pod has the images of its template and shard", _direct_images),
    Goal("pods-released", SANDBOXES, "Every release is finished", _released),
    Goal("sandbox-served", SANDBOXES, "A pooled sandbox has its pods, if its pool can give them", _served),
    Goal("idle-pods-fit", POOLS, "No idle pod is used, evicted or outdated", _idle_pods_fit),
    Goal("pool-size", POOLS, "A pool is within its buffer and its size", _pool_size),
    Goal("identity-labels", POOLS, "A pod's identity label names its holder, or is absent", _labels),
    Goal("sandbox-status", SANDBOXES, "A sandbox's status and endpoints are true", _sandbox_status),
    Goal("pool-status", POOLS, "A pool's counts are true", _pool_status),
)
