"""Reconciles a claim: gets it a sandbox, reports its status, and expires it."""

import logging
import time
from dataclasses import dataclass

from ..runtime.documents import seconds
from ..runtime.errors import ApiError, Stale
from ..runtime.events import EventRecorder
from ..runtime.objects import Key
from . import keys
from .binding import Binder
from .blueprints import Blueprints
from .claim_status import ClaimStatus
from .conditions import Blocked
from .ledger import OwnerLedger
from .objects import Claim, Sandbox, controller_of
from .templates import POLICY_SUFFIX

log = logging.getLogger(__name__)


@dataclass
class ClaimReconciler:
    ledger: OwnerLedger
    blueprints: Blueprints
    binder: Binder
    status: ClaimStatus
    events: EventRecorder

    async def reconcile(self, key: Key) -> float | None:
        claim = self.ledger.claims.get(key)
        if claim is None or claim.terminating:
            return None
        deadline = self.deadline(claim)
        if deadline is not None and deadline <= time.time():
            await self.expire(claim)
            return None
        waits = [await self.serve(claim), None if deadline is None else deadline - time.time()]
        return min((each for each in waits if each is not None), default=None)

    async def serve(self, claim: Claim) -> float | None:
        try:
            wait = await self.provide(claim)
        except Blocked as blocked:
            await self.status.report(claim, blocked)
            return None
        except ApiError:
            # A failed write must not freeze the status.
            await self.status.report(claim, None)
            raise
        if wait is None or claim.status:
            await self.status.report(claim, None)
        return wait

    async def provide(self, claim: Claim) -> float | None:
        sandbox = self.ledger.sandbox_of(claim)
        if sandbox is None:
            return await self.binder.bind(claim)
        await self.relabel(claim, sandbox)
        await self.drop_own_policy(claim)
        # A create that a killed controller had already sent can land beside its successor's adoption.
        await self.release(claim, [each for each in self.ledger.held_by(claim) if each.uid != sandbox.uid])
        if keys.RESERVATION in claim.labels:
            await self.binder.reserve(claim, sandbox.name)
        return None

    async def relabel(self, claim: Claim, sandbox: Sandbox) -> None:
        if sandbox.terminating or not self.blueprints.relabelling(claim, sandbox):
            return
        async with self.ledger.sandboxes.editing(sandbox.key) as newest:
            if newest is None or controller_of(newest) != controller_of(sandbox):
                raise Stale
            await self.ledger.sandboxes.patch(newest, self.blueprints.relabelling(claim, newest))

    async def drop_own_policy(self, claim: Claim) -> None:
        """Deletes the NetworkPolicy that early releases made for each claim.

        It would keep open what the template has since closed.
        """
        policy = self.ledger.policies.get(claim.beside(claim.name + POLICY_SUFFIX))
        if policy and controller_of(policy).get("uid") == claim.uid and not policy.terminating:
            await self.ledger.policies.delete(policy, if_unchanged=True)

    def deadline(self, claim: Claim) -> float | None:
        times = [seconds(claim.lifecycle.get("shutdownTime")), self.end_of_ttl(claim)]
        return min((each for each in times if each is not None), default=None)

    def end_of_ttl(self, claim: Claim) -> float | None:
        finished = seconds(claim.condition("Finished").get("lastTransitionTime"))
        ttl = claim.lifecycle.get("ttlSecondsAfterFinished")
        return None if finished is None or ttl is None else finished + int(ttl)

    async def expire(self, claim: Claim) -> None:
        """Reports the claim as expired, and in the next pass applies its shutdown policy.

        Clients are told first, and that write brings the next pass.
        """
        if await self.status.report_expired(claim):
            log.info("%s: expired", claim)
            self.events.record(claim, "ClaimExpired", "The claim has expired")
        elif (policy := self.shutdown_policy(claim)) == "Retain":
            await self.release(claim, self.ledger.held_by(claim))
        else:
            await self.ledger.claims.delete(claim, if_unchanged=True, foreground=policy == "DeleteForeground")

    def shutdown_policy(self, claim: Claim) -> str:
        return str(claim.lifecycle.get("shutdownPolicy", "Retain"))

    async def release(self, claim: Claim, sandboxes: list[Sandbox]) -> None:
        """Deletes these sandboxes of the claim. A used sandbox never returns to a pool."""
        for sandbox in sandboxes:
            if not sandbox.terminating:
                await self.ledger.claims.confirm(claim)
                await self.ledger.sandboxes.delete(sandbox, if_unchanged=True)
                log.info("%s: deleted %s", claim, sandbox)
