"""Bugs in taking pods back, and in deleting sandboxes."""

from typing import Any

from typing_extensions import override

from ...opensandbox.ledger import PodLedger
from ...opensandbox.objects import BatchSandbox, Pod, Pool
from ...opensandbox.recycling import Recycler
from ...opensandbox.releases import Releaser
from ...runtime.objects import Json, Key, KubeObject, Resource
from ...runtime.podmaker import PodMaker
from ...runtime.store import Store
from ..registry import mutant


@mutant("reuses-pods-under-delete", caught_by=["release-delete", "release-by-client"])
class ReusesPodsUnderDelete(Recycler):
    """A used pod goes back to idle though the strategy is Delete."""

    @override
    def is_reusable(self, pool: Pool | None, pod: Pod) -> bool:
        return pool is not None and not pod.dead


@mutant("deletes-pods-under-noop", caught_by=["release-noop", "release-by-client-noop"])
class DeletesPodsUnderNoop(Recycler):
    """A returned pod is deleted though the strategy is Noop."""

    @override
    def is_reusable(self, pool: Pool | None, pod: Pod) -> bool:
        return False


@mutant("ignores-release-requests", caught_by=["release-by-client"])
class IgnoresReleaseRequests(Releaser):
    """A pod that a client lists in alloc-release is never taken back."""

    @override
    def due(self, pool: Key, sandbox: BatchSandbox) -> list[str]:
        due = super().due(pool, sandbox)
        return (
            due if sandbox.terminating else [name for name in due if name not in sandbox.allocation.requested]
        )


@mutant("releases-pods-of-others", caught_by=["release-of-foreign-pod"])
class ReleasesPodsOfOthers(Releaser):
    """A pod listed in alloc-release is recycled even if another sandbox holds it."""

    @override
    def due(self, pool: Key, sandbox: BatchSandbox) -> list[str]:
        foreign = sandbox.allocation.requested.difference(
            sandbox.allocation.granted, sandbox.allocation.released
        )
        return [*super().due(pool, sandbox), *foreign]

    @override
    def may_touch(self, sandbox: BatchSandbox, pod: Pod) -> bool:
        return True


@mutant("records-release-before-recycling", caught_by=["release-delete-refused"])
class RecordsReleaseBeforeRecycling(Releaser):
    """alloc-released is written first, so a pod whose deletion fails is handed on."""

    @override
    async def take_back(self, pool: Key, sandbox: BatchSandbox, names: list[str]) -> None:
        await self.record(sandbox, names)
        pods = [pod for name in names if (pod := self.ledger.pod(sandbox, name))]
        for pod in pods:
            self.ledger.note_recycled(pod)
        await self.reclaim(pool, pods)


@mutant("never-clears-finalizer", caught_by=["delete-pooled-sandbox"])
class NeverClearsFinalizer(Releaser):
    """A deleted sandbox returns its pods but keeps its finalizer."""

    @override
    def may_let_go(self, sandbox: BatchSandbox, released: list[str]) -> bool:
        return False


@mutant("finalizer-needs-a-last-release", caught_by=["delete-after-full-release"])
class FinalizerNeedsALastRelease(Releaser):
    """A sandbox that has already released everything hangs in Terminating."""

    @override
    def may_let_go(self, sandbox: BatchSandbox, released: list[str]) -> bool:
        return bool(released) and super().may_let_go(sandbox, released)


@mutant("finalizer-needs-the-pool", caught_by=["delete-after-pool"])
class FinalizerNeedsThePool(Releaser):
    """A sandbox whose pool went first hangs in Terminating."""

    @override
    async def release(self, pool: Key) -> None:
        if self.ledger.pools.get(pool):
            await super().release(pool)


@mutant("clears-all-finalizers", caught_by=["delete-keeps-foreign-finalizer"])
class ClearsAllFinalizers(Releaser):
    """The finalizers of other controllers are removed along with the pool's."""

    @override
    def remaining_finalizers(self, sandbox: BatchSandbox) -> list[str]:
        return []


class PodsWithPlainOwners(Pod):
    @override
    def controller(self, resource: Resource) -> Json | None:
        uid, kind, name = self.annotations.get("owner", "//").split("/")
        return {"uid": uid, "name": name} if kind == resource.kind else None


@mutant(
    "pods-outlive-their-owner", caught_by=["delete-direct-sandbox", "delete-pool"], also=[PodsWithPlainOwners]
)
class PodsOutliveTheirOwner(PodMaker):
    """Pods name their owner in an annotation only, so they are never collected."""

    @override
    def manifest(self, owner: KubeObject, name: str, labels: Json, template: Any) -> Json:
        pod = super().manifest(owner, name, labels, template)
        note = {"owner": f"{owner.uid}/{owner.resource.kind}/{owner.name}"}
        pod["metadata"] |= {
            "ownerReferences": [],
            "annotations": pod["metadata"].get("annotations", {}) | note,
        }
        return pod


@mutant("replays-old-releases", caught_by=["release-not-replayed"])
class ReplaysOldReleases(PodLedger):
    """Finishing a release frees every pod in alloc-released again, though another may hold it by now."""

    @override
    def __init__(self, pools: Store[Pool], sandboxes: Store[BatchSandbox], pods: Store[Pod]) -> None:
        super().__init__(pools, sandboxes, pods)
        self.freed: set[str] = set()
        sandboxes.cache.subscribe(self._replay)

    def _replay(self, old: BatchSandbox | None, new: BatchSandbox | None) -> None:
        if new and new.terminating:
            self.freed.update(new.allocation.released)

    @override
    def is_idle(self, pod: Pod) -> bool:
        return (pod.name in self.freed and len(self.holders(pod)) < 2) or super().is_idle(pod)
