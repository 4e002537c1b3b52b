"""What a claim reports. It is derived from the sandbox that the claim owns, so no error can erase it."""

from dataclasses import dataclass

from ..runtime.documents import compact, difference
from ..runtime.objects import Json, condition
from . import conditions
from .conditions import Blocked
from .ledger import OwnerLedger
from .objects import Claim, Sandbox


@dataclass
class ClaimStatus:
    ledger: OwnerLedger

    async def report(self, claim: Claim, blocked: Blocked | None) -> None:
        newest = self.ledger.claims.get(claim.key)
        # The pass may have written a reservation. An edit by anyone else brings another pass.
        if newest and (newest.uid, newest.generation) == (claim.uid, claim.generation):
            await self.write(newest, self.status(newest, self.ledger.sandbox_of(newest), blocked))

    async def report_expired(self, claim: Claim) -> bool:
        """Writes the expired status, and returns whether that changed anything."""
        return await self.write(claim, self.expired_status(claim))

    async def write(self, claim: Claim, status: Json) -> bool:
        if changes := difference(claim.status, status):
            await self.ledger.claims.patch(claim, {"status": changes}, "status")
        return bool(changes)

    def status(self, claim: Claim, sandbox: Sandbox | None, blocked: Blocked | None) -> Json:
        wanted = [blocked.as_condition() if blocked else self.ready(sandbox), self.finished(sandbox)]
        return compact({"conditions": conditions.stamped(claim, wanted), "sandbox": self.binding(sandbox)})

    def expired_status(self, claim: Claim) -> Json:
        # Finished stays: without it, a claim that expired by its time to live would come back to life.
        wanted = [
            condition("Ready", False, "ClaimExpired", "The claim has expired"),
            claim.condition("Finished"),
        ]
        return {"conditions": conditions.stamped(claim, wanted)}

    def binding(self, sandbox: Sandbox | None) -> Json:
        return compact({"name": sandbox.name, "podIPs": sandbox.ips}) if sandbox else {}

    def ready(self, sandbox: Sandbox | None) -> Json:
        if sandbox is None:
            return condition("Ready", False, "SandboxMissing", "The claim has no sandbox")
        if sandbox.terminating:
            return condition("Ready", False, "SandboxNotReady", "The sandbox is being deleted")
        starting = condition("Ready", False, "SandboxNotReady", "The sandbox is starting")
        return sandbox.condition("Ready") or starting

    def finished(self, sandbox: Sandbox | None) -> Json:
        return sandbox.condition("Finished") if sandbox else {}
