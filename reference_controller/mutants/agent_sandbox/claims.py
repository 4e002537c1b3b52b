"""Bugs in the life of a claim, and in what it reports."""

import asyncio

from typing_extensions import override

from ...agent_sandbox.binding import Binder
from ...agent_sandbox.blueprints import Blueprints
from ...agent_sandbox.claim_status import ClaimStatus
from ...agent_sandbox.claims import ClaimReconciler
from ...agent_sandbox.conditions import Blocked
from ...agent_sandbox.objects import Claim, Sandbox, Template, controller_of
from ...agent_sandbox.wakeups import Wakeups
from ...runtime.objects import Json
from ..registry import mutant


@mutant("always-starts-cold", caught_by=["as-claim-warm"])
class AlwaysStartsCold(Binder):
    """No member is ever adopted."""

    @override
    def may_start_warm(self, claim: Claim) -> bool:
        return False


@mutant("never-starts-cold", caught_by=["as-claim-cold"])
class NeverStartsCold(Binder):
    """A claim on an empty pool waits for a member."""

    @override
    async def start_cold(self, claim: Claim, manifest: Json) -> None:
        pass


@mutant("new-pool-wakes-no-claim", caught_by=["as-claim-waits.pool"])
class NewPoolWakesNoClaim(Wakeups):
    """A claim that found no pool is not looked at again."""

    @override
    def wake_unbound(self, claims: list[Claim]) -> None:
        super().wake_unbound([each for each in claims if _reason(each) != "WarmPoolNotFound"])


@mutant("new-template-wakes-no-claim", caught_by=["as-claim-waits.template"])
class NewTemplateWakesNoClaim(Wakeups):
    """A claim that found no template tries again only after a minute."""

    @override
    def wake_unbound(self, claims: list[Claim]) -> None:
        for claim in claims:
            delay = 60 if _reason(claim) == "TemplateNotFound" else 0
            asyncio.get_running_loop().call_later(delay, self.claims.add, claim.key)


@mutant("one-reason-for-every-obstacle", caught_by=["as-reason-missing", "as-reason-refused"])
class OneReasonForEveryObstacle(ClaimStatus):
    """A claim that cannot be served names the cause only in its message, so clients wait on."""

    @override
    def status(self, claim: Claim, sandbox: Sandbox | None, blocked: Blocked | None) -> Json:
        return super().status(claim, sandbox, blocked and Blocked("ReconcilerError", str(blocked)))


@mutant("ready-claim-is-not-revisited", caught_by=["as-claim-unready"])
class ReadyClaimIsNotRevisited(ClaimReconciler):
    """A claim that is Ready is taken to need no more work."""

    @override
    async def serve(self, claim: Claim) -> float | None:
        return None if _reason(claim) == "DependenciesReady" else await super().serve(claim)


@mutant("claim-omits-finished", caught_by=["as-claim-finished"])
class ClaimOmitsFinished(ClaimStatus):
    """Only Ready is copied from the sandbox."""

    @override
    def finished(self, sandbox: Sandbox | None) -> Json:
        return {}


@mutant("claim-reports-sandbox-generation", caught_by=["as-claim-generation"])
class ClaimReportsSandboxGeneration(ClaimStatus):
    """Ready is copied with the sandbox's observedGeneration."""

    @override
    def status(self, claim: Claim, sandbox: Sandbox | None, blocked: Blocked | None) -> Json:
        status = super().status(claim, sandbox, blocked)
        if sandbox and not blocked:
            status["conditions"][0] |= self.ready(sandbox)
        return status


@mutant("claim-keeps-first-addresses", caught_by=["as-claim-pod-deleted"])
class ClaimKeepsFirstAddresses(ClaimStatus):
    """The claim goes on reporting the addresses of its first pod."""

    @override
    def status(self, claim: Claim, sandbox: Sandbox | None, blocked: Blocked | None) -> Json:
        status = super().status(claim, sandbox, blocked)
        first = claim.status.get("sandbox", {})
        return status | {"sandbox": first} if first.get("podIPs") else status


@mutant("claim-binds-only-once", caught_by=["as-claim-sandbox-deleted"])
class ClaimBindsOnlyOnce(Binder):
    """A claim whose adopted sandbox is gone reports it missing, and gets no other."""

    @override
    async def bind(self, claim: Claim) -> float | None:
        if claim.reservation and not self.ledger.sandboxes.get(claim.beside(claim.reservation)):
            raise Blocked("SandboxMissing", "The sandbox was not found")
        return await super().bind(claim)


@mutant("claim-always-needs-its-pool", caught_by=["as-claim-pool-deleted"])
class ClaimAlwaysNeedsItsPool(ClaimReconciler):
    """The pool is looked up first, even for a claim that has its sandbox."""

    @override
    async def provide(self, claim: Claim) -> float | None:
        await self.binder.require(self.ledger.pools, claim.pool_key, "WarmPoolNotFound")
        return await super().provide(claim)


@mutant("claim-labels-need-the-pool", caught_by=["as-claim-pool-deleted-labels"])
class ClaimLabelsNeedThePool(ClaimReconciler):
    """A claim with labels turns unready once its pool is gone."""

    @override
    async def relabel(self, claim: Claim, sandbox: Sandbox) -> None:
        if claim.pod_metadata["labels"]:
            await self.binder.require(self.ledger.pools, claim.pool_key, "WarmPoolNotFound")
        await super().relabel(claim, sandbox)


@mutant("pool-stays-an-owner", caught_by=["as-claim-deleted"])
class PoolStaysAnOwner(Blueprints):
    """The pool remains a second owner of a claimed sandbox, which then outlives its claim."""

    @override
    def adoption(self, claim: Claim, template: Template, member: Sandbox) -> Json:
        patch = super().adoption(claim, template, member)
        patch["metadata"]["ownerReferences"].append(controller_of(member) | {"controller": False})
        return patch


def _reason(claim: Claim) -> str | None:
    return claim.condition("Ready").get("reason")
