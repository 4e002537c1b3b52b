"""The plugin in the run's main process: starts the run, takes in results, and sets the exit code."""

import contextlib
import functools
import sys
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from ..cluster.crds import caveats
from ..engine.exits import catchable_exits
from ..engine.results import Finished, unrun
from ..errors import SuiteError, UsageError, describe
from ..reports.folder import withdraw_reports
from ..runs import verdict
from ..runs.admission import Admission
from ..runs.endings import dismiss_workers, interrupting_once, interrupts_deferred
from ..runs.jobs import Job, default_jobs
from ..runs.mutation import Mutation
from ..runs.options import DEFAULT_OUT
from ..runs.plan import RunPlan
from ..runs.session import Certification, Session, prepare
from ..runs.workers import CAN_FORK
from . import bdd
from .briefing import WORKER_INPUT, Brief, Collection, Mailbox
from .collecting import Collector, read_options
from .crew import WORKER_LOST, Crew
from .playing import RESULT, Player
from .unused_options import UnusedOptions


def refuse(config: pytest.Config, obstacle: UsageError | SuiteError) -> int:
    """Says why there is no run, and returns the exit code."""
    if not (config.option.collectonly or config.option.setuponly):
        withdraw_reports(read_options(config).out or DEFAULT_OUT)
    print(obstacle, file=sys.stderr)
    return verdict.BAD_USAGE if isinstance(obstacle, UsageError) else verdict.NO_JUDGEMENT


