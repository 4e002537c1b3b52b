"""What a run has found so far. Each fact is a line of a file, so a run can be stopped and resumed."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .sources import Mutant


@dataclass(frozen=True)
class Trace:
    seconds: float
    reached: frozenset[int]


@dataclass(frozen=True)
class Kill:
    scenario: str
    kind: str
    detail: str


class Journal:
    def __init__(self, path: Path, reference: str) -> None:
        """Opens or begins a journal for the reference whose source has the digest `reference`.

        Raises ValueError if the file is about another.
        """
        self._path = path
        self._reference = ""
        self.population = 0
        self.mutants: dict[str, Mutant] = {}
        self.traces: dict[str, Trace] = {}
        """The trace of each scenario that the unchanged reference passed."""
        self.outcomes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """The outcomes that were no kill, by mutant and scenario."""
        self.kills: dict[str, Kill] = {}
        for line in path.read_text().splitlines() if path.exists() else ():
            self._take(json.loads(line))
        if not self._reference:
            self._add(reference=reference)
        elif self._reference != reference:
            raise ValueError(f"{path} is about another version of the reference; give a new --out")

    def note_sample(self, population: int, mutants: Iterable[Mutant]) -> None:
        self._add(population=population, sample=[asdict(mutant) for mutant in mutants])

    def note_trace(self, scenario: str, seconds: float, reached: Sequence[int]) -> None:
        self._add(traced=scenario, seconds=seconds, reached=reached)

    def note_survival(self, mutants: Iterable[Mutant], scenario: str, outcome: str) -> None:
        self._add(survived=[mutant.id for mutant in mutants], scenario=scenario, outcome=outcome)

    def note_kill(self, mutant: Mutant, kill: Kill) -> None:
        self._add(killed=mutant.id, by=asdict(kill))

    def _add(self, **fact: object) -> None:
        line = json.dumps(fact)
        with self._path.open("a") as file:
            print(line, file=file)
        self._take(json.loads(line))

    def _take(self, fact: dict[str, Any]) -> None:
        match fact:
            case {"reference": reference}:
                self._reference = reference
            case {"population": population, "sample": sample}:
                self.population = population
                for each in sample:
                    places = {end: tuple(each[end]) for end in ("first", "last")}
                    self.mutants[each["id"]] = Mutant(**each | places)
            case {"traced": scenario, "seconds": seconds, "reached": reached}:
                self.traces[scenario] = Trace(seconds, frozenset(reached))
            case {"survived": names, "scenario": scenario, "outcome": outcome}:
                for name in names:
                    self.outcomes[name][scenario] = outcome
            case {"killed": name, "by": kill}:
                self.kills[name] = Kill(**kill)
