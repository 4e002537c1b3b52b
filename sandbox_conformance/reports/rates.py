"""The plays of one scenario by one build, and whether two builds' rates differ by more than luck."""

import math
from dataclasses import dataclass
from typing import Literal

from ..engine.results import Outcome
from .model import Entry

Ending = Outcome | Literal["broke core"]
"""An outcome; or the kind of failure that breaks a core invariant, and so fails core in any scenario."""

CHANCE = 0.002
"""How often two equal builds may seem to differ on one racy scenario."""


@dataclass(frozen=True)
class Plays:
    """One build's entries for one scenario, each with the folder of the run that it comes from."""

    runs: tuple[tuple[str, Entry], ...] = ()

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for _, entry in self.runs for outcome in entry.get("runs", [entry["outcome"]])]

    def count(self, *endings: Ending) -> int:
        breaches = sum(entry.get("coreBreaches", "coreInvariants" in entry) for _, entry in self.runs)
        return sum(outcome in endings for outcome in self.outcomes) + breaches * ("broke core" in endings)

    @property
    def judged(self) -> int:
        """How many plays say something about the controller. An `error` is the suite's own."""
        return self.count("passed", "failed", "inconclusive")

    @property
    def is_played(self) -> bool:
        return any(outcome != "skipped" for outcome in self.outcomes)

    @property
    def worst(self) -> tuple[str, Entry]:
        """The first entry of the gravest kind."""

        def rank(run: tuple[str, Entry]) -> tuple[bool, ...]:
            return (
                "coreInvariants" not in run[1],
                run[1]["outcome"] != "failed",
                run[1]["outcome"] == "passed",
            )

        return min(self.runs, key=rank)

    def has_more(self, ending: Ending, other: "Plays") -> bool:
        """Whether it ends so more often than luck explains, by Fisher's exact test, one-sided."""
        own, total = self.count(ending), self.count(ending) + other.count(ending)
        as_uneven = sum(
            math.comb(self.judged, share) * math.comb(other.judged, total - share)
            for share in range(own, total + 1)
        )
        return as_uneven / math.comb(self.judged + other.judged, total) <= CHANCE

    def __str__(self) -> str:
        if not self.is_played:
            return "skipped" if self.runs else "absent"
        order: tuple[Ending, ...] = ("failed", "broke core", "passed", "inconclusive", "error", "skipped")
        shown = [
            each for each in order if self.count(each) and not (each == "passed" and self.count("failed"))
        ]
        return ", ".join(f"{each} {self.count(each)} of {len(self.outcomes)}" for each in shown)
