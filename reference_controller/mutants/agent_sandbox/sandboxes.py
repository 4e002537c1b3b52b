"""Bugs in how a sandbox keeps its pod, and what it reports of it."""

from typing_extensions import override

from ...agent_sandbox.blueprints import Blueprints
from ...agent_sandbox.conditions import Blocked
from ...agent_sandbox.objects import Claim, Sandbox, SandboxPod
from ...agent_sandbox.pods import Pods
from ...agent_sandbox.sandbox_status import SandboxStatus
from ...agent_sandbox.sandboxes import SandboxReconciler
from ...runtime.objects import Json, condition
from ..registry import mutant


@mutant("drops-pod-annotations", caught_by=["as-sandbox-pod"])
class DropsPodAnnotations(Pods):
    """The pod gets the labels of the pod template, but not its annotations."""

    @override
    def propagated(self, sandbox: Sandbox, field: str) -> Json:
        return super().propagated(sandbox, field) if field == "labels" else {}


@mutant("keeps-removed-pod-metadata", caught_by=["as-sandbox-metadata-edit"])
class KeepsRemovedPodMetadata(Pods):
    """A label or annotation that leaves the pod template stays on the pod."""

    @override
    def kept(self, present: Json, propagated_before: str) -> Json:
        return present


@mutant("rebuilds-pod-on-edit", caught_by=["as-sandbox-spec-edit"])
class RebuildsPodOnEdit(Pods):
    """A new image in the pod template replaces the running pod."""

    @override
    async def update(self, sandbox: Sandbox, pod: SandboxPod) -> None:
        if pod.spec["containers"][0]["image"] != sandbox.pod_spec["containers"][0]["image"]:
            await self.stop(sandbox)
        else:
            await super().update(sandbox, pod)


@mutant("deleted-pod-stays-gone", caught_by=["as-sandbox-pod-deleted"])
class DeletedPodStaysGone(Pods):
    """A sandbox that once had a pod reports it missing, and makes no other."""

    @override
    async def start(self, sandbox: Sandbox) -> SandboxPod:
        if sandbox.status:
            raise Blocked("ReconcilerError", "The pod was not found")
        return await super().start(sandbox)


@mutant("omits-node-name", caught_by=["as-sandbox-status"])
class OmitsNodeName(SandboxStatus):
    """The status does not say where the pod runs."""

    @override
    def pod_fields(self, sandbox: Sandbox, pod: SandboxPod | None) -> Json:
        return super().pod_fields(sandbox, pod) | {"nodeName": None}


@mutant("running-pod-serves", caught_by=["as-sandbox-unready"])
class RunningPodServes(SandboxStatus):
    """A running pod counts as ready, whatever its probes say."""

    @override
    def serves(self, pod: SandboxPod) -> bool:
        return pod.phase == "Running" and bool(pod.ips)


@mutant("ready-survives-a-drain", caught_by=["as-sandbox-drained"])
class ReadySurvivesADrain(SandboxStatus):
    """The status is left as it was until the next pod has an address."""

    @override
    def status(self, sandbox: Sandbox, pod: SandboxPod | None, blocked: Blocked | None) -> Json:
        if sandbox.ips and not (pod and pod.ips):
            return sandbox.status
        return super().status(sandbox, pod, blocked)


@mutant("hides-scheduling-trouble", caught_by=["as-sandbox-unschedulable"])
class HidesSchedulingTrouble(SandboxStatus):
    """PodScheduled is copied only when it is True."""

    @override
    def scheduled(self, pod: SandboxPod | None) -> Json:
        return super().scheduled(pod) if pod and pod.node else {}


@mutant("never-finishes", caught_by=["as-sandbox-finished"])
class NeverFinishes(SandboxStatus):
    """A pod that has ended is reported like one that is not ready yet."""

    @override
    def finished(self, pod: SandboxPod | None) -> Json:
        return {}


@mutant("suspended-before-pod-is-gone", caught_by=["as-suspend"])
class SuspendedBeforePodIsGone(SandboxStatus):
    """Suspended turns True while the pod is still terminating."""

    @override
    def suspended(self, sandbox: Sandbox) -> Json:
        if sandbox.suspended:
            return condition("Suspended", True, "PodTerminated", "The pod is gone")
        return super().suspended(sandbox)


@mutant("suspension-deletes-volumes", caught_by=["as-resume"])
class SuspensionDeletesVolumes(SandboxReconciler):
    """Suspending deletes the volumes with the pod, so the sandbox resumes on empty ones."""

    @override
    async def suspend(self, sandbox: Sandbox) -> None:
        await self.pods.stop(sandbox)
        for template in sandbox.volume_templates:
            volume = self.ledger.volumes.get(sandbox.beside(self.volumes.claim_name(sandbox, template)))
            await self.pods.children.remove(self.ledger.volumes, sandbox, volume)


@mutant("claim-undoes-suspension", caught_by=["as-suspend-claimed"])
class ClaimUndoesSuspension(Blueprints):
    """A claim keeps resetting its sandbox to Running."""

    @override
    def relabelling(self, claim: Claim, sandbox: Sandbox) -> Json:
        if sandbox.suspended:
            return {"spec": {"operatingMode": "Running"}}
        return super().relabelling(claim, sandbox)
