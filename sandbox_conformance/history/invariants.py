"""Checks invariants: promises that hold at every version of the history, whatever the scenario."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from ..gateway import Call
from .blame import find_suspects
from .state import Change, State, replay

EXPIRY_SLACK = 1
"""Seconds by which an expiry may seem early, since timestamps hold whole seconds."""


@dataclass(frozen=True)
class Invariant:
    name: str
    feature: str
    promise: str
    check: Callable[[Change, State], str | None]
    """Given one of the controller's writes and the state just after it: what is wrong, if anything."""


@dataclass(frozen=True)
class Breach:
    invariant: Invariant
    change: Change
    observed: str


def wall_time(change: Change) -> float:
    """When the change was seen, as Unix time, to compare with an object's timestamps."""
    return time.time() - (time.monotonic() - change.at)


def find_breaches(
    history: Iterable[Change], invariants: Sequence[Invariant], among: Collection[Change] | None = None
) -> list[Breach]:
    """The first breach of each invariant, earliest first. It judges the controller's changes, or `among`."""
    breaches: dict[str, Breach] = {}
    for change, state in replay(history):
        if not (change.call if among is None else change in among):
            continue
        for invariant in invariants:
            if invariant.name not in breaches and (observed := invariant.check(change, state)):
                breaches[invariant.name] = Breach(invariant, change, observed)
    return list(breaches.values())


def find_doubts(
    history: Sequence[Change],
    invariants: Sequence[Invariant],
    calls: Iterable[Call],
    own_versions: Collection[int],
) -> list[str]:
    """Describes the breaches that may be the controller's, though no reply proves it.

    A scenario with one must not pass.
    """
    suspects = find_suspects(history, calls, own_versions)
    return [
        f"{breach.invariant.name} is broken ({breach.observed}), "
        f"perhaps by a request whose outcome is unknown: {suspects[breach.change]}"
        for breach in (find_breaches(history, invariants, among=suspects) if suspects else [])
    ]
