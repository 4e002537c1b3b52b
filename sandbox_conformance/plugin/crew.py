"""Plays pytest's items in forks of the main process, which import and collect nothing.

xdist's workers each do all that again. They remain for runs with code of the user's, which may not
survive a fork.
"""

import collections
import contextlib
import multiprocessing.connection
from collections.abc import Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import pytest

from ..runs.admission import Admission
from ..runs.durations import starting_order
from ..runs.endings import ignore_interrupts
from ..runs.workers import Tether, WorkerLost, Workers
from .playing import ScenarioItem

WORKER_LOST: Any = "???"
"""The phase of the report that stands for a test whose worker died, here as in xdist."""


class Crew:
    """Hands items to workers, and their reports to the main process's hooks."""

    def __init__(self, session: pytest.Session, main_only: Sequence[object]) -> None:
        """`main_only` are the plugins that must not act in a worker."""
        self._session = session
        self._config = session.config
        self._items = [item for item in session.items if isinstance(item, ScenarioItem)]
        self._main_only = main_only

    def play(self, admission: Admission, scratch: Path) -> None:
        waiting = collections.deque(starting_order([item.scenario for item in self._items]))
        playing: dict[Any, pytest.Item] = {}
        with contextlib.closing(Workers(scratch, admission, self._serve)) as workers:
            while waiting or workers.busy:
                while waiting and workers.has_room:
                    index = waiting.popleft()
                    playing[workers.assign(index)] = self._items[index]
                ready: list[Any] = multiprocessing.connection.wait(workers.busy)
                for connection in ready:
                    self._hear(workers, connection, playing[connection])

    def _hear(self, workers: Workers, connection: Connection, item: pytest.Item) -> None:
        hook = self._config.hook
        try:
            data = workers.hear(connection)
            report = data and hook.pytest_report_from_serializable(config=self._config, data=data)
        except WorkerLost as why:
            report = pytest.TestReport(item.nodeid, item.location, {}, "failed", str(why), WORKER_LOST)
        if report:
            hook.pytest_runtest_logreport(report=report)

    def _serve(self, tether: Tether) -> None:
        plugins = self._config.pluginmanager
        for plugin in filter(None, (*self._main_only, plugins.get_plugin("terminalreporter"))):
            plugins.unregister(plugin)
        plugins.register(_Relay(self._config, tether))
        try:
            while True:
                item = self._items[tether.next_task()]
                self._config.hook.pytest_runtest_protocol(item=item, nextitem=None)
                tether.finish()
        finally:
            ignore_interrupts()
            self._session._setupstate.teardown_exact(None)


class _Relay:
    """The plugin that tells the main process what happens in a worker."""

    def __init__(self, config: pytest.Config, tether: Tether) -> None:
        self._config = config
        self._tether = tether

    def pytest_bdd_before_step(self) -> None:
        self._tether.note_started()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._tether.tell(self._config.hook.pytest_report_to_serializable(config=self._config, report=report))
