"""Views of the four kinds of the API, and of what a sandbox owns."""

import hashlib
import json
import math
import re
from functools import cached_property
from typing import Any

from ..runtime.documents import entries, seconds
from ..runtime.objects import Json, Key, KubeObject, Resource
from ..runtime.pods import BasePod
from . import keys

API = "agents.kruise.io/v1alpha1"
_UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1.0, "m": 60.0, "h": 3600.0}


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]


def section(parent: Any, *path: str) -> Json:
    """A nested object. No schema has checked a template, so anything else reads as empty."""
    for field in path:
        parent = parent.get(field) if isinstance(parent, dict) else None
    return parent if isinstance(parent, dict) else {}


class OwnedPod(BasePod):
    pass


class NamedTemplate(KubeObject):
    resource = Resource(API, "sandboxtemplates", "SandboxTemplate")


class Templated(KubeObject):
    """What has a pod template of its own, or names one."""

    @property
    def template_key(self) -> Key | None:
        name = section(self.spec, "templateRef").get("name")
        return self.beside(name) if name and not self.spec.get("template") else None

    @property
    def volume_templates(self) -> list[Json]:
        return entries(self.spec, "volumeClaimTemplates")


class SandboxSet(Templated):
    resource = Resource(API, "sandboxsets", "SandboxSet")

    @property
    def replicas(self) -> int:
        return max(int(self.spec.get("replicas", 0)), 0)

    def budget(self, strategy: str, default: str) -> int:
        """The strategy's maxUnavailable, in members. A percentage rounds up, so that a small set moves."""
        given = str(section(self.spec, strategy).get("maxUnavailable", default))
        number = re.fullmatch(r"(\d+)(%?)", given)
        if number is None:
            return 1
        return math.ceil(int(number[1]) * self.replicas / 100) if number[2] else int(number[1])


class Phased(KubeObject):
    @property
    def phase(self) -> str:
        return str(self.status.get("phase", ""))


class PhasedSandbox(Templated, Phased):
    resource = Resource(API, "sandboxes", "Sandbox")

    @cached_property
    def ready(self) -> bool:
        return self.phase == "Running" and self.is_true("Ready")

    @property
    def finished(self) -> bool:
        return self.phase in ("Failed", "Succeeded")

    @cached_property
    def set_owner(self) -> Json | None:
        return self.controller(SandboxSet.resource)

    @property
    def claim_uid(self) -> str:
        return self.annotations.get(keys.OWNER, "")

    @cached_property
    def available(self) -> bool:
        is_free = not self.annotations.get(keys.LOCK) and not self.terminating
        return self.ready and is_free and not self.paused

    @property
    def paused(self) -> bool:
        return bool(self.spec.get("paused"))

    @property
    def given_back(self) -> bool:
        return self.annotations.get(keys.MAY_RECYCLE) == self.annotations.get(keys.RECYCLE) == "true"

    @property
    def recreates(self) -> bool:
        return section(self.spec, "upgradePolicy").get("type") == "Recreate"

    @cached_property
    def revision(self) -> str:
        return digest(self.spec.get("template") or self.spec.get("templateRef"))

    def time_of(self, field: str) -> float:
        return seconds(self.spec.get(field)) or math.inf


class SetClaim(Phased):
    resource = Resource(API, "sandboxclaims", "SandboxClaim")

    @property
    def set_key(self) -> Key:
        return self.beside(self.spec["templateName"])

    @property
    def replicas(self) -> int:
        return int(self.spec.get("replicas", 1))

    @property
    def may_start_cold(self) -> bool:
        return bool(self.spec.get("createOnNoStock", True))

    def duration(self, field: str) -> float:
        """A field such as 1m30s, in seconds. One that is absent, negative or unreadable never ends."""
        text = str(self.spec.get(field, ""))
        if not re.fullmatch(rf"0|\+?(\d+(\.\d*)?({'|'.join(_UNITS)}))+", text):
            return math.inf
        return sum(float(amount) * _UNITS[unit] for amount, unit in re.findall(r"([\d.]+)(\D+)", text))
