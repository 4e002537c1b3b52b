"""Finds the kind that a path names, and tells a path that exists nowhere from one that is only left out."""

from ..kube.resources import Target
from . import built_ins
from .kinds.base import Kind
from .kinds.catalog import KindCatalog
from .refusals import Unsupported, no_such_path


def resolve(catalog: KindCatalog, target: Target) -> Kind:
    kind = catalog.at(target.group, target.version, target.plural)
    if kind is None:
        if target.plural == "watch":
            raise Unsupported("watches at the deprecated /watch/ paths", 404, "NotFound")
        if built_ins.exists(target):
            raise Unsupported(f"{target.plural}.{target.group}".rstrip("."), 404, "NotFound")
        raise no_such_path()
    if target.subresource and target.subresource not in kind.subresources:
        if built_ins.exists(target):
            raise Unsupported(f"{target.plural}/{target.subresource.partition('/')[0]}")
        raise no_such_path()
    if kind.resource.namespaced != bool(target.namespace) and (target.namespace or target.name):
        raise no_such_path()
    return kind
