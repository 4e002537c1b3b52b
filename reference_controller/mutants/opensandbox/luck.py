"""Choices that are left to chance, or to an order that has nothing to do with the rule.

A choice that must stay the same from one pass to the next goes by UID, which is as good as chance.
"""

import random

from typing_extensions import override

from ...opensandbox.choice import PoolChooser
from ...opensandbox.direct import DirectPods
from ...opensandbox.objects import BatchSandbox, Pod, Pool
from ...opensandbox.sizing import Census, Sizing
from ...opensandbox.slots import Slots
from ...opensandbox.status import BatchSandboxStatus
from ..registry import mutant


@mutant("picks-pool-by-chance", caught_by=["choice-filter", "choice-least-allocated"])
class PicksPoolByChance(PoolChooser):
    """Any pool of the namespace is chosen."""

    @override
    def choose(self, sandbox: BatchSandbox) -> Pool | None:
        return min(self.candidates(sandbox), key=lambda pool: random.random(), default=None)


@mutant("shrinks-by-chance", caught_by=["shrink-takes-unready-first", "pool-shrinks-around-held-pods"])
class ShrinksByChance(Sizing):
    """A pool above its target deletes any of its pods."""

    @override
    def surplus(self, pool: Pool, census: Census, target: int) -> list[Pod]:
        return random.sample([*census.busy, *census.idle], census.size - target)


@mutant("shrinks-by-newest-pods", caught_by=["shrink-takes-unready-first", "pool-shrinks-around-held-pods"])
class ShrinksByNewestPods(Sizing):
    """A pool above its target deletes its newest pods, ready or not and held or not."""

    @override
    def surplus(self, pool: Pool, census: Census, target: int) -> list[Pod]:
        return sorted([*census.busy, *census.idle], key=lambda pod: (pod.created, pod.name))[target:]


@mutant("returns-pods-by-chance", caught_by=["scale-down-pooled", "tasks-scale-down-pooled"])
class ReturnsPodsByChance(Slots):
    """Lowering replicas returns any of the sandbox's pods."""

    @override
    def living(self, sandbox: BatchSandbox) -> list[str]:
        pods = filter(None, (self.ledger.pod(sandbox, name) for name in super().living(sandbox)))
        return [pod.name for pod in sorted(pods, key=lambda pod: pod.uid)]


@mutant("returns-newest-pods", caught_by=["scale-down-pooled"])
class ReturnsNewestPods(Slots):
    """Lowering replicas returns the newest pods, and not the last granted."""

    @override
    def living(self, sandbox: BatchSandbox) -> list[str]:
        pods = filter(None, (self.ledger.pod(sandbox, name) for name in super().living(sandbox)))
        return [pod.name for pod in sorted(pods, key=lambda pod: (pod.created, pod.name))]


@mutant("direct-scales-down-by-chance", caught_by=["scale-down-direct"])
class DirectScalesDownByChance(DirectPods):
    """Lowering replicas deletes the right number of pods, whatever their index."""

    @override
    def surplus(self, sandbox: BatchSandbox, pods: list[Pod]) -> list[Pod]:
        staying = [pod for pod in pods if not pod.terminating]
        return sorted(staying, key=lambda pod: pod.uid)[self.wanted(sandbox) :]


@mutant("endpoints-in-any-order", caught_by=["endpoints-in-order"])
class EndpointsInAnyOrder(BatchSandboxStatus):
    """Endpoints are in the order of the pods' UIDs."""

    @override
    def endpoints(self, pods: list[Pod]) -> list[str]:
        return super().endpoints(sorted(pods, key=lambda pod: pod.uid))


@mutant("endpoints-by-name", caught_by=["endpoints-in-order"])
class EndpointsByName(BatchSandboxStatus):
    """Endpoints are in the order of a list of pods, in which a-10 comes before a-2."""

    @override
    def endpoints(self, pods: list[Pod]) -> list[str]:
        return super().endpoints(sorted(pods, key=lambda pod: pod.name))


@mutant("endpoints-by-age", caught_by=["endpoints-in-order"])
class EndpointsByAge(BatchSandboxStatus):
    """Endpoints begin with the oldest pod."""

    @override
    def endpoints(self, pods: list[Pod]) -> list[str]:
        return super().endpoints(sorted(pods, key=lambda pod: pod.created))
