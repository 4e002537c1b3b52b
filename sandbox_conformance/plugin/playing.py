"""Scenarios as pytest items, in the process that plays them."""

import contextlib
import dataclasses
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest
from pytest_bdd.parser import Step as PlayedStep

from ..engine.results import Finished, not_run, unrun
from ..engine.scenario import Scenario
from ..engine.stops import Skip
from ..engine.trial import Trial, explain
from ..engine.vocabulary import Vocabulary
from ..errors import SuiteError
from ..reports import text
from ..reports.model import Entry
from ..runs import verdict
from ..runs.endings import follow_leader, ignore_interrupts
from ..runs.jobs import Job
from ..runs.mutation import is_catch
from . import bdd
from .allure_results import AllureResults
from .briefing import WORKER_INPUT, Brief, Mailbox
from .holding import hold
from .markers import mark
from .step_fixtures import offer_fixtures

RESULT = "conformance"
"""The attribute of a test report that takes a scenario's result to the main process."""


class Player:
    """The plugin that plays scenarios, in every process.

    It has a brief once the run's cluster is up, or has failed to come up.
    """

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.brief: Brief | None = None
        self.jobs: dict[str, Job] = {}
        self.allure: AllureResults | None = None
        self._follows_leader = False
        folder = getattr(config, "workerinput", {}).get(WORKER_INPUT)
        self.mailbox = Mailbox(Path(folder)) if folder else None
        """The channel to the main process. Only a worker has one."""
        if self.mailbox:
            # The main process has cleaned it. A lost worker's successor would wipe the results so far.
            config.option.clean_alluredir = False
            self._check_mail()

    def adopt(self, brief: Brief, scratch: Path) -> None:
        self.brief = brief
        self.jobs = {job.name: job for job in brief.plan.jobs}
        has_allure = hasattr(self._config.option, "attach_capture")  # unless the user has turned it off
        if has_allure and not self.allure and not brief.plan.rounds.all_mutants:
            self.allure = AllureResults(self._config, scratch / "allure-results")

    def _check_mail(self) -> None:
        if self.mailbox and not self.brief and (brief := self.mailbox.read(Brief)):
            self.adopt(brief, self.mailbox.folder)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self._check_mail()
        if (
            self.mailbox and self.brief and not self._follows_leader
        ):  # not before pytest can take an interrupt
            self._follows_leader = True
            follow_leader(self.mailbox.folder)
        if self.allure:
            self.allure.follow(
                item.account if isinstance(item, ScenarioItem) and item.name in self.jobs else None
            )
        done = yield
        if isinstance(item, ScenarioItem):
            item.release()
        return done

    def pytest_bdd_before_step(self, request: pytest.FixtureRequest, step: PlayedStep) -> None:
        if isinstance(request.node, ScenarioItem):
            request.node.trial.begin_step(step.type, step.name)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, ScenarioItem) and item.name in self.jobs and self.brief and self.brief.setup:
            if call.excinfo:
                item.note_exception(call.when, call.excinfo.value)
            if item.finished:
                # Only a failure is final before the teardown.
                is_early = item.finished.result["outcome"] == "failed"
                if is_early != (call.when == "teardown"):
                    vars(report)[RESULT] = dataclasses.asdict(item.finished)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        """Ignores interrupts from here on, since all that is left is to write the reports and clear up."""
        if self.brief:
            ignore_interrupts()


