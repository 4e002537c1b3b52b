"""Bugs in what a claim takes, and when it completes."""

import math
from functools import cached_property
from typing import ClassVar

from typing_extensions import override

from ...kruise_agents import keys
from ...kruise_agents.blueprints import Blueprints
from ...kruise_agents.claims import ClaimReconciler
from ...kruise_agents.objects import Claim, Sandbox, SandboxSet
from ...kruise_agents.taking import Taker
from ...runtime.cache import Index
from ...runtime.objects import Json
from ..registry import mutant


@mutant("claim-takes-no-lock", caught_by=["ka-claim-warm"])
class ClaimTakesNoLock(Blueprints):
    """A claimed sandbox is not locked, so that upstream's other clients may take it too."""

    @override
    def claiming(self, claim: Claim, owners: list[Json]) -> Json:
        patch = super().claiming(claim, owners)
        del patch["metadata"]["annotations"][keys.LOCK]
        return patch


@mutant("set-is-still-an-owner", caught_by=["ka-set-deleted"])
class SetIsStillAnOwner(Taker):
    """The set stops controlling a claimed sandbox, but stays its owner."""

    @override
    def other_owners(self, member: Sandbox) -> list[Json]:
        return [each | {"controller": False} for each in member.metadata["ownerReferences"]]


@mutant("claim-owns-its-sandboxes", caught_by=["ka-claim-deleted"])
class ClaimOwnsItsSandboxes(Blueprints):
    """A claim becomes its sandboxes' owner, so they go when it does."""

    @override
    def claiming(self, claim: Claim, owners: list[Json]) -> Json:
        return super().claiming(claim, [*owners, claim.reference()])


@mutant("claim-leaves-a-receipt", caught_by=["ka-claim-deleted"])
class ClaimLeavesAReceipt(Taker):
    """Each claim gets a copy of the template, which has no owner."""

    @override
    async def hand_over(self, claim: Claim, member: Sandbox) -> None:
        await super().hand_over(claim, member)
        metadata = {"namespace": claim.namespace, "name": member.name}
        await self.ledger.templates.create(
            {"metadata": metadata, "spec": {"template": member.spec["template"]}}
        )


@mutant("claim-takes-only-one", caught_by=["ka-claim-batch", "ka-claim-timeout"])
class ClaimTakesOnlyOne(Claim):
    """A claim's replicas are not read."""

    @property
    @override
    def replicas(self) -> int:
        return 1


@mutant("takes-unready-members", caught_by=["ka-claim-unready-member"])
class TakesUnreadyMembers(Taker):
    """Any member will do."""

    @override
    def choose(self, pool: SandboxSet) -> Sandbox | None:
        return next(iter(self.ledger.members(pool)), None)


class KnowsEverySet(Taker):
    @cached_property
    def _named(self) -> Index[SandboxSet]:
        return self.ledger.sets.cache.index(lambda each: [each.name, (each.namespace,)])


@mutant("takes-from-any-set", caught_by=["ka-claim-other-set"])
class TakesFromAnySet(KnowsEverySet):
    """Every member in the namespace is a candidate."""

    @override
    def candidates(self, pool: SandboxSet) -> list[Sandbox]:
        return [member for each in self._named((pool.namespace,)) for member in self.ledger.stock(each)]


@mutant("takes-from-any-namespace", caught_by=["ka-claim-other-namespace"])
class TakesFromAnyNamespace(KnowsEverySet):
    """Members are looked up by the name of their set alone."""

    @override
    def candidates(self, pool: SandboxSet) -> list[Sandbox]:
        return [member for each in self._named(pool.name) for member in self.ledger.stock(each)]


@mutant("finds-members-by-template", caught_by=["ka-claim-template-ref"])
class FindsMembersByTemplate(Taker):
    """The set's name is looked for in the label that holds its template's."""

    @override
    def candidates(self, pool: SandboxSet) -> list[Sandbox]:
        return [each for each in super().candidates(pool) if each.labels[keys.TEMPLATE] == pool.name]


