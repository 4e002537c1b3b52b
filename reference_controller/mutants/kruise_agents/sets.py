"""Bugs in filling, shrinking and rolling a set."""

import random
from functools import cached_property
from typing import ClassVar

from typing_extensions import override

from ...kruise_agents import keys
from ...kruise_agents.blueprints import MemberBlueprints
from ...kruise_agents.objects import NamedTemplate, PhasedSandbox, SandboxSet, section
from ...kruise_agents.sandboxes import PhaseReconciler
from ...kruise_agents.sets import SetReconciler
from ...kruise_agents.wakeups import StockWakeups
from ...runtime.cache import Index
from ...runtime.objects import Json, Key
from ..registry import mutant


@mutant("members-are-not-marked-unclaimed", caught_by=["ka-set-members"])
class MembersAreNotMarkedUnclaimed(MemberBlueprints):
    """A member gets the label that says whether it is claimed only when it is."""

    @override
    def member(self, pool: SandboxSet) -> Json:
        manifest = super().member(pool)
        del manifest["metadata"]["labels"][keys.CLAIMED]
        return manifest


@mutant("every-member-counts-as-available", caught_by=["ka-set-status", "ka-set-unready-member"])
class EveryMemberCountsAsAvailable(SetReconciler):
    """The status counts starting and unready members as available."""

    @override
    def status(self, pool: SandboxSet) -> Json:
        return super().status(pool) | {"availableReplicas": len(self.members(pool))}


@mutant("growth-has-no-cap", caught_by=["ka-set-growth-cap"])
class GrowthHasNoCap(SetReconciler):
    """The scale strategy is not read."""

    @override
    def shortfall(self, pool: SandboxSet) -> int:
        return pool.replicas - len(self.members(pool))


@mutant(
    "dead-members-stay",
    caught_by=["ka-set-dead-member", "ka-node-drained", "ka-node-vanished"],
)
class DeadMembersStay(SetReconciler):
    """A member that has failed keeps its place."""

    @override
    def is_dead(self, member: PhasedSandbox) -> bool:
        return False


@mutant("unready-member-is-dead", caught_by=["ka-set-unready-member"])
class UnreadyMemberIsDead(SetReconciler):
    """A member whose pod stops being ready is replaced at once."""

    _been_ready: ClassVar[set[str]] = set()

    @override
    def is_dead(self, member: PhasedSandbox) -> bool:
        if member.ready:
            self._been_ready.add(member.uid)
        return super().is_dead(member) or (member.uid in self._been_ready and not member.ready)


@mutant(
    "ka-counts-what-it-created",
    caught_by=["ka-pool-refills", "ka-pool-refills-after-deletion"],
)
class KruiseCountsWhatItCreated(SetReconciler):
    """A set creates as many members as it asks for, once."""

    _created = 0

    @override
    def shortfall(self, pool: SandboxSet) -> int:
        return pool.replicas - self._created

    @override
    async def create(self, pool: SandboxSet) -> None:
        self._created += 1
        await super().create(pool)


@mutant("ka-shrinks-oldest-first", caught_by=["ka-shrink-unready-first", "ka-shrink-outdated-first"])
class KruiseShrinksOldestFirst(SetReconciler):
    """Age alone decides which members go."""

    @override
    def worth(self, member: PhasedSandbox, revision: str) -> tuple[object, ...]:
        return (member.created,)


@mutant("shrinks-at-random", caught_by=["ka-shrink-unready-first", "ka-shrink-outdated-first"])
class ShrinksAtRandom(SetReconciler):
    """Chance decides which members go."""

    @override
    def worth(self, member: PhasedSandbox, revision: str) -> tuple[object, ...]:
        return (random.random(),)


@mutant("ka-scale-down-is-unguarded", caught_by=["ka-shrink-late-delete"])
class KruiseScaleDownIsUnguarded(SetReconciler):
    """A member is deleted whatever has become of it since it was chosen."""

    @override
    async def delete(self, member: PhasedSandbox, why: str) -> None:
        await self.ledger.sandboxes.delete(member)