class ScenarioItem(pytest.Function):
    def __init__(self, *, scenario: Scenario, player: Player, **arguments: Any) -> None:
        super().__init__(callobj=bdd.test_function(scenario), **arguments)
        self.scenario = scenario
        self._player = player
        self._trial: Trial | None = None
        self.finished: Finished | None = None
        mark(self, scenario)

    @property
    def trial(self) -> Trial:
        if not self._trial:
            raise SuiteError("the scenario is not being played")
        return self._trial

    def setup(self) -> None:
        if self.config.option.setuponly:
            return
        if not (brief := self._player.brief):
            pytest.fail("not run: the run could not start", pytrace=False)
        if not brief.setup:
            pytest.fail(not_run(brief.trouble), pytrace=False)
        if not (job := self._player.jobs.get(self.name)):
            pytest.skip(f"the controller does not serve {self.scenario.api}")
        if self.finished:  # a plugin that retries tests must not turn a failure into a pass
            self._show_outcome()
        if job.skip:
            pytest.skip(job.skip)
        self._trial = Trial(self.scenario, dataclasses.replace(brief.setup, command=job.command))
        vocabulary = Vocabulary(self.scenario.api, brief.setup.step_files)
        bound = {step: vocabulary.bind(step) for step in self.scenario.steps}
        automatic = offer_fixtures(self, self.scenario.path, bound.values(), brief.setup.step_files)
        bdd.define_steps(self, self._trial, bound)
        super().setup()
        for name in automatic:
            self._request.getfixturevalue(name)

    def runtest(self) -> None:
        holds = self._brief.holds_on_failure
        capture: Any = self.config.pluginmanager.get_plugin("capturemanager")
        talks = capture and (holds or self._brief.plan.implementation.is_attached)
        with capture.global_and_fixture_disabled() if talks else contextlib.nullcontext():
            self.finished = self.trial.judge(self._play())
            failed = self.trial.world if self.finished.result["outcome"] == "failed" else None
            if failed and holds and not hold(failed.rig, self.finished.result):
                self.session.shouldstop = "ended at a held cluster"
        self._show_outcome()

    def teardown(self) -> None:
        if self._trial:
            self._trial.close()

    def release(self) -> None:
        """Frees the history and evidence, which can be large, since pytest keeps every item to the end."""
        if self._trial:
            self._trial.world = None
        if self.finished:
            self.finished.evidence = {}

    def note_exception(self, phase: str, error: BaseException) -> None:
        """Turns an exception from a fixture or a marker into the scenario's result: a skip or an error."""
        if phase == "teardown" and self._trial:
            self._trial.spoil(error)
            self.finished = self._trial.finished
        elif not self.finished and isinstance(error, pytest.skip.Exception):  # before any step
            self.finished = Finished(unrun(self.scenario, "skipped", str(error.msg)))
        elif not self.finished and self._trial:
            self.finished = self._trial.judge(error)
        elif not self.finished:
            self.finished = Finished(unrun(self.scenario, "error", explain(error)))

    def account(self) -> tuple[Entry, dict[str, str]]:
        """The scenario's entry as report.json will have it, and its evidence files."""
        brief, job = self._brief, self._player.jobs[self.name]
        why = not_run(brief.trouble or "it was interrupted")
        finished = self.finished or Finished(unrun(self.scenario, "error", why))
        entry = verdict.entry_for(brief.plan, job, finished.result)
        entry["evidence"] = job.evidence_files(finished.evidence)
        return entry, finished.evidence

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.scenario.path, self.scenario.line - 1, self.name

    @property
    def _brief(self) -> Brief:
        assert self._player.brief
        return self._player.brief

    def _play(self) -> BaseException | None:
        """Plays the steps, and returns the exception that stopped them early, if any."""
        try:
            self.trial.start()
            super().runtest()
        except pytest.exit.Exception:
            raise
        except pytest.skip.Exception as skip:
            return Skip(skip.msg)
        except pytest.FixtureLookupError as error:
            return SuiteError(f"a step takes the fixture {error.argname!r}, which is not defined")
        except Exception as error:
            return error
        return None

    def _show_outcome(self) -> None:
        entry, _ = self.account()
        is_mutation = self._brief.plan.rounds.all_mutants
        if not is_catch(entry) if is_mutation else text.needs_attention(entry):
            pytest.fail(text.explain(entry, self._brief.out), pytrace=False)
        if entry["outcome"] == "skipped":
            pytest.skip(entry["message"])
        if entry["outcome"] != "passed" and not is_mutation:
            raise pytest.xfail.Exception(f"{entry['outcome']}; {text.remark(entry)}", pytrace=False)
