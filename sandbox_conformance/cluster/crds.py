"""Reads CRDs from a file or a folder, and installs them on a real API server."""

import asyncio
import contextlib
import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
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
_UNCONVERTED = "sandbox-conformance/unconverted-versions"


def load_crds(source: Path) -> list[Obj]:
    """Each CRD of a file or a folder, with the versions that can be served: the stored first."""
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


def unconverted_versions(crd: Obj) -> list[str]:
    """The versions that `load_crds` dropped, because only the CRD's conversion webhook could serve them."""
    return objects.annotations(crd).get(_UNCONVERTED, "").split()


def caveats(crds: Sequence[Obj], cluster: str) -> list[str]:
    """Notes to print at the start of a run, on what this kind of cluster cannot honour in the CRDs."""
    lines = []
    dropped = [f"  {objects.name(crd)} at {version}" for crd in crds for version in unconverted_versions(crd)]
    if dropped and cluster != "existing":
        lines += ["note: no conversion webhook runs here, so these versions are not served:", *dropped]
    if cluster == "embedded":
        from ..apiserver import unjudged_rules

        if rules := unjudged_rules(crds):
            lines.append(
                "note: the embedded cluster passes over these CEL rules; use --cluster kwok for them:"
            )
            lines += (f"  {rule}" for rule in rules)
    return lines


async def create_crd(client: Client, crd: Obj) -> Obj | None:
    """Creates the CRD and returns it, or returns None if the cluster has one of that name."""
    try:
        return await client.create(CRDS, "", crd)
    except ApiError as error:
        if error.code == 409:
            return None
        if error.code in (400, 422):
            raise UsageError(f"the API server refuses the CRD {objects.name(crd)}: {error}") from None
        raise


async def wait_until_served(client: Client, crds: Sequence[Obj]) -> None:
    """Waits until discovery lists the CRDs: that is where controllers and the garbage collector look."""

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

    served = (replace(resource_of(crd), version=v["name"]) for crd in crds for v in crd["spec"]["versions"])
    await asyncio.gather(*map(wait, served))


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
    hooked = [dig(document, "metadata", "name") for _, document in found if _has_webhook(document)]
    crds: list[Obj] = []
    sources: dict[str, Path] = {}
    for path, document in found:
        if _is_patch(document) and dig(document, "metadata", "name") in whole:
            continue
        crd = _servable(path, document, dig(document, "metadata", "name") in hooked)
        name = objects.name(crd)
        if name in sources:
            raise UsageError(f"{path}: the CRD {name} is defined twice; the first is in {sources[name]}")
        sources[name] = path
        crds.append(crd)
    return crds


def _is_patch(document: Obj) -> bool:
    """Whether a CRD document is only a patch, as kubebuilder writes for webhooks and their certificates.

    Such a patch leaves the schema as it is.
    """
    spec = document.get("spec") or {}
    return isinstance(spec, dict) and spec.keys() <= _PATCHED_KEYS


def _has_webhook(document: Obj) -> bool:
    return bool(dig(document, "spec", "conversion", "strategy") == "Webhook")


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


def _servable(path: Path, crd: Obj, has_webhook: bool) -> Obj:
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
    served = [version for version in versions if dig(version, "served") is True]
    if not served or not all(isinstance(version.get("name"), str) for version in served):
        raise malformed("spec.versions must have a version with served: true, and each such needs a name")
    served.sort(key=lambda version: version is not stored[0])
    served[0] = {**served[0], "storage": True}  # a new cluster has nothing stored in one that is not served
    kept, dropped = (served[:1], served[1:]) if has_webhook else (served, [])
    for version in kept:
        if not isinstance(dig(version, "schema", "openAPIV3Schema"), dict):
            raise malformed(f"version {version['name']} has no schema.openAPIV3Schema")

    # An export from a cluster has a resourceVersion and a status, which a create must not carry.
    metadata = {
        key: value for key, value in crd["metadata"].items() if key in ("name", "labels", "annotations")
    }
    if dropped:
        if not isinstance(notes := metadata.get("annotations") or {}, dict):
            raise malformed("metadata.annotations must be a mapping")
        metadata["annotations"] = notes | {_UNCONVERTED: " ".join(version["name"] for version in dropped)}
    spec = {key: value for key, value in spec.items() if key != "conversion"} | {"versions": kept}
    loaded = {"apiVersion": CRDS.api_version, "kind": CRDS.kind, "metadata": metadata, "spec": spec}
    try:
        orjson.dumps(loaded)
    except TypeError as error:
        raise malformed(f"it cannot be written as JSON: {error}") from None
    return loaded