@mutant("refused-delete-strands-the-lock", caught_by=["ka-shrink-called-off"])
class RefusedDeleteStrandsTheLock(SetReconciler):
    """A member is locked before it is deleted, and stays locked if the set no longer wants it gone."""

    @override
    def is_dead(self, member: PhasedSandbox) -> bool:
        return member.finished

    @override
    async def delete(self, member: PhasedSandbox, why: str) -> None:
        locked = await self.ledger.sandboxes.patch(member, {"metadata": {"annotations": {keys.LOCK: "set"}}})
        await super().delete(locked, why)


@mutant("ka-never-rolls", caught_by=["ka-rollout", "ka-rollout-budget", "ka-settles"])
class KruiseNeverRolls(SetReconciler):
    """Old members stay until they are claimed."""

    @override
    def outdated(self, pool: SandboxSet) -> list[PhasedSandbox]:
        return []


@mutant("rolls-all-at-once", caught_by=["ka-rollout-budget"])
class RollsAllAtOnce(SetReconciler):
    """The update strategy is not read."""

    @override
    def rollout_budget(self, pool: SandboxSet) -> int:
        return pool.replicas


@mutant("budget-rounds-down", caught_by=["ka-rollout-percent"])
class BudgetRoundsDown(SetReconciler):
    """A percentage is rounded down, so a small set never rolls."""

    @override
    def rollout_budget(self, pool: SandboxSet) -> int:
        given = str(section(pool.spec, "updateStrategy").get("maxUnavailable"))
        return int(given[:-1]) * pool.replicas // 100 if given.endswith("%") else super().rollout_budget(pool)


@mutant("rolls-only-available-members", caught_by=["ka-rollout-starting"])
class RollsOnlyAvailableMembers(SetReconciler):
    """A member that never starts is never replaced, though the new template might mend it."""

    @override
    def outdated(self, pool: SandboxSet) -> list[PhasedSandbox]:
        return [each for each in super().outdated(pool) if each.available]


@mutant("template-edit-wakes-nobody", caught_by=["ka-rollout-template-ref"])
class TemplateEditWakesNobody(StockWakeups):
    """Only a template's creation is noticed."""

    @override
    def template_changed(self, template: NamedTemplate) -> None:
        now = self.ledger.templates.get(template.key)
        if now and now.generation == 1:
            super().template_changed(template)


@mutant("rolls-claimed-sandboxes", caught_by=["ka-rollout-claimed"])
class RollsClaimedSandboxes(PhaseReconciler):
    """A claimed sandbox still follows the images of its set."""

    @override
    async def reconcile(self, key: Key) -> float | None:
        sandbox = self.ledger.sandboxes.get(key)
        pool = sandbox and sandbox.claim_uid and self.ledger.home_of(sandbox)
        if sandbox and pool and (pod := self.ledger.pod_of(sandbox)):
            if images := self.pods.new_images(pod, self.ledger.template_of(pool)):
                await self.ledger.pods.patch(pod, images)
            return await super().reconcile(key) or 0.5
        return await super().reconcile(key)


@mutant("status-is-written-for-ever", caught_by=["ka-settles"])
class StatusIsWrittenForEver(SetReconciler):
    """A set writes its status every two seconds, changed or not."""

    @override
    async def reconcile(self, key: Key) -> float | None:
        await super().reconcile(key)
        if pool := self.ledger.sets.get(key):
            await self.ledger.sets.patch(pool, {"status": self.status(pool)}, "status")
        return 2


@mutant("set-counts-its-orphans", caught_by=["ka-set-orphans"])
class SetCountsItsOrphans(SetReconciler):
    """Every unclaimed sandbox with the set's label counts against its size, though no claim can take it."""

    @cached_property
    def _labelled(self) -> Index[PhasedSandbox]:
        return self.ledger.sandboxes.cache.index(lambda each: [each.beside(each.labels.get(keys.POOL, ""))])

    @override
    def shortfall(self, pool: SandboxSet) -> int:
        orphans = (not each.set_owner and not each.claim_uid for each in self._labelled(pool.key))
        return super().shortfall(pool) - sum(orphans)
