"""Recycling by restart: a pool's settings, and whether a pod's containers are new."""

import json
from collections.abc import Mapping

from ...history import Change, Invariant, State, key_of
from ...kube import objects
from ...kube.transport import Obj
from ..pods import listing, short
from ..tables import Settings, merged, nested, with_settings
from ..values import count
from . import wants, wire
from .wire import POOLS, SANDBOXES

CONFIG = "sandbox.opensandbox.io/restart-config"
_FIRST_CONTAINER = "main"

_CONFIG_ROWS: Settings = {
    "restart blacklist": lambda text: {"blacklist": text.split()},
    "restart command": lambda text: {"restartCommand": text.split()},
    "restart attempts": lambda text: {"maxRetries": count(text)},
    "restart interval": lambda text: {"retryInterval": text},
}
SETTINGS: Settings = dict.fromkeys(_CONFIG_ROWS, lambda text: {})
"""The table rows of the restart config. Together they make one annotation, which `with_config` writes."""


def with_config(pool: Obj, table: Mapping[str, str]) -> Obj:
    if table.keys().isdisjoint(SETTINGS):
        return pool
    config = with_settings({}, _CONFIG_ROWS, table)
    if "blacklist" in config:
        config["blacklist"] = [container(pool["spec"]["template"], name) for name in config["blacklist"]]
    config = json.loads(objects.annotations(pool).get(CONFIG, "{}")) | config
    return merged(pool, nested("metadata.annotations", {CONFIG: json.dumps(config)}))


def containers(pod: Obj) -> list[str]:
    return [each["name"] for each in pod["spec"]["containers"]]


def container(pod: Obj, called: str) -> str:
    """The real name of a container that a scenario names. "main" is the first, unless one has that name."""
    return containers(pod)[0] if called == _FIRST_CONTAINER and called not in containers(pod) else called


def restarted_since(state: State, pod: Obj, version: int) -> set[str]:
    """The containers that run under another id than they had at that resourceVersion."""
    life = state.life(pod)
    then = _ids(next((each for each in reversed(life) if each.version <= version), life[0]).obj)
    return {name for name, now in _ids(life[-1].obj).items() if now != then.get(name)}


def grants_of(state: State, pod: Obj) -> list[Change]:
    return [
        change
        for change in state.changes(SANDBOXES)
        if objects.namespace(change.obj) == objects.namespace(pod)
        and objects.name(pod) in wire.newly_granted(change.before, change.after)
    ]


def _ids(pod: Obj) -> dict[str, str | None]:
    statuses = objects.dig(pod, "status", "containerStatuses", default=[])
    return {status["name"]: status.get("containerID") for status in statuses}


def _blacklist(pool: Obj) -> list[str]:
    try:
        return list(json.loads(objects.annotations(pool).get(CONFIG, "{}")).get("blacklist", []))
    except (ValueError, TypeError, AttributeError):
        return []  # Settings that cannot be read are the default ones.


def _restarted_before_reuse(change: Change, state: State) -> str | None:
    if change.resource != SANDBOXES:
        return None
    pool = state.get(POOLS, (objects.namespace(change.obj), wire.pool_name(change.obj)))
    # Most pools never restart a pod, and the search for earlier grants is slow.
    if pool is None or all(wire.recycle_strategy(each.obj) != "Restart" for each in state.life(pool)):
        return None
    for name in wire.newly_granted(change.before, change.after):
        pod = wire.pod_named(state, change.obj, name)
        earlier = grants_of(state, pod)[:-1] if pod else []
        if pod and earlier and wants.strategies(state, key_of(pod), earlier[-1].obj) == {"Restart"}:
            used = _ids(pod).keys() - restarted_since(state, pod, earlier[-1].version) - set(_blacklist(pool))
            if used:
                return f"pod {short(name)} was granted again with the used containers {listing(sorted(used))}"
    return None


RESTARTED_BEFORE_REUSE = Invariant(
    "restarted-before-reuse",
    "restart-recycle",
    "Under Restart, a used pod is granted again only with new containers",
    _restarted_before_reuse,
)
