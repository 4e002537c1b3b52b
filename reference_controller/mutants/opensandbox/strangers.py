"""Bugs that harm, or use, what belongs to others."""

from typing import Any

from typing_extensions import override

from ...opensandbox import keys
from ...opensandbox.direct import DirectPods
from ...opensandbox.grants import Granter
from ...opensandbox.ledger import PodLedger
from ...opensandbox.objects import BatchSandbox, Pod, Pool, Snapshot
from ...opensandbox.pausing import Pauser
from ...opensandbox.status import BatchSandboxStatus
from ...runtime.objects import KubeObject
from ..registry import mutant


@mutant("grant-replaces-finalizers", caught_by=["strangers-metadata-survives"])
class GrantReplacesFinalizers(Granter):
    """The grant writes the pool's finalizer in place of those that are there."""

    @override
    def finalizers(self, sandbox: BatchSandbox) -> list[str]:
        return [keys.POOL_FINALIZER]


@mutant("grant-writes-stale-finalizers", caught_by=["strangers-finalizer-unseen"])
class GrantWritesStaleFinalizers(Granter):
    """The grant writes the cached finalizers without a precondition."""

    @override
    async def publish(self, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        annotations = sandbox.allocation.after_grant([pod.name for pod in pods])
        patch = {"metadata": {"annotations": annotations, "finalizers": self.finalizers(sandbox)}}
        store = self.ledger.sandboxes
        store.record(await store.api.patch(sandbox.resource, sandbox.key, patch, ""))


@mutant("deletes-pod-in-the-way", caught_by=["strangers-pod-in-the-way"])
class DeletesPodInTheWay(DirectPods):
    """Whatever pod has the name of a missing one is deleted as a leftover."""

    @override
    async def fill(self, sandbox: BatchSandbox, present: set[int | None]) -> None:
        for index in set(range(self.wanted(sandbox))) - present:
            if (pod := self.ledger.pod(sandbox, self.pod_name(sandbox, index))) and not pod.terminating:
                await self.delete(sandbox, pod)
        await super().fill(sandbox, present)


@mutant("pool-owns-by-label", caught_by=["orphans-left-alone"])
class PoolOwnsByLabel(PodLedger):
    """A pod belongs to the pool whose name it carries, whoever owns it."""

    @override
    def __init__(self, *stores: Any) -> None:
        super().__init__(*stores)
        self._labelled = self.pods.cache.index(lambda pod: [pod.beside(pod.labels.get(keys.POOL_NAME, ""))])

    @override
    def owned_by(self, owner: KubeObject) -> list[Pod]:
        return self._labelled(owner.key) if isinstance(owner, Pool) else super().owned_by(owner)


@mutant("deletes-any-snapshot-of-its-name", caught_by=["strangers-snapshot-kept"])
class DeletesAnySnapshotOfItsName(Pauser):
    """A client's finished snapshot is deleted as the leftover of a pause, since it has that name."""

    @override
    def spent_snapshot(self, sandbox: BatchSandbox) -> Snapshot | None:
        snapshot = self.snapshots.get(self.snapshot_key(sandbox))
        return snapshot if snapshot and self.is_saved(snapshot) else None


@mutant("sandbox-owns-by-label", caught_by=["labels-stripped"])
class SandboxOwnsByLabel(BatchSandboxStatus):
    """A direct pod counts only while it has its sandbox's label."""

    @override
    def pods(self, sandbox: BatchSandbox) -> list[Pod]:
        return [pod for pod in super().pods(sandbox) if sandbox.pooled or keys.SANDBOX_NAME in pod.labels]


@mutant("vanished-holder-leaves-idle-pod", caught_by=["release-after-forced-deletion"])
class VanishedHolderLeavesIdlePod(PodLedger):
    """The pod of a sandbox that goes without its finalizer is idle at once, unrecycled."""

    @override
    def is_used(self, pod: Pod) -> bool:
        return pod.restarting
