"""Workers that are forks of the main process, so that they import and collect nothing, and share its memory.

xdist's workers each do all that again. They remain for runs with code of the user's, which may not
survive a fork.
"""

import collections
import contextlib
import gc
import multiprocessing
import multiprocessing.connection
from collections.abc import Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import pytest

from ..runs.admission import Admission
from ..runs.endings import dismiss_workers, follow_leader, ignore_interrupts, interrupts_deferred

WORKER_LOST = "???"
"""The phase of the report that stands for a test whose worker died, here as in xdist."""

_STARTED, _DONE = "started", "done"


@dataclass
class _Worker:
    process: BaseProcess
    item: pytest.Item | None = None
    is_starting: bool = False


class Crew:
    """Plays items in forked workers, and hands their reports to the main process's hooks."""

    def __init__(self, session: pytest.Session, scratch: Path, main_only: Sequence[object]) -> None:
        """`main_only` are the plugins that must not act in a worker."""
        self._session = session
        self._config = session.config
        self._scratch = scratch
        self._main_only = main_only
        self._workers: dict[Connection, _Worker] = {}

    def play(self, items: Sequence[pytest.Item], admission: Admission) -> None:
        waiting = collections.deque(items)
        try:
            while waiting or self._busy():
                while waiting and self._has_room(admission):
                    self._assign(waiting.popleft())
                for line in multiprocessing.connection.wait(self._busy()):
                    assert isinstance(line, Connection)
                    self._hear(line)
        finally:
            if self._busy():
                dismiss_workers(self._scratch)
            for line in self._workers:
                line.close()
            for worker in self._workers.values():
                worker.process.join()

    def _busy(self) -> list[Connection]:
        return [line for line, worker in self._workers.items() if worker.item]

    def _has_room(self, admission: Admission) -> bool:
        starting = sum(worker.is_starting for worker in self._workers.values())
        return admission.has_room(len(self._busy()), starting)

    def _assign(self, item: pytest.Item) -> None:
        line = next((line for line, worker in self._workers.items() if not worker.item), None) or self._fork()
        self._workers[line].item, self._workers[line].is_starting = item, True
        with contextlib.suppress(ConnectionError):  # `_hear` will find that the worker is gone
            line.send(self._session.items.index(item))

    def _fork(self) -> Connection:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(target=self._work, args=(theirs, ours))
        gc.freeze()  # or a collection in the worker would touch, and so copy, every page
        with theirs, interrupts_deferred():
            process.start()
            self._workers[ours] = _Worker(process)
        return ours

    def _hear(self, line: Connection) -> None:
        worker, hook = self._workers[line], self._config.hook
        assert worker.item
        try:
            message = line.recv()
        except (EOFError, OSError):
            del self._workers[line]
            line.close()
            worker.process.join()
            why = f"its worker ended with code {worker.process.exitcode}"
            phase: Any = WORKER_LOST
            lost = pytest.TestReport(worker.item.nodeid, worker.item.location, {}, "failed", why, phase)
            hook.pytest_runtest_logreport(report=lost)
            return
        if message in (_STARTED, _DONE):
            worker.is_starting = False
            worker.item = None if message == _DONE else worker.item
        else:
            report = hook.pytest_report_from_serializable(config=self._config, data=message)
            hook.pytest_runtest_logreport(report=report)

    def _work(self, line: Connection, leaders_end: Connection) -> None:
        for inherited in (leaders_end, *self._workers):  # or no worker would see its line close
            inherited.close()
        plugins = self._config.pluginmanager
        for plugin in filter(None, (*self._main_only, plugins.get_plugin("terminalreporter"))):
            plugins.unregister(plugin)
        plugins.register(relay := _Relay(self._config, line))
        with contextlib.suppress(KeyboardInterrupt, EOFError, ConnectionError):
            try:
                follow_leader(self._scratch)
                while True:
                    relay.play(self._session.items[line.recv()])
            finally:
                ignore_interrupts()
                self._session._setupstate.teardown_exact(None)


class _Relay:
    """The plugin that tells the main process what happens in a worker."""

    def __init__(self, config: pytest.Config, line: Connection) -> None:
        self._config = config
        self._line = line
        self._has_started = False

    def play(self, item: pytest.Item) -> None:
        self._has_started = False
        self._config.hook.pytest_runtest_protocol(item=item, nextitem=None)
        self._line.send(_DONE)

    def pytest_bdd_before_step(self) -> None:
        if not self._has_started:
            self._has_started = True
            self._line.send(_STARTED)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._line.send(self._config.hook.pytest_report_to_serializable(config=self._config, report=report))
