"""What a claim adds to its template: pod metadata, variables and volumes. Each is checked first."""

import copy
import re

from ..runtime.documents import entries
from ..runtime.objects import Json
from . import keys
from .conditions import Blocked
from .objects import Claim, Template, volume_name

LABEL_DOMAINS = ("sandbox.users.io",)
SYSTEM_DOMAINS = ("kubernetes.io", "k8s.io", "agents.x-k8s.io")

_WORD = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_PART = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_KEY = re.compile(rf"((?=[^/]{{1,253}}/){_PART}(\.{_PART})*/)?{_WORD}")
_VALUE = re.compile(f"({_WORD})?")


class Extras:
    def check_metadata(self, claim: Claim) -> None:
        for key, value in claim.pod_metadata["labels"].items():
            if not (_KEY.fullmatch(key) and _VALUE.fullmatch(value) and self.allows_label(key)):
                raise Blocked("InvalidMetadata", f"The label {key}={value} is not allowed")
        for key in claim.pod_metadata["annotations"]:
            if not (_KEY.fullmatch(key.lower()) and self.allows_annotation(key)):
                raise Blocked("InvalidMetadata", f"The annotation {key} is not allowed")

    def allows_label(self, key: str) -> bool:
        return _is_under(key, LABEL_DOMAINS)

    def allows_annotation(self, key: str) -> bool:
        return key == keys.SAFE_TO_EVICT or not _is_under(key, SYSTEM_DOMAINS)

    def added_metadata(self, claim: Claim, base: dict[str, Json]) -> dict[str, Json]:
        """The claim's labels and annotations that `base` lacks."""
        self.check_metadata(claim)
        for field, given in claim.pod_metadata.items():
            for key, value in given.items():
                if base[field].get(key, value) != value:
                    raise Blocked("ReconcilerError", f"The template sets {key} to another value")
        return {
            field: {key: value for key, value in given.items() if key not in base[field]}
            for field, given in claim.pod_metadata.items()
        }

    def env_policy(self, template: Template) -> str:
        return str(template.spec.get("envVarsInjectionPolicy", "Disallowed"))

    def with_env(self, claim: Claim, template: Template, pod_spec: Json) -> Json:
        if claim.env and self.env_policy(template) == "Disallowed":
            raise Blocked("EnvVarsInjectionRejected", "The template allows no variables from a claim")
        pod_spec = copy.deepcopy(pod_spec)
        for variable in claim.env:
            name, container = variable["name"], self.container_for(variable, pod_spec)
            if container.get("envFrom") and self.guards_sources(template):
                raise Blocked("EnvVarsInjectionRejected", f"{name} could hide a variable from envFrom")
            env = entries(container, "env")
            entry = {"name": name, "value": variable["value"]}
            if all(each.get("name") != name for each in env):
                container["env"] = [*env, entry]
            elif self.env_policy(template) == "Overrides":
                container["env"] = [entry if each.get("name") == name else each for each in env]
            else:
                raise Blocked("ReconcilerError", f"The template does not allow overriding {name}")
        return pod_spec

    def guards_sources(self, template: Template) -> bool:
        """Whether to refuse a claim's variables for a container that uses envFrom.

        The keys of a Secret or ConfigMap are not known here, so any name could be an override.
        """
        return self.env_policy(template) == "Allowed"

    def container_for(self, variable: Json, pod_spec: Json) -> Json:
        name = variable.get("containerName")
        for container in entries(pod_spec, "containers") + entries(pod_spec, "initContainers"):
            if not name or container.get("name") == name:
                return container
        raise Blocked("ReconcilerError", f"The template has no container for {variable['name']}")

    def volume_policy(self, template: Template) -> str:
        return str(template.spec.get("volumeClaimTemplatesPolicy", "Disallowed"))

    def volume_templates(self, claim: Claim, template: Template) -> list[Json]:
        names = [volume_name(each) for each in claim.volume_templates]
        kept = [each for each in template.volume_templates if volume_name(each) not in names]
        if names and self.volume_policy(template) == "Disallowed":
            raise Blocked("VolumeClaimTemplatesError", "The template allows no volumes from a claim")
        if kept != template.volume_templates and self.volume_policy(template) != "Overrides":
            raise Blocked("VolumeClaimTemplatesError", "The template does not allow overriding its volumes")
        if "" in names or len(set(names)) < len(names):
            raise Blocked("VolumeClaimTemplatesError", "Each volume needs a name of its own")
        return kept + claim.volume_templates


def _is_under(key: str, domains: tuple[str, ...]) -> bool:
    domain = key.rpartition("/")[0].lower()
    return any(domain == each or domain.endswith(f".{each}") for each in domains)
