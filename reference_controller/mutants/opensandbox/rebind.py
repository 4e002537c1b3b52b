"""Bugs in replacing a held pod that has died."""

from collections.abc import Sequence
from functools import cached_property

from typing_extensions import override

from ...opensandbox import keys
from ...opensandbox.allocation import AllocationRecord, Annotations, format_pods
from ...opensandbox.objects import BatchSandbox, Pod, Pool
from ...opensandbox.recycling import Recycler
from ...opensandbox.releases import Releaser
from ...opensandbox.scaler import Scaler
from ...opensandbox.slots import Slots
from ...opensandbox.status import PoolStatus
from ...runtime.objects import Json, Key
from ..registry import mutant


@mutant("never-rebinds", caught_by=["rebind-deleted-pod", "rebind-before-ready", "rebind-one-of-several"])
class NeverRebinds(Slots):
    """A dead pod keeps its slot, so its sandbox never gets another."""

    @override
    def is_lost(self, sandbox: BatchSandbox, name: str) -> bool:
        return False


@mutant("rebinds-only-deleted-pods", caught_by=["rebind-finished-pod"])
class RebindsOnlyDeletedPods(Slots):
    """A held pod that has failed or succeeded is not replaced."""

    @override
    def is_lost(self, sandbox: BatchSandbox, name: str) -> bool:
        pod = self.ledger.pod(sandbox, name)
        return pod is None or pod.terminating


@mutant("waits-for-terminating-pod", caught_by=["rebind-terminating-pod"])
class WaitsForTerminatingPod(Slots):
    """A terminating pod is not replaced until its object is gone."""

    @override
    def is_lost(self, sandbox: BatchSandbox, name: str) -> bool:
        pod = self.ledger.pod(sandbox, name)
        return pod is None or (pod.dead and not pod.terminating)


@mutant("replaces-unready-pods", caught_by=["rebind-keeps-unready-pod"])
class ReplacesUnreadyPods(Slots):
    """A running pod that merely loses readiness is replaced."""

    @override
    def is_lost(self, sandbox: BatchSandbox, name: str) -> bool:
        pod = self.ledger.pod(sandbox, name)
        return pod is None or not pod.ready


@mutant("rebinds-only-once", caught_by=["rebind-repeated-losses"])
class RebindsOnlyOnce(Slots):
    """All released pods but one use a slot, so a second loss is not repaired."""

    @override
    def filled(self, sandbox: BatchSandbox) -> int:
        lost = len(sandbox.allocation.granted) - super().filled(sandbox)
        return super().filled(sandbox) + max(0, lost - 1)


@mutant("released-pod-keeps-slot", caught_by=["rebind-beside-living-released-pod"])
class ReleasedPodKeepsSlot(Slots):
    """A released pod uses a slot for as long as its object exists."""

    @override
    def filled(self, sandbox: BatchSandbox) -> int:
        lingering = [name for name in sandbox.allocation.released if self.ledger.pod(sandbox, name)]
        return super().filled(sandbox) + len(lingering)


@mutant("loss-is-not-recorded", caught_by=["rebind-deleted-pod"])
class LossIsNotRecorded(Releaser):
    """A dead pod is replaced but never listed in alloc-released."""

    @override
    def due(self, pool: Key, sandbox: BatchSandbox) -> list[str]:
        due = super().due(pool, sandbox)
        return (
            due if sandbox.terminating else [name for name in due if name not in sandbox.allocation.serving]
        )


@mutant("records-loss-only-with-a-spare", caught_by=["rebind-without-idle-pod"])
class RecordsLossOnlyWithASpare(Releaser):
    """A dead pod is listed in alloc-released only if an idle pod is at hand."""

    @override
    def due(self, pool: Key, sandbox: BatchSandbox) -> list[str]:
        spare = any(map(self.ledger.is_available, self.ledger.pods_under(pool)))
        return super().due(pool, sandbox) if spare or sandbox.terminating else []


class RepeatingAllocation(AllocationRecord):
    @override
    def after_grant(self, pods: Sequence[str]) -> Annotations:
        changes = super().after_grant(pods)
        if self.released:
            changes[keys.ALLOC_RELEASED] = format_pods([*self.released, self.released[-1]])
        return changes


@mutant("records-loss-twice", caught_by=["rebind-deleted-pod"])
class RecordsLossTwice(BatchSandbox):
    """The grant of a replacement lists the lost pod in alloc-released again."""

    @cached_property
    @override
    def allocation(self) -> AllocationRecord:
        return RepeatingAllocation(self.annotations)


@mutant("counts-lost-pods-as-allocated", caught_by=["rebind-without-idle-pod"])
class CountsLostPodsAsAllocated(PoolStatus):
    """A replaced pod stays in the pool's allocated count."""

    @override
    def status(self, pool: Pool) -> Json:
        granted = sum(len(sandbox.allocation.granted) for sandbox in self.ledger.borrowers(pool.key))
        return super().status(pool) | {"allocated": granted}


@mutant("dead-pod-blocks-deletion", caught_by=["rebind-then-delete", "delete-after-pod-died"])
class DeadPodBlocksDeletion(Releaser):
    """A sandbox that has lost a pod keeps its finalizer for ever."""

    @override
    def may_let_go(self, sandbox: BatchSandbox, released: list[str]) -> bool:
        all_exist = all(self.ledger.pod(sandbox, name) for name in sandbox.allocation.granted)
        return all_exist and super().may_let_go(sandbox, released)


class KeepsDeadPods(Scaler):
    @override
    def why_unfit(self, pod: Pod, waiting: list[BatchSandbox]) -> str | None:
        return None if pod.dead else super().why_unfit(pod, waiting)


@mutant("noop-keeps-failed-pod", caught_by=["rebind-failed-pod-not-reused"], also=[KeepsDeadPods])
class NoopKeepsFailedPod(Recycler):
    """Under Noop, a failed pod goes back into the pool and stays there."""

    @override
    def is_reusable(self, pool: Pool | None, pod: Pod) -> bool:
        return pool is not None and pool.recycle_strategy == "Noop"
