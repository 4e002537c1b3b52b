"""Bugs in a pool's size and status."""

from collections import Counter
from typing import ClassVar

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.objects import Sandbox, Template, WarmPool
from ...agent_sandbox.pods import Pods
from ...agent_sandbox.pools import WarmPoolReconciler
from ...runtime.documents import compact, seconds
from ...runtime.objects import Json
from ..registry import mutant


@mutant("fills-one-short", caught_by=["as-pool-fill"])
class FillsOneShort(WarmPoolReconciler):
    """The pool stops one member short."""

    @override
    def shortfall(self, pool: WarmPool) -> int:
        return super().shortfall(pool) - 1


@mutant("pool-gives-up-without-template", caught_by=["as-pool-before-template"])
class PoolGivesUpWithoutTemplate(WarmPoolReconciler):
    """A pool that has reported on its spec creates nothing more until it is edited."""

    @override
    def shortfall(self, pool: WarmPool) -> int:
        return 0 if pool.status.get("observedGeneration") == pool.generation else super().shortfall(pool)


@mutant(
    "counts-what-it-created",
    caught_by=["as-pool-refill-claimed", "as-pool-refill-deleted", "as-pool-refills"],
)
class CountsWhatItCreated(WarmPoolReconciler):
    """The pool counts its creates instead of its members, so it never refills."""

    _created: ClassVar[Counter[str]] = Counter()

    @override
    async def create(self, pool: WarmPool, template: Template) -> None:
        await super().create(pool, template)
        self._created[pool.uid] += 1

    @override
    def shortfall(self, pool: WarmPool) -> int:
        return pool.replicas - self._created[pool.uid]


@mutant("claimed-pod-keeps-pool-label", caught_by=["as-pool-refill-claimed"])
class ClaimedPodKeepsPoolLabel(Pods):
    """System labels are added to a pod but never removed, so the pool's selector matches claimed pods."""

    @override
    def system_labels(self, sandbox: Sandbox) -> Json:
        return compact(super().system_labels(sandbox))


@mutant("ignores-strays", caught_by=["as-pool-orphan"])
class IgnoresStrays(WarmPoolReconciler):
    """A member that loses its owner is replaced, and left running instead of being taken back."""

    @override
    def strays(self, pool: WarmPool) -> list[Sandbox]:
        return []


@mutant("refills-from-a-stale-count", caught_by=["as-pool-stale-cache", "as-lost-reply-spare"])
class RefillsFromAStaleCount(WarmPoolReconciler):
    """New members count only once the watch brings them, so each pass until then creates more."""

    @override
    async def fill(self, pool: WarmPool) -> None:
        if template := self.template(pool):
            for _ in range(self.shortfall(pool)):
                manifest = self.blueprints.member(pool, template, self.names.generated(pool.name))
                await self.ledger.sandboxes.api.create(Sandbox.resource, manifest)


@mutant("replaces-terminating-members", caught_by=["as-pool-terminating"])
class ReplacesTerminatingMembers(WarmPoolReconciler):
    """A member is replaced before it is gone."""

    @override
    def shortfall(self, pool: WarmPool) -> int:
        return pool.replicas - len(self.living(pool))


@mutant("shrinks-by-age-alone", caught_by=["as-pool-shrink-unready"])
class ShrinksByAgeAlone(WarmPoolReconciler):
    """A shrinking pool gives up its newest member, though an older one is unready."""

    @override
    def keeping_order(self, member: Sandbox) -> tuple[object, ...]:
        return member.created, member.name


@mutant("shrinks-oldest-first", caught_by=["as-pool-shrink-newest"])
class ShrinksOldestFirst(WarmPoolReconciler):
    """Of ready members, a shrinking pool gives up the oldest."""

    @override
    def keeping_order(self, member: Sandbox) -> tuple[object, ...]:
        return not member.ready, -(seconds(member.created) or 0)


@mutant("disowns-surplus-members", caught_by=["as-pool-shrink-unready", "as-pool-shrink-newest"])
class DisownsSurplusMembers(WarmPoolReconciler):
    """A shrinking pool lets its surplus members go without deleting them."""

    @override
    async def shrink(self, pool: WarmPool) -> None:
        disowned = {"metadata": {"ownerReferences": None, "labels": {keys.POOL_HASH: None}}}
        for member in self.surplus(pool):
            await self.ledger.sandboxes.patch(member, disowned)


@mutant("every-member-counts-as-ready", caught_by=["as-pool-status"])
class EveryMemberCountsAsReady(WarmPoolReconciler):
    """The pool reports all its members as ready."""

    @override
    def status(self, pool: WarmPool) -> Json:
        return compact(super().status(pool) | {"readyReplicas": len(self.living(pool))})


@mutant("never-writes-zero-counts", caught_by=["as-pool-status-zero"])
class NeverWritesZeroCounts(WarmPoolReconciler):
    """A count of zero is left out of the write, so the old count stays."""

    @override
    def status(self, pool: WarmPool) -> Json:
        return pool.status | super().status(pool)


@mutant("failed-create-freezes-status", caught_by=["as-pool-status-refused-creates"])
class FailedCreateFreezesStatus(WarmPoolReconciler):
    """A pass that cannot create a member ends before it writes the status."""

    @override
    async def report(self, pool: WarmPool) -> None:
        await self.fill(pool)
        await super().report(pool)


@mutant("replaces-unschedulable-members", caught_by=["as-stuck-unschedulable"])
class ReplacesUnschedulableMembers(WarmPoolReconciler):
    """A member that no node has room for is replaced like any stuck one."""

    @override
    def waits_for_a_node(self, member: Sandbox) -> bool:
        return False


@mutant("replaces-gated-members", caught_by=["as-stuck-gated"])
class ReplacesGatedMembers(WarmPoolReconciler):
    """A member behind a scheduling gate is replaced like any stuck one."""

    @override
    def waits_for_a_node(self, member: Sandbox) -> bool:
        return member.condition("PodScheduled").get("reason") == "Unschedulable"
