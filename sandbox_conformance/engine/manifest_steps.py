"""The manifest of a step: a file beside its feature file, or its doc string."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..apis import Adapter
from ..errors import UsageError
from ..inputs import parse_yaml, read_documents
from ..kube.manifests import objects_in
from ..kube.resources import NAMESPACES, Resource
from ..kube.transport import Obj
from .references import named_kind
from .scenario import Step

MAX_OBJECTS = 1000

_PROVIDED = (NAMESPACES.kind, "PriorityClass", "RuntimeClass")


@dataclass(frozen=True)
class Manifest:
    source: str
    objects: list[tuple[Resource, Obj]]
    """The objects, without Namespaces, PriorityClasses and RuntimeClasses: the suite has its own."""

    @property
    def only_kind(self) -> Resource:
        if len(self.objects) > 1:
            raise ValueError(
                f"a table needs a manifest of one object, and {self.source} has {len(self.objects)}"
            )
        return self.objects[0][0]

    def namespaces(self, earlier: Iterable[str]) -> tuple[str, ...]:
        """Adds the namespaces that this manifest names to `earlier`, in order.

        The first maps to the scenario's own namespace, and the next to its second one.
        """
        named = (obj["metadata"].get("namespace") for _, obj in self.objects)
        return tuple(dict.fromkeys([*earlier, *filter(None, named)]))


def read_manifest(adapter: Adapter, step: Step, file_name: str | None) -> Manifest:
    """Reads a step's manifest from the named file, or else from its doc string. Raises ValueError."""
    if (file_name is None) == (step.doc_string is None):
        raise ValueError('name a file, as in: the manifest "pool.yaml" is applied; or else give a doc string')
    try:
        if file_name is None:
            source = "the doc string"
            found = objects_in(parse_yaml(step.doc_string or "", source), source)
        else:
            path = (step.file.parent if step.file else Path.cwd()) / file_name
            path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
            source = os.fspath(path)
            found = objects_in(read_documents(path), source)
    except UsageError as error:
        raise ValueError(str(error)) from None
    found = [obj for obj in found if obj["kind"] not in _PROVIDED]
    if not 0 < len(found) <= MAX_OBJECTS:
        raise ValueError(
            f"{source}: a manifest has 1 to {MAX_OBJECTS:,} namespaced objects, not {len(found):,}"
        )
    seen = set()
    first = next(filter(None, (obj["metadata"].get("namespace") for obj in found)), None)
    for obj in found:
        kind, metadata = obj["kind"], obj["metadata"]
        if not metadata.get("name"):
            raise ValueError(f"{source}: a {kind} has no metadata.name, by which a step could name it")
        if (identity := (kind, metadata.get("namespace") or first, metadata["name"])) in seen:
            raise ValueError(f"{source}: the {kind} {metadata['name']} is there twice")
        seen.add(identity)
    own = {(kind.api_version, kind.kind): kind for kind in adapter.kinds.values()}
    kinds = (
        own.get((obj["apiVersion"], obj["kind"])) or named_kind(obj["kind"], obj["apiVersion"])
        for obj in found
    )
    return Manifest(source, list(zip(kinds, found, strict=True)))
