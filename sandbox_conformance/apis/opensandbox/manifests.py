"""Turns the settings in a step's table into Pool and BatchSandbox fields."""

import functools
from collections.abc import Callable, Mapping

from ...kube import objects, paths
from ...kube.transport import Obj
from ..tables import Settings, flag, merged, moment, nested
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


def _opt_in(text: str) -> Obj:
    """Checks the "identity labels" row, and sets no field: the patch itself comes from the config."""
    if text != "on":
        raise ValueError("write 'on', or leave the row out")
    return {}


def _sidecar(name: str) -> Obj:
    return {f"spec.template.spec.containers[name={name}].image": f"sandbox.invalid/{name}:1"}


def _images(text: str) -> Obj:
    """Checks the "shard images" row. `with_shard_images` applies it, once the first container is known."""
    for each in text.split(", "):
        image(each)
    return {}


IDENTITY_LABELS = "identity labels"
SHARD_IMAGES = "shard images"
POOL = "pool"

POOL_SETTINGS: Settings = {
    "buffer": _band("bufferMin", "bufferMax"),
    "size": _band("poolMin", "poolMax"),
    "recycle": lambda text: nested("spec.recycleStrategy.type", one_of("Delete", "Restart", "Noop")(text)),
    "scale budget": lambda text: nested("spec.scaleStrategy.maxUnavailable", _budget(text)),
    "update budget": lambda text: nested("spec.updateStrategy.maxUnavailable", _budget(text)),
    "sidecar": _sidecar,
    IDENTITY_LABELS: _opt_in,
}
SANDBOX_SETTINGS: Settings = {
    POOL: lambda text: nested("spec.poolRef", text),
    "expires": lambda text: nested("spec.expireTime", moment(text)),
    "pause": lambda text: nested("spec.pause", flag(text)),
    SHARD_IMAGES: _images,
    "shard 0 drops label": lambda text: nested(
        "spec.shardPatches", [nested("metadata.labels", {text: None})]
    ),
    "raw containers": lambda text: nested("spec.template.spec.containers", text),
    "raw alloc-release": lambda text: nested("metadata.annotations", {wire.ALLOC_RELEASE: text}),
    "raw alloc-status": lambda text: nested("metadata.annotations", {wire.ALLOC_STATUS: text}),
}


def template(pod: Obj) -> Obj:
    ours = {"labels": TEMPLATE_LABELS, "annotations": TEMPLATE_ANNOTATIONS}
    return {"metadata": merged(pod.get("metadata", {}), ours), "spec": pod["spec"]}


def first_container(obj: Obj) -> str:
    """The name of the first container in the template of a pool or a sandbox."""
    return str(paths.read(obj, paths.parse("spec.template.spec.containers[0].name")))


def with_shard_images(sandbox: Obj, images: str) -> Obj:
    containers = ([{"name": first_container(sandbox), "image": each}] for each in images.split(", "))
    return merged(
        sandbox, nested("spec.shardPatches", [nested("spec.containers", each) for each in containers])
    )


# What "reports" steps read. Upstream leaves zero counts out of some, so absent reads as 0.


def _condition_status(kind: str, sandbox: Obj) -> object:
    return objects.condition(sandbox, kind).get("status", "False")


TASK_COUNTS = {
    "pending tasks": "taskPending",
    "running tasks": "taskRunning",
    "succeeded tasks": "taskSucceed",
    "failed tasks": "taskFailed",
}


def _count(field: str, obj: Obj) -> object:
    return objects.dig(obj, "status", field, default=0)


SANDBOX_STATUS: Mapping[str, Callable[[Obj], object]] = {
    "phase": lambda sandbox: objects.dig(sandbox, "status", "phase"),
    **{field: functools.partial(_count, field) for field in ("replicas", "allocated", "ready")},
    **{key: functools.partial(_count, field) for key, field in TASK_COUNTS.items()},
    **{
        f"{kind} condition": functools.partial(_condition_status, kind)
        for kind in ("Ready", "PodFailed", "Paused", "PauseFailed", "ResumeFailed")
    },
}
POOL_STATUS: Mapping[str, Callable[[Obj], object]] = {
    field: functools.partial(_count, field) for field in ("total", "allocated", "available", "updated")
}
