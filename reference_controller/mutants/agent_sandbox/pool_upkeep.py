"""Bugs in bringing a pool to its size and its template."""

from collections import Counter
from typing import ClassVar

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.blueprints import Blueprints
from ...agent_sandbox.objects import Sandbox, Template, WarmPool
from ...agent_sandbox.pools import WarmPoolReconciler
from ...runtime.documents import compact
from ...runtime.errors import ApiError
from ...runtime.objects import Json
from ..registry import mutant


@mutant("shrinks-once-for-each-edit", caught_by=["as-pool-resized"])
class ShrinksOnceForEachEdit(WarmPoolReconciler):
    """One batch of ten surplus members is deleted, and the rest wait for the next edit."""

    @override
    def surplus(self, pool: WarmPool) -> list[Sandbox]:
        is_news = pool.status.get("observedGeneration") != pool.generation
        return super().surplus(pool)[:10] if is_news else []


@mutant("expects-refused-creates", caught_by=["as-pool-refused-writes"])
class ExpectsRefusedCreates(WarmPoolReconciler):
    """A create that was refused is still awaited, so the pool stays short."""

    _awaited = 0

    @override
    async def create(self, pool: WarmPool, template: Template) -> None:
        try:
            await super().create(pool, template)
        except ApiError:
            self._awaited += 1
            raise

    @override
    def shortfall(self, pool: WarmPool) -> int:
        return super().shortfall(pool) - self._awaited


@mutant("expects-needless-deletes", caught_by=["as-pool-deleted-twice"])
class ExpectsNeedlessDeletes(WarmPoolReconciler):
    """After a delete that found nothing, a pool waits for its event, and makes no more members."""

    _is_waiting = False

    @override
    async def retire(self, member: Sandbox, why: str) -> None:
        try:
            await self.ledger.sandboxes.api.delete(member.resource, member.key, {"uid": member.uid})
        except ApiError as error:
            self._is_waiting = error.status == 404

    @override
    def shortfall(self, pool: WarmPool) -> int:
        return 0 if self._is_waiting else super().shortfall(pool)


@mutant("shrinks-from-a-stale-count", caught_by=["as-pool-stale-shrink"])
class ShrinksFromAStaleCount(WarmPoolReconciler):
    """Deleted members count until the watch says otherwise, so the next pass deletes others."""

    _deleted_at: ClassVar[Counter[int]] = Counter()

    @override
    def surplus(self, pool: WarmPool) -> list[Sandbox]:
        unseen = self._deleted_at[self.ledger.sandboxes.cache.position]
        return sorted(self.living(pool), key=self.keeping_order)[max(pool.replicas - unseen, 0) :]

    @override
    async def retire(self, member: Sandbox, why: str) -> None:
        self._deleted_at[self.ledger.sandboxes.cache.position] += 1
        await self.ledger.sandboxes.delete(member)


@mutant("reports-terminating-members", caught_by=["as-pool-member-leaving"])
class ReportsTerminatingMembers(WarmPoolReconciler):
    """A member that is being deleted is counted in the status."""

    @override
    def status(self, pool: WarmPool) -> Json:
        return compact(super().status(pool) | {"replicas": len(self.ledger.members(pool))})


@mutant("counts-members-by-label", caught_by=["as-pool-member-taken"])
class CountsMembersByLabel(WarmPoolReconciler):
    """Any sandbox with the pool's label fills a place, whoever owns it."""

    @override
    def shortfall(self, pool: WarmPool) -> int:
        return pool.replicas - len(self.ledger.labelled_for(pool))


@mutant("trusts-the-hash-of-a-stray", caught_by=["as-pool-orphans-return"])
class TrustsTheHashOfAStray(Blueprints):
    """An ownerless sandbox is taken into a pool by its labels, with no look at its spec."""

    @override
    def is_stale(self, member: Sandbox, template: Template) -> bool:
        return member.labels.get(keys.REVISION) != template.revision and super().is_stale(member, template)


@mutant("only-pod-spec-makes-stale", caught_by=["as-update-volumes", "as-update-service"])
class OnlyPodSpecMakesStale(Blueprints):
    """An edit of the template's volumes or Service replaces no member."""

    @override
    def is_stale(self, member: Sandbox, template: Template) -> bool:
        return member.pod_spec != self.pod_spec(template) and super().is_stale(member, template)


@mutant("volume-label-makes-members-stale", caught_by=["as-update-metadata-only"])
class VolumeLabelMakesMembersStale(Blueprints):
    """An edit of a volume template's labels replaces the members."""

    @override
    def is_stale(self, member: Sandbox, template: Template) -> bool:
        return member.volume_templates != template.volume_templates or super().is_stale(member, template)


@mutant("strategy-is-read-once", caught_by=["as-update-service"])
class StrategyIsReadOnce(WarmPool):
    """A pool keeps the update strategy that it was created with."""

    _first: ClassVar[dict[str, bool]] = {}

    @property
    @override
    def recreates(self) -> bool:
        return self._first.setdefault(self.uid, super().recreates)
