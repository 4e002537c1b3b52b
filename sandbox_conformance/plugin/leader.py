"""The plugin in the run's main process: starts the run, takes in results, and sets the exit code."""

import contextlib
import pickle
import signal
from collections.abc import Generator, Sequence
from typing import Any

import pytest

from ..engine.results import Finished, unrun
from ..engine.setup import Setup
from ..errors import SuiteError
from ..reports import text
from ..reports.model import Entry
from ..runs import verdict
from ..runs.endings import dismiss_workers, interrupt_once
from ..runs.mutation import Mutation, is_catch
from ..runs.options import Options
from ..runs.plan import Job, Plan
from ..runs.session import Certification, Session, prepare
from .items import Collector


def lead(config: pytest.Config, options: Options, stack: contextlib.ExitStack) -> int | None:
    """Returns the exit code if the run is over before pytest has begun."""
    plan = Plan(options)
    if config.option.collectonly:
        config.pluginmanager.register(Collector(plan.jobs, None))
        return None

    def say(line: str) -> None:
        reporter = config.pluginmanager.get_plugin("terminalreporter")
        reporter.write_line(line) if reporter else print(line, flush=True)

    for number in (signal.SIGINT, signal.SIGTERM):
        stack.callback(signal.signal, number, signal.getsignal(number))
    interrupt_once()
    session = (Mutation if options.all_mutants else Certification)(plan, stack, say)
    try:
        if not plan.jobs:
            raise SuiteError("no scenario matches these options")
        setup = prepare(plan, stack, session.note_cluster)
    except SuiteError as error:
        return session.finish(str(error))
    except KeyboardInterrupt:
        return session.finish("it was interrupted")

    if config.option.numprocesses is None and plan.workers > 1 and not config.option.usepdb:
        config.option.dist, config.option.tx = "load", ["popen"] * plan.workers
    config.option.maxschedchunk = 1
    config.option.no_header = True  # or xdist's lines on starting its workers would stand among ours
    config.pluginmanager.register(Collector(plan.jobs, setup))
    config.pluginmanager.register(Leader(session, setup))
    return None


class Leader:
    def __init__(self, session: Session, setup: Setup) -> None:
        self._session = session
        self._setup = setup
        self._jobs = {job.name: job for job in session.plan.jobs}
        self._trouble = ""
        self._others_failed = False

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["sandbox_conformance"] = pickle.dumps((self._session.plan.jobs, self._setup))

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, node: Any, ids: Sequence[str]) -> None:
        if _filters(node.config):
            self._session.keep_only(map(_name, ids))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if _filters(session.config):
            self._session.keep_only(item.name for item in session.items)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._trouble = f"collecting {report.nodeid} failed: {report.longreprtext}"

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        job = self._job_of(report)
        if job is None:
            self._others_failed |= report.failed
        elif finished := vars(report).pop("conformance", None):
            self._session.record(job, Finished(**finished))
            self._translate(job, self._session.entries[job.name], report)
        elif report.failed:
            self._trouble = f"a worker was lost during {job.name}"
            self._session.record(job, Finished(unrun(job.scenario, "error", report.longreprtext)))

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> Generator[None, Any, Any]:
        """Our own progress lines take the place of pytest's dots."""
        category, *shown = yield
        return (category, "", "") if self._job_of(report) else (category, *shown)

    def pytest_keyboard_interrupt(self) -> None:
        if len(self._session.entries) < len(self._session.expected):
            self._trouble = "it was interrupted"
        dismiss_workers(self._setup.scratch)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        code = self._session.finish(self._trouble)
        session.exitstatus = verdict.FAILED if self._others_failed else code

    def _job_of(self, report: pytest.TestReport) -> Job | None:
        return self._jobs.get(_name(report.nodeid))

    def _translate(self, job: Job, entry: Entry, report: pytest.TestReport) -> None:
        if isinstance(self._session, Mutation):
            bad, expected = not is_catch(entry), False
        else:
            bad, expected = text.needs_attention(entry), entry["outcome"] not in ("passed", "skipped")
        if bad:
            report.outcome, report.longrepr = (
                "failed",
                f"{entry['outcome']}: {entry['message'] or text.remark(entry)}",
            )
        elif expected:
            report.outcome, report.wasxfail = "skipped", text.remark(entry)
            report.longrepr = entry["message"]
        elif entry["outcome"] == "skipped":
            report.outcome, report.longrepr = (
                "skipped",
                (str(job.scenario.path), job.scenario.line, entry["message"]),
            )


def _filters(config: pytest.Config) -> bool:
    """Only then may a scenario be missing from the collection. Otherwise it counts as an error."""
    chosen = any("::" in argument for argument in config.args)
    return chosen or any(config.getoption(name, None) for name in ("keyword", "markexpr", "deselect", "lf"))


def _name(node_id: str) -> str:
    return node_id.rpartition("::")[2]
