"""Bugs in the pods of a sandbox that has no pool."""

import asyncio
from collections.abc import Iterable, Iterator
from typing import Any

from typing_extensions import override

from ...opensandbox.direct import DirectPods
from ...opensandbox.expiry import Expiry
from ...opensandbox.objects import BatchSandbox
from ...runtime.objects import Json, Key
from ...runtime.podmaker import PodMaker
from ..registry import mutant


@mutant("creates-one-pod-only", caught_by=["direct-pod-per-replica", "direct-scale-up"])
class CreatesOnePodOnly(DirectPods):
    """A direct sandbox gets one pod, however many replicas it asks for."""

    @override
    def wanted(self, sandbox: BatchSandbox) -> int:
        return min(1, super().wanted(sandbox))


@mutant("never-recreates-direct-pod", caught_by=["direct-pod-recreated"])
class NeverRecreatesDirectPod(DirectPods):
    """Each index is created once, so a deleted pod does not come back."""

    _created: frozenset[tuple[str, int]] = frozenset()

    @override
    async def create(self, sandbox: BatchSandbox, index: int) -> bool:
        if (sandbox.uid, index) not in self._created and await super().create(sandbox, index):
            self._created |= {(sandbox.uid, index)}
        return True


@mutant("omits-pod-labels", caught_by=["direct-pod-names"])
class OmitsPodLabels(DirectPods):
    """Direct pods lack the labels for their sandbox and index."""

    @override
    def labels(self, sandbox: BatchSandbox, index: int) -> Json:
        return {}


@mutant("ignores-shard-patches", caught_by=["shard-patches"])
class IgnoresShardPatches(DirectPods):
    """Every pod is made from the unpatched template."""

    @override
    def patches(self, sandbox: BatchSandbox, index: int) -> Iterator[Any]:
        return iter(())


@mutant("drops-template-metadata", caught_by=["direct-pod-template", "pool-fills-buffer"])
class DropsTemplateMetadata(PodMaker):
    """Pods lack the labels and annotations of their template."""

    @override
    def patched(self, template: Any, patches: Iterable[Any]) -> Any:
        return super().patched(template, [*patches, {"metadata": None}])


@mutant(
    "waits-for-expected-pod",
    caught_by=["direct-create-refused", "unseen-direct-pod", "recreated-direct-sandbox"],
)
class WaitsForExpectedPod(DirectPods):
    """A pod is noted by name as on its way before it is created, and the note never runs out."""

    _expected: frozenset[str] = frozenset()

    @override
    async def create(self, sandbox: BatchSandbox, index: int) -> bool:
        name = self.pod_name(sandbox, index)
        if name in self._expected:
            return False
        self._expected |= {name}
        return await super().create(sandbox, index)


@mutant("shard-patch-cannot-remove", caught_by=["shard-patch-removes"])
class ShardPatchCannotRemove(DirectPods):
    """A null in a shard patch removes nothing."""

    @override
    def patches(self, sandbox: BatchSandbox, index: int) -> Iterator[Any]:
        return map(self._without_nulls, super().patches(sandbox, index))

    def _without_nulls(self, patch: Any) -> Any:
        if not isinstance(patch, dict):
            return patch
        return {key: self._without_nulls(value) for key, value in patch.items() if value is not None}


class SlowExpiry(Expiry):
    @override
    async def reconcile(self, key: Key) -> None:
        await asyncio.sleep(0.5)
        await super().reconcile(key)


@mutant("creates-pods-though-expired", caught_by=["expired-on-arrival"], also=[SlowExpiry])
class CreatesPodsThoughExpired(DirectPods):
    """A sandbox that has expired already still gets its pods before it is deleted."""

    @override
    async def sync(self, sandbox: BatchSandbox) -> None:
        if not sandbox.terminating:
            await self.fill(sandbox, {pod.index for pod in self.ledger.owned_by(sandbox)})
