"""Bugs in the pods of a sandbox that has no pool."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...opensandbox.direct import DirectPods
from ...opensandbox.objects import Sandbox
from ...runtime.objects import Json
from ...runtime.podmaker import PodMaker
from ..registry import mutant


@mutant("creates-one-pod-only", caught_by=["direct-pod-per-replica", "direct-scale-up"])
class CreatesOnePodOnly(DirectPods):
    """A direct sandbox gets one pod, however many replicas it asks for."""

    def wanted(self, sandbox: Sandbox) -> int:
        return min(1, super().wanted(sandbox))


@mutant("never-recreates-direct-pod", caught_by=["direct-pod-recreated"])
class NeverRecreatesDirectPod(DirectPods):
    """Each index is created once, so a deleted pod does not come back."""

    created: frozenset[tuple[str, int]] = frozenset()

    async def create(self, sandbox: Sandbox, index: int) -> bool:
        if (sandbox.uid, index) not in self.created and await super().create(sandbox, index):
            self.created |= {(sandbox.uid, index)}
        return True


@mutant("omits-pod-labels", caught_by=["direct-pod-names"])
class OmitsPodLabels(DirectPods):
    """Direct pods lack the labels for their sandbox and index."""

    def labels(self, sandbox: Sandbox, index: int) -> Json:
        return {}


@mutant("ignores-shard-patches", caught_by=[])
class IgnoresShardPatches(DirectPods):
    """Every pod is made from the unpatched template."""

    def patches(self, sandbox: Sandbox, index: int) -> Iterator[Any]:
        return iter(())


@mutant("drops-template-metadata", caught_by=["direct-pod-template", "pool-fills-buffer"])
class DropsTemplateMetadata(PodMaker):
    """Pods lack the labels and annotations of their template."""

    def patched(self, template: Any, patches: Iterable[Any]) -> Any:
        return super().patched(template, [*patches, {"metadata": None}])
