"""Bugs that show when a watch lags, a reply is lost or the controller restarts."""

from functools import cached_property
from typing import ClassVar

from typing_extensions import override

from ...kruise_agents import keys
from ...kruise_agents.objects import PhasedSandbox, SandboxSet, SetClaim
from ...kruise_agents.sets import SetReconciler
from ...kruise_agents.taking import Taker
from ...runtime.cache import Index
from ...runtime.errors import ApiError
from ...runtime.objects import Key, KubeObject
from ...runtime.store import Store
from .. import watches
from ..registry import mutant


@mutant("ka-resumes-an-expired-watch", caught_by=["ka-watch-expired"])
class KruiseResumesAnExpiredWatch(watches.ResumesExpired):
    pass


@mutant("ka-watches-only-once", caught_by=["ka-watch-cut"])
class KruiseWatchesOnlyOnce(watches.WatchesOnce):
    pass


@mutant("ka-lost-reply-means-not-applied", caught_by=["ka-lost-reply-spare"])
class KruiseLostReplyMeansNotApplied(Store[KubeObject]):
    """A write whose reply is lost is not read back."""

    @override
    async def find_outcome(self, key: Key) -> None:
        pass


@mutant("lost-reply-takes-another", caught_by=["ka-lost-reply-grant", "ka-claim-lost-reply"])
class LostReplyTakesAnother(Taker):
    """When the claiming write fails, the next member is tried at once."""

    @override
    async def take(self, claim: SetClaim, pool: SandboxSet) -> bool:
        try:
            return await super().take(claim, pool)
        except ApiError:
            return await super().take(claim, pool)


@mutant("ka-refills-from-a-stale-count", caught_by=["ka-stale-spares"])
class KruiseRefillsFromAStaleCount(SetReconciler):
    """New members count only once the watch has shown them."""

    @override
    async def fill(self, pool: SandboxSet) -> None:
        for _ in range(self.shortfall(pool)):
            await self.ledger.sandboxes.api.create(PhasedSandbox.resource, self.blueprints.member(pool))


class ClaimsUnseen(Taker):
    """Claims a member by name, and leaves it to the watch to tell the rest of the controller."""

    _served: ClassVar[set[str]] = set()

    @override
    async def take(self, claim: SetClaim, pool: SandboxSet) -> bool:
        if claim.uid not in self._served:
            self._served.add(claim.uid)
            await super().take(claim, pool)
        return False

    @override
    async def hand_over(self, claim: SetClaim, member: PhasedSandbox) -> None:
        await self.ledger.sandboxes.api.patch(
            member.resource, member.key, self.blueprints.claiming(claim, [])
        )


@mutant("claiming-is-unguarded", caught_by=["ka-stale-grants", "ka-grant-overlap"])
class ClaimingIsUnguarded(ClaimsUnseen):
    """A member is claimed whatever has become of it since it was chosen."""

    @override
    def is_fit(self, member: PhasedSandbox) -> bool:
        return True


@mutant("shrinks-from-a-stale-cache", caught_by=["ka-shrink-stale"], also=[ClaimsUnseen])
class ShrinksFromAStaleCache(SetReconciler):
    """A set deletes a member by name, though its cache may not show yet that a claim has taken it."""

    @override
    def unpicked(self, pool: SandboxSet) -> list[PhasedSandbox]:
        return self.members(pool)

    @override
    async def delete(self, member: PhasedSandbox, why: str) -> None:
        await self.ledger.sandboxes.delete(member)


@mutant("grants-are-only-remembered", caught_by=["ka-restart-keeps-pods", "ka-failover-killed"])
class GrantsAreOnlyRemembered(Taker):
    """Which sandboxes are taken is kept in memory, so a new process offers them again."""

    _taken: ClassVar[set[str]] = set()

    @cached_property
    def _labelled(self) -> Index[PhasedSandbox]:
        return self.ledger.sandboxes.cache.index(lambda each: [each.beside(each.labels.get(keys.POOL, ""))])

    @override
    def candidates(self, pool: SandboxSet) -> list[PhasedSandbox]:
        return [each for each in self._labelled(pool.key) if each.ready and each.uid not in self._taken]

    @override
    async def hand_over(self, claim: SetClaim, member: PhasedSandbox) -> None:
        self._taken.add(member.uid)
        await super().hand_over(claim, member)
