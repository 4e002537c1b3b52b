"""Scenarios as pytest items."""

import dataclasses
import itertools
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from ..engine.results import Finished, unrun
from ..engine.runner import run_scenario
from ..engine.setup import Setup
from ..runs.plan import Job


class Collector:
    """Registered in every process that runs scenarios."""

    def __init__(self, jobs: Sequence[Job], setup: Setup | None) -> None:
        self.jobs = jobs
        self.setup = setup

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        if file_path.suffix != ".feature":
            return None
        return FeatureFile.from_parent(parent, path=file_path, collector=self)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Slow scenarios go first, and apart: xdist deals the first items out in pairs."""
        slow = [item for item in items if isinstance(item, ScenarioItem) and item.job.scenario.slow]
        rest = [item for item in items if item not in slow]
        items[:] = [item for pair in itertools.zip_longest(slow, rest) for item in pair if item]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, ScenarioItem) and item.finished and report.when == "call":
            vars(report)["conformance"] = dataclasses.asdict(item.finished)
            item.finished = None
        return report


class FeatureFile(pytest.File):
    def __init__(self, *, collector: Collector, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._collector = collector

    def collect(self) -> Iterator[pytest.Item]:
        path = self.path.resolve()
        for job in self._collector.jobs:
            if job.scenario.path == path:
                yield ScenarioItem.from_parent(self, name=job.name, job=job, setup=self._collector.setup)


class ScenarioItem(pytest.Item):
    def __init__(self, *, job: Job, setup: Setup | None, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.job = job
        self.finished: Finished | None = None
        self._setup = setup
        self.extra_keyword_matches.update([job.scenario.api, *job.scenario.features])

    def runtest(self) -> None:
        """The main process turns the result into pytest's outcome: only it knows what is claimed."""
        assert self._setup
        if self.job.skip:
            self.finished = Finished(unrun(self.job.scenario, "skipped", self.job.skip))
        else:
            self.finished = run_scenario(
                self.job.scenario, dataclasses.replace(self._setup, command=self.job.command)
            )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.job.scenario.line - 1, self.name
