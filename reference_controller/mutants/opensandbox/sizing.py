"""Bugs in the number of pods that a pool keeps."""

from functools import cached_property

from typing_extensions import override

from ...opensandbox.objects import BatchSandbox, Pod, Pool
from ...opensandbox.scaler import Scaler
from ...opensandbox.sizing import Census, Sizing
from ...opensandbox.wakeups import MainWakeups
from ...runtime.objects import Json
from ..registry import mutant


@mutant("ignores-pool-max", caught_by=["pool-max"])
class IgnoresPoolMax(Pool):
    """The pool grows past poolMax."""

    @override
    def __init__(self, raw: Json) -> None:
        super().__init__(raw)
        self.spec["capacitySpec"]["poolMax"] = 2**31


@mutant("ignores-pool-min", caught_by=["pool-min"])
class IgnoresPoolMin(Pool):
    """The pool keeps only its buffer, though poolMin asks for more."""

    @override
    def __init__(self, raw: Json) -> None:
        super().__init__(raw)
        self.spec["capacitySpec"]["poolMin"] = 0


@mutant("never-refills-buffer", caught_by=["pool-refills-after-grant", "pool-refills"])
class NeverRefillsBuffer(Sizing):
    """Held pods count as buffer, so a grant is not made up for."""

    @override
    def buffer(self, pool: Pool, census: Census) -> int:
        return max(0, super().buffer(pool, census) - len(census.busy))


@mutant("keeps-no-buffer", caught_by=["pool-fills-buffer", "pool-fills-band"])
class KeepsNoBuffer(Sizing):
    """The pool creates pods only for sandboxes that wait."""

    @override
    def buffer(self, pool: Pool, census: Census) -> int:
        return 0


@mutant("never-shrinks", caught_by=["pool-shrinks"])
class NeverShrinks(Sizing):
    """Idle pods beyond the buffer are never deleted."""

    @override
    def surplus(self, pool: Pool, census: Census, target: int) -> list[Pod]:
        return []


@mutant("shrinks-by-held-pods", caught_by=["pool-shrinks-around-held-pods"])
class ShrinksByHeldPods(Sizing):
    """A pool above its target deletes held pods too."""

    @override
    def surplus(self, pool: Pool, census: Census, target: int) -> list[Pod]:
        return [*census.busy, *census.idle][: census.size - target]


@mutant("terminating-pods-escape-pool-max", caught_by=["pool-max-counts-terminating"])
class TerminatingPodsEscapePoolMax(Sizing):
    """Terminating pods do not count against poolMax."""

    @override
    def room(self, pool: Pool, census: Census) -> int:
        return super().room(pool, census) + census.terminating


@mutant("starting-pods-count-as-buffer", caught_by=["pool-does-not-churn"])
class StartingPodsCountAsBuffer(Sizing):
    """Pods that start for a waiting sandbox count as buffer, so the pool creates and deletes in a loop."""

    @override
    def spare(self, census: Census) -> int:
        return len(census.idle)


@mutant("ignores-budgets", caught_by=["scale-budget", "rollout-budget", "shrink-budget"])
class IgnoresBudgets(Sizing):
    """Any number of pods may be unavailable while the pool grows, shrinks or rolls."""

    @override
    def budget(self, pool: Pool, strategy: str, total: int) -> int:
        return 2**31


@mutant("never-rolls", caught_by=["rollout-replaces-idle-pods"])
class NeverRolls(Sizing):
    """Idle pods of an old template are not replaced."""

    @override
    def outdated(self, pool: Pool, census: Census, target: int) -> list[Pod]:
        return []


@mutant("keeps-failed-idle-pods", caught_by=["finished-idle-pod"])
class KeepsFailedIdlePods(Scaler):
    """A failed idle pod counts as buffer and is never replaced."""

    @override
    def why_unfit(self, pod: Pod, waiting: list[BatchSandbox]) -> str | None:
        return None if pod.dead else super().why_unfit(pod, waiting)


@mutant("ignores-eviction", caught_by=["evict-idle-pod"])
class IgnoresEviction(Pod):
    """The eviction label has no effect."""

    @property
    @override
    def evicted(self) -> bool:
        return False


@mutant("pod-loss-wakes-no-pool", caught_by=["pool-refills-after-deletion"])
class PodLossWakesNoPool(MainWakeups):
    """A pool does not notice that one of its pods is deleted."""

    @override
    def pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if new and not new.terminating:
            super().pod_changed(old, new)


@mutant("pool-edit-wakes-no-pool", caught_by=["pool-grows"])
class PoolEditWakesNoPool(MainWakeups):
    """A pool's new capacity is not acted on until something else changes."""

    @override
    def pool_changed(self, old: Pool | None, new: Pool | None) -> None:
        if not (old and new):
            super().pool_changed(old, new)


@mutant("pool-max-only-limits-creation", caught_by=["pool-max-lowered"])
class PoolMaxOnlyLimitsCreation(Sizing):
    """Lowering poolMax deletes nothing."""

    @override
    def target(self, pool: Pool, census: Census) -> int:
        wanted = len(census.busy) + census.demand + self.buffer(pool, census)
        return int(max(wanted, pool.spec["capacitySpec"]["poolMin"]))


@mutant("shrinks-by-ready-pods", caught_by=["shrink-takes-unready-first"])
class ShrinksByReadyPods(Sizing):
    """A shrinking pool deletes its oldest pods, and keeps those that are still starting."""

    @override
    def least_useful_first(self, pool: Pool, pods: list[Pod]) -> list[Pod]:
        return super().least_useful_first(pool, pods)[::-1]


@mutant("rolls-held-pods", caught_by=["rollout-keeps-held-pod"])
class RollsHeldPods(Sizing):
    """A new template replaces held pods too."""

    @override
    def outdated(self, pool: Pool, census: Census, target: int) -> list[Pod]:
        return [pod for pod in [*census.idle, *census.busy] if pod.revision != pool.revision]


@mutant("revision-covers-capacity", caught_by=["rollout-only-for-template"])
class RevisionCoversCapacity(Pool):
    """Any edit of a pool gives a new revision, and so replaces its idle pods."""

    @cached_property
    @override
    def revision(self) -> str:
        return f"{self.generation:016x}"


@mutant("evicts-held-pods", caught_by=["evict-held-pod"])
class EvictsHeldPods(Scaler):
    """The eviction label removes a pod even while a sandbox holds it."""

    @override
    def is_idle(self, pod: Pod) -> bool:
        return pod.evicted or super().is_idle(pod)
