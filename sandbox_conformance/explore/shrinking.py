"""Cuts a failing plan down. All the cuts of a round are tried at once."""

import asyncio
import dataclasses
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import TypeVar

from .plans import Plan

T = TypeVar("T")

REPLAYS = 2
"""How often in a row a plan must fail before it is believed."""

Cut = frozenset[tuple[str, int | str]]
"""Moves to drop, moves to wait after, and features not to judge by."""


async def shrink(plan: Plan, fails: Callable[[Plan, int], Awaitable[T | None]]) -> AsyncIterator[T]:
    """Yields the failure of each smaller plan. `fails` plays a plan so many times."""
    while True:
        cuts = [cut for cut in _cuts(plan) if _apply(plan, [cut]).moves]
        failures = await asyncio.gather(*(fails(_apply(plan, [cut]), 1) for cut in cuts))
        cuts = [cut for cut, failure in zip(cuts, failures, strict=True) if failure]
        # Cuts that are harmless alone may not be so together.
        while cuts and not (smaller := await fails(_apply(plan, cuts), REPLAYS)):
            cuts = cuts[: len(cuts) // 2]
        if not cuts:
            return
        assert smaller
        plan = _apply(plan, cuts)
        yield smaller


def _cuts(plan: Plan) -> list[Cut]:
    """The biggest first."""
    moves = list(enumerate(plan.moves))
    names = dict.fromkeys(name for move in plan.moves for name in move.names)
    cuts: list[Iterable[tuple[str, int | str]]] = [
        *([("drop", index) for index, move in moves if name in move.names] for name in names),
        *([("drop", index)] for index, _ in reversed(moves)),
        [("wait", index) for index, move in moves if move.hurried],
        [("ignore", feature) for feature in plan.judged],
    ]
    if len(plan.judged) > 1:
        cuts += ([("ignore", feature)] for feature in plan.judged)
    return list(filter(None, dict.fromkeys(map(frozenset, cuts))))


def _apply(plan: Plan, cuts: list[Cut]) -> Plan:
    edits = frozenset().union(*cuts)
    moves = tuple(
        dataclasses.replace(move, hurried=False) if ("wait", index) in edits else move
        for index, move in enumerate(plan.moves)
        if ("drop", index) not in edits
    )
    judged = tuple(feature for feature in plan.judged if ("ignore", feature) not in edits)
    return dataclasses.replace(plan, moves=moves, judged=judged)
