"""An event loop on its own thread, so that the cluster keeps serving while steps are plain functions."""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from ..errors import SuiteError

T = TypeVar("T")


class Loop:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result(self._timeout)
        except TimeoutError:
            raise SuiteError(
                f"the cluster did not finish a request of the suite in {self._timeout:g} s"
            ) from None
        finally:
            future.cancel()

    def call(self, function: Callable[[], T]) -> T:
        async def work() -> T:
            return function()

        return self.run(work())

    def enter(self, stack: contextlib.ExitStack, context: contextlib.AbstractAsyncContextManager[T]) -> T:
        # The exit is booked first, since an interrupt may come at any point.
        entered = contextlib.AsyncExitStack()
        stack.callback(lambda: self.run(entered.aclose()))
        return self.run(entered.enter_async_context(context))

    def close(self) -> None:
        async def end_tasks() -> None:
            self._loop.set_exception_handler(lambda *_: None)  # what is cut short may complain
            # A task that an interrupt has cancelled is clearing up.
            if clearing := [task for task in asyncio.all_tasks() if task.cancelling()]:
                await asyncio.wait(clearing, timeout=3)
            if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks, timeout=1)
            await self._loop.shutdown_asyncgens()

        try:
            self.run(end_tasks())
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
