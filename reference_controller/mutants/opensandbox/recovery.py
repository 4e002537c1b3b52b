"""Bugs that show only after a restart, a broken or late watch, or a lost reply."""

import asyncio
from collections import deque
from contextlib import suppress

from typing_extensions import override

from ...opensandbox.grants import Granter
from ...opensandbox.ledger import PodLedger
from ...opensandbox.objects import BatchSandbox, Pod, Pool
from ...opensandbox.releases import Releaser
from ...opensandbox.scaler import Scaler
from ...opensandbox.status import PoolStatus
from ...opensandbox.wakeups import MainWakeups
from ...runtime.errors import ApiError
from ...runtime.informer import Informer
from ...runtime.names import Names
from ...runtime.objects import Json, Key, KubeObject
from ...runtime.queue import WorkQueue
from ...runtime.ratelimit import RetryLimiter
from ...runtime.store import Store
from ..registry import mutant


@mutant(
    "forgets-grants-on-restart",
    caught_by=[
        "restart-keeps-grants",
        "restart-after-grant",
        "restart-keeps-pods",
        "failover-killed",
        "upgrade-grants-old-spares",
    ],
)
class ForgetsGrantsOnRestart(PodLedger):
    """Pods granted before a restart count as idle after it."""

    @override
    def __init__(self, pools: Store[Pool], sandboxes: Store[BatchSandbox], pods: Store[Pod]) -> None:
        super().__init__(pools, sandboxes, pods)
        self.forgotten = set(self._used)

    @override
    def is_idle(self, pod: Pod) -> bool:
        regranted = len(self.holders(pod)) > 1
        return (pod.key in self.forgotten and not regranted) or super().is_idle(pod)


@mutant("ignores-existing-objects", caught_by=["restart-catches-up", "restart-during-release"])
class IgnoresExistingObjects(MainWakeups):
    """What happened while the controller was down is not acted on until the next change."""

    @override
    def subscribe(self) -> None:
        queues = self.pools, self.sandboxes, self.expiries
        self.pools = self.sandboxes = self.expiries = WorkQueue("nothing", self._ignore, RetryLimiter())
        super().subscribe()
        self.pools, self.sandboxes, self.expiries = queues

    async def _ignore(self, key: Key) -> None:
        pass


@mutant("never-rewatches", caught_by=["watch-cut"])
class NeverRewatches(Informer[KubeObject]):
    """A watch that ends is not opened again."""

    @override
    async def watch(self) -> None:
        with suppress(ApiError):
            await super().watch()
        await asyncio.Event().wait()


@mutant("never-relists", caught_by=["watch-expired"])
class NeverRelists(Informer[KubeObject]):
    """After a 410 the watch resumes from the present, and what it missed stays unknown."""

    @override
    async def relist(self) -> None:
        if not self.synced.is_set():
            await super().relist()
        else:
            reply = await self.api.list(self.kind.resource)
            self.cache.position = int(reply["metadata"]["resourceVersion"])


@mutant("trusts-a-stale-cache", caught_by=["stale-pods"])
class TrustsAStaleCache(Store[KubeObject]):
    """Its own writes are unknown until the watch brings them, so a late watch makes it repeat them."""

    @override
    def record(self, reply: Json) -> KubeObject:
        if self.kind.resource.plural == "pools":
            return super().record(reply)
        return self.kind(reply)


@mutant("lost-reply-means-not-applied", caught_by=["lost-reply-create", "lost-reply-spare"])
class LostReplyMeansNotApplied(Store[KubeObject]):
    """A write whose reply is lost is taken to have failed, and a create is at once sent anew."""

    @override
    async def find_outcome(self, key: Key) -> None:
        pass

    @override
    async def create(self, body: Json) -> KubeObject:
        try:
            return await super().create(body)
        except ApiError as error:
            if error.status is not None:
                raise
        metadata = body["metadata"] | {"name": Names().generated(body["metadata"]["name"])}
        return await super().create(body | {"metadata": metadata})


