"""What any controller reads from a pod."""

from functools import cached_property

from .objects import Json, KubeObject, Resource


class BasePod(KubeObject):
    resource = Resource("v1", "pods", "Pod")

    @cached_property
    def ready(self) -> bool:
        return self.is_true("Ready") and self.phase == "Running" and not self.terminating

    @cached_property
    def dead(self) -> bool:
        """Whether the pod will never serve again. An unready pod still may."""
        return self.terminating or self.phase in ("Failed", "Succeeded")

    @property
    def phase(self) -> str:
        return str(self.status.get("phase", ""))

    @property
    def ip(self) -> str:
        return str(self.status.get("podIP", ""))

    @property
    def placed(self) -> bool:
        return bool(self.spec.get("nodeName") or self.ip)

    @property
    def container_states(self) -> dict[str, Json]:
        return {each["name"]: each.get("state") or {} for each in self.status.get("containerStatuses") or []}
