"""Tasks that run beside a scenario, and whose first error is kept for it to see."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from ..errors import SuiteError


class Background:
    def __init__(self) -> None:
        self.failure: BaseException | None = None
        self._failed = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    def spawn(self, work: Callable[..., Coroutine[Any, Any, None]], *arguments: Any) -> None:
        task = asyncio.create_task(work(*arguments))
        self._tasks.add(task)
        task.add_done_callback(self._finished)

    def fail(self, error: BaseException) -> None:
        self.failure = self.failure or error
        self._failed.set()

    def check(self) -> None:
        if isinstance(self.failure, SuiteError):
            raise SuiteError(str(self.failure)) from self.failure
        if self.failure:
            raise SuiteError(f"the simulation of pods broke: {self.failure!r}") from self.failure

    async def wait_for(self, event: asyncio.Event) -> None:
        """Waits for the event. Raises SuiteError if a background task fails first."""
        waits = [asyncio.create_task(awaited.wait()) for awaited in (event, self._failed)]
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for wait in waits:
                wait.cancel()
        self.check()

    async def aclose(self) -> None:
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.fail(error)
