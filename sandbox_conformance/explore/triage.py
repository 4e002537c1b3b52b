"""What becomes of a failed plan: it is merged with a known finding, or replayed, shrunk and saved."""

import asyncio
import collections
import functools
from collections.abc import Callable

from ..reports.folder import OutputFolder
from .findings import Finding
from .players import Players
from .playing import Played
from .shrinking import REPLAYS, shrink


class Triage:
    def __init__(self, players: Players, folder: OutputFolder, say: Callable[[str], None]) -> None:
        self.findings: list[Finding] = []
        self.is_late = False
        """Once set, a symptom gets no second finding, and a round of shrinking is the last."""
        self._players = players
        self._folder = folder
        self._say = say
        self._turns = collections.defaultdict[tuple[str, str], asyncio.Lock](asyncio.Lock)

    async def take(self, played: Played, seconds: float) -> None:
        assert played.symptom
        finding = Finding(played.symptom, played.plan_until_failure, played.finished, seconds)
        self.findings.append(finding)
        self._merge()
        if finding not in self.findings:
            return
        finding.save(self._folder)
        # One of a symptom at a time, since the first, once it is small, explains most of the others.
        async with self._turns[played.plan.api, finding.symptom]:
            is_first = not any(each.confirmed and each.is_like(finding) for each in self.findings)
            if finding in self.findings and (is_first or not self.is_late):
                await self._investigate(finding)

    async def _investigate(self, finding: Finding) -> None:
        replays = await self._players.replay(finding.plan, REPLAYS)
        if all(each.symptom for each in replays):
            # A race may decide what breaks first.
            self._improve(finding, max(replays, key=lambda each: each.symptom == finding.symptom))
        news = "found" if finding.confirmed else "does not replay"
        self._say(f"{news}: {finding.symptom}, in {finding.plan.origin}")
        if not finding.confirmed or self.is_late or finding not in self.findings:
            return
        async for smaller in shrink(
            finding.plan, functools.partial(self._players.fails_alike, finding.symptom)
        ):
            self._improve(finding, smaller)
            if self.is_late or finding not in self.findings:
                return
        finding.shrunk = True

    def _improve(self, finding: Finding, failure: Played) -> None:
        assert failure.symptom
        if finding not in self.findings:  # it was merged meanwhile
            return
        finding.symptom, finding.plan, finding.finished = failure.symptom, failure.plan, failure.finished
        finding.confirmed = True
        finding.save(self._folder)
        self._merge()

    def _merge(self) -> None:
        """Of two that explain each other, the earlier stays."""
        for finding in reversed(self.findings.copy()):
            others = (each for each in self.findings if each is not finding)
            if known := next((each for each in others if each.explains(finding)), None):
                known.duplicates += 1 + finding.duplicates
                known.seconds = min(known.seconds, finding.seconds)
                finding.discard(self._folder)
                self.findings.remove(finding)
