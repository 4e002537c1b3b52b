"""Bugs in lowering `replicas`."""

from collections.abc import Sequence
from functools import cached_property

from typing_extensions import override

from ...opensandbox import keys
from ...opensandbox.allocation import AllocationRecord, Annotations, format_pods
from ...opensandbox.direct import DirectPods
from ...opensandbox.objects import BatchSandbox, Pod
from ...opensandbox.slots import Slots
from ...opensandbox.status import BatchSandboxStatus
from ..registry import mutant


@mutant("direct-never-scales-down", caught_by=["scale-down-direct"])
class DirectNeverScalesDown(DirectPods):
    """Lowering replicas leaves a direct sandbox's pods in place."""

    @override
    def surplus(self, sandbox: BatchSandbox, pods: list[Pod]) -> list[Pod]:
        return []


@mutant("direct-scale-down-off-by-one", caught_by=["scale-down-direct"])
class DirectScaleDownOffByOne(DirectPods):
    """The pod whose index equals the new replica count survives."""

    @override
    def surplus(self, sandbox: BatchSandbox, pods: list[Pod]) -> list[Pod]:
        return [pod for pod in super().surplus(sandbox, pods) if pod.index != sandbox.replicas]


@mutant("direct-scale-down-recreates-all", caught_by=["scale-down-direct"])
class DirectScaleDownRecreatesAll(DirectPods):
    """Lowering replicas deletes every pod, and makes the wanted ones anew."""

    @override
    def surplus(self, sandbox: BatchSandbox, pods: list[Pod]) -> list[Pod]:
        return pods if super().surplus(sandbox, pods) else []


@mutant("creates-while-scaling-down", caught_by=["scale-down-direct-deletes-first"])
class CreatesWhileScalingDown(DirectPods):
    """Missing pods are created before the surplus ones have been deleted."""

    @override
    async def sync(self, sandbox: BatchSandbox) -> None:
        if not sandbox.ending:
            await self.fill(sandbox, {pod.index for pod in self.ledger.owned_by(sandbox)})
        await super().sync(sandbox)


@mutant("pooled-never-scales-down", caught_by=["scale-down-pooled"])
class PooledNeverScalesDown(Slots):
    """Lowering replicas returns no pod to the pool."""

    @override
    def surplus(self, sandbox: BatchSandbox) -> list[str]:
        return []


@mutant("returns-first-granted-pods", caught_by=["scale-down-pooled.delete"])
class ReturnsFirstGrantedPods(Slots):
    """Scaling down returns the first granted pods instead of the last."""

    @override
    def surplus(self, sandbox: BatchSandbox) -> list[str]:
        return self.living(sandbox)[: len(super().surplus(sandbox))]


@mutant(
    "grants-during-release",
    caught_by=["scale-down-then-up-while-recycling", "scale-up-during-client-release"],
)
class GrantsDuringRelease(Slots):
    """A sandbox that is scaled up again gets a pod while its old one is still being recycled."""

    @override
    def may_receive(self, sandbox: BatchSandbox) -> bool:
        return sandbox.allocation.readable and not sandbox.ending


@mutant("scales-down-during-release", caught_by=["scale-down-during-release"])
class ScalesDownDuringRelease(Slots):
    """A second scale-down begins while the first one's pod is still being recycled."""

    @override
    def surplus(self, sandbox: BatchSandbox) -> list[str]:
        return self.living(sandbox)[sandbox.replicas :]


@mutant("returned-pod-stays-in-status", caught_by=["scale-down-pooled.noop"])
class ReturnedPodStaysInStatus(BatchSandboxStatus):
    """A scaled-away pod that lives on stays in the sandbox's status and endpoints."""

    @override
    def pool_pod_names(self, sandbox: BatchSandbox) -> list[str]:
        return [name for name in sandbox.allocation.granted if name not in sandbox.allocation.requested]


class AppendOnlyAllocation(AllocationRecord):
    @override
    def after_grant(self, pods: Sequence[str]) -> Annotations:
        return {keys.ALLOC_STATUS: format_pods([*self.granted, *pods])}


@mutant("regranted-pod-stays-released", caught_by=["scale-down-then-same-pod"])
class RegrantedPodStaysReleased(BatchSandbox):
    """A pod granted again to the sandbox that released it stays in alloc-released, so it is not held."""

    @cached_property
    @override
    def allocation(self) -> AllocationRecord:
        return AppendOnlyAllocation(self.annotations)


@mutant("never-refills-after-scale-down", caught_by=["scale-down-then-up"])
class NeverRefillsAfterScaleDown(Slots):
    """Scaled-away pods keep their slots, so scaling up again grants nothing."""

    @override
    def filled(self, sandbox: BatchSandbox) -> int:
        return super().filled(sandbox) + len(sandbox.allocation.released)
