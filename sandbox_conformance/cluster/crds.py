"""Reads CRDs from a file or a folder, and installs them on a real API server."""

import asyncio
import contextlib
import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson

from .. import inputs
from ..errors import UsageError
from ..kube import objects
from ..kube.client import Client
from ..kube.objects import dig
from ..kube.resources import CRDS, Resource
from ..kube.transport import ApiError, Obj
from .waiting import poll

_SUFFIXES = (".yaml", ".yml", ".json")
_KUSTOMIZE_FILES = ("kustomization", "kustomizeconfig")
_SIDE_FILES = ("._", ".#")
"""How the names of macOS's resource forks and of Emacs's locks begin."""
_PATCHED_KEYS = {"conversion", "preserveUnknownFields"}
_MOST_FOLDERS_SEARCHED = 2000


def load_crds(source: Path) -> list[Obj]:
    """Each CRD in a file, or in a folder's files, cut down to its storage version: no webhook converts."""
    if crds := _read(_files_in(source) if os.path.isdir(source) else [source]):  # noqa: PTH112 (never raises)
        return crds
    if source.is_dir():
        cause, below = "in any .yaml, .yml or .json file", _folders_with_crds(source)
    else:
        cause, below = "in this file", _folders_with_crds(source.parent) if _is_of_kustomize(source) else []
    hint = f"; did you mean {' or '.join(map(str, below[:3]))}?" if below else ""
    raise UsageError(f"{source}: no CustomResourceDefinition {cause}{hint}")


def resource_of(crd: Obj) -> Resource:
    spec = crd["spec"]
    version = next(v["name"] for v in spec["versions"] if v.get("storage"))
    names = spec["names"]
    return Resource(spec["group"], version, names["plural"], names["kind"], spec["scope"] == "Namespaced")


async def create_crd(client: Client, crd: Obj) -> Obj | None:
    """The new CRD, or None if the cluster has one of that name."""
    try:
        return await client.create(CRDS, "", crd)
    except ApiError as error:
        if error.code == 409:
            return None
        if error.code in (400, 422):
            raise UsageError(f"the API server refuses the CRD {objects.name(crd)}: {error}") from None
        raise


async def wait_until_served(client: Client, crds: Sequence[Obj]) -> None:
    """Waits for discovery, which is where controllers and the garbage collector look."""

    async def wait(resource: Resource) -> None:
        async def discovered() -> bool:
            try:
                listing = await client.request("GET", f"/apis/{resource.api_version}")
            except ApiError as error:
                if error.code != 404:
                    raise
                return False
            return any(entry["name"] == resource.plural for entry in listing["resources"])

        await poll(discovered, f"the API server does not serve {resource.plural} in {resource.api_version}")

    await asyncio.gather(*(wait(resource_of(crd)) for crd in crds))


def _files_in(folder: Path) -> list[Path]:
    try:
        named = (path for path in sorted(folder.iterdir()) if path.suffix.lower() in _SUFFIXES)
        return [p for p in named if not (p.name.startswith(_SIDE_FILES) or _is_of_kustomize(p) or p.is_dir())]
    except OSError as error:
        raise UsageError(f"{folder}: cannot read CRDs from here: {error.strerror}") from None


def _is_of_kustomize(path: Path) -> bool:
    return path.stem.lower() in _KUSTOMIZE_FILES


def _read(files: Sequence[Path]) -> list[Obj]:
    found = [(path, document) for path in files for document in _definitions(inputs.read_documents(path))]
    whole = [dig(document, "metadata", "name") for _, document in found if not _is_patch(document)]
    crds: list[Obj] = []
    sources: dict[str, Path] = {}
    for path, document in found:
        if _is_patch(document) and dig(document, "metadata", "name") in whole:
            continue
        crd = _storage_version_only(path, document)
        name = objects.name(crd)
        if name in sources:
            raise UsageError(f"{path}: the CRD {name} is defined twice; the first is in {sources[name]}")
        sources[name] = path
        crds.append(crd)
    return crds


def _is_patch(document: Obj) -> bool:
    """As kubebuilder writes them, for webhooks and their certificates. They leave the schema as it is."""
    spec = document.get("spec") or {}
    return isinstance(spec, dict) and spec.keys() <= _PATCHED_KEYS


def _folders_with_crds(top: Path) -> list[Path]:
    found = []
    for folder, below, _ in itertools.islice(os.walk(top), _MOST_FOLDERS_SEARCHED):
        below[:] = sorted(n for n in below if not n.startswith(".") and n not in ("vendor", "node_modules"))
        with contextlib.suppress(UsageError):
            if _read(
                [p for p in _files_in(Path(folder)) if p.is_file() and CRDS.kind in inputs.read_text(p)]
            ):
                found.append(Path(folder))
    return found


def _definitions(documents: list[Any]) -> Iterator[Obj]:
    for document in documents:
        kind, items = dig(document, "kind"), dig(document, "items")
        if kind == CRDS.kind:
            yield document
        elif kind == "List" and isinstance(items, list):
            yield from _definitions(items)
        elif kind == f"{CRDS.kind}List" and isinstance(items, list):
            typed = {"apiVersion": document.get("apiVersion"), "kind": CRDS.kind}
            yield from ({**typed, **item} for item in items if isinstance(item, dict))


def _storage_version_only(path: Path, crd: Obj) -> Obj:
    name = dig(crd, "metadata", "name")

    def malformed(cause: str) -> UsageError:
        return UsageError(f"{path}: the CRD {name or 'without a name'} is malformed: {cause}")

    if crd.get("apiVersion") != CRDS.api_version:
        raise malformed(f"apiVersion must be {CRDS.api_version}")
    if _is_patch(crd):
        raise malformed("it has no group, names or versions; if it is a patch, give the CRD that it patches")
    for field in ("metadata.name", "spec.group", "spec.names.plural", "spec.names.kind"):
        value = dig(crd, *field.split("."))
        if not value or not isinstance(value, str):
            raise malformed(f"{field} must be a name")
    spec = crd["spec"]
    if name != (expected := f"{spec['names']['plural']}.{spec['group']}"):
        raise malformed(f"metadata.name must be {expected}")
    if spec.get("scope") not in ("Namespaced", "Cluster"):
        raise malformed("spec.scope must be Namespaced or Cluster")
    versions = spec["versions"] if isinstance(spec.get("versions"), list) else []
    stored = [version for version in versions if dig(version, "storage") is True]
    if len(stored) != 1:
        raise malformed(f"spec.versions must have one version with storage: true, not {len(stored)}")
    if not isinstance(stored[0].get("name"), str) or stored[0].get("served") is not True:
        raise malformed("the storage version needs a name and served: true")
    if not isinstance(dig(stored[0], "schema", "openAPIV3Schema"), dict):
        raise malformed("the storage version has no schema.openAPIV3Schema")

    # An export from a cluster has a resourceVersion and a status, which a create must not carry.
    metadata = {
        key: value for key, value in crd["metadata"].items() if key in ("name", "labels", "annotations")
    }
    spec = {key: value for key, value in spec.items() if key != "conversion"} | {"versions": stored}
    loaded = {"apiVersion": CRDS.api_version, "kind": CRDS.kind, "metadata": metadata, "spec": spec}
    try:
        orjson.dumps(loaded)
    except TypeError as error:
        raise malformed(f"it cannot be written as JSON: {error}") from None
    return loaded
