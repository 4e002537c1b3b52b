"""Bugs in a sandbox's Service and volumes."""

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.children import Children
from ...agent_sandbox.objects import Sandbox, SandboxPod
from ...agent_sandbox.pods import Pods
from ...agent_sandbox.services import Services
from ...runtime.cache import T
from ...runtime.objects import Json, KubeObject, Volume
from ...runtime.store import Store
from ..registry import mutant


@mutant("every-port-is-tcp", caught_by=["as-service"])
class EveryPortIsTcp(Services):
    """The Service drops the protocol of each port."""

    @override
    def ports(self, sandbox: Sandbox) -> list[Json]:
        return [each | {"protocol": "TCP"} for each in super().ports(sandbox)]


@mutant("service-by-default", caught_by=["as-service-opt-in"])
class ServiceByDefault(Services):
    """A sandbox that says nothing of a Service gets one."""

    @override
    def is_wanted(self, sandbox: Sandbox) -> bool:
        return sandbox.wants_service is not False


@mutant("service-false-means-unset", caught_by=["as-service-turned-off"])
class ServiceFalseMeansUnset(Services):
    """Turning the Service off leaves it in place."""

    @override
    def is_unwanted(self, sandbox: Sandbox) -> bool:
        return False


@mutant("never-recreates-service", caught_by=["as-service-deleted"])
class NeverRecreatesService(Services):
    """The Service is created once, along with the first pod."""

    @override
    def is_wanted(self, sandbox: Sandbox) -> bool:
        return super().is_wanted(sandbox) and not sandbox.status


@mutant("pod-template-overrides-system-labels", caught_by=["as-service-reserved-labels"])
class PodTemplateOverridesSystemLabels(Pods):
    """A pod template can set the labels by which another sandbox's Service selects."""

    @override
    def system_labels(self, sandbox: Sandbox) -> Json:
        return super().system_labels(sandbox) | sandbox.pod_metadata["labels"]


@mutant("selects-by-name-hash-alone", caught_by=["as-service-hash-collision"])
class SelectsByNameHashAlone(Services):
    """Two sandboxes whose names have one hash share their traffic."""

    @override
    def selector(self, sandbox: Sandbox) -> Json:
        return {keys.NAME_HASH: sandbox.name_hash}


@mutant("new-pod-gets-new-volumes", caught_by=["as-volume"])
class NewPodGetsNewVolumes(Pods):
    """The volumes are made anew when the pod is."""

    @override
    async def start(self, sandbox: Sandbox) -> SandboxPod:
        for template in sandbox.volume_templates if sandbox.status else []:
            volume = self.ledger.volumes.get(sandbox.beside(self.volumes.claim_name(sandbox, template)))
            await self.children.remove(self.ledger.volumes, sandbox, volume)
        return await super().start(sandbox)


@mutant("volumes-have-no-owner", caught_by=["as-sandbox-deleted"])
class VolumesHaveNoOwner(Children):
    """Volumes get no owner reference, so they outlive their sandbox."""

    @override
    def owner_references(self, owner: KubeObject, store: Store[T]) -> list[Json]:
        return [] if store is self.ledger.volumes else super().owner_references(owner, store)

    @override
    def owns(self, owner: KubeObject, child: KubeObject) -> bool:
        return isinstance(child, Volume) or super().owns(owner, child)
