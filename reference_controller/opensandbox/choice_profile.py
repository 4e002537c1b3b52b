"""An operator's rules for choosing a pool. Whatever cannot be read gives the default ones."""

import json
from typing import NamedTuple

from ..runtime.objects import Json

CONFIG_MAP = "pool-assign-profiles"


class Profile(NamedTuple):
    filters: frozenset[str] = frozenset({"capacity", "image", "resource", "nodeselector"})
    label_keys: tuple[str, ...] = ()
    """The labels that the `labelselector` filter compares."""
    load_weight: int = 1
    """How much a pool's load counts: negative to prefer the fullest pool, and 0 to ignore load."""


def parse_profile(text: str | None) -> Profile:
    try:
        return next(
            (_read(each) for each in json.loads(text or "[]") if each["name"] == "default"), Profile()
        )
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        return Profile()


def _read(profile: Json) -> Profile:
    plugins = profile.get("plugins") or {}
    arguments = {each["name"]: each.get("args") or {} for each in profile.get("pluginConf") or []}
    scores = plugins.get("score") or []
    weight = sum(int(each.get("weight", 0)) for each in scores if each["name"] == "resbalance")
    packs = arguments.get("resbalance", {}).get("strategy") == "MostAllocated"
    return Profile(
        filters=frozenset(plugins.get("predicate") or []),
        label_keys=tuple(map(str, arguments.get("labelselector", {}).get("keys") or [])),
        load_weight=-weight if packs else weight,
    )
