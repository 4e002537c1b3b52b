"""Kinds of object, and the URL paths that name them."""

from dataclasses import dataclass

from .transport import Request


def is_built_in(group: str) -> bool:
    return "." not in group or group.endswith(".k8s.io")


@dataclass(frozen=True, slots=True)
class Resource:
    group: str
    version: str
    plural: str
    kind: str
    namespaced: bool = True

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version

    @property
    def built_in(self) -> bool:
        return is_built_in(self.group)

    def path(self, namespace: str = "", name: str = "", subresource: str = "") -> str:
        return Target(self.group, self.version, self.plural, namespace, name, subresource).path


PODS = Resource("", "v1", "pods", "Pod")
SERVICES = Resource("", "v1", "services", "Service")
CONFIG_MAPS = Resource("", "v1", "configmaps", "ConfigMap")
VOLUME_CLAIMS = Resource("", "v1", "persistentvolumeclaims", "PersistentVolumeClaim")
EVENTS = Resource("", "v1", "events", "Event")
NODES = Resource("", "v1", "nodes", "Node", namespaced=False)
NAMESPACES = Resource("", "v1", "namespaces", "Namespace", namespaced=False)
LEASES = Resource("coordination.k8s.io", "v1", "leases", "Lease")
JOBS = Resource("batch", "v1", "jobs", "Job")
NETWORK_POLICIES = Resource("networking.k8s.io", "v1", "networkpolicies", "NetworkPolicy")
CRDS = Resource(
    "apiextensions.k8s.io", "v1", "customresourcedefinitions", "CustomResourceDefinition", namespaced=False
)


@dataclass(frozen=True, slots=True)
class Target:
    """What a request's path names: a collection, an object or a subresource."""

    group: str
    version: str
    plural: str
    namespace: str = ""
    name: str = ""
    subresource: str = ""

    @classmethod
    def parse(cls, path: str) -> "Target | None":
        """The target of a URL path, or None for discovery and every other path that names no resource."""
        match path.strip("/").split("/"):
            case ["api", version, *rest] if rest:
                group = ""
            case ["apis", group, version, *rest] if rest:
                pass
            case _:
                return None
        namespace = ""
        if rest[0] == "namespaces" and len(rest) > 2 and rest[2] not in ("status", "finalize"):
            namespace, rest = rest[1], rest[2:]
        return cls(group, version, rest[0], namespace, "".join(rest[1:2]), "/".join(rest[2:]))

    @property
    def path(self) -> str:
        root = f"/apis/{self.group}/{self.version}" if self.group else f"/api/{self.version}"
        scope = f"namespaces/{self.namespace}" if self.namespace else ""
        return "/".join(part for part in (root, scope, self.plural, self.name, self.subresource) if part)

    def is_a(self, resource: Resource) -> bool:
        return self.plural == resource.plural and self.group == resource.group


def verb_of(request: Request, target: Target) -> str:
    """The request's verb, as RBAC names it."""
    if request.method == "GET":
        if target.name:
            return "get"
        return "list" if request.query.get("watch", "0").lower() in ("0", "false") else "watch"
    if request.method == "DELETE":
        return "delete" if target.name else "deletecollection"
    return {"POST": "create", "PUT": "update"}.get(request.method, request.method.lower())
