"""Turns the settings in a step's table into the fields of the four kinds."""

from collections.abc import Callable, Mapping

from ...kube import objects, paths
from ...kube.resources import VOLUME_CLAIMS, Resource
from ...kube.transport import Obj
from ..tables import Settings, flag, merged, moment, nested
from ..values import count, image, label_key, one_of
from . import AGENT_SANDBOX, wire
from .wire import CLAIMS, POOLS, SANDBOXES, TEMPLATES

_CONTAINERS = "spec.podTemplate.spec.containers"
_PROTOCOL = one_of("TCP", "UDP", "SCTP")
_PERMISSION = one_of("Disallowed", "Allowed", "Overrides")


def pairs(text: str) -> dict[str, str | None]:
    """Parses `a=1, b=2`. As with kubectl, `a-` stands for no such key, and gives None."""
    items = (item.strip().partition("=") for item in text.split(","))
    return {
        key if equals else key.removesuffix("-"): value if equals else None for key, equals, value in items
    }


def keyed(text: str) -> dict[str, str | None]:
    """As `pairs`, but each key must be valid for a label or an annotation."""
    return {label_key(key): value for key, value in pairs(text).items()}


def _field(path: str, parse: Callable[[str], object] = str) -> Callable[[str], Obj]:
    return lambda text: nested(f"spec.{path}", parse(text))


def _ports(text: str) -> list[Obj]:
    items = (item.strip().partition("/") for item in text.split(","))
    return [
        {"containerPort": count(port), "protocol": _PROTOCOL(protocol or "TCP")}
        for port, _, protocol in items
    ]


def _env(text: str) -> list[Obj]:
    return [{"name": name, "value": value} for name, value in pairs(text).items()]


def _volumes(name: str) -> list[Obj]:
    return [{"metadata": {"name": name}, "spec": AGENT_SANDBOX.manifest(VOLUME_CLAIMS)["spec"]}]


_BLUEPRINT: Settings = {
    "image": lambda text: {f"{_CONTAINERS}[0].image": image(text)},
    "ports": lambda text: {f"{_CONTAINERS}[0].ports": _ports(text)},
    "env": lambda text: {f"{_CONTAINERS}[0].env": _env(text), f"{_CONTAINERS}[0].envFrom": None},
    "labels": _field("podTemplate.metadata.labels", pairs),
    "annotations": _field("podTemplate.metadata.annotations", pairs),
    "service": _field("service", flag),
    "volume": _field("volumeClaimTemplates", _volumes),
}

SETTINGS: Mapping[Resource, Settings] = {
    SANDBOXES: {
        **_BLUEPRINT,
        "mode": _field("operatingMode", one_of("Running", "Suspended")),
        "shutdown": _field("shutdownTime", moment),
        "shutdown policy": _field("shutdownPolicy", one_of("Retain", "Delete")),
    },
    TEMPLATES: {
        **_BLUEPRINT,
        "service account token": _field("podTemplate.spec.automountServiceAccountToken", flag),
        "env policy": _field("envVarsInjectionPolicy", _PERMISSION),
        "volume policy": _field("volumeClaimTemplatesPolicy", _PERMISSION),
        "network policy": _field("networkPolicyManagement", one_of("Managed", "Unmanaged")),
        "ingress port": _field("networkPolicy.ingress", lambda text: [{"ports": [{"port": count(text)}]}]),
    },
    POOLS: {
        "replicas": _field("replicas", count),
        "template": _field("sandboxTemplateRef.name"),
        "update strategy": _field("updateStrategy.type", one_of("OnReplenish", "Recreate")),
    },
    CLAIMS: {
        "pool": _field("warmPoolRef.name"),
        "labels": _field("additionalPodMetadata.labels", pairs),
        "annotations": _field("additionalPodMetadata.annotations", pairs),
        "env": _field("env", _env),
        "volume": _field("volumeClaimTemplates", _volumes),
        "shutdown": _field("lifecycle.shutdownTime", moment),
        "shutdown policy": _field("lifecycle.shutdownPolicy", one_of("Retain", "Delete", "DeleteForeground")),
        "seconds after finishing": _field("lifecycle.ttlSecondsAfterFinished", count),
        "reserved sandbox": lambda name: nested("metadata.annotations", {wire.RESERVATION: name}),
    },
}


def without_ports(obj: Obj) -> Obj:
    """The object without any container's ports, so that those of a table row are the only ones."""
    bare = [merged(each, {"ports": None}) for each in paths.read(obj, paths.parse(_CONTAINERS))]
    return merged(obj, nested(_CONTAINERS, bare))


def reference_to(owner: Obj, controller: bool = True) -> Obj:
    identity = {"name": objects.name(owner), "uid": objects.uid(owner)}
    return {"apiVersion": owner["apiVersion"], "kind": owner["kind"], **identity, "controller": controller}
