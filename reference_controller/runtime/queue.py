"""Runs a reconciler for each key that is added: one pass at a time per key, until one succeeds."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from .errors import ApiError, Stale
from .objects import Key
from .ratelimit import RetryLimiter

# One pass over an object. It may return the seconds after which it wants another.
Reconcile = Callable[[Key], Awaitable[float | None]]

log = logging.getLogger(__name__)


class WorkQueue:
    WORKERS = 16
    FUTILE_SECONDS = 5.0

    def __init__(self, name: str, reconcile: Reconcile, limiter: RetryLimiter) -> None:
        self.name = name
        self.reconcile = reconcile
        self.limiter = limiter
        self._workers = asyncio.Semaphore(self.WORKERS)
        self._wanted: set[Key] = set()
        self._tasks: dict[Key, asyncio.Task[None]] = {}
        self._timers: dict[Key, asyncio.TimerHandle] = {}

    def add(self, key: Key) -> None:
        """Asks for a pass. A key that awaits a retry goes on waiting, or events would defeat the limiter."""
        self._wanted.add(key)
        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(self._work_on(key))

    def should_retry(self, error: Exception) -> bool:
        return True

    def is_futile(self, error: Exception) -> bool:
        """Whether the error says that the namespace is being deleted, so that a retry is in no hurry."""
        return isinstance(error, ApiError) and error.namespace_is_going

    async def _work_on(self, key: Key) -> None:
        failures = 0
        while key in self._wanted:
            if failures:
                await self.limiter.begin_retry(failures)
            async with self._workers:
                succeeded = await self._attempt(key)
            if failures:
                self.limiter.end_retry(succeeded)
            failures = 0 if succeeded else failures + 1
        del self._tasks[key]

    async def _attempt(self, key: Key) -> bool:
        self._wanted.discard(key)
        try:
            self._set_timer(key, await self.reconcile(key))
        except Stale:
            self._wanted.add(key)
        except Exception as error:
            log.info(
                "%s %s: pass failed: %s", self.name, key, error, exc_info=not isinstance(error, ApiError)
            )
            if self.is_futile(error):
                self._set_timer(key, self.FUTILE_SECONDS)
            elif self.should_retry(error):
                self._wanted.add(key)
            return False
        return True

    def _set_timer(self, key: Key, seconds: float | None) -> None:
        if timer := self._timers.pop(key, None):
            timer.cancel()
        if seconds is not None:
            self._timers[key] = asyncio.get_running_loop().call_later(seconds, self.add, key)
