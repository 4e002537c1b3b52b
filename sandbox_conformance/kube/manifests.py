"""Reads manifests as `kubectl apply` does."""

from collections.abc import Iterator
from typing import Any

import orjson

from ..errors import UsageError
from .objects import dig
from .transport import Obj

_OF_THE_CLUSTER = (
    *("uid", "resourceVersion", "generation", "selfLink", "managedFields"),
    *("creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"),
)


def objects_in(documents: list[Any], source: object) -> list[Obj]:
    """The objects in a manifest's documents, without the metadata that a cluster adds. Raises UsageError."""
    try:
        # As in Kubernetes, a key such as 80 or true becomes text.
        documents = orjson.loads(orjson.dumps(documents, option=orjson.OPT_NON_STR_KEYS))
    except TypeError as error:
        raise UsageError(f"{source}: it cannot be written as JSON: {error}") from None
    found = [
        obj
        for number, each in enumerate(documents, 1)
        for obj in _objects(each, f"{source}: document {number}")
    ]
    if not found:
        raise UsageError(f"{source}: there is no object in it")
    return found


def _objects(document: Any, source: str) -> Iterator[Obj]:
    if not isinstance(document, dict):
        raise UsageError(f"{source}: expected `key: value` lines, with apiVersion, kind and metadata")
    for key in ("apiVersion", "kind"):
        if not (document.get(key) and isinstance(document[key], str)):
            raise UsageError(f"{source}: it has no {key}")
    if document["kind"].endswith("List") and isinstance(document.get("items", ""), list | None):
        typed = {"apiVersion": document["apiVersion"], "kind": document["kind"].removesuffix("List")}
        for number, item in enumerate(document["items"] or [], 1):
            yield from _objects(typed | item if isinstance(item, dict) else item, f"{source}, item {number}")
        return
    if document["kind"] == "Kustomization":
        raise UsageError(f"{source}: this is a kustomization; give what `kubectl kustomize` prints")
    metadata = dig(document, "metadata", default={})
    if not isinstance(metadata, dict):
        raise UsageError(f"{source}: metadata must be `key: value` lines")
    for key in ("name", "namespace"):
        if not isinstance(dig(metadata, key, default=""), str):
            raise UsageError(f"{source}: metadata.{key} must be text; put it in quotes")
    kept = {key: value for key, value in metadata.items() if key not in _OF_THE_CLUSTER and value is not None}
    yield {**document, "metadata": kept}
