"""Runs one exploration: chooses the next plan to play, until the time budget is spent."""

import asyncio
import collections
import itertools
import time
from collections.abc import Callable, Iterator, Sequence

from .cases import Cases
from .plans import Plan
from .players import Players
from .playing import Played
from .sweep import Sweep, Workload
from .triage import Triage

_PROGRESS_SECONDS = 10
_OVERTIME_SECONDS = 60


class Campaign:
    def __init__(
        self,
        players: Players,
        triage: Triage,
        workloads: Sequence[Workload],
        searches: Sequence[Iterator[Plan]],
        cases: Cases,
    ) -> None:
        self.triage = triage
        self.workloads = {workload.plan.origin: "not played" for workload in workloads}
        """The outcome of each workload when it is played without faults."""
        self.cases = cases
        self.search = collections.Counter[str]()
        self.errors = collections.Counter[str]()
        self._players = players
        self._unrecorded = collections.deque(workloads)
        self._searches = itertools.cycle(searches)
        self._turns = itertools.cycle(["sweep", "search"] if searches else ["sweep"])
        self._is_endless = bool(searches)
        self._recorded = asyncio.Event()
        self._began = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def plans_played(self) -> int:
        recorded = sum(outcome != "not played" for outcome in self.workloads.values())
        return recorded + self.cases.total.outcomes.total() + self.search.total()

    async def run(self, budget: float, on_progress: Callable[[], None]) -> None:
        """Plays plans for `budget` seconds. Failures get a little longer to be replayed and shrunk."""

        async def report() -> None:
            while True:
                await asyncio.sleep(_PROGRESS_SECONDS)
                on_progress()

        reporter = asyncio.create_task(report())
        asyncio.get_running_loop().call_later(
            budget + _OVERTIME_SECONDS, setattr, self.triage, "is_late", True
        )
        try:
            async with asyncio.TaskGroup() as self._tasks:
                for _ in range(self._players.most):
                    self._tasks.create_task(self._keep_playing(budget))
        finally:
            reporter.cancel()

    async def _keep_playing(self, budget: float) -> None:
        while True:
            await self._players.vacancy()
            if self.seconds >= budget:
                return
            if self._unrecorded:
                await self._record(self._unrecorded.popleft())
            elif next(self._turns) == "sweep" and (case := self.cases.take()):
                kind, plan = case
                played = await self._play(plan)
                self.cases.tallies[kind].outcomes[played.outcome] += 1
            elif self._is_endless:
                played = await self._play(next(next(self._searches)))
                # A random fault often names a write that never comes. The rest of its plan is judged.
                self.search["passed" if played.missed_a_fault else played.outcome] += 1
            elif "not played" in self.workloads.values():
                self._recorded.clear()
                await self._recorded.wait()
            else:
                return

    async def _record(self, workload: Workload) -> None:
        played = await self._play(workload.plan)
        self.workloads[workload.plan.origin] = played.outcome
        self.cases.add_sweep(Sweep(workload, played))
        self._recorded.set()

    async def _play(self, plan: Plan) -> Played:
        played = await self._players.play(plan)
        if played.symptom:
            self._tasks.create_task(self.triage.take(played, self.seconds))
        elif played.outcome == "error":
            self.errors[played.finished.result["message"].partition("\n")[0]] += 1
        return played
