"""Worker processes that start as they are needed, and take one task at a time."""

import contextlib
import gc
import multiprocessing
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from .admission import Admission
from .endings import dismiss_workers, follow_leader, ignore_interrupts, interrupts_deferred

CAN_FORK = sys.platform == "linux"
"""A fork imports nothing, and shares the main process's memory. On macOS it is not safe."""

_STARTED, _NEWS, _DONE = range(3)
_THREAD_END_SECONDS = 3


class WorkerLost(Exception):
    """A worker ended in the middle of its task."""


class Tether:
    """A worker's end of its connection to the main process."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._has_started = False

    def next_task(self) -> Any:
        self._has_started = False
        return self._connection.recv()

    def note_started(self) -> None:
        """Says that the task's controller is up."""
        if not self._has_started:
            self._has_started = True
            self._connection.send((_STARTED, None))

    def tell(self, news: object) -> None:
        self._connection.send((_NEWS, news))

    def finish(self, news: object = None) -> None:
        self._connection.send((_DONE, news))


@dataclass
class _Worker:
    process: BaseProcess
    is_busy: bool = False
    is_starting: bool = False


class Workers:
    def __init__(self, scratch: Path, admission: Admission, serve: Callable[[Tether], None]) -> None:
        """`serve` runs in each worker, until an exception ends it. It is pickled unless CAN_FORK."""
        self._scratch = scratch
        self._admission = admission
        self._serve = serve
        self._workers: dict[Connection, _Worker] = {}
        if CAN_FORK:
            _await_ending_threads()

    @property
    def busy(self) -> list[Connection]:
        return [connection for connection, worker in self._workers.items() if worker.is_busy]

    @property
    def has_room(self) -> bool:
        starting = sum(worker.is_starting for worker in self._workers.values())
        return self._admission.has_room(len(self.busy), starting)

    def assign(self, task: object) -> Connection:
        """Gives the task to a worker. Call `hear` whenever the returned connection can be read."""
        idle = (connection for connection, worker in self._workers.items() if not worker.is_busy)
        connection = next(idle, None) or self._start()
        self._workers[connection].is_busy = self._workers[connection].is_starting = True
        with contextlib.suppress(ConnectionError):  # `hear` will find that the worker is gone
            connection.send(task)
        return connection

    def hear(self, connection: Connection) -> Any:
        """Takes one message from a worker, and returns its news, if it has any. Raises WorkerLost."""
        worker = self._workers[connection]
        try:
            kind, news = connection.recv()
        except (EOFError, OSError):
            del self._workers[connection]
            connection.close()
            worker.process.join()
            raise WorkerLost(f"its worker ended with code {worker.process.exitcode}") from None
        worker.is_starting &= kind == _NEWS
        worker.is_busy = kind != _DONE
        return news

    def close(self) -> None:
        """Ends the workers, and waits until they have cleared up."""
        if self.busy:
            dismiss_workers(self._scratch)
        for connection in self._workers:
            connection.close()
        for worker in self._workers.values():
            worker.process.join()

    def _start(self) -> Connection:
        ours, theirs = multiprocessing.Pipe()
        context: Any = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
        inherited = [ours, *self._workers] if CAN_FORK else []
        process = context.Process(target=_work, args=(self._serve, theirs, inherited, self._scratch))
        gc.freeze()  # or a collection in the worker would touch, and so copy, every page
        with theirs, interrupts_deferred():
            process.start()
            self._workers[ours] = _Worker(process)
        return ours


def _await_ending_threads() -> None:
    """Waits until the canary's threads are gone, since a fork would keep their locks for ever.

    A thread takes a lock of OpenSSL's as it ends, after `join` has returned. A closed event loop does not
    even join its helpers. The wait is bounded, because a library may keep a thread that Python does not know.
    """
    staying = {str(each.native_id) for each in threading.enumerate() if not each.name.startswith("asyncio_")}
    deadline = time.monotonic() + _THREAD_END_SECONDS
    while {each.name for each in Path("/proc/self/task").iterdir()} - staying and time.monotonic() < deadline:
        time.sleep(0.002)


def _work(
    serve: Callable[[Tether], None], connection: Connection, inherited: Sequence[Connection], scratch: Path
) -> None:
    for each in inherited:  # or no worker would see its connection close
        each.close()
    with contextlib.suppress(KeyboardInterrupt, EOFError, ConnectionError):
        try:
            follow_leader(scratch)
            serve(Tether(connection))
        finally:
            ignore_interrupts()
