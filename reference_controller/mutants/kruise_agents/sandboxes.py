"""Bugs in starting a sandbox, reporting on it and ending it."""

from typing import ClassVar

from typing_extensions import override

from ...kruise_agents.ledger import Ledger
from ...kruise_agents.objects import OwnedPod, PhasedSandbox, Templated, section
from ...kruise_agents.pods import PodKeeper
from ...kruise_agents.sandbox_status import PhaseStatus
from ...kruise_agents.sandboxes import PhaseReconciler
from ...runtime.errors import ApiError
from ...runtime.objects import Json, Key, KubeObject, condition
from ..registry import mutant


@mutant("reports-no-pod-uid", caught_by=["ka-sandbox-runs"])
class ReportsNoPodUid(PhaseStatus):
    """The status gives the pod's address, but not which pod that is."""

    @override
    def whereabouts(self, pod: OwnedPod | None) -> Json:
        return super().whereabouts(pod) | {"podInfo": {"podIP": pod.ip} if pod and pod.ip else None}


@mutant("reads-only-inline-templates", caught_by=["ka-sandbox-template-ref", "ka-set-template-ref"])
class ReadsOnlyInlineTemplates(Ledger):
    """A template that is only named is never looked up."""

    @override
    def template_of(self, obj: Templated) -> Json:
        return section(obj.spec, "template")


@mutant("pod-lacks-its-volumes", caught_by=["ka-sandbox-volumes"])
class PodLacksItsVolumes(PodKeeper):
    """The volumes are made, but the pod does not use them."""

    @override
    def manifest(self, sandbox: PhasedSandbox, template: Json) -> Json:
        return super().manifest(sandbox, template) | {"spec": template["spec"]}


@mutant("pending-is-not-reported", caught_by=["ka-sandbox-pending"])
class PendingIsNotReported(PhaseStatus):
    """Nothing is written until the pod runs."""

    @override
    async def write(self, sandbox: PhasedSandbox, phase: str, *conditions: Json, **fields: object) -> None:
        if phase != "Pending":
            await super().write(sandbox, phase, *conditions, **fields)


@mutant("running-means-ready", caught_by=["ka-sandbox-readiness"])
class RunningMeansReady(PhaseStatus):
    """A pod that runs counts as ready, whatever its probes say."""

    @override
    def is_ready(self, pod: OwnedPod | None) -> bool:
        return pod is not None


@mutant("refused-pod-is-unexplained", caught_by=["ka-sandbox-create-refused"])
class RefusedPodIsUnexplained(PhaseReconciler):
    """A sandbox whose pod is refused says only Pending."""

    @override
    async def explain(self, sandbox: PhasedSandbox, phase: str, error: ApiError) -> None:
        await self.status.write(sandbox, phase)


@mutant("lost-pod-is-replaced", caught_by=["ka-sandbox-ends.is-deleted", "ka-claim-no-rebind"])
class LostPodIsReplaced(PhaseReconciler):
    """A sandbox that loses its pod starts an empty one, and its user is not told."""

    @override
    async def end(self, sandbox: PhasedSandbox, pod: OwnedPod | None) -> None:
        await self.status.write(sandbox, "Pending")


@mutant("every-end-is-a-failure", caught_by=["ka-sandbox-ends.runs-to-completion"])
class EveryEndIsAFailure(PhaseReconciler):
    """A pod that succeeds leaves its sandbox Failed."""

    @override
    async def end(self, sandbox: PhasedSandbox, pod: OwnedPod | None) -> None:
        await super().end(sandbox, None)


@mutant("edit-revives-a-failed-sandbox", caught_by=["ka-sandbox-ends.fails"])
class EditRevivesAFailedSandbox(PhaseReconciler):
    """A failed sandbox goes back to Pending once it has an annotation."""

    @override
    async def reconcile(self, key: Key) -> float | None:
        sandbox = self.ledger.sandboxes.get(key)
        if sandbox and sandbox.finished and sandbox.annotations:
            await self.pods.stop(sandbox)
            await self.status.write(sandbox, "Pending")
            return None
        return await super().reconcile(key)


