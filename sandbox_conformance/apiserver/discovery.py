"""The documents that describe the server: its version, legacy discovery, and just enough OpenAPI."""

from collections.abc import Iterator

from ..kube.transport import Obj
from .kinds.base import Kind
from .kinds.catalog import KindCatalog

VERSION = {
    "major": "1",
    "minor": "34",
    "gitVersion": "v1.34.0+sandbox-conformance-fake",
    "platform": "python",
    # The official Python client requires these.
    "gitCommit": "",
    "gitTreeState": "",
    "buildDate": "1970-01-01T00:00:00Z",
    "goVersion": "",
    "compiler": "",
}

_VERBS = ["create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"]
_EDIT_VERBS = ["get", "patch", "update"]
_SUBRESOURCES: dict[str, Obj] = {
    "status": {"verbs": _EDIT_VERBS},
    "scale": {"group": "autoscaling", "version": "v1", "kind": "Scale", "verbs": _EDIT_VERBS},
    "binding": {"kind": "Binding", "verbs": ["create"]},
    "eviction": {"group": "policy", "version": "v1", "kind": "Eviction", "verbs": ["create"]},
}


def document(catalog: KindCatalog, path: str) -> Obj | None:
    roots: dict[str, list[Kind]] = {}
    for kind in catalog:
        roots.setdefault(
            f"{'apis' if kind.resource.group else 'api'}/{kind.resource.api_version}", []
        ).append(kind)
    groups = _groups(catalog)
    match path.strip("/").split("/"):
        case ["version"]:
            return VERSION
        case ["api"]:
            return {"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": []}
        case ["apis"]:
            return {"kind": "APIGroupList", "apiVersion": "v1", "groups": list(groups.values())}
        case ["apis", group] if group in groups:
            return {"kind": "APIGroup", "apiVersion": "v1", **groups[group]}
        case ["openapi", "v3"]:
            return {"paths": {root: {"serverRelativeURL": f"/openapi/v3/{root}"} for root in roots}}
        case ["openapi", "v3", *parts] if kinds := roots.get("/".join(parts)):
            return _openapi(kinds)
        case parts if kinds := roots.get("/".join(parts)):
            listed = {"groupVersion": kinds[0].resource.api_version}
            resources = [entry for kind in kinds for entry in _entries(kind)]
            return {"kind": "APIResourceList", "apiVersion": "v1", **listed, "resources": resources}
    return None


def _groups(catalog: KindCatalog) -> dict[str, Obj]:
    groups: dict[str, Obj] = {}
    for resource in (kind.resource for kind in catalog if kind.resource.group):
        version = {"groupVersion": resource.api_version, "version": resource.version}
        group = groups.setdefault(resource.group, {"name": resource.group, "versions": []})
        if version not in group["versions"]:
            group["versions"].append(version)
            group["versions"].sort(key=lambda entry: _maturity(entry["version"]), reverse=True)
            group["preferredVersion"] = group["versions"][0]
    return groups


def _maturity(version: str) -> tuple[bool, bool, str]:
    return "alpha" not in version, "beta" not in version, version


def _entries(kind: Kind) -> Iterator[Obj]:
    resource = kind.resource
    common = {"namespaced": resource.namespaced, "kind": resource.kind}
    aliases = {"shortNames": kind.short_names, "categories": kind.categories}
    present = {key: value for key, value in aliases.items() if value}
    yield {"name": resource.plural, "singularName": kind.singular, **common, "verbs": _VERBS, **present}
    for name in kind.subresources:
        yield {"name": f"{resource.plural}/{name}", "singularName": "", **common, **_SUBRESOURCES[name]}


def _openapi(kinds: list[Kind]) -> Obj:
    """No schemas: it only tells kubectl that the server checks fields itself."""
    paths = {}
    for resource in (kind.resource for kind in kinds):
        paths[resource.path("{namespace}" if resource.namespaced else "", "{name}")] = {
            "patch": {
                "x-kubernetes-group-version-kind": {
                    "group": resource.group,
                    "version": resource.version,
                    "kind": resource.kind,
                },
                "parameters": [{"name": "fieldValidation", "in": "query", "schema": {"type": "string"}}],
                "requestBody": {"content": {}},
            }
        }
    info = {"title": "Kubernetes", "version": VERSION["gitVersion"]}
    return {"openapi": "3.0.0", "info": info, "paths": paths, "components": {"schemas": {}}}
