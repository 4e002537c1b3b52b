"""Bugs in keeping a pod, a Service and volumes in line with their sandbox."""

import contextlib
from typing import ClassVar

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.blueprints import Blueprints
from ...agent_sandbox.conditions import Blocked
from ...agent_sandbox.objects import (
    Claim,
    Sandbox,
    SandboxPod,
    Service,
    Template,
    volume_name,
)
from ...agent_sandbox.pods import Pods
from ...agent_sandbox.sandbox_status import SandboxStatus
from ...agent_sandbox.sandboxes import SandboxReconciler
from ...agent_sandbox.services import Services
from ...agent_sandbox.volumes import Volumes
from ...runtime.documents import compact, entries
from ...runtime.errors import ApiError
from ...runtime.objects import Json
from ..registry import mutant


@mutant("sidecars-have-no-ports", caught_by=["as-service-ports"])
class SidecarsHaveNoPorts(Services):
    """The ports of an init container that keeps running are left out."""

    @override
    def serving_containers(self, sandbox: Sandbox) -> list[Json]:
        return entries(sandbox.pod_spec, "containers")


@mutant("port-names-clash", caught_by=["as-service-ports"])
class PortNamesClash(Services):
    """A made-up port name may be one that the pod has taken."""

    @override
    def ports(self, sandbox: Sandbox) -> list[Json]:
        return [each | {"name": each["name"].removesuffix("-2")} for each in super().ports(sandbox)]


@mutant("last-port-stays", caught_by=["as-service-ports-edited"])
class LastPortStays(Services):
    """A Service keeps its ports when the pod template has none left."""

    @override
    def drift(self, sandbox: Sandbox, service: Service) -> Json:
        changes = super().drift(sandbox, service)
        return compact(changes | {"spec": compact(changes.get("spec", {}))})


@mutant("selector-is-not-repaired", caught_by=["as-service-drift"])
class SelectorIsNotRepaired(Services):
    """Of a Service that exists, only the ports are looked at."""

    @override
    def drift(self, sandbox: Sandbox, service: Service) -> Json:
        changes = super().drift(sandbox, service)
        return changes if "ports" in changes.get("spec", {}) else {}


@mutant("target-port-is-not-compared", caught_by=["as-service-drift"])
class TargetPortIsNotCompared(Services):
    """Ports count as equal if their numbers are."""

    @override
    def drift(self, sandbox: Sandbox, service: Service) -> Json:
        changes = super().drift(sandbox, service)
        if [each["port"] for each in entries(service.spec, "ports")] == [
            each["port"] for each in self.ports(sandbox)
        ]:
            changes.get("spec", {}).pop("ports", None)
        return compact(changes)


@mutant("service-unset-means-false", caught_by=["as-service-switched"])
class ServiceUnsetMeansFalse(Services):
    """Removing the `service` field deletes the Service."""

    @override
    def is_unwanted(self, sandbox: Sandbox) -> bool:
        return not sandbox.wants_service


@mutant("cold-start-drops-service", caught_by=["as-template-own-choices"])
class ColdStartDropsService(Blueprints):
    """Only members get the template's `service`."""

    @override
    def cold(self, claim: Claim, template: Template) -> Json:
        manifest = super().cold(claim, template)
        manifest["spec"].pop("service", None)
        return manifest


@mutant("pod-edits-are-not-undone", caught_by=["as-pod-metadata-added"])
class PodEditsAreNotUndone(Pods):
    """A label that the pod has already keeps its value when the pod template's changes."""

    @override
    def metadata(self, sandbox: Sandbox, present: dict[str, Json]) -> dict[str, Json]:
        wanted = super().metadata(sandbox, present)
        return wanted | {
            "labels": {key: present["labels"].get(key, value) for key, value in wanted["labels"].items()}
        }


@mutant("empty-means-missing", caught_by=["as-pod-empty-label"])
class EmptyMeansMissing(Pods):
    """A label with an empty value is taken to be on the pod already."""

    @override
    def propagated(self, sandbox: Sandbox, field: str) -> Json:
        return compact(super().propagated(sandbox, field))


@mutant("watches-only-labelled-pods", caught_by=["as-pod-label-stripped"])
class WatchesOnlyLabelledPods(Pods):
    """A pod without the name hash is filtered out, so it never gets it back."""

    @override
    async def update(self, sandbox: Sandbox, pod: SandboxPod) -> None:
        if keys.NAME_HASH in pod.labels:
            await super().update(sandbox, pod)


@mutant("copies-reserved-keys", caught_by=["as-pod-reserved-keys"])
class CopiesReservedKeys(Pods):
    """The pod template's keys are copied, whatever their prefix."""

    @override
    def propagated(self, sandbox: Sandbox, field: str) -> Json:
        return sandbox.pod_metadata[field]


@mutant("anyone-may-name-a-template", caught_by=["as-pod-borrowed-policy"])
class AnyoneMayNameATemplate(Pods):
    """The template's label reaches the pod of a sandbox that no pool or claim owns."""

    @override
    def system_labels(self, sandbox: Sandbox) -> Json:
        return super().system_labels(sandbox) | {keys.TEMPLATE_HASH: sandbox.labels.get(keys.TEMPLATE_HASH)}


@mutant("next-pod-is-like-the-first", caught_by=["as-pod-next-spec"])
class NextPodIsLikeTheFirst(Volumes):
    """The pod spec is worked out once for each sandbox."""

    _first: ClassVar[dict[str, Json]] = {}

    @override
    def attached(self, sandbox: Sandbox) -> Json:
        return self._first.setdefault(sandbox.uid, super().attached(sandbox))


@mutant("drops-volume-metadata", caught_by=["as-volume-templates"])
class DropsVolumeMetadata(Sandbox):
    """A volume claim gets the name and the spec of its template, and nothing else."""

    @property
    @override
    def volume_templates(self) -> list[Json]:
        return [each | {"metadata": {"name": volume_name(each)}} for each in super().volume_templates]


@mutant("scheduled-outlives-the-pod", caught_by=["as-pod-scheduled"])
class ScheduledOutlivesThePod(SandboxStatus):
    """PodScheduled stays as it was when the pod goes."""

    @override
    def status(self, sandbox: Sandbox, pod: SandboxPod | None, blocked: Blocked | None) -> Json:
        status = super().status(sandbox, pod, blocked)
        if not pod and (old := sandbox.condition("PodScheduled")):
            status["conditions"].append(old)
        return status


@mutant("failed-suspension-is-final", caught_by=["as-pod-scheduled"])
class FailedSuspensionIsFinal(SandboxReconciler):
    """An error in deleting a suspended sandbox's pod is dropped."""

    @override
    async def suspend(self, sandbox: Sandbox) -> None:
        with contextlib.suppress(ApiError):
            await super().suspend(sandbox)


@mutant("resumes-beside-the-old-pod", caught_by=["as-resume-early"])
class ResumesBesideTheOldPod(Pods):
    """A sandbox whose pod is terminating gets a second one at once."""

    @override
    async def sync(self, sandbox: Sandbox) -> None:
        if (pod := self.ledger.pod_of(sandbox)) and pod.terminating:
            manifest = {"metadata": {"name": f"{sandbox.name}-next"}, "spec": self.volumes.attached(sandbox)}
            await self.children.create(self.ledger.pods, sandbox, manifest)
        await super().sync(sandbox)
