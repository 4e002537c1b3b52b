"""Bugs in what a claim takes, and when it completes."""

import math
import random
from functools import cached_property

from typing_extensions import override

from ...kruise_agents import keys
from ...kruise_agents.blueprints import MemberBlueprints
from ...kruise_agents.claims import SetClaimReconciler
from ...kruise_agents.ledger import Ledger
from ...kruise_agents.objects import PhasedSandbox, SandboxSet, SetClaim
from ...kruise_agents.sets import SetReconciler
from ...kruise_agents.taking import Taker
from ...runtime.cache import Index
from ...runtime.objects import Json
from ..registry import mutant


@mutant("claim-takes-no-lock", caught_by=["ka-claim-warm"])
class ClaimTakesNoLock(MemberBlueprints):
    """A claimed sandbox is not locked, so that upstream's other clients may take it too."""

    @override
    def claiming(self, claim: SetClaim, owners: list[Json]) -> Json:
        patch = super().claiming(claim, owners)
        del patch["metadata"]["annotations"][keys.LOCK]
        return patch


@mutant("set-is-still-an-owner", caught_by=["ka-set-deleted"])
class SetIsStillAnOwner(Taker):
    """The set stops controlling a claimed sandbox, but stays its owner."""

    @override
    def other_owners(self, member: PhasedSandbox) -> list[Json]:
        return [each | {"controller": False} for each in member.metadata["ownerReferences"]]


@mutant("claim-owns-its-sandboxes", caught_by=["ka-claim-deleted"])
class ClaimOwnsItsSandboxes(MemberBlueprints):
    """A claim becomes its sandboxes' owner, so they go when it does."""

    @override
    def claiming(self, claim: SetClaim, owners: list[Json]) -> Json:
        return super().claiming(claim, [*owners, claim.reference()])


@mutant("claim-leaves-a-receipt", caught_by=["ka-claim-deleted"])
class ClaimLeavesAReceipt(Taker):
    """Each claim gets a copy of the template, which has no owner."""

    @override
    async def hand_over(self, claim: SetClaim, member: PhasedSandbox) -> None:
        await super().hand_over(claim, member)
        metadata = {"namespace": claim.namespace, "name": member.name}
        await self.ledger.templates.create(
            {"metadata": metadata, "spec": {"template": member.spec["template"]}}
        )


@mutant("claim-takes-only-one", caught_by=["ka-claim-batch", "ka-claim-timeout"])
class ClaimTakesOnlyOne(SetClaim):
    """A claim's replicas are not read."""

    @property
    @override
    def replicas(self) -> int:
        return 1


@mutant("takes-unready-members", caught_by=["ka-claim-unready-member"])
class TakesUnreadyMembers(Taker):
    """Any member will do."""

    @override
    def choose(self, pool: SandboxSet) -> PhasedSandbox | None:
        return next(iter(self.ledger.members(pool)), None)


class KnowsEverySet(Taker):
    @cached_property
    def _named(self) -> Index[SandboxSet]:
        return self.ledger.sets.cache.index(lambda each: [each.name, (each.namespace,)])


@mutant("takes-from-any-set", caught_by=["ka-claim-other-set"])
class TakesFromAnySet(KnowsEverySet):
    """Every member in the namespace is a candidate."""

    @override
    def candidates(self, pool: SandboxSet) -> list[PhasedSandbox]:
        return [member for each in self._named((pool.namespace,)) for member in self.ledger.stock(each)]


@mutant("takes-from-any-namespace", caught_by=["ka-claim-other-namespace"])
class TakesFromAnyNamespace(KnowsEverySet):
    """Members are looked up by the name of their set alone."""

    @override
    def candidates(self, pool: SandboxSet) -> list[PhasedSandbox]:
        return [member for each in self._named(pool.name) for member in self.ledger.stock(each)]


@mutant("finds-members-by-template", caught_by=["ka-claim-template-ref"])
class FindsMembersByTemplate(Taker):
    """The set's name is looked for in the label that holds its template's."""

    @override
    def candidates(self, pool: SandboxSet) -> list[PhasedSandbox]:
        return [each for each in super().candidates(pool) if each.labels[keys.TEMPLATE] == pool.name]


