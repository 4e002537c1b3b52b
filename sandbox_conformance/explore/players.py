"""Worker processes that play plans."""

import asyncio
import concurrent.futures
import contextlib
import dataclasses
import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator

from ..engine.controller import Command
from ..engine.setup import Setup
from ..errors import SuiteError
from ..runs.endings import dismiss_workers, follow_leader, interrupt_once, interrupts_deferred
from .plans import Plan
from .playing import Played, play


class Players:
    def __init__(
        self, pool: concurrent.futures.Executor, count: int, command: Callable[[Plan], Command | None]
    ):
        self.count = count
        self._pool = pool
        self._command = command
        self._free = asyncio.Semaphore(count)

    async def play(self, plan: Plan) -> Played:
        async with self._free:
            try:
                return await asyncio.wrap_future(self._pool.submit(_play, plan, self._command(plan)))
            except concurrent.futures.BrokenExecutor:
                raise SuiteError("a worker was lost") from None

    async def replay(self, plan: Plan, times: int) -> list[Played]:
        return await asyncio.gather(*(self.play(plan) for _ in range(times)))


@contextlib.contextmanager
def start_players(setup: Setup, count: int, command: Callable[[Plan], Command | None]) -> Iterator[Players]:
    """Starts `count` worker processes, and dismisses them on exit. Call it outside any event loop."""
    # Forked workers share what is imported, and start at once. On macOS forking is not safe.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    gc.freeze()
    with concurrent.futures.ProcessPoolExecutor(count, context, _begin_work, (setup,)) as pool:
        try:
            with interrupts_deferred():
                pool.submit(int).result()
            yield Players(pool, count, command)
        finally:
            dismiss_workers(setup.scratch)


_setup: Setup


def _begin_work(setup: Setup) -> None:
    global _setup
    _setup = setup
    try:
        follow_leader(setup.scratch)
        _exit_on_interrupt()
    except KeyboardInterrupt:
        os._exit(1)


def _exit_on_interrupt() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(1))


def _play(plan: Plan, command: Command | None) -> Played:
    try:
        interrupt_once()
        played = play(plan, dataclasses.replace(_setup, command=command))
        _exit_on_interrupt()
    except KeyboardInterrupt:  # the scenario has been cleared up by now
        os._exit(1)
    return played
