"""Bugs in how soon, and how often, a write is tried."""

import asyncio
import time
from typing import ClassVar

from typing_extensions import override

from ...agent_sandbox.claim_status import ClaimStatus
from ...agent_sandbox.objects import Claim
from ...agent_sandbox.wakeups import Wakeups
from ...runtime.objects import Json
from .. import retries
from ..registry import mutant


@mutant("claims-turn-ready-in-single-file", caught_by=["as-lag-burst"])
class ClaimsTurnReadyInSingleFile(ClaimStatus):
    """Turning a claim Ready waits for a slot, of which there are five a second."""

    _next_turn = 0.0

    @override
    async def write(self, claim: Claim, status: Json) -> bool:
        if status != claim.status and status["conditions"][0]["status"] == "True":
            self._next_turn = max(self._next_turn + 0.2, time.monotonic())
            await asyncio.sleep(self._next_turn - time.monotonic())
        return await super().write(claim, status)


@mutant("backoff-has-no-cap", caught_by=["as-lag-outage", "as-lag-sandbox-outage"])
class BackoffHasNoCap(retries.NoCap):
    pass


@mutant("retries-share-no-limit", caught_by=["as-lag-retry-limit"])
class RetriesShareNoLimit(retries.NoSharedLimit):
    pass


@mutant("throttled-write-is-dropped", caught_by=["as-lag-throttled", "as-lag-passing-429"])
class ThrottledWriteIsDropped(retries.DropsThrottled):
    pass


@mutant("conflict-waits-for-filtered-event", caught_by=["as-lag-conflict"], also=[retries.DropsConflicts])
class ConflictWaitsForFilteredEvent(Wakeups):
    """After a 409 a claim relies on the winner's event, but only a new generation wakes it."""

    _seen: ClassVar[set[tuple[str, int]]] = set()

    @override
    def claim_changed(self, claim: Claim) -> None:
        if (claim.uid, claim.generation) not in self._seen:
            self._seen.add((claim.uid, claim.generation))
            super().claim_changed(claim)
