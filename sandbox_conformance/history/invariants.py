"""Promises that hold at every version, whatever the scenario."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from .state import Change, State, replay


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


def find_breaches(history: Iterable[Change], invariants: Sequence[Invariant]) -> list[Breach]:
    """The first breach of each invariant, earliest first."""
    breaches: dict[str, Breach] = {}
    for change, state in replay(history):
        if change.call is None:
            continue
        for invariant in invariants:
            if invariant.name not in breaches and (observed := invariant.check(change, state)):
                breaches[invariant.name] = Breach(invariant, change, observed)
    return list(breaches.values())