@mutant("regrants-after-lost-reply", caught_by=["lost-reply-grant"], also=[LostReplyMeansNotApplied])
class RegrantsAfterLostReply(Granter):
    """A grant whose reply is lost is rolled back in memory, and its pod offered to the next sandbox."""

    @override
    async def grant(self, pool: Pool) -> None:
        for sandbox in self.slots.waiting(pool.key):
            with suppress(ApiError):
                await self.serve(pool, sandbox.key, deque(self.supply(pool)))


_ROLLED_BACK: set[Key] = set()


class IdleIfRolledBack(PodLedger):
    @override
    def is_idle(self, pod: Pod) -> bool:
        return pod.key in _ROLLED_BACK or super().is_idle(pod)


@mutant("lost-grant-stays-idle", caught_by=["lost-reply-single-grant"], also=[IdleIfRolledBack])
class LostGrantStaysIdle(Granter):
    """A pod whose grant got no reply still counts as idle, so the pool does not make up for it."""

    @override
    async def publish(self, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        try:
            await super().publish(sandbox, pods)
        except ApiError:
            _ROLLED_BACK.update(pod.key for pod in pods)
            raise


@mutant("overwrites-unseen-grant", caught_by=["stale-sandboxes"])
class OverwritesUnseenGrant(Granter):
    """A grant is written without a precondition, so a stale cache makes it replace the one before."""

    _given: frozenset[str] = frozenset()

    @override
    def is_grantable(self, pod: Pod) -> bool:
        return pod.name not in self._given and super().is_grantable(pod)

    @override
    async def publish(self, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        names = [pod.name for pod in pods]
        self._given = self._given.union(names)
        metadata = {
            "annotations": sandbox.allocation.after_grant(names),
            "finalizers": self.finalizers(sandbox),
        }
        await self.ledger.sandboxes.api.patch(BatchSandbox.resource, sandbox.key, {"metadata": metadata}, "")


@mutant("evicts-before-recovering", caught_by=["evict-held-pod-restart"])
class EvictsBeforeRecovering(Scaler):
    """The first pass after a start handles evictions before it knows which pods are held."""

    _recovered: frozenset[str] = frozenset()

    @override
    async def scale(self, pool: Pool) -> None:
        if pool.uid not in self._recovered:
            self._recovered |= {pool.uid}
            for pod in self.ledger.owned_by(pool):
                if pod.evicted:
                    await self.delete(pool, pod, "evicted")
        await super().scale(pool)


class PoolsComeByWatchOnly(Store[KubeObject]):
    @override
    def record(self, reply: Json) -> KubeObject:
        return self.kind(reply) if self.kind.resource == Pool.resource else super().record(reply)


@mutant("pool-ignores-its-status-events", caught_by=["stale-pool-status"], also=[PoolsComeByWatchOnly])
class PoolIgnoresItsStatusEvents(MainWakeups):
    """A status that equals the cached one is not written, and no pass follows when the cache catches up."""

    @override
    def pool_changed(self, old: Pool | None, new: Pool | None) -> None:
        if not (old and new and old.generation == new.generation):
            super().pool_changed(old, new)


_unanswered_releases: set[str] = set()


class RemembersUnansweredReleases(Releaser):
    @override
    async def record(self, sandbox: BatchSandbox, names: list[str]) -> None:
        try:
            await super().record(sandbox, names)
        except ApiError:
            _unanswered_releases.update(names)
            raise


@mutant(
    "unanswered-release-counts-for-good", caught_by=["lost-reply-release"], also=[RemembersUnansweredReleases]
)
class UnansweredReleaseCountsForGood(PoolStatus):
    """A pod stays in the allocated count if the write that recorded its release seemed to fail."""

    @override
    def status(self, pool: Pool) -> Json:
        status = super().status(pool)
        return status | {"allocated": status["allocated"] + len(_unanswered_releases)}
