"""A job is one playing of a scenario. The rounds say how often each is played, and against which mutants."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from ..engine.controller import Command
from ..engine.scenario import Scenario
from ..reports.folder import file_name
from .reference import mutants_of, proving_mutants


@dataclass(frozen=True)
class Job:
    scenario: Scenario
    command: Command | None
    mutant: str | None = None
    skip: str = ""
    """Why the job is skipped, if it is."""
    repetition: int = 1

    @property
    def name(self) -> str:
        return job_name(self.scenario, self.mutant, self.repetition)

    def evidence_files(self, names: Iterable[str]) -> list[str]:
        """The paths of the job's evidence files within the output folder."""
        return [f"evidence/{file_name(self.name)}/{name}" for name in names]


@dataclass(frozen=True)
class Rounds:
    mutant: str | None = None
    all_mutants: bool = False
    """Whether each scenario is played against every mutant that names it."""
    listed_pairs: bool = False
    repeat: int = 1

    def of(self, scenario: Scenario) -> list[tuple[str | None, int]]:
        """The mutant and the repetition, for each time that the scenario is played."""
        if not self.all_mutants:
            return [(self.mutant, number) for number in range(1, self.repeat + 1)]
        return [
            (mutant.name, 1)
            for mutant in mutants_of(scenario.api).values()
            if self.mutant in (None, mutant.name)
            and any(map(scenario.is_named_by, mutant.caught_by))
            and (not self.listed_pairs or mutant.name in proving_mutants(scenario.api).get(scenario.id, ()))
        ]


def job_name(scenario: Scenario, mutant: str | None, repetition: int) -> str:
    name = f"{scenario.id}[{mutant}]" if mutant else scenario.id
    return name if repetition == 1 else f"{name}#{repetition}"


def default_jobs(cluster: str) -> int:
    """How many scenarios to run at once by default.

    Scenarios mostly wait, so many share a core. Fewer do if a real control plane needs the cores too.
    """
    return min((4 if cluster == "kwok" else 8) * (os.cpu_count() or 1), 16)
