"""Views of the four kinds of the API, and of what they own."""

import json
from functools import cached_property

from ..runtime.documents import entries, seconds
from ..runtime.objects import Json, Key, KubeObject, Resource
from ..runtime.pods import BasePod
from . import keys

EXTENSIONS = "extensions.agents.x-k8s.io/v1beta1"


def controller_of(obj: KubeObject) -> Json:
    """The reference to the controlling owner, of any kind. Empty if there is none."""
    return next((each for each in entries(obj.metadata, "ownerReferences") if each.get("controller")), {})


def controlled_by(owner: KubeObject, obj: KubeObject | None = None) -> list[Json]:
    """The owner references that put `owner` in control, of `obj` or of a new object."""
    references = entries(obj.metadata, "ownerReferences") if obj else []
    others = [each for each in references if not each.get("controller") and each["uid"] != owner.uid]
    return [*others, owner.as_controller()]


def volume_name(template: Json) -> str:
    return str((template.get("metadata") or {}).get("name", ""))


class SandboxPod(BasePod):
    @cached_property
    def ips(self) -> list[str]:
        return [each["ip"] for each in entries(self.status, "podIPs")]

    @property
    def node(self) -> str:
        return str(self.spec.get("nodeName", ""))


class Service(KubeObject):
    resource = Resource("v1", "services", "Service")


class NetworkPolicy(KubeObject):
    resource = Resource("networking.k8s.io/v1", "networkpolicies", "NetworkPolicy")


class Blueprinted(KubeObject):
    """A template or a sandbox, with readers for the part of the spec that both share."""

    @property
    def pod_spec(self) -> Json:
        return self.spec["podTemplate"].get("spec") or {}

    @property
    def pod_metadata(self) -> dict[str, Json]:
        metadata = self.spec["podTemplate"].get("metadata") or {}
        return {field: metadata.get(field) or {} for field in ("labels", "annotations")}

    @property
    def volume_templates(self) -> list[Json]:
        return entries(self.spec, "volumeClaimTemplates")

    @property
    def wants_service(self) -> bool | None:
        return self.spec.get("service")

    @property
    def volume_specs(self) -> list[tuple[str, Json]]:
        return [(volume_name(each), each.get("spec") or {}) for each in self.volume_templates]


class Template(Blueprinted):
    resource = Resource(EXTENSIONS, "sandboxtemplates", "SandboxTemplate")

    @cached_property
    def revision(self) -> str:
        """A hash of all that needs a new sandbox when it changes. Labels and annotations are left out."""
        content = [self.pod_spec, self.volume_specs, self.wants_service]
        return keys.name_hash(json.dumps(content, sort_keys=True))

    @property
    def manages_network(self) -> bool:
        return self.spec.get("networkPolicyManagement") != "Unmanaged"


class WarmPool(KubeObject):
    resource = Resource(EXTENSIONS, "sandboxwarmpools", "SandboxWarmPool")

    @property
    def template_key(self) -> Key:
        return self.beside(self.spec["sandboxTemplateRef"]["name"])

    @property
    def replicas(self) -> int:
        return int(self.spec.get("replicas", 1))

    @property
    def recreates(self) -> bool:
        return (self.spec.get("updateStrategy") or {}).get("type") == "Recreate"


class Claim(KubeObject):
    resource = Resource(EXTENSIONS, "sandboxclaims", "SandboxClaim")

    @property
    def pool_key(self) -> Key:
        return self.beside(self.spec["warmPoolRef"]["name"])

    @property
    def reservation(self) -> str | None:
        """The member that the claim set out to adopt. Early releases kept the name in a label."""
        return self.annotations.get(keys.RESERVATION) or self.labels.get(keys.RESERVATION)

    @property
    def pod_metadata(self) -> dict[str, Json]:
        metadata = self.spec.get("additionalPodMetadata") or {}
        return {field: metadata.get(field) or {} for field in ("labels", "annotations")}

    @property
    def env(self) -> list[Json]:
        return entries(self.spec, "env")

    @property
    def volume_templates(self) -> list[Json]:
        return entries(self.spec, "volumeClaimTemplates")

    @property
    def lifecycle(self) -> Json:
        return self.spec.get("lifecycle") or {}


class Sandbox(Blueprinted):
    resource = Resource("agents.x-k8s.io/v1beta1", "sandboxes", "Sandbox")

    @cached_property
    def pool_owner(self) -> Json | None:
        return self.controller(WarmPool.resource)

    @cached_property
    def claim_owner(self) -> Json | None:
        return self.controller(Claim.resource)

    @cached_property
    def name_hash(self) -> str:
        return keys.name_hash(self.name)

    @cached_property
    def ready(self) -> bool:
        return self.is_true("Ready")

    @property
    def ips(self) -> list[str]:
        return self.status.get("podIPs") or []

    @property
    def node(self) -> str:
        return str(self.status.get("nodeName", ""))

    @property
    def suspended(self) -> bool:
        return self.spec.get("operatingMode") == "Suspended"

    @property
    def shutdown_at(self) -> float | None:
        return seconds(self.spec.get("shutdownTime"))