@mutant("failed-sandbox-stays-ready", caught_by=["ka-sandbox-ended-unready"])
class FailedSandboxStaysReady(PhaseReconciler):
    """The end changes the phase, and no condition."""

    @override
    async def end(self, sandbox: PhasedSandbox, pod: OwnedPod | None) -> None:
        await self.ledger.sandboxes.set_status(sandbox, {"phase": "Failed"})


@mutant("ka-volumes-have-no-owner", caught_by=["ka-sandbox-deleted", "ka-sandbox-volumes"])
class KruiseVolumesHaveNoOwner(PodKeeper):
    """Only the pod gets an owner reference."""

    @override
    def child(self, sandbox: PhasedSandbox, name: str) -> Json:
        return super().child(sandbox, name) | ({} if name == sandbox.name else {"ownerReferences": []})


@mutant("no-template-no-deletion", caught_by=["ka-sandbox-deleted-bare"])
class NoTemplateNoDeletion(PhaseReconciler):
    """A sandbox without a template is passed over, even when it is deleted."""

    @override
    async def let_go(self, sandbox: PhasedSandbox) -> None:
        if self.ledger.template_of(sandbox):
            await super().let_go(sandbox)


class IgnoresTermination(PhaseReconciler):
    @override
    async def start(self, sandbox: PhasedSandbox) -> None:
        pod = self.ledger.pod_of(sandbox)
        if pod and pod.phase == "Running":
            await self.status.write(sandbox, "Running")
        else:
            await super().start(sandbox)


@mutant(
    "finds-its-pod-by-name", caught_by=["ka-sandbox-namesake", "ka-strangers-pod"], also=[IgnoresTermination]
)
class FindsItsPodByName(Ledger):
    """Any pod of the sandbox's name counts as its own."""

    @override
    def owns(self, sandbox: PhasedSandbox, child: KubeObject) -> bool:
        return True


@mutant("pod-only-gains-labels", caught_by=["ka-recycle-pod-labels"])
class PodOnlyGainsLabels(PodKeeper):
    """A label that leaves the template stays on the pod."""

    @override
    def copied(self, pod: OwnedPod) -> Json:
        return {"labels": {}, "annotations": {}}


@mutant("edit-breaks-readiness", caught_by=["ka-edit-metadata", "ka-labels-warm", "ka-labels-refused"])
class EditBreaksReadiness(PhaseReconciler):
    """A sandbox is not Ready while any edit is on its way to the pod, even of a label."""

    @override
    async def serve(self, sandbox: PhasedSandbox, pod: OwnedPod) -> None:
        if self.pods.is_current(sandbox, pod):
            await super().serve(sandbox, pod)
        else:
            await self.status.write(sandbox, "Running", condition("Ready", False, "InplaceUpdating"))
            await self.pods.update(sandbox, pod)


@mutant("image-edit-is-dropped", caught_by=["ka-edit-image"])
class ImageEditIsDropped(PodKeeper):
    """The pod is marked as up to date, and keeps its old image."""

    @override
    def new_images(self, pod: OwnedPod, template: Json) -> Json:
        return {}


@mutant("recreate-edits-in-place", caught_by=["ka-edit-recreate"])
class RecreateEditsInPlace(PhaseReconciler):
    """The upgrade policy is not read."""

    @override
    def needs_new_pod(self, sandbox: PhasedSandbox, pod: OwnedPod) -> bool:
        return False


@mutant("edit-is-known-by-the-status", caught_by=["ka-edit-while-pending"])
class EditIsKnownByTheStatus(PodKeeper):
    """A pod counts as current once the status names the new revision, which it does in every phase."""

    @override
    def is_current(self, sandbox: PhasedSandbox, pod: OwnedPod) -> bool:
        return sandbox.status.get("updateRevision") == sandbox.revision


@mutant("expects-its-pod-for-ever", caught_by=["ka-sandbox-pod-unseen"])
class ExpectsItsPodForEver(PodKeeper):
    """A Pending sandbox whose pod has been created waits for that pod."""

    _expecting: ClassVar[set[str]] = set()

    @override
    async def start(self, sandbox: PhasedSandbox) -> None:
        if sandbox.phase != "Pending" or sandbox.uid not in self._expecting:
            await super().start(sandbox)
            self._expecting.add(sandbox.uid)
