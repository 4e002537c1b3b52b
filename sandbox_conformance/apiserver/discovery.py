"""The documents that describe the server: its version, legacy discovery, and just enough OpenAPI."""

import re
from collections.abc import Iterable, Iterator

from ..kube.transport import Obj
from . import built_ins
from .kinds.base import Kind
from .kinds.catalog import KindCatalog
from .kinds.custom import CustomKind

VERSION = {
    "major": "1",
    "minor": "34",
    "emulationMajor": "1",
    "emulationMinor": "34",
    "minCompatibilityMajor": "1",
    "minCompatibilityMinor": "33",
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
}
_VERSION_NAME = re.compile(r"v(\d+)(?:(alpha|beta)(\d+))?")


def document(catalog: KindCatalog, path: str) -> Obj | None:
    """The version, discovery or OpenAPI document at that path, or None.

    Discovery also lists the kinds that the fake leaves out, so that a client asks for one and is told of the
    limit.
    """
    served: dict[str, list[Kind]] = {}
    for kind in catalog:
        served.setdefault(kind.resource.api_version, []).append(kind)
    versions = dict.fromkeys([*built_ins.by_version(), *served])
    roots = {_root(version): version for version in versions}
    groups = _groups(versions)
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
            return {"paths": {r: {"serverRelativeURL": f"/openapi/v3/{r}"} for r in map(_root, served)}}
        case ["openapi", "v3", *parts] if kinds := served.get(roots.get("/".join(parts), "")):
            return _openapi(kinds)
        case parts if version := roots.get("/".join(parts)):
            listed = {"groupVersion": version, "resources": list(_entries(version, served.get(version, [])))}
            return {"kind": "APIResourceList", "apiVersion": "v1", **listed}
    return None


def _root(api_version: str) -> str:
    return f"{'apis' if '/' in api_version else 'api'}/{api_version}"


def _groups(api_versions: Iterable[str]) -> dict[str, Obj]:
    groups: dict[str, Obj] = {}
    for api_version in api_versions:
        name, _, version = api_version.rpartition("/")
        if name:
            group = groups.setdefault(name, {"name": name, "versions": []})
            group["versions"].append({"groupVersion": api_version, "version": version})
            group["versions"].sort(key=lambda entry: _preference(entry["version"]))
            group["preferredVersion"] = group["versions"][0]
    return groups


def _preference(version: str) -> tuple[int, int, int, str]:
    """The sort key of an API version: most stable first, then newest. Names of another form come last."""
    if not (parts := _VERSION_NAME.fullmatch(version)):
        return 3, 0, 0, version
    return (None, "beta", "alpha").index(parts[2]), -int(parts[1]), -int(parts[3] or 0), version


def _entries(api_version: str, served: list[Kind]) -> Iterator[Obj]:
    plurals = {kind.resource.plural for kind in served}
    for entry in built_ins.by_version().get(api_version, ()):
        # `kubectl get all` must not ask for what is left out.
        is_hidden = entry.get("categories") == ["all"] and entry["name"] not in plurals
        yield {key: value for key, value in entry.items() if not (is_hidden and key == "categories")}
    for kind in served:
        if isinstance(kind, CustomKind):
            yield from _custom_entries(kind)


def _custom_entries(kind: CustomKind) -> Iterator[Obj]:
    resource = kind.resource
    common = {"namespaced": resource.namespaced, "kind": resource.kind}
    aliases = {"shortNames": kind.short_names, "categories": kind.categories}
    present = {key: value for key, value in aliases.items() if value}
    yield {"name": resource.plural, "singularName": kind.singular, **common, "verbs": _VERBS, **present}
    for name in kind.subresources:
        yield {"name": f"{resource.plural}/{name}", "singularName": "", **common, **_SUBRESOURCES[name]}


def _openapi(kinds: list[Kind]) -> Obj:
    """An OpenAPI document without schemas, which only tells kubectl that the server checks fields itself."""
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
