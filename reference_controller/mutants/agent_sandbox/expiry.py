"""Bugs in how sandboxes and claims end."""

from typing import ClassVar

from typing_extensions import override

from ...agent_sandbox.claims import ClaimReconciler
from ...agent_sandbox.objects import Claim, Sandbox
from ...agent_sandbox.sandboxes import SandboxReconciler
from ..registry import mutant


@mutant("expiry-keeps-service", caught_by=["as-expiry-retain"])
class ExpiryKeepsService(SandboxReconciler):
    """An expired sandbox loses its pod, but keeps its Service."""

    @override
    async def shut_down(self, sandbox: Sandbox) -> None:
        await self.pods.stop(sandbox)


@mutant("sandbox-is-always-retained", caught_by=["as-expiry-delete"])
class SandboxIsAlwaysRetained(SandboxReconciler):
    """A sandbox's shutdown policy is ignored."""

    @override
    def deletes_on_expiry(self, sandbox: Sandbox) -> bool:
        return False


@mutant("expiry-is-final", caught_by=["as-expiry-revived"])
class ExpiryIsFinal(SandboxReconciler):
    """A sandbox that says it has expired stays so, whatever its shutdown time."""

    @override
    def deadline(self, sandbox: Sandbox) -> float | None:
        expired = sandbox.condition("Ready").get("reason") == "SandboxExpired"
        return 0.0 if expired else super().deadline(sandbox)


@mutant("sandbox-keeps-first-deadline", caught_by=["as-expiry-postponed.sandbox"])
class SandboxKeepsFirstDeadline(SandboxReconciler):
    """A sandbox's timer is set once, and a later shutdown time does not move it."""

    _first: ClassVar[dict[str, float | None]] = {}

    @override
    def deadline(self, sandbox: Sandbox) -> float | None:
        self._first[sandbox.uid] = self._first.get(sandbox.uid) or super().deadline(sandbox)
        return self._first[sandbox.uid]


@mutant("claim-keeps-first-deadline", caught_by=["as-expiry-postponed.claim"])
class ClaimKeepsFirstDeadline(ClaimReconciler):
    """A claim's timer is set once, and a later shutdown time does not move it."""

    _first: ClassVar[dict[str, float | None]] = {}

    @override
    def deadline(self, claim: Claim) -> float | None:
        self._first[claim.uid] = self._first.get(claim.uid) or super().deadline(claim)
        return self._first[claim.uid]


@mutant("retained-claim-keeps-sandbox", caught_by=["as-claim-expiry-retain"])
class RetainedClaimKeepsSandbox(ClaimReconciler):
    """Retain is taken to cover the claim's sandbox too."""

    @override
    async def release(self, claim: Claim, sandboxes: list[Sandbox]) -> None:
        pass


@mutant("claim-is-always-retained", caught_by=["as-claim-expiry-delete"])
class ClaimIsAlwaysRetained(ClaimReconciler):
    """A claim's shutdown policy is ignored."""

    @override
    def shutdown_policy(self, claim: Claim) -> str:
        return "Retain"


@mutant("foreground-means-background", caught_by=["as-claim-expiry-foreground"])
class ForegroundMeansBackground(ClaimReconciler):
    """DeleteForeground deletes the claim without waiting for its pod."""

    @override
    def shutdown_policy(self, claim: Claim) -> str:
        return super().shutdown_policy(claim).removesuffix("Foreground")


@mutant("binds-before-checking-expiry", caught_by=["as-claim-expired-at-birth"])
class BindsBeforeCheckingExpiry(ClaimReconciler):
    """A new claim takes a member even if it has already expired."""

    @override
    def deadline(self, claim: Claim) -> float | None:
        return super().deadline(claim) if claim.status else None


@mutant("ignores-ttl", caught_by=["as-claim-ttl"])
class IgnoresTtl(ClaimReconciler):
    """A finished claim lives on past its ttlSecondsAfterFinished."""

    @override
    def end_of_ttl(self, claim: Claim) -> float | None:
        return None
