"""Plays plans in worker processes."""

import asyncio
import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection

from ..engine.controller import Command
from ..engine.setup import Setup
from ..errors import SuiteError
from ..runs.admission import Admission
from ..runs.workers import Tether, WorkerLost, Workers
from .plans import Plan
from .playing import Played, play


class Players:
    def __init__(self, workers: Workers, most: int, command: Callable[[Plan], Command | None]):
        self.most = most
        """How many plans may ever play at once."""
        self._workers = workers
        self._command = command
        self._queued = 0
        self._stirred = asyncio.Event()

    async def vacancy(self) -> None:
        """Waits until a new plan would start at once, and overtake no replay."""
        await self._until(lambda: self._workers.has_room and not self._queued)

    async def play(self, plan: Plan) -> Played:
        self._queued += 1
        try:
            await self._until(lambda: self._workers.has_room)
        finally:
            self._queued -= 1
            self._stirred.set()
        connection = self._workers.assign((plan, self._command(plan)))
        played: Played | None = None
        while not played:
            await _readable(connection)
            try:
                played = self._workers.hear(connection)
            except WorkerLost:
                raise SuiteError("a worker was lost") from None
            self._stirred.set()
        return played

    async def replay(self, plan: Plan, times: int) -> list[Played]:
        return await asyncio.gather(*(self.play(plan) for _ in range(times)))

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            self._stirred.clear()
            await self._stirred.wait()


@contextlib.contextmanager
def start_players(
    setup: Setup, admission: Admission, command: Callable[[Plan], Command | None]
) -> Iterator[Players]:
    with contextlib.closing(Workers(setup.scratch, admission, functools.partial(_serve, setup))) as workers:
        yield Players(workers, admission.most, command)


async def _readable(connection: Connection) -> None:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(connection, ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(connection)


def _serve(setup: Setup, tether: Tether) -> None:
    while True:
        plan, command = tether.next_task()
        tether.finish(play(plan, dataclasses.replace(setup, command=command), tether.note_started))