@mutant("claim-waits-for-its-set", caught_by=["ka-claim-no-set"])
class ClaimWaitsForItsSet(ClaimReconciler):
    """A claim on a missing set says nothing."""

    @override
    async def pursue(self, claim: Claim) -> float:
        return await super().pursue(claim) if await self.set_of(claim) else math.inf


@mutant("claim-never-times-out", caught_by=["ka-claim-timeout", "ka-cold-fails"])
class ClaimNeverTimesOut(ClaimReconciler):
    """A claim whose time is up stops taking sandboxes, but never says so."""

    @override
    async def complete(self, claim: Claim, reason: str, *conditions: Json) -> None:
        if reason != "TimeoutReached":
            await super().complete(claim, reason, *conditions)


@mutant("completed-claim-goes-on", caught_by=["ka-claim-no-rebind"])
class CompletedClaimGoesOn(ClaimReconciler):
    """A completed claim that is edited replaces a sandbox that has failed."""

    @override
    def is_done(self, claim: Claim) -> bool:
        return super().is_done(claim) and not (claim.annotations and self.lacking(claim))

    @override
    def count(self, claim: Claim) -> int:
        return sum(each.ready for each in self.ledger.held_by(claim))


@mutant(
    "counts-by-its-status",
    caught_by=["ka-claim-status-refused", "ka-restart-after-grant", "ka-upgrade-during-grant"],
)
class CountsByItsStatus(ClaimReconciler):
    """Each pass takes what the status says is missing, so a lost status write costs a sandbox."""

    @override
    async def acquire(self, claim: Claim, pool: SandboxSet) -> None:
        for _ in range(claim.replicas - claim.status.get("claimedReplicas", 0) - len(self.starting(claim))):
            await self.taker.take(claim, pool)


@mutant("cold-start-counts-at-once", caught_by=["ka-cold-start"])
class ColdStartCountsAtOnce(Taker):
    """A claim completes as soon as its sandbox exists."""

    @override
    def is_starting(self, sandbox: Sandbox) -> bool:
        return False


@mutant("restart-forgets-cold-starts", caught_by=["ka-cold-restart"])
class RestartForgetsColdStarts(Taker):
    """Only the process that began a cold start waits for it."""

    _begun: ClassVar[set[str]] = set()

    @override
    def cold(self, claim: Claim, pool: SandboxSet) -> Json:
        self._begun.add(claim.uid)
        return super().cold(claim, pool)

    @override
    def is_starting(self, sandbox: Sandbox) -> bool:
        return super().is_starting(sandbox) and sandbox.claim_uid in self._begun


@mutant("failed-start-is-always-kept", caught_by=["ka-cold-fails"])
class FailedStartIsAlwaysKept(Taker):
    """A failed cold start is reserved, asked or not."""

    @override
    async def give_up(self, claim: Claim, sandbox: Sandbox) -> None:
        await self.ledger.sandboxes.patch(sandbox, {"metadata": {"labels": {keys.RESERVED: "true"}}})


@mutant("failed-start-is-never-kept", caught_by=["ka-cold-reserved"])
class FailedStartIsNeverKept(Taker):
    """A failed cold start is deleted, though the claim asks to keep it."""

    @override
    async def give_up(self, claim: Claim, sandbox: Sandbox) -> None:
        await self.ledger.sandboxes.delete(sandbox)


@mutant("claims-wait-for-the-refill", caught_by=["ka-admission-grants-go-on"])
class ClaimsWaitForTheRefill(ClaimReconciler):
    """A claim is put off for as long as a member of its set has no pod."""

    @override
    async def acquire(self, claim: Claim, pool: SandboxSet) -> None:
        if all(map(self.ledger.pod_of, self.ledger.members(pool))):
            await super().acquire(claim, pool)


@mutant("claiming-keeps-its-slot", caught_by=["ka-load-steady-rate"])
class ClaimingKeepsItsSlot(Taker):
    """At most 32 sandboxes may be taken at once, and a slot is never freed."""

    _slots = 32

    @override
    async def take(self, claim: Claim, pool: SandboxSet) -> bool:
        self._slots -= 1
        return self._slots >= 0 and await super().take(claim, pool)
