"""Turns the settings in a step's table into Pool and BatchSandbox fields."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from ...kube import objects
from ...kube.transport import Obj
from ..tables import Settings, flag, merged, moment, nested, settings_patch
from ..values import count, image, one_of
from . import wire

TEMPLATE_LABELS = {"example.com/team": "conformance"}
TEMPLATE_ANNOTATIONS = {"example.com/note": "from the template"}
LABEL_PATCH_KEY = "identityLabelPatch"
LABEL_OPT_IN = {"metadata": {"annotations": {"sandbox-conformance/identity-label": "true"}}}


def _band(low_key: str, high_key: str) -> Callable[[str], Obj]:
    def patch(text: str) -> Obj:
        low, _, high = text.partition(" to ")
        return nested("spec.capacitySpec", {low_key: count(low), high_key: count(high or low)})

    return patch


def _budget(text: str) -> int | str | None:
    return None if text == "default" else f"{count(text[:-1])}%" if text.endswith("%") else count(text)


def _containers(name: str) -> list[Obj]:
    return [{"name": "main", "image": image(name)}]


def _shard_images(text: str) -> Obj:
    patches = [nested("spec.containers", _containers(each)) for each in text.split(", ")]
    return nested("spec.shardPatches", patches)


POOL_SETTINGS: Settings = {
    "buffer": _band("bufferMin", "bufferMax"),
    "size": _band("poolMin", "poolMax"),
    "recycle": lambda text: nested("spec.recycleStrategy.type", one_of("Delete", "Restart", "Noop")(text)),
    "scale budget": lambda text: nested("spec.scaleStrategy.maxUnavailable", _budget(text)),
    "update budget": lambda text: nested("spec.updateStrategy.maxUnavailable", _budget(text)),
    "image": lambda text: nested("spec.template.spec.containers", _containers(text)),
}
IDENTITY_LABELS = "identity labels"
POOL_KEYS = (*POOL_SETTINGS, IDENTITY_LABELS)

SANDBOX_SETTINGS: Settings = {
    "expires": lambda text: nested("spec.expireTime", moment(text)),
    "pause": lambda text: nested("spec.pause", flag(text)),
    "shard images": _shard_images,
    "shard 0 drops label": lambda text: nested(
        "spec.shardPatches", [nested("metadata.labels", {text: None})]
    ),
    "raw containers": lambda text: nested("spec.template.spec.containers", text),
    "raw alloc-release": lambda text: nested("metadata.annotations", {wire.ALLOC_RELEASE: text}),
    "raw alloc-status": lambda text: nested("metadata.annotations", {wire.ALLOC_STATUS: text}),
}
POOL = "pool"
SANDBOX_KEYS = (POOL, *SANDBOX_SETTINGS)


def template(pod: Obj) -> Obj:
    return {"metadata": {"labels": TEMPLATE_LABELS, "annotations": TEMPLATE_ANNOTATIONS}, "spec": pod["spec"]}


def opt_in(text: str) -> None:
    if text != "on":
        raise ValueError("write 'on', or leave the row out")


def pool_patch(table: Mapping[str, str], settings: Mapping[str, Any]) -> Obj:
    patch = settings_patch(POOL_SETTINGS, table)
    if IDENTITY_LABELS not in table:
        return patch
    return merged(patch, settings[LABEL_PATCH_KEY], keep_nulls=True)


def sandbox_patch(table: Mapping[str, str]) -> Obj:
    return settings_patch(SANDBOX_SETTINGS, table)


# What "reports" steps read. Upstream leaves zero counts out of some, so absent reads as 0.


def _condition_status(kind: str, sandbox: Obj) -> object:
    return objects.condition(sandbox, kind).get("status", "False")


SANDBOX_STATUS: Mapping[str, Callable[[Obj], object]] = {
    "phase": lambda sandbox: objects.dig(sandbox, "status", "phase"),
    "replicas": lambda sandbox: objects.dig(sandbox, "status", "replicas", default=0),
    "allocated": lambda sandbox: objects.dig(sandbox, "status", "allocated", default=0),
    "ready": lambda sandbox: objects.dig(sandbox, "status", "ready", default=0),
    **{
        f"{kind} condition": functools.partial(_condition_status, kind)
        for kind in ("Ready", "PodFailed", "Paused", "PauseFailed", "ResumeFailed")
    },
}
POOL_STATUS: Mapping[str, Callable[[Obj], object]] = {
    "total": lambda pool: objects.dig(pool, "status", "total", default=0),
    "allocated": lambda pool: objects.dig(pool, "status", "allocated", default=0),
    "available": lambda pool: objects.dig(pool, "status", "available", default=0),
    "updated": lambda pool: objects.dig(pool, "status", "updated", default=0),
}