@mutant("claim-waits-for-its-set", caught_by=["ka-claim-no-set"])
class ClaimWaitsForItsSet(SetClaimReconciler):
    """A claim on a missing set says nothing."""

    @override
    async def pursue(self, claim: SetClaim) -> float:
        return await super().pursue(claim) if await self.set_of(claim) else math.inf


@mutant("claim-never-times-out", caught_by=["ka-claim-timeout", "ka-cold-fails"])
class ClaimNeverTimesOut(SetClaimReconciler):
    """A claim whose time is up stops taking sandboxes, but never says so."""

    @override
    async def complete(self, claim: SetClaim, reason: str, *conditions: Json) -> None:
        if reason != "TimeoutReached":
            await super().complete(claim, reason, *conditions)


@mutant("completed-claim-goes-on", caught_by=["ka-claim-no-rebind"])
class CompletedClaimGoesOn(SetClaimReconciler):
    """A completed claim that is edited replaces a sandbox that has failed."""

    @override
    def is_done(self, claim: SetClaim) -> bool:
        return super().is_done(claim) and not (claim.annotations and self.lacking(claim))

    @override
    def count(self, claim: SetClaim) -> int:
        return sum(each.ready for each in self.ledger.held_by(claim))


@mutant(
    "counts-by-its-status",
    caught_by=["ka-claim-status-refused", "ka-restart-after-grant", "ka-upgrade-during-grant"],
)
class CountsByItsStatus(SetClaimReconciler):
    """Each pass takes what the status says is missing, so a lost status write costs a sandbox."""

    @override
    async def acquire(self, claim: SetClaim, pool: SandboxSet) -> None:
        for _ in range(claim.replicas - claim.status.get("claimedReplicas", 0) - len(self.starting(claim))):
            await self.taker.take(claim, pool)


@mutant("counts-by-the-claims-name", caught_by=["ka-claim-namesake"])
class CountsByTheClaimsName(Ledger):
    """A claim takes an earlier namesake's sandboxes for its own."""

    @cached_property
    def _named(self) -> Index[PhasedSandbox]:
        return self.sandboxes.cache.index(lambda each: [each.beside(each.labels.get(keys.CLAIM_NAME, ""))])

    @override
    def held_by(self, claim: SetClaim) -> list[PhasedSandbox]:
        return self._named(claim.key)


class KeepsLockedMembers(SetReconciler):
    @override
    def is_dead(self, member: PhasedSandbox) -> bool:
        return member.finished


@mutant("lock-is-not-read", caught_by=["ka-claim-locked-member"], also=[KeepsLockedMembers])
class LockIsNotRead(PhasedSandbox):
    """A member that someone else has locked is still offered."""

    @cached_property
    @override
    def available(self) -> bool:
        return self.ready and not self.terminating


@mutant("takes-any-revision", caught_by=["ka-claim-newest"])
class TakesAnyRevision(Taker):
    """Chance decides which member a claim gets."""

    @override
    def choose(self, pool: SandboxSet) -> PhasedSandbox | None:
        return random.choice(fit) if (fit := list(filter(self.is_fit, self.candidates(pool)))) else None


@mutant("ka-claims-wait-for-the-refill", caught_by=["ka-admission-grants-go-on"])
class KruiseClaimsWaitForTheRefill(SetClaimReconciler):
    """A claim is put off for as long as a member of its set has no pod."""

    @override
    async def acquire(self, claim: SetClaim, pool: SandboxSet) -> None:
        if all(map(self.ledger.pod_of, self.ledger.members(pool))):
            await super().acquire(claim, pool)


@mutant("claiming-keeps-its-slot", caught_by=["ka-load-steady-rate"])
class ClaimingKeepsItsSlot(Taker):
    """At most 32 sandboxes may be taken at once, and a slot is never freed."""

    _slots = 32

    @override
    async def take(self, claim: SetClaim, pool: SandboxSet) -> bool:
        self._slots -= 1
        return self._slots >= 0 and await super().take(claim, pool)
