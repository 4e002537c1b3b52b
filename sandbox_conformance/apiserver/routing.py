"""Finds the kind that a path names, and tells a path that exists nowhere from one that is only left out."""

from ..kube.resources import Target
from .kinds.base import Kind
from .kinds.catalog import KindCatalog
from .refusals import Unsupported, no_such_path

_REAL_GROUPS = frozenset(
    {"", "apps", "autoscaling", "batch", "policy"}
    | {
        f"{name}.k8s.io"
        for name in (
            *("admissionregistration", "apiregistration", "authentication", "authorization", "certificates"),
            *("discovery", "flowcontrol.apiserver", "networking", "node", "rbac.authorization", "resource"),
            *("scheduling", "storage"),
        )
    }
)
_REAL_SUBRESOURCES = {
    "pods": ("attach", "ephemeralcontainers", "exec", "log", "portforward", "proxy", "resize"),
    "namespaces": ("finalize",),
    "nodes": ("proxy",),
    "serviceaccounts": ("token",),
    "services": ("proxy",),
}


def resolve(catalog: KindCatalog, target: Target) -> Kind:
    kind = catalog.at(target.group, target.version, target.plural)
    if kind is None:
        if target.group in _REAL_GROUPS and target.version in ("v1", "v2"):
            raise Unsupported(f"{target.plural}.{target.group}".rstrip("."), 404, "NotFound")
        raise no_such_path()
    if target.subresource and target.subresource not in kind.subresources:
        subresource = target.subresource.partition("/")[0]
        if subresource in _REAL_SUBRESOURCES.get(kind.collection, ()):
            raise Unsupported(f"{target.plural}/{subresource}")
        raise no_such_path()
    if kind.resource.namespaced != bool(target.namespace) and (target.namespace or target.name):
        raise no_such_path()
    return kind
