"""Handles a failed plan: merges it with a known finding, or replays, shrinks and saves it."""

import asyncio
import collections
from collections.abc import Callable

from .findings import Finding
from .plans import Plan
from .playing import Played
from .rates import Rate, Replay, next_round
from .saving import Shelf
from .shrinking import can_shrink, shrink


class Triage:
    def __init__(self, replay: Replay, shelf: Shelf, say: Callable[[str], None]) -> None:
        self.findings: list[Finding] = []
        self.is_late = False
        """Set when time is up.

        A symptom then gets no second finding, and the current round of replays or of shrinking is the last.
        """
        self._replay = replay
        self._shelf = shelf
        self._say = say
        self._turns = collections.defaultdict[tuple[str, str], asyncio.Lock](asyncio.Lock)

    async def take(self, played: Played, seconds: float) -> None:
        assert played.symptom
        finding = Finding(played.symptom, played.plan_until_failure, Rate((played,), 1), seconds)
        self.findings.append(finding)
        self._merge()
        if finding not in self.findings:
            return
        self._shelf.save(finding)
        # One of a symptom at a time, since the first, once it is small, explains most of the others.
        async with self._turns[played.plan.api, finding.symptom]:
            is_first = not any(each.confirmed and each.is_like(finding) for each in self.findings)
            if finding in self.findings and (is_first or not self.is_late):
                await self._measure(finding)
                if finding.confirmed and can_shrink(finding.rate):
                    await self._shrink(finding)

    def _goes_on(self, finding: Finding) -> bool:
        return finding in self.findings and not self.is_late

    async def _measure(self, finding: Finding) -> None:
        while rate := await next_round(finding.plan, finding.rate, self._replay):
            self._improve(finding, finding.plan, rate)
            if not self._goes_on(finding):
                break
        news = "found" if finding.confirmed else "does not replay"
        self._say(f"{news}: {finding.symptom}, in {finding.plan.origin} ({finding.frequency})")

    async def _shrink(self, finding: Finding) -> None:
        async for rate in shrink(
            finding.plan, finding.symptom, finding.rate, self._replay, lambda: self._goes_on(finding)
        ):
            self._improve(finding, rate.failures[0].plan, rate)
        finding.shrunk = self._goes_on(finding)

    def _improve(self, finding: Finding, plan: Plan, rate: Rate) -> None:
        if finding not in self.findings:  # it was merged meanwhile
            return
        # A race may decide what breaks first.
        symptoms = collections.Counter(each.symptom for each in rate.failures if each.symptom)
        if symptoms[finding.symptom] < 2:
            [(finding.symptom, _)] = symptoms.most_common(1)
        finding.plan, finding.rate = plan, rate
        self._shelf.save(finding)
        self._merge()

    def _merge(self) -> None:
        """Drops each finding that another explains. Of two that explain each other, the earlier stays."""
        for finding in reversed(self.findings.copy()):
            others = (each for each in self.findings if each is not finding)
            if known := next((each for each in others if each.explains(finding)), None):
                known.duplicates += 1 + finding.duplicates
                known.seconds = min(known.seconds, finding.seconds)
                self._shelf.discard(finding)
                self.findings.remove(finding)
