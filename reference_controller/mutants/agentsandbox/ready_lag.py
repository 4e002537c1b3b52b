"""Bugs in how soon, and how often, a write is tried."""

import asyncio
import time
from typing import ClassVar

from ...agentsandbox.claim_status import ClaimStatus
from ...agentsandbox.objects import Claim
from ...agentsandbox.wakeups import Wakeups
from ...runtime.errors import ApiError
from ...runtime.objects import Json
from ...runtime.queue import WorkQueue
from ...runtime.ratelimit import RetryLimiter
from ..registry import mutant


@mutant("claims-turn-ready-in-single-file", caught_by=["as-lag-burst"])
class ClaimsTurnReadyInSingleFile(ClaimStatus):
    """Turning a claim Ready waits for a slot, of which there are five a second."""

    next_turn = 0.0

    async def write(self, claim: Claim, status: Json) -> bool:
        if status != claim.status and status["conditions"][0]["status"] == "True":
            self.next_turn = max(self.next_turn + 0.2, time.monotonic())
            await asyncio.sleep(self.next_turn - time.monotonic())
        return await super().write(claim, status)


@mutant("backoff-has-no-cap", caught_by=["as-lag-outage"])
class BackoffHasNoCap(RetryLimiter):
    """The retry delay doubles up to 1000 seconds, so recovery takes as long as the outage did."""

    LONGEST_DELAY = 1000.0


@mutant("retries-share-no-limit", caught_by=["as-lag-retry-limit"])
class RetriesShareNoLimit(RetryLimiter):
    """Each sandbox retries at its own pace, with no limit on all of them together."""

    TOKENS = 1_000_000


@mutant("throttled-write-is-dropped", caught_by=["as-lag-throttled"])
class ThrottledWriteIsDropped(WorkQueue):
    """A write that meets a 429 is not tried again."""

    def should_retry(self, error: Exception) -> bool:
        return not (isinstance(error, ApiError) and error.status == 429)


class ConflictIsNotRetried(WorkQueue):
    def should_retry(self, error: Exception) -> bool:
        return not (isinstance(error, ApiError) and error.status == 409)


@mutant("conflict-waits-for-filtered-event", caught_by=["as-lag-conflict"], also=[ConflictIsNotRetried])
class ConflictWaitsForFilteredEvent(Wakeups):
    """After a 409 a claim relies on the winner's event, but only a new generation wakes it."""

    seen: ClassVar[set[tuple[str, int]]] = set()

    def claim_changed(self, claim: Claim) -> None:
        if (claim.uid, claim.generation) not in self.seen:
            self.seen.add((claim.uid, claim.generation))
            super().claim_changed(claim)
