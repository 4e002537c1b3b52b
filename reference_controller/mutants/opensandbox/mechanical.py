"""Bugs in shard patches, owner references, conditions and quantities, which mutmut's mutants showed."""

import json
from collections.abc import Iterable
from typing import Any

from typing_extensions import override

from ...opensandbox.expiry import Expiry
from ...opensandbox.fit import Fit
from ...opensandbox.objects import BatchSandbox, Pod
from ...opensandbox.pausing import Pauser
from ...opensandbox.status import BatchSandboxStatus
from ...runtime.objects import Json, KubeObject, timestamp
from ...runtime.podmaker import PodMaker
from ..registry import mutant


@mutant("shard-patch-replaces-lists", caught_by=["shard-merges-container-lists", "shard-merges-pod-lists"])
class ShardPatchReplacesLists(PodMaker):
    """Only the containers are merged by name. Any other list of a patch replaces the template's."""

    @override
    def patched(self, template: Any, patches: Iterable[Any]) -> Any:
        for patch in patches:
            template = super().patched(template, [self._clearing(patch), patch])
        return template

    def _clearing(self, patch: Json) -> Json:
        cleared: Json = {}
        for field, value in patch.items():
            if field == "containers":
                cleared[field] = [{"name": each["name"], **self._clearing(each)} for each in value]
            elif isinstance(value, dict | list):
                cleared[field] = self._clearing(value) if isinstance(value, dict) else None
        return cleared


@mutant("shard-patch-ignores-directives", caught_by=["shard-directives-on-lists", "shard-directives-on-maps"])
class ShardPatchIgnoresDirectives(PodMaker):
    """Keys that begin with $ are dropped from a shard patch."""

    @override
    def patched(self, template: Any, patches: Iterable[Any]) -> Any:
        return super().patched(template, map(self._plain, patches))

    def _plain(self, patch: Any) -> Any:
        if isinstance(patch, dict):
            return {key: self._plain(value) for key, value in patch.items() if not key.startswith("$")}
        return list(filter(None, map(self._plain, patch))) if isinstance(patch, list) else patch


@mutant("skips-bad-shard-patch", caught_by=["shard-patch-mended"])
class SkipsBadShardPatch(PodMaker):
    """A patch that cannot be applied is left out, and the pod runs without it."""

    @override
    def patched(self, template: Any, patches: Iterable[Any]) -> Any:
        try:
            return super().patched(template, patches)
        except ValueError:
            return template


@mutant("pods-do-not-block-deletion", caught_by=["owner-references-of-pods"])
class PodsDoNotBlockDeletion(PodMaker):
    """A pod's owner reference lacks blockOwnerDeletion."""

    @override
    def owner_references(self, owner: KubeObject) -> list[Json]:
        return [{**owner.reference(), "controller": True}]


@mutant("snapshot-does-not-block-deletion", caught_by=["owner-references-of-pause"])
class SnapshotDoesNotBlockDeletion(Pauser):
    """A snapshot's owner reference lacks blockOwnerDeletion."""

    @override
    def new_snapshot(self, sandbox: BatchSandbox) -> Json:
        snapshot = super().new_snapshot(sandbox)
        del snapshot["metadata"]["ownerReferences"][0]["blockOwnerDeletion"]
        return snapshot


@mutant("never-progressing", caught_by=["conditions-until-ready", "conditions-through-pause"])
class NeverProgressing(BatchSandboxStatus):
    """The condition Progressing is never reported."""

    @override
    def with_pause(self, sandbox: BatchSandbox, phase: str, condition: Json) -> tuple[str, list[Json]]:
        phase, conditions = super().with_pause(sandbox, phase, condition)
        return phase, [each for each in conditions if each["type"] != "Progressing"]


@mutant("misses-bad-container-config", caught_by=["conditions-name-pod-failure"])
class MissesBadContainerConfig(BatchSandboxStatus):
    """CreateContainerConfigError does not count as a failure."""

    @override
    def failure(self, sandbox: BatchSandbox, pod: Pod) -> str | None:
        reason = super().failure(sandbox, pod)
        return None if reason == "CreateContainerConfigError" else reason


@mutant("one-shot-pod-counts-as-failed", caught_by=["conditions-of-one-shot-pod"])
class OneShotPodCountsAsFailed(BatchSandboxStatus):
    """A pod that is never to restart counts as failed before its container has ended."""

    @override
    def final_failure(self, pod: Pod) -> str | None:
        return "PodFailed" if pod.spec.get("restartPolicy") == "Never" else super().final_failure(pod)


@mutant("restamps-conditions", caught_by=["condition-keeps-time"])
class RestampsConditions(BatchSandboxStatus):
    """An edit of the spec gives every condition a new time."""

    @override
    def stamped(self, sandbox: BatchSandbox, condition: Json) -> Json:
        if sandbox.status.get("observedGeneration") == sandbox.generation:
            return super().stamped(sandbox, condition)
        return super().stamped(sandbox, condition) | {"lastTransitionTime": timestamp()}


@mutant("reads-gibibytes-as-gigabytes", caught_by=["choice-quantities"])
class ReadsGibibytesAsGigabytes(Fit):
    """A pool that offers 1Gi is taken to offer 1G."""

    @override
    def covers_requests(self, wanted: Json, offered: Json) -> bool:
        return super().covers_requests(wanted, json.loads(json.dumps(offered).replace('Gi"', 'G"')))


@mutant("expires-by-name", caught_by=["late-delete-spares-namesake"])
class ExpiresByName(Expiry):
    """An expired sandbox is deleted with no precondition."""

    @override
    async def expire(self, sandbox: BatchSandbox) -> None:
        await self.sandboxes.api.delete(sandbox.resource, sandbox.key, {})
