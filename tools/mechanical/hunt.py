"""Which mutants meet which scenarios, in what order, and what counts as a kill."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TypeVar

from .journal import Journal, Kill
from .sources import Mutant, fingerprint
from .stage import Played, Stage

_ALONE = 4
"""How many of its likeliest scenarios a mutant plays alone, before it joins groups. Most end there."""
_RETRIES = 2

T = TypeVar("T")


class Hunt:
    def __init__(self, stage: Stage, journal: Journal, lanes: int, say: Callable[[str], None]) -> None:
        self._stage, self._journal, self._lanes, self._say = stage, journal, lanes, say
        self._probe = {name: stage.probes.around(mutant) for name, mutant in journal.mutants.items()}

    async def run(self) -> None:
        journal, jobs = self._journal, self._stage.jobs
        for _ in range(1 + _RETRIES):
            untraced = [scenario for scenario in jobs if scenario not in journal.traces]
            untraced.sort(key=lambda scenario: fingerprint(scenario))  # keeps the heavy ones apart
            await self._each("Tracing scenarios", untraced, self._trace)
        alive = [mutant for mutant in journal.mutants.values() if self.unplayed(mutant)]
        await self._each("Playing mutants alone", alive, self._play_alone)
        owed = {scenario for mutant in alive for scenario in self.unplayed(mutant)}
        await self._each("Playing scenarios against the rest", sorted(owed, key=fingerprint), self._play_rest)

    def unplayed(self, mutant: Mutant) -> list[str]:
        return [scenario for scenario in self._stage.jobs if self._owes(mutant, scenario)]

    def _owes(self, mutant: Mutant, scenario: str) -> bool:
        journal = self._journal
        if mutant.id in journal.kills or scenario in journal.outcomes[mutant.id]:
            return False
        return scenario in journal.traces and self._probe[mutant.id] in journal.traces[scenario].reached

    async def _each(self, what: str, items: Sequence[T], work: Callable[[T], Awaitable[None]]) -> None:
        waiting = enumerate(items)

        async def lane() -> None:
            for number, item in waiting:
                if number % 50 == 0:
                    self._say(f"{what}: {number} of {len(items)}")
                await work(item)

        await asyncio.gather(*(lane() for _ in range(self._lanes)))

    async def _trace(self, scenario: str) -> None:
        played, reached = await self._stage.trace(scenario)
        if played.outcome == "passed":
            self._journal.note_trace(scenario, played.seconds, reached)
        else:
            self._say(f"The unchanged reference is {played.outcome} on {scenario}: {played.detail}")

    async def _play_alone(self, mutant: Mutant) -> None:
        met = len(self._journal.outcomes[mutant.id])
        likeliest = self._likeliest_first(mutant)[: max(0, _ALONE - met)]
        if likeliest and not met:
            played = await self._stage.play(likeliest[0], [mutant], canary=True)
            if played.outcome == "failed":
                await self._confirm(mutant, likeliest[0], played)
        for scenario in likeliest:
            await self._play([mutant], scenario)

    def _likeliest_first(self, mutant: Mutant) -> list[str]:
        """The mutant's unplayed scenarios, those likeliest to kill it first.

        A scenario ranks higher the more it reaches, in the mutant's file, of what few others do.
        """
        traces, probes = self._journal.traces, self._stage.probes.all
        near = {index for index, probe in enumerate(probes) if probe.file == mutant.file}
        visits = Counter(index for trace in traces.values() for index in trace.reached & near)

        def promise(scenario: str) -> tuple[bool, float]:
            rarity = sum(1 / visits[index] for index in traces[scenario].reached & near)
            return not self._stage.jobs[scenario].scenario.is_timed, rarity / (traces[scenario].seconds + 10)

        return sorted(self.unplayed(mutant), key=promise, reverse=True)

    async def _play_rest(self, scenario: str) -> None:
        owed = (mutant for mutant in self._journal.mutants.values() if self._owes(mutant, scenario))
        for group in _apart(owed):
            await self._play(group, scenario)

    async def _play(self, group: Sequence[Mutant], scenario: str) -> None:
        """Plays a scenario against a group of mutants in one controller.

        One pass clears the whole group. Otherwise it is halved down to the mutants that cause the outcome.
        """
        if not (group := [mutant for mutant in group if self._owes(mutant, scenario)]):
            return
        played = await self._stage.play(scenario, group)
        if played.outcome != "passed" and len(group) > 1:
            await asyncio.gather(self._play(group[::2], scenario), self._play(group[1::2], scenario))
        elif played.outcome != "failed":
            self._journal.note_survival(group, scenario, played.outcome)
            if played.outcome != "passed":
                self._say(f"No kill: {group[0].id} is {played.outcome} on {scenario}: {played.detail}")
        elif not await self._confirm(group[0], scenario, played):
            self._journal.note_survival(group, scenario, "unconfirmed")

    async def _confirm(self, mutant: Mutant, scenario: str, first: Played) -> bool:
        """Whether a kill is confirmed: the mutant fails again, while an unchanged copy passes beside it."""
        canary = first.kind == "canary"
        for _ in range(_RETRIES):
            if mutant.id in self._journal.kills:
                break
            again, control = await asyncio.gather(
                self._stage.play(scenario, [mutant], canary), self._stage.play(scenario, [], canary)
            )
            if (again.outcome, control.outcome) == (
                "failed",
                "passed",
            ) and mutant.id not in self._journal.kills:
                self._journal.note_kill(mutant, Kill(scenario, again.kind, again.detail))
                self._say(f"Caught {mutant.id} ({again.kind}) by {scenario}")
        return mutant.id in self._journal.kills


def _apart(mutants: Iterable[Mutant]) -> list[list[Mutant]]:
    """Splits mutants into groups in which no two change the same line."""
    groups: list[list[Mutant]] = []
    for mutant in mutants:
        if group := next((each for each in groups if not any(map(mutant.overlaps, each))), None):
            group.append(mutant)
        else:
            groups.append([mutant])
    return groups
