"""Bugs in what counts as finished, and in expiry under trouble."""

import contextlib
from typing import ClassVar

from typing_extensions import override

from ...agent_sandbox.claim_status import ClaimStatus
from ...agent_sandbox.claims import ClaimReconciler
from ...agent_sandbox.conditions import Blocked
from ...agent_sandbox.objects import (
    Claim,
    Sandbox,
    SandboxPod,
)
from ...agent_sandbox.sandbox_status import SandboxStatus
from ...agent_sandbox.sandboxes import SandboxReconciler
from ...runtime.documents import seconds
from ...runtime.errors import ApiError
from ...runtime.objects import Json, Key, condition
from ..registry import mutant


@mutant("last-phase-means-finished", caught_by=["as-ttl-suspended", "as-ttl-drained"])
class LastPhaseMeansFinished(SandboxStatus):
    """The phase that a kubelet gives to a pod that it stops makes the sandbox Finished."""

    @override
    def finished(self, pod: SandboxPod | None) -> Json:
        if pod and pod.phase in ("Succeeded", "Failed"):
            return condition("Finished", True, f"Pod{pod.phase}", "The pod has ended")
        return {}


@mutant("crash-loop-means-finished", caught_by=["as-ttl-crash-loop"])
class CrashLoopMeansFinished(SandboxStatus):
    """A container that waits to be restarted makes the sandbox Finished."""

    @override
    def finished(self, pod: SandboxPod | None) -> Json:
        states = pod.container_states.values() if pod else ()
        if any(each.get("waiting", {}).get("reason") == "CrashLoopBackOff" for each in states):
            return condition("Finished", True, "PodFailed", "The pod keeps crashing")
        return super().finished(pod)


@mutant("shutdown-time-beats-ttl", caught_by=["as-ttl-evicted"])
class ShutdownTimeBeatsTtl(ClaimReconciler):
    """A claim with a shutdown time ignores its time to live."""

    @override
    def deadline(self, claim: Claim) -> float | None:
        return seconds(claim.lifecycle.get("shutdownTime")) or self.end_of_ttl(claim)


@mutant("ttl-beats-shutdown-time", caught_by=["as-ttl-edited"])
class TtlBeatsShutdownTime(ClaimReconciler):
    """A finished claim with a time to live ignores its shutdown time."""

    @override
    def deadline(self, claim: Claim) -> float | None:
        return self.end_of_ttl(claim) or super().deadline(claim)


@mutant("ttl-is-read-once", caught_by=["as-ttl-edited"])
class TtlIsReadOnce(ClaimReconciler):
    """A claim's time to live is read once, when it finishes, so a later edit has no effect."""

    _ends: ClassVar[dict[str, float | None]] = {}

    @override
    def end_of_ttl(self, claim: Claim) -> float | None:
        if not claim.condition("Finished"):
            return None
        return self._ends.setdefault(claim.uid, super().end_of_ttl(claim))


@mutant("finished-is-for-good", caught_by=["as-finished-cleared"])
class FinishedIsForGood(ClaimStatus):
    """A claim's Finished condition is set, but never removed."""

    @override
    def status(self, claim: Claim, sandbox: Sandbox | None, blocked: Blocked | None) -> Json:
        status = super().status(claim, sandbox, blocked)
        if not self.finished(sandbox) and (old := claim.condition("Finished")):
            status["conditions"].append(old)
        return status


@mutant("expiry-forgets-finished", caught_by=["as-finished-survives-expiry"])
class ExpiryForgetsFinished(SandboxStatus):
    """An expired sandbox no longer says how its pod ended."""

    @override
    def expired_status(self, sandbox: Sandbox) -> Json:
        present = super().expired_status(sandbox)["conditions"]
        return {"conditions": [each for each in present if each["type"] != "Finished"]}


@mutant("expiry-goes-by-status", caught_by=["as-expiry-unreported"])
class ExpiryGoesByStatus(ClaimReconciler):
    """An expired claim ends only a sandbox that its status has named."""

    _named: ClassVar[set[str | None]] = set()

    @override
    async def expire(self, claim: Claim) -> None:
        self._named.add((claim.status.get("sandbox") or {}).get("name"))
        await super().expire(claim)

    @override
    async def release(self, claim: Claim, sandboxes: list[Sandbox]) -> None:
        await super().release(claim, [each for each in sandboxes if each.name in self._named])


@mutant("failed-shutdown-is-final", caught_by=["as-expiry-refused-sandbox"])
class FailedShutdownIsFinal(SandboxReconciler):
    """An error in deleting an expired sandbox's children is dropped."""

    @override
    async def shut_down(self, sandbox: Sandbox) -> None:
        with contextlib.suppress(ApiError):
            await super().shut_down(sandbox)


@mutant("failed-release-is-final", caught_by=["as-expiry-refused-claim"])
class FailedReleaseIsFinal(ClaimReconciler):
    """An error in deleting an expired claim's sandbox is dropped."""

    @override
    async def release(self, claim: Claim, sandboxes: list[Sandbox]) -> None:
        with contextlib.suppress(ApiError):
            await super().release(claim, sandboxes)


@mutant("waiting-claim-sets-no-timer", caught_by=["as-expiry-waiting-claim"])
class WaitingClaimSetsNoTimer(ClaimReconciler):
    """A pass that finds no sandbox for a claim returns before it sets the timer."""

    @override
    async def reconcile(self, key: Key) -> float | None:
        wait, claim = await super().reconcile(key), self.ledger.claims.get(key)
        return wait if claim and self.ledger.held_by(claim) else None


@mutant("suspension-stops-the-clock", caught_by=["as-expiry-suspended"])
class SuspensionStopsTheClock(SandboxReconciler):
    """A suspended sandbox does not expire."""

    @override
    def deadline(self, sandbox: Sandbox) -> float | None:
        return None if sandbox.suspended else super().deadline(sandbox)


@mutant("claim-follows-only-flips", caught_by=["as-expiry-under-claim"])
class ClaimFollowsOnlyFlips(ClaimStatus):
    """A claim copies its sandbox's Ready when that flips, so it misses a new reason."""

    @override
    def status(self, claim: Claim, sandbox: Sandbox | None, blocked: Blocked | None) -> Json:
        is_same = claim.condition("Ready").get("status") == self.ready(sandbox)["status"]
        return claim.status if is_same else super().status(claim, sandbox, blocked)
