"""Turns the settings in a step's table into the fields of the four kinds."""

from collections.abc import Callable, Mapping

from ...kube.resources import Resource
from ...kube.transport import Obj
from ..tables import Settings, flag, moment, nested
from ..values import image
from . import wire
from .wire import CLAIMS, SANDBOXES, SETS, TEMPLATES


def _time(field: str) -> Callable[[str], Obj]:
    return lambda text: nested(f"spec.{field}", moment(text))


def _volumes(name: str) -> Obj:
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
    return nested("spec.volumeClaimTemplates", [{"metadata": {"name": name}, "spec": spec}])


def _given_back(text: str) -> Obj:
    return nested("metadata.annotations", dict.fromkeys(wire.RECYCLING, "true" if flag(text) else None))


_IMAGE: Settings = {"image": lambda text: {"spec.template.spec.containers[0].image": image(text)}}
_BLUEPRINT: Settings = {
    **_IMAGE,
    "volume": _volumes,
    "template": lambda name: {"spec.template": None, "spec.templateRef": {"name": name}},
}

SETTINGS: Mapping[Resource, Settings] = {
    SANDBOXES: {
        **_BLUEPRINT,
        "shutdown": _time("shutdownTime"),
        "pause": _time("pauseTime"),
        "given back": _given_back,
    },
    SETS: _BLUEPRINT,
    TEMPLATES: _IMAGE,
    CLAIMS: {"pool": lambda name: nested("spec.templateName", name), "shutdown": _time("shutdownTime")},
}