class Leader:
    """Leads the run from the main process, unless pytest selected none of our scenarios."""

    def __init__(
        self, config: pytest.Config, collector: Collector, player: Player, unused: UnusedOptions
    ) -> None:
        self._config = config
        options = read_options(config)
        self._out, self._jobs, self._holds = options.out, options.jobs, options.hold_on_failure
        self._collector = collector
        self._player = player
        self._unused = unused
        self._stack = contextlib.ExitStack()
        config.add_cleanup(self._stack.close)
        self._collection: Collection | None = None
        self._session: Session | None = None
        self._trouble = ""
        self._stopped = ""
        self._tests_ended = 0
        self._failed: set[str] = set()
        self._summary = ""

    @functools.cached_property
    def _mailbox(self) -> Mailbox:
        folder = tempfile.TemporaryDirectory(prefix="sandbox-conformance-", ignore_cleanup_errors=True)
        return Mailbox(Path(self._stack.enter_context(folder)))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[WORKER_INPUT] = str(self._mailbox.folder)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self) -> None:
        """Begins the run under -n, where only the workers collect. They get no test until this returns."""
        if not self._collection and (collection := self._mailbox.read(Collection)):
            self._begin(collection, may_play=True)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._trouble = f"collecting {report.nodeid} failed: {report.longreprtext}"

    @pytest.hookimpl(wrapper=True, specname="pytest_runtestloop")
    def pytest_runtestloop_guard(self) -> Generator[None, object, object]:
        try:
            return (yield)
        except KeyboardInterrupt:
            if not self._collector.is_own_command:
                raise
            self.pytest_keyboard_interrupt()  # without pytest's lines on where in our code it struck
            return True
        except (OSError, UsageError) as error:
            if not (self._collection and self._collection.needs_plan):
                raise
            self._note_refused_write(error)
            if self._player.brief:
                dismiss_workers(self._mailbox.folder)
            return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        option = self._config.option
        if not self._collector.collection or option.collectonly or option.setuponly:
            return None
        may_play = not session.testsfailed or option.continue_on_collection_errors
        self._begin(self._collector.collection, may_play)
        if self._collector.obstacle:
            return True
        if (count := self._workers(session)) <= 1:
            return None
        brief = self._player.brief
        assert brief
        if CAN_FORK and self._collector.is_own_command and not brief.plan.catalog.step_files:
            Crew(session, [self]).play(
                Admission.of(self._jobs, brief.plan.cluster.kind), self._mailbox.folder
            )
            return True
        return self._distribute(session, count)

    def _begin(self, collection: Collection, may_play: bool) -> None:
        self._collection = collection
        if not collection.needs_plan or not (plan := self._collector.make_plan(collection)):
            return
        self._stack.enter_context(interrupting_once())
        self._stack.enter_context(catchable_exits())  # steps may be played in this process
        try:
            self._session = (Mutation if plan.rounds.all_mutants else Certification)(
                plan, self._out, self._stack
            )
            if not self._collector.is_own_command:  # where nothing filters, a missing scenario is an error
                self._session.keep_only(collection.jobs.values())
            # Adopted at once, so that an interrupt in the canary still gets its Allure results.
            self._player.adopt(Brief(plan, self._session.folder.path, self._holds), self._mailbox.folder)
            brief = self._prepare(plan, self._session, may_play)
        except UsageError as error:
            self._collector.obstacle = error
            return
        self._player.adopt(brief, self._mailbox.folder)
        self._mailbox.post(brief)

    def _prepare(self, plan: RunPlan, session: Session, may_play: bool) -> Brief:
        try:
            if may_play:
                if not (session.expected or (plan.share and plan.share.whole)):  # `merge` needs every shard
                    raise SuiteError("no scenario matches these options")
                for line in caveats(plan.crds, plan.cluster.kind):
                    self._say(line)
                return Brief(
                    plan, session.folder.path, self._holds, prepare(plan, self._stack, session.note_cluster)
                )
        except SuiteError as error:
            self._trouble = str(error)
        return Brief(plan, session.folder.path, self._holds, trouble=self._trouble)

    def _workers(self, session: pytest.Session) -> int:
        """How many workers to start.

        The user's own tests may not be fit to run side by side, so they get workers only on request.
        """
        brief, option = self._player.brief, self._config.option
        if not (self._session and self._collection and brief and brief.setup):
            return 1
        # Without xdist there is no such option, and -n0 asks for one process.
        if getattr(option, "numprocesses", 0) == 0 or option.usepdb or option.trace:
            return 1
        talks = self._holds or brief.plan.implementation.is_attached
        # pytest-cov has by now set itself up for one process.
        if talks or self._config.pluginmanager.has_plugin("_cov"):
            return 1
        others = sum(item.nodeid not in self._collection.jobs for item in session.items)
        wanted = self._jobs or (1 if others else default_jobs(brief.setup.cluster.kind))
        return min(wanted, len(self._session.expected) + others)

    def _distribute(self, session: pytest.Session, workers: int) -> bool:
        """Starts xdist workers and runs the tests, as -n would have if their number had been known early."""
        from xdist.dsession import DSession

        option = self._config.option
        option.dist, option.tx, option.maxschedchunk = "load", ["popen"] * workers, 1
        option.no_header = True  # or xdist's lines on starting its workers would stand among ours
        distributed = DSession(self._config)
        self._config.pluginmanager.register(distributed, "dsession")
        if distributed.terminal:
            distributed.terminal.showfspath = False
        with interrupts_deferred():
            distributed.pytest_sessionstart(session)
        return bool(distributed.pytest_runtestloop())

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        phase: str = report.when or ""
        self._tests_ended += phase in ("teardown", WORKER_LOST)
        if report.failed:
            self._failed.add(report.nodeid)
        if not (job := self._job_of(report.nodeid)):
            return
        if phase == WORKER_LOST:
            self._trouble = f"a worker was lost during {job.name}"
            self._record(job, Finished(unrun(job.scenario, "error", report.longreprtext)))
        elif sent := vars(report).pop(RESULT, None):
            self._record(job, Finished(**sent))

    def _record(self, job: Job, finished: Finished) -> None:
        assert self._session
        earlier = self._session.entries.get(job.name)
        if not earlier or earlier["outcome"] == "passed":  # a later pass never replaces a failure
            progress = self._session.record(job, finished)
            if self._collector.is_own_command:
                self._say(progress)

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self) -> Generator[None, Any, Any]:
        """Under our own command, our progress lines take the place of pytest's dots."""
        category, *shown = yield
        return (category, "", "") if self._collector.is_own_command else (category, *shown)

    def pytest_keyboard_interrupt(self) -> None:
        self._stopped = "it was interrupted"
        if self._session:
            dismiss_workers(self._mailbox.folder)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        option = self._config.option
        if self._session and not self._collector.obstacle:
            try:
                session.exitstatus = self._finish(session, self._session)
            except (OSError, UsageError) as error:
                self._note_refused_write(error)
        if obstacle := self._collector.obstacle:
            if self._session:
                self._session.folder.clear()
            session.exitstatus = refuse(self._config, obstacle)
        elif not (self._session or option.collectonly or option.setuponly):
            self._end_without_scenarios(session)

    def _end_without_scenarios(self, session: pytest.Session) -> None:
        if not (flags := self._unused.flags()):
            return
        cause = f"no scenario was selected, so nothing was judged with {', '.join(flags)}"
        collection = self._collection or self._collector.collection
        if self._unused.leaves_out_on_purpose(bool(collection and collection.files)):
            print(cause, file=sys.stderr)
            return
        remedy = "select a feature file that has an @api: tag, or call bundled_scenarios() in a test module"
        code = refuse(self._config, SuiteError(f"{cause}; {remedy}"))
        if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            session.exitstatus = code

    def _note_refused_write(self, error: OSError | UsageError) -> None:
        """Records a failed write, as on a full disk, as what ends the run.

        Otherwise pytest would print a traceback, and might exit as if a test had failed.
        """
        self._collector.obstacle = SuiteError(describe(error)) if isinstance(error, OSError) else error

    def _finish(self, session: pytest.Session, ours: Session) -> int:
        stopped = str(session.shouldfail or self._stopped)
        is_cut_short = stopped and (self._tests_ended < session.testscollected or not self._tests_ended)
        is_ours = self._collector.is_own_command
        self._summary, code = ours.finish(
            self._trouble or (stopped if is_cut_short else ""), explains=is_ours
        )
        if ours.report:
            bdd.rewrite_cucumber_json(self._config, ours.plan.catalog.scenarios, ours.report)
        if self._player.allure and ours.report:
            self._player.allure.finish(ours.report, ours.folder)
        if self._config.getoption("no_summary", True):
            self.pytest_terminal_summary()
        if not all(map(self._job_of, self._failed)):
            return verdict.FAILED
        # An error in a scenario that does not decide is all that may turn pytest's own code into 0.
        return code or (0 if self._failed else session.exitstatus)

    def pytest_terminal_summary(self) -> None:
        """Prints our summary after pytest's account of the failures, so that the verdict comes last."""
        if self._summary:
            self._say(self._summary)
        self._summary = ""

    def _job_of(self, node_id: str) -> Job | None:
        return self._player.jobs.get(self._collection.jobs.get(node_id, "")) if self._collection else None

    def _say(self, line: str) -> None:
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        reporter.write_line(line) if reporter else print(line, flush=True)
