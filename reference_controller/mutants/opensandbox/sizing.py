"""Bugs in the number of pods that a pool keeps."""

from ...opensandbox.objects import Pod, Pool, Sandbox
from ...opensandbox.scaler import Scaler
from ...opensandbox.sizing import Census, Sizing
from ...runtime.objects import Json
from ..registry import mutant


@mutant("ignores-pool-max", caught_by=["pool-max"])
class IgnoresPoolMax(Pool):
    """The pool grows past poolMax."""

    def __init__(self, raw: Json) -> None:
        super().__init__(raw)
        self.spec["capacitySpec"]["poolMax"] = 2**31


@mutant("ignores-pool-min", caught_by=["pool-min"])
class IgnoresPoolMin(Pool):
    """The pool keeps only its buffer, though poolMin asks for more."""

    def __init__(self, raw: Json) -> None:
        super().__init__(raw)
        self.spec["capacitySpec"]["poolMin"] = 0


@mutant("never-refills-buffer", caught_by=["pool-refills-after-grant"])
class NeverRefillsBuffer(Sizing):
    """Held pods count as buffer, so a grant is not made up for."""

    def buffer(self, pool: Pool, census: Census) -> int:
        return max(0, super().buffer(pool, census) - len(census.busy))


@mutant("keeps-no-buffer", caught_by=["pool-fills-buffer", "pool-fills-band"])
class KeepsNoBuffer(Sizing):
    """The pool creates pods only for sandboxes that wait."""

    def buffer(self, pool: Pool, census: Census) -> int:
        return 0


@mutant("never-shrinks", caught_by=["pool-shrinks"])
class NeverShrinks(Sizing):
    """Idle pods beyond the buffer are never deleted."""

    def surplus(self, pool: Pool, census: Census, target: int) -> list[Pod]:
        return []


@mutant("shrinks-by-held-pods", caught_by=["pool-shrinks-around-held-pods"])
class ShrinksByHeldPods(Sizing):
    """A pool above its target deletes held pods too."""

    def surplus(self, pool: Pool, census: Census, target: int) -> list[Pod]:
        return [*census.busy, *census.idle][: census.size - target]


@mutant("terminating-pods-escape-pool-max", caught_by=[])
class TerminatingPodsEscapePoolMax(Sizing):
    """Terminating pods do not count against poolMax."""

    def room(self, pool: Pool, census: Census) -> int:
        return super().room(pool, census) + census.terminating


@mutant("starting-pods-count-as-buffer", caught_by=[])
class StartingPodsCountAsBuffer(Sizing):
    """Pods that start for a waiting sandbox count as buffer, so the pool creates and deletes in a loop."""

    def spare(self, census: Census) -> int:
        return len(census.idle)


@mutant("ignores-budgets", caught_by=[])
class IgnoresBudgets(Sizing):
    """Any number of pods may be unavailable while the pool grows, shrinks or rolls."""

    def budget(self, pool: Pool, strategy: str, total: int) -> int:
        return 2**31


@mutant("never-rolls", caught_by=[])
class NeverRolls(Sizing):
    """Idle pods of an old template are not replaced."""

    def outdated(self, pool: Pool, census: Census, target: int) -> list[Pod]:
        return []


@mutant("keeps-failed-idle-pods", caught_by=[])
class KeepsFailedIdlePods(Scaler):
    """A failed idle pod counts as buffer and is never replaced."""

    def why_unfit(self, pod: Pod, waiting: list[Sandbox]) -> str | None:
        return None if pod.dead else super().why_unfit(pod, waiting)


@mutant("ignores-eviction", caught_by=[])
class IgnoresEviction(Pod):
    """The eviction label has no effect."""

    @property
    def evicted(self) -> bool:
        return False
