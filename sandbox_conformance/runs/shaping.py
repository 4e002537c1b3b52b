"""Reads the shape of the load from the config and from --load."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

from .. import shapes
from ..errors import UsageError, unknown
from ..shapes import PRESETS, Shape

_MOST = {
    "nodes": shapes.MOST_NODES,
    "pool": shapes.MOST_PODS,
    "rate": shapes.MOST_PODS,
    "seconds": shapes.LONGEST_SECONDS,
}
_COUNTS = ("nodes", "pool")


def shape_of(settings: Mapping[str, object], source: str, base: Shape = PRESETS["small"]) -> Shape:
    """The preset that the settings name, or else `base`, with the other settings laid over it."""
    try:
        if "preset" in settings:
            if (name := str(settings["preset"])) not in PRESETS:
                raise ValueError(unknown("preset", name, PRESETS))
            base = PRESETS[name]
        values: dict[str, Any] = {key: _number(key, settings[key]) for key in settings if key != "preset"}
        shape = dataclasses.replace(base, **values)
        _check(shape)
    except ValueError as error:
        raise UsageError(f"{source}: {error}") from None
    return shape


def shape_of_option(texts: Sequence[str], base: Shape) -> Shape:
    """Each text is like `presubmit,rate=100`."""
    parts = [part.strip().rpartition("=") for text in texts for part in text.split(",")]
    return shape_of({key if equals else "preset": value for key, equals, value in parts}, "--load", base)


def _number(key: str, value: object) -> float:
    if key not in _MOST:
        raise ValueError(unknown("setting", key, ["preset", *_MOST]))
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not 0 < number <= _MOST[key] or (key in _COUNTS and not number.is_integer()):
        kind = "a whole number from 1" if key in _COUNTS else "a number above 0, and up"
        raise ValueError(f"{key}: {str(value)[:50]!r} is not {kind} to {_MOST[key]:,}")
    return int(number) if number.is_integer() else number


def _check(shape: Shape) -> None:
    if not shape.claims:
        raise ValueError(f"{shape.rate:g} a second for {shape.seconds:g} s is not even one claim")
    total = f"a pool of {shape.pool:,} and {shape.claims:,} claims make {shape.pods:,} pods"
    if shape.pods > shapes.MOST_PODS:
        raise ValueError(f"{total}, and the suite has room for {shapes.MOST_PODS:,}")
    if shape.nodes < (needed := math.ceil(shape.pods / shapes.MOST_PODS_ON_A_NODE)):
        raise ValueError(f"{total}, which need {needed} nodes or more")
