"""Shrinks a failing plan to a smaller one that still fails. All the cuts of a round are tried at once."""

import asyncio
import dataclasses
import math
from collections.abc import AsyncIterator, Callable, Iterable

from .plans import Plan
from .rates import Rate, Replay, next_round

_RAREST = 1 / 4
"""The lowest failure rate that is shrunk. Below it, testing a cut would take too many plays."""

Cut = frozenset[tuple[str, int | str]]
"""One way to simplify a plan: moves to drop, moves to wait after, and features not to judge by."""


def can_shrink(rate: Rate) -> bool:
    return rate.share >= _RAREST


async def shrink(
    plan: Plan, symptom: str, rate: Rate, replay: Replay, goes_on: Callable[[], bool] = lambda: True
) -> AsyncIterator[Rate]:
    """Shrinks the plan round by round, and yields the rate of each smaller plan.

    A steady failure must stay steady, and a race must keep half its rate.
    """
    least = rate.share / 2 if rate.is_intermittent else 1
    tries = math.ceil(2 / rate.share) if rate.is_intermittent else 1

    async def may_fail(smaller: Plan) -> bool:
        for _ in range(tries):
            if goes_on() and (await replay(smaller, 1))[0].symptom == symptom:
                return True
        return False

    async def rate_of(smaller: Plan) -> Rate | None:
        found = Rate()
        while rate.is_intermittent or not found.is_intermittent:
            if not (better := await next_round(smaller, found, replay)):
                break
            found = better
        alike = sum(each.symptom == symptom for each in found.failures)
        return found if alike > 1 and found.share >= least else None

    while goes_on():
        cuts = [cut for cut in _cuts(plan) if _apply(plan, [cut]).moves]
        failures = await asyncio.gather(*(may_fail(_apply(plan, [cut])) for cut in cuts))
        cuts = [cut for cut, fails in zip(cuts, failures, strict=True) if fails]
        # Cuts that are harmless alone may not be so together.
        while cuts and not (found := await rate_of(_apply(plan, cuts))):
            cuts = cuts[: len(cuts) // 2] if goes_on() else []
        if not cuts:
            return
        assert found
        plan = _apply(plan, cuts)
        yield found


def _cuts(plan: Plan) -> list[Cut]:
    """The cuts to try on a plan, the biggest first."""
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
