"""Validates the metadata that every object has."""

from collections.abc import Callable, Iterator
from typing import Any

from ..kube.transport import Obj
from . import names
from .refusals import Cause, bad_value, forbidden_value, immutable, quoted, required, too_long

ORPHAN = "orphan"
FOREGROUND = "foregroundDeletion"

_MAX_ANNOTATION_BYTES = 256 * 1024


def check_new(meta: Obj, name_rule: names.Rule) -> Iterator[Cause]:
    if prefix := meta.get("generateName"):
        # A suffix will follow, so the prefix may end on a dash.
        masked = prefix[:-2] + "a" if len(prefix) > 1 and prefix.endswith("-") else prefix
        yield from (bad_value("metadata.generateName", prefix, problem) for problem in name_rule(masked))
    if "name" in meta:
        yield from names.check(name_rule, "metadata.name", meta["name"])
    else:
        yield required("metadata.name", "name or generateName is required")
    yield from _check_collections(meta, {})


def check_change(meta: Obj, old: Obj) -> Iterator[Cause]:
    if "deletionTimestamp" in old:
        added = sorted(set(meta.get("finalizers", ())) - set(old.get("finalizers", ())))
        if added:
            why = "no new finalizers can be added if the object is being deleted, found new finalizers"
            yield forbidden_value("metadata.finalizers", f"{why} []string{{{quoted(added)[1:-1]}}}")
    for key in ("uid", "deletionTimestamp", "deletionGracePeriodSeconds"):
        if meta.get(key) != old.get(key):
            yield immutable(f"metadata.{key}", meta.get(key))
    yield from _check_collections(meta, old)


def check_finalizer_domains(meta: Obj) -> Iterator[Cause]:
    """Refuses a finalizer without a domain, unless it is Kubernetes' own, as the older built-in kinds do."""
    for index, name in enumerate(meta.get("finalizers", ())):
        if "/" not in name and name not in ("kubernetes", ORPHAN, FOREGROUND):
            why = "name is neither a standard finalizer name nor is it fully qualified"
            yield bad_value(f"metadata.finalizers[{index}]", name, why)


def _check_collections(meta: Obj, old: Obj) -> Iterator[Cause]:
    for key, check in _CHECKS.items():
        if key in meta and meta[key] is not old.get(key):
            yield from check(f"metadata.{key}", meta[key])


def _check_annotations(field: str, annotations: dict[str, str]) -> Iterator[Cause]:
    for key in annotations:
        yield from (bad_value(field, key, problem) for problem in names.qualified_name(key.lower()))
    if (
        sum(len(key.encode()) + len(text.encode()) for key, text in annotations.items())
        > _MAX_ANNOTATION_BYTES
    ):
        yield too_long(field, _MAX_ANNOTATION_BYTES)


def _check_owners(field: str, owners: list[Obj]) -> Iterator[Cause]:
    for owner in owners:
        if owner["apiVersion"].count("/") > 1 or not owner["apiVersion"].rpartition("/")[2]:
            yield bad_value(f"{field}.apiVersion", owner["apiVersion"], "version must not be empty")
        for key in ("kind", "name", "uid"):
            if not owner[key]:
                yield bad_value(f"{field}.{key}", "", "must not be empty")
        if (owner["apiVersion"], owner["kind"]) == ("v1", "Event"):
            yield bad_value(field, owner, "/v1, Kind=Event is disallowed from being an owner")
    controllers = [f"{owner['kind']}/{owner['name']}" for owner in owners if owner.get("controller")]
    for other in controllers[1:]:
        found = f'Found "true" in references for {controllers[0]} and {other}'
        yield bad_value(field, owners, f"Only one reference can have Controller set to true. {found}")


def _check_finalizers(field: str, finalizers: list[str]) -> Iterator[Cause]:
    for name in finalizers:
        yield from names.check(names.qualified_name, field, name)
    if ORPHAN in finalizers and FOREGROUND in finalizers:
        yield bad_value(field, finalizers, f"finalizer {ORPHAN} and {FOREGROUND} cannot be both set")


_CHECKS: dict[str, Callable[[str, Any], Iterator[Cause]]] = {
    "labels": names.check_labels,
    "annotations": _check_annotations,
    "ownerReferences": _check_owners,
    "finalizers": _check_finalizers,
}
