"""Scenarios as pytest items."""

import contextlib
import dataclasses
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from ..engine.results import Finished, Result, unrun
from ..engine.rig import Rig
from ..engine.runner import run_scenario
from ..engine.setup import Setup
from ..runs.endings import ignore_interrupts
from ..runs.plan import Job
from .holding import hold


class Collector:
    """Registered in every process that runs scenarios."""

    def __init__(self, jobs: Sequence[Job], setup: Setup | None) -> None:
        self.jobs = jobs
        self.setup = setup

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        if file_path.suffix != ".feature":
            return None
        return FeatureFile.from_parent(parent, path=file_path, collector=self)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        """All that is left is to write the reports and clear up."""
        ignore_interrupts()

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Slow scenarios go early, so that none holds up the end, and apart, since they are heavy."""
        slow = [item for item in items if isinstance(item, ScenarioItem) and item.job.scenario.slow]
        rest = [item for item in items if item not in slow]
        gap = max(2, len(items) * 2 // 3 // max(len(slow), 1))
        for number, item in enumerate(slow):
            rest.insert(number * gap, item)
        items[:] = rest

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
            return
        setup = dataclasses.replace(self._setup, command=self.job.command)
        holds = self.config.option.conformance_hold_on_failure
        capture: Any = self.config.pluginmanager.get_plugin("capturemanager")
        talks = capture and (holds or setup.command is None)
        with capture.global_and_fixture_disabled() if talks else contextlib.nullcontext():
            self.finished = run_scenario(self.job.scenario, setup, self._hold if holds else None)

    def _hold(self, rig: Rig, result: Result) -> None:
        if result["outcome"] == "failed" and not hold(rig, result):
            self.session.shouldstop = "ended at a held cluster"

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.job.scenario.line - 1, self.name
