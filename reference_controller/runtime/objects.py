"""Read-only views of Kubernetes objects as raw JSON."""

from datetime import UTC, datetime
from typing import Any, ClassVar, NamedTuple

Json = dict[str, Any]


class Key(NamedTuple):
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def is_addressable(self) -> bool:
        """Whether the name is safe to put in a URL. One that comes from a reference is free text."""
        return self.name[:1].isalnum() and all(each.isalnum() or each in "-." for each in self.name)


class Resource(NamedTuple):
    api_version: str
    plural: str
    kind: str

    @property
    def root(self) -> str:
        return f"/apis/{self.api_version}" if "/" in self.api_version else f"/api/{self.api_version}"

    def path(self, namespace: str = "", name: str = "", subresource: str = "") -> str:
        scope = f"namespaces/{namespace}" if namespace else ""
        return "/".join(filter(None, [self.root, scope, self.plural, name, subresource]))


class KubeObject:
    """One version of one object. It never changes, so subclasses may cache what they derive from it."""

    resource: ClassVar[Resource]

    def __init__(self, raw: Json) -> None:
        self.metadata: Json = raw["metadata"]
        self.spec: Json = raw.get("spec") or {}
        self.status: Json = raw.get("status") or {}
        self.name: str = self.metadata["name"]
        self.namespace: str = self.metadata.get("namespace", "")
        self.key = Key(self.namespace, self.name)
        self.uid: str = self.metadata["uid"]
        self.version = int(self.metadata["resourceVersion"])
        self.generation: int = self.metadata.get("generation", 0)
        self.created: str = self.metadata.get("creationTimestamp", "")
        self.terminating = bool(self.metadata.get("deletionTimestamp"))
        self.labels: dict[str, str] = self.metadata.get("labels") or {}
        self.annotations: dict[str, str] = self.metadata.get("annotations") or {}
        self.finalizers: list[str] = self.metadata.get("finalizers") or []

    def __str__(self) -> str:
        return f"{self.resource.kind} {self.key}"

    def beside(self, name: str) -> Key:
        """The key of `name` in this object's namespace."""
        return Key(self.namespace, name)

    def controller(self, resource: Resource) -> Json | None:
        """The reference to this object's controlling owner, if that is a `resource`."""
        references: list[Json] = self.metadata.get("ownerReferences") or []
        for owner in references:
            same_group = owner["apiVersion"].rpartition("/")[0] == resource.api_version.rpartition("/")[0]
            if owner.get("controller") and owner["kind"] == resource.kind and same_group:
                return owner
        return None

    def reference(self) -> Json:
        resource = self.resource
        return {"apiVersion": resource.api_version, "kind": resource.kind, "name": self.name, "uid": self.uid}

    def as_controller(self) -> Json:
        """The owner reference that puts this object in control of another."""
        return {**self.reference(), "controller": True, "blockOwnerDeletion": True}

    def condition(self, kind: str) -> Json:
        """The condition of that type, or an empty one."""
        return next((each for each in self.status.get("conditions") or [] if each["type"] == kind), {})

    def is_true(self, kind: str) -> bool:
        return self.condition(kind).get("status") == "True"


class Volume(KubeObject):
    resource = Resource("v1", "persistentvolumeclaims", "PersistentVolumeClaim")


def condition(kind: str, holds: bool, reason: str, message: str = "") -> Json:
    return {"type": kind, "status": str(holds), "reason": reason, "message": message}


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
