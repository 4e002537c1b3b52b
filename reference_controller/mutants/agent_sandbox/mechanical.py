"""Bugs in owner references and conditions, which mutmut's mutants showed."""

from typing_extensions import override

from ...agent_sandbox.binding import Binder
from ...agent_sandbox.children import Children
from ...agent_sandbox.conditions import Blocked
from ...agent_sandbox.objects import Sandbox, SandboxPod
from ...agent_sandbox.sandbox_status import SandboxStatus
from ...runtime.cache import T
from ...runtime.objects import Json, Key, KubeObject, timestamp
from ...runtime.store import Store
from ..registry import mutant


@mutant("children-do-not-block-deletion", caught_by=["as-owner-references"])
class ChildrenDoNotBlockDeletion(Children):
    """A child's owner reference lacks blockOwnerDeletion."""

    @override
    def owner_references(self, owner: KubeObject, store: Store[T]) -> list[Json]:
        return [{**owner.reference(), "controller": True}]


@mutant("failed-pod-reads-as-starting", caught_by=["as-reasons-until-finished"])
class FailedPodReadsAsStarting(SandboxStatus):
    """Ready gives the same reason for a pod that has finished as for one that is starting."""

    @override
    def ready(self, sandbox: Sandbox, pod: SandboxPod | None) -> Json:
        return super().ready(sandbox, None if self.finished(pod) else pod)


@mutant("one-reason-for-unsuspended", caught_by=["as-reasons-through-suspension", "as-reason-pod-not-owned"])
class OneReasonForUnsuspended(SandboxStatus):
    """A suspension that is held up reads as if none had been asked for."""

    @override
    def suspended(self, sandbox: Sandbox) -> Json:
        found = super().suspended(sandbox)
        return found | {"reason": "NotSuspended"} if found["status"] == "False" else found


@mutant("restamps-edited-sandbox", caught_by=["as-condition-times"])
class RestampsEditedSandbox(SandboxStatus):
    """An edit of the spec gives every condition a new time."""

    @override
    def status(self, sandbox: Sandbox, pod: SandboxPod | None, blocked: Blocked | None) -> Json:
        status = super().status(sandbox, pod, blocked)
        if sandbox.condition("Ready").get("observedGeneration") != sandbox.generation:
            for each in status["conditions"]:
                each["lastTransitionTime"] = timestamp()
        return status


@mutant("deletes-by-name", caught_by=["as-late-delete-spares-namesake"])
class DeletesByName(Store[KubeObject]):
    """A delete carries no precondition."""

    @override
    async def delete(self, obj: KubeObject, *, if_unchanged: bool = False, foreground: bool = False) -> None:
        request = self.api.delete(self.kind.resource, obj.key, {}, foreground=foreground)
        self.record_deletion(obj, await self.write(obj.key, request))


@mutant("puts-any-reference-in-url", caught_by=["as-impossible-pool-names"])
class PutsAnyReferenceInUrl(Binder):
    """A claim's pool name goes into a URL unchecked, even one that makes the URL of something else."""

    @override
    async def require(self, store: Store[T], key: Key, reason: str) -> T:
        return store.get(key) or await store.read_live(key) or await super().require(store, key, reason)


@mutant("drops-schedulers-message", caught_by=["as-reasons-of-scheduling"])
class DropsSchedulersMessage(SandboxStatus):
    """PodScheduled gives the scheduler's reason, but not its message."""

    @override
    def scheduled(self, pod: SandboxPod | None) -> Json:
        found = super().scheduled(pod)
        return found and found | {"message": ""}
