"""Bugs in how soon, and how often, a write is tried."""

import asyncio
import time

from typing_extensions import override

from ...opensandbox.objects import BatchSandbox, Pod
from ...opensandbox.status import BatchSandboxStatus
from ...opensandbox.wakeups import MainWakeups
from ...runtime.queue import WorkQueue
from ...runtime.ratelimit import RetryLimiter
from .. import retries
from ..registry import mutant


@mutant("polls-for-readiness", caught_by=["lag-burst"])
class PollsForReadiness(MainWakeups):
    """A sandbox learns of a change to its pod only from a check 15 seconds later."""

    @override
    def wake_owning_sandbox(self, pod: Pod) -> None:
        if pod.sandbox_key:
            asyncio.get_running_loop().call_later(15, self.sandboxes.add, pod.sandbox_key)


@mutant("throttles-status-writes", caught_by=["lag-burst", "lag-burst-pooled"])
class ThrottlesStatusWrites(BatchSandboxStatus):
    """All sandboxes share five status writes a second, so a burst turns ready late."""

    _next_turn = 0.0

    @override
    async def write_status(self, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        if self.status(sandbox, pods) != sandbox.status:
            self._next_turn = max(self._next_turn + 0.2, time.monotonic())
            await asyncio.sleep(self._next_turn - time.monotonic())
        await super().write_status(sandbox, pods)


@mutant("uncapped-backoff", caught_by=["lag-outage"])
class UncappedBackoff(retries.NoCap):
    pass


@mutant("no-shared-retry-limit", caught_by=["lag-retry-limit"])
class NoSharedRetryLimit(retries.NoSharedLimit):
    pass


@mutant("retries-after-5-ms", caught_by=["lag-first-retry"])
class RetriesAfter5Ms(RetryLimiter):
    """The first retry comes after 5 milliseconds."""

    FIRST_DELAY = 0.005


@mutant("gives-up-after-conflict", caught_by=["lag-passing-refusal.409"])
class GivesUpAfterConflict(retries.DropsConflicts):
    pass


@mutant("gives-up-when-throttled", caught_by=["lag-passing-refusal.429"])
class GivesUpWhenThrottled(retries.DropsThrottled):
    pass


@mutant("never-retries", caught_by=["grant-refused", "release-writes-refused"])
class NeverRetries(WorkQueue):
    """A failed write is tried again only if something else changes."""

    @override
    def should_retry(self, error: Exception) -> bool:
        return False
