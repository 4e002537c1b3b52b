"""The API's kinds and keys, and readers for what they hold."""

import functools
import json
import math
from dataclasses import dataclass

from ...history import Key, State
from ...kube import objects
from ...kube.resources import PODS, Resource
from ...kube.transport import Obj

POOLS = Resource("sandbox.opensandbox.io", "v1alpha1", "pools", "Pool")
SANDBOXES = Resource("sandbox.opensandbox.io", "v1alpha1", "batchsandboxes", "BatchSandbox")

ALLOC_STATUS = "sandbox.opensandbox.io/alloc-status"
ALLOC_RELEASE = "sandbox.opensandbox.io/alloc-release"
ALLOC_RELEASED = "sandbox.opensandbox.io/alloc-released"
ENDPOINTS = "sandbox.opensandbox.io/endpoints"
NAME_LABEL = "batch-sandbox.sandbox.opensandbox.io/name"
INDEX_LABEL = "batch-sandbox.sandbox.opensandbox.io/pod-index"
POOL_LABEL = "sandbox.opensandbox.io/pool-name"
REVISION_LABEL = "sandbox.opensandbox.io/pool-revision"
EVICT_LABEL = "pool.opensandbox.io/evict"


@dataclass(frozen=True)
class Allocation:
    """A sandbox's record of pool pods, by name and in grant order."""

    granted: tuple[str, ...]
    asked_back: tuple[str, ...]
    released: tuple[str, ...]

    @functools.cached_property
    def held(self) -> tuple[str, ...]:
        return _without(self.granted, self.released)

    @functools.cached_property
    def serving(self) -> tuple[str, ...]:
        return _without(self.held, self.asked_back)


def allocation(sandbox: Obj | None) -> Allocation:
    annotations = objects.annotations(sandbox)
    return _allocation(*(annotations.get(key) for key in (ALLOC_STATUS, ALLOC_RELEASE, ALLOC_RELEASED)))


@functools.lru_cache(maxsize=8192)
def _allocation(*texts: str | None) -> Allocation:
    return Allocation(*map(_pod_names, texts))


def _pod_names(text: str | None) -> tuple[str, ...]:
    """The pod names in an allocation annotation. Unreadable text names none, and unknown keys are ignored."""
    pods = objects.dig(_parse(text), "pods")
    return tuple(map(str, pods)) if isinstance(pods, list) else ()


def _parse(text: str | None) -> object:
    try:
        return json.loads(text or "null")
    except (ValueError, RecursionError):
        return text


def _without(names: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
    excluded = set(others)
    return tuple(name for name in dict.fromkeys(names) if name not in excluded)


def newly_granted(before: Obj | None, after: Obj | None) -> tuple[str, ...]:
    """Pods that become held, or that enter alloc-status, even if alloc-released still names them."""
    old, new = allocation(before), allocation(after)
    return _without(_without(new.held, old.held) + _without(new.granted, old.granted), ())


def endpoints(sandbox: Obj) -> object:
    """The parsed endpoints annotation: a list of addresses, unless the controller wrote something else.

    An absent one reads as empty.
    """
    return _parse(objects.annotations(sandbox).get(ENDPOINTS)) or []


def replicas(sandbox: Obj) -> int:
    return int(objects.dig(sandbox, "spec", "replicas", default=1))


def pool_name(sandbox: Obj) -> str:
    return str(objects.dig(sandbox, "spec", "poolRef", default=""))


def recycle_strategy(pool: Obj) -> str:
    return str(objects.dig(pool, "spec", "recycleStrategy", "type", default="Delete"))


def identity(pod: Obj | None) -> str | None:
    return objects.labels(pod).get(NAME_LABEL)


def pod_index(pod: Obj) -> int:
    """A direct pod's index, from its label or else from its name; -1 if neither has one."""
    text = objects.labels(pod).get(INDEX_LABEL) or objects.name(pod).rpartition("-")[2]
    return int(text) if text.isdecimal() else -1


def expiry(sandbox: Obj) -> float:
    text = objects.dig(sandbox, "spec", "expireTime")
    return objects.epoch(text) if text else math.inf


def release_request(sandbox: Obj, names: list[str]) -> Obj:
    """The patch by which a client asks to return pods. The list is cumulative."""
    pods = list(dict.fromkeys([*allocation(sandbox).asked_back, *names]))
    return {"metadata": {"annotations": {ALLOC_RELEASE: json.dumps({"pods": pods})}}}


def pod_named(state: State, sandbox: Obj, name: str) -> Obj | None:
    return state.get(PODS, (objects.namespace(sandbox), name))


def held_keys(sandbox: Obj) -> list[Key]:
    return [(objects.namespace(sandbox), name) for name in allocation(sandbox).held]


def holders(state: State, pod: Key) -> list[Obj]:
    return state.find(SANDBOXES, held_keys, pod)


def serving_pods(state: State, sandbox: Obj) -> list[Obj]:
    """The existing pods that serve the sandbox: in grant order if it is pooled, else in index order."""
    if not pool_name(sandbox):
        return sorted(state.owned_by(PODS, sandbox), key=pod_index)
    return [pod for name in allocation(sandbox).serving if (pod := pod_named(state, sandbox, name))]


def held_pods(state: State, sandbox: Obj) -> list[Obj]:
    """The pods that the sandbox holds.

    A pooled pod that is gone counts until it is released, and is given as an object with only its name.
    """
    if not pool_name(sandbox):
        return state.owned_by(PODS, sandbox)
    return [
        pod_named(state, sandbox, name) or {"metadata": {"name": name}} for name in allocation(sandbox).held
    ]
