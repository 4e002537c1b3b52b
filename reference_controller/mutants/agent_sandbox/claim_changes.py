"""Bugs that show when a claim's pool, template or sandbox changes while it is being served."""

from typing import ClassVar

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.binding import Binder
from ...agent_sandbox.claim_status import ClaimStatus
from ...agent_sandbox.claims import ClaimReconciler
from ...agent_sandbox.conditions import Blocked
from ...agent_sandbox.objects import (
    Claim,
    Sandbox,
    SandboxPod,
    Template,
    WarmPool,
)
from ...agent_sandbox.pools import WarmPoolReconciler
from ...agent_sandbox.sandbox_status import SandboxStatus
from ...agent_sandbox.selection import Selection
from ...runtime.errors import ApiError
from ...runtime.objects import Json, Key
from ..registry import mutant


@mutant("first-pool-is-for-good", caught_by=["as-claim-repointed"])
class FirstPoolIsForGood(Claim):
    """A claim stays with the pool that it first named."""

    _first: ClassVar[dict[str, Key]] = {}

    @property
    @override
    def pool_key(self) -> Key:
        return self._first.setdefault(self.uid, super().pool_key)


@mutant("no-template-means-stale", caught_by=["as-template-deleted"])
class NoTemplateMeansStale(WarmPoolReconciler):
    """Under Recreate, members that have no template to match are deleted."""

    @override
    async def retire_unfit(self, pool: WarmPool) -> None:
        for member in self.living(pool) if pool.recreates and not self.template(pool) else []:
            await self.retire(member, "stale")
        await super().retire_unfit(pool)


@mutant("claimed-pod-follows-the-pool", caught_by=["as-claim-keeps-policy"])
class ClaimedPodFollowsThePool(ClaimReconciler):
    """A claimed sandbox is labelled for whichever template its pool names now."""

    @override
    async def relabel(self, claim: Claim, sandbox: Sandbox) -> None:
        pool = self.ledger.pools.get(claim.pool_key)
        if pool and (wanted := keys.name_hash(pool.template_key.name)) != sandbox.labels[keys.TEMPLATE_HASH]:
            sandbox = await self.ledger.sandboxes.patch(
                sandbox, {"metadata": {"labels": {keys.TEMPLATE_HASH: wanted}}}
            )
        await super().relabel(claim, sandbox)


@mutant("reservation-is-a-right", caught_by=["as-reservation-void"])
class ReservationIsARight(Selection):
    """A reserved member is adopted, whichever pool it is in."""

    @override
    def choose(self, pool: WarmPool, template: Template, reserved: str | None) -> Sandbox | None:
        named = self.ledger.sandboxes.get(pool.beside(reserved or ""))
        return named if named and named.pool_owner else super().choose(pool, template, reserved)


@mutant("waits-for-reserved-member", caught_by=["as-member-slips-away"])
class WaitsForReservedMember(Binder):
    """A claim whose reserved member is no longer in the pool gets no other."""

    @override
    async def bind(self, claim: Claim) -> float | None:
        named = self.ledger.sandboxes.get(claim.beside(claim.reservation or ""))
        if claim.reservation and not (named and named.pool_owner):
            raise Blocked("ReconcilerError", "The reserved sandbox is not there")
        return await super().bind(claim)


@mutant("failed-reservation-loses-member", caught_by=["as-claim-recreated-midway", "as-first-writes-refused"])
class FailedReservationLosesMember(Binder):
    """A member that was picked for an adoption that failed is offered to nobody again."""

    @override
    async def adopt(self, claim: Claim, pool: WarmPool, template: Template, member: Sandbox) -> None:
        try:
            await super().adopt(claim, pool, template, member)
        except ApiError:
            self.ledger.picked.add(member.key)
            raise


class TerminatingPodServes(SandboxStatus):
    @override
    def serves(self, pod: SandboxPod) -> bool:
        return super().serves(pod) or (pod.terminating and pod.phase == "Running")


@mutant("hands-out-terminating-pods", caught_by=["as-select-pod-terminating"], also=[TerminatingPodServes])
class HandsOutTerminatingPods(Selection):
    """A member counts as alive and ready until its pod has a last phase."""

    @override
    def is_dead(self, member: Sandbox) -> bool:
        pod = self.ledger.pod_of(member)
        return super().is_dead(member) and not (pod and pod.terminating and pod.phase == "Running")


@mutant("adoption-waits-for-its-echo", caught_by=["as-lag-own-adoption"])
class AdoptionWaitsForItsEcho(Binder):
    """The reply to an adoption is dropped, and the claim waits until the watch brings the same news."""

    @override
    async def hand_over(self, claim: Claim, template: Template, member: Sandbox) -> None:
        patch = self.blueprints.adoption(claim, template, member)
        await self.ledger.sandboxes.api.patch(member.resource, member.key, patch)


@mutant("cold-start-forgets-its-create", caught_by=["as-stale-cold-start"])
class ColdStartForgetsItsCreate(Binder):
    """A new sandbox is unknown until the watch brings it, and the next pass makes one under another name."""

    _tries = 0

    @override
    async def start_cold(self, claim: Claim, manifest: Json) -> None:
        self._tries += 1
        metadata = manifest["metadata"] | {"name": f"{claim.name}-{self._tries}"}
        await self.ledger.sandboxes.api.create(Sandbox.resource, manifest | {"metadata": metadata})


@mutant("terminating-sandbox-is-not-looked-at", caught_by=["as-claim-sandbox-leaving"])
class TerminatingSandboxIsNotLookedAt(ClaimStatus):
    """A claim's status stays as it was when its sandbox's deletion began."""

    @override
    def status(self, claim: Claim, sandbox: Sandbox | None, blocked: Blocked | None) -> Json:
        return claim.status if sandbox and sandbox.terminating else super().status(claim, sandbox, blocked)
