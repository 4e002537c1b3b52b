"""Reconciles a claim. It takes sandboxes until it has enough or its time is up, and then waits to expire."""

import logging
import math
import time
from dataclasses import dataclass

from ..runtime.documents import seconds
from ..runtime.errors import ApiError
from ..runtime.objects import Json, Key, condition, timestamp
from .cold_starts import ColdStarts
from .ledger import Ledger
from .objects import PhasedSandbox, SandboxSet, SetClaim
from .reports import report
from .taking import Taker

RECHECK_SECONDS = 1.0

log = logging.getLogger(__name__)


@dataclass
class SetClaimReconciler:
    ledger: Ledger
    taker: Taker
    cold_starts: ColdStarts

    async def reconcile(self, key: Key) -> float | None:
        claim = self.ledger.claims.get(key)
        if claim is None or claim.terminating:
            return None
        due = await (self.expire if self.is_done(claim) else self.pursue)(claim)
        return due - time.time() if due < math.inf else None

    def is_done(self, claim: SetClaim) -> bool:
        return claim.phase == "Completed"

    def expires_at(self, claim: SetClaim) -> float:
        return (seconds(claim.status.get("completionTime")) or math.inf) + claim.duration("ttlAfterCompleted")

    async def expire(self, claim: SetClaim) -> float:
        if (due := self.expires_at(claim)) > time.time():
            return due
        await self.ledger.claims.delete(claim, if_unchanged=True)
        log.info("%s: expired and deleted", claim)
        return math.inf

    async def pursue(self, claim: SetClaim) -> float:
        """Returns when to look again, if no event comes first."""
        pool, deadline = await self.set_of(claim), self.times_out_at(claim)
        if pool and time.time() < deadline:
            await self.acquire(claim, pool)
        if self.count(claim) >= claim.replicas:
            await self.complete(claim, "AllReplicasClaimed")
        elif self.starting(claim):
            await self.write(claim, {"phase": "Claiming"})
        elif pool is None:
            await self.complete(claim, "SandboxSetNotFound")
        elif deadline <= time.time():
            await self.complete(claim, "TimeoutReached", condition("TimedOut", True, "ClaimTimeoutReached"))
        else:
            await self.write(claim, {"phase": "Claiming"})
            # A member is passed over while another claim is taking it. If that fails, no event will say so.
            return min(deadline, time.time() + RECHECK_SECONDS) if self.ledger.stock(pool) else deadline
        return math.inf

    async def acquire(self, claim: SetClaim, pool: SandboxSet) -> None:
        try:
            while self.lacking(claim) > 0:
                # A stale claim may have been served by another replica, or deleted.
                await self.ledger.claims.confirm(claim)
                # Another replica's sandbox may have come into view meanwhile.
                if self.lacking(claim) <= 0 or not await self.taker.take(claim, pool):
                    return
        except ApiError as error:
            log.info("%s: cannot take a sandbox: %s", claim, error)
            if not error.invalid:
                await self.write(claim, {"phase": "Claiming"})  # so that its time runs
                raise

    async def set_of(self, claim: SetClaim) -> SandboxSet | None:
        """A missing set ends the claim, so it is read live first: a late watch must not cause that."""
        pool = self.ledger.sets.get(claim.set_key)
        if pool is None and claim.set_key.is_addressable:
            pool = await self.ledger.sets.read_live(claim.set_key)
        return pool if pool and not pool.terminating else None

    def times_out_at(self, claim: SetClaim) -> float:
        # The start time is rounded down to the second.
        began = seconds(claim.status.get("claimStartTime")) or time.time()
        return began + 1 + claim.duration("claimTimeout")

    def starting(self, claim: SetClaim) -> list[PhasedSandbox]:
        held = self.ledger.held_by(claim)
        return [each for each in held if self.cold_starts.is_starting(each) and not each.terminating]

    def count(self, claim: SetClaim) -> int:
        """A sandbox that has been counted stays so, whatever becomes of it."""
        served = sum(not self.cold_starts.is_starting(each) for each in self.ledger.held_by(claim))
        return max(served, int(claim.status.get("claimedReplicas", 0)))

    def lacking(self, claim: SetClaim) -> int:
        return claim.replicas - self.count(claim) - len(self.starting(claim))

    async def complete(self, claim: SetClaim, reason: str, *conditions: Json) -> None:
        fields = {"phase": "Completed", "completionTime": timestamp()}
        await self.write(claim, fields, condition("Completed", True, reason), *conditions)

    async def write(self, claim: SetClaim, fields: Json, *conditions: Json) -> None:
        began = claim.status.get("claimStartTime") or timestamp()
        fields = {"claimStartTime": began, "claimedReplicas": self.count(claim), **fields}
        await report(self.ledger.claims, claim, fields, *conditions)
