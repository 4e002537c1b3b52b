"""How often a plan fails, and how many plays it takes to know."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from .plans import Plan
from .playing import Played

Replay = Callable[[Plan, int], Awaitable[list[Played]]]
"""Plays a plan the given number of times."""

ENOUGH_FAILURES = 5
_ROUNDS = (ENOUGH_FAILURES, 12, 20)
"""The total number of plays by the end of each round of replays."""
_CHANCE_OF_A_MISS = 0.05


@dataclass(frozen=True)
class Rate:
    failures: tuple[Played, ...] = ()
    plays: int = 0

    def __str__(self) -> str:
        return f"failed {len(self.failures)} of {self.plays} play{'s' * (self.plays != 1)}"

    def adding(self, runs: list[Played]) -> "Rate":
        """This rate with further plays. One that ended in an error says nothing, and is left out."""
        judged = [run for run in runs if run.outcome != "error"]
        return Rate((*self.failures, *(run for run in judged if run.symptom)), self.plays + len(judged))

    @property
    def share(self) -> float:
        return len(self.failures) / max(self.plays, 1)

    @property
    def recurs(self) -> bool:
        return len(self.failures) > 1

    @property
    def is_intermittent(self) -> bool:
        return len(self.failures) < self.plays

    @property
    def repeats(self) -> int:
        """How many plays show the failure 19 times in 20. A failure that never recurred gets 20."""
        if not self.recurs:
            return _ROUNDS[-1]
        if not self.is_intermittent:
            return 1
        # The first play is counted only because it failed.
        chance = (len(self.failures) - 1) / (self.plays - 1)
        return max(ENOUGH_FAILURES, math.ceil(math.log(_CHANCE_OF_A_MISS, 1 - chance)))


async def next_round(plan: Plan, rate: Rate, replay: Replay) -> Rate | None:
    """Replays the plan for one more round, and returns the updated rate.

    Returns None once the rate is known, or if no play can be judged.
    """
    total = next((each for each in _ROUNDS if each > rate.plays), None)
    if total is None or len(rate.failures) >= ENOUGH_FAILURES:
        return None
    better = rate.adding(await replay(plan, total - rate.plays))
    return better if better.plays > rate.plays else None
