"""The values that can occur in the tables of Then steps, and the kinds that have each."""

from collections.abc import Mapping
from ipaddress import ip_address, ip_network

from ...kube.resources import Resource
from ..values import CONDITION, Readers, count, one_of, reason
from .wire import CLAIMS, POOLS, SANDBOXES

_REASONS = """
    AdoptionConflict ClaimExpired DependenciesNotReady DependenciesReady EnvVarsInjectionRejected
    InvalidConfiguration InvalidMetadata MultiplePods NotSuspended PodFailed PodNotOwned PodNotTerminated
    PodScheduled PodSchedulingUnknown PodStateUnknown PodSucceeded PodTerminated PodTerminating
    ReconcilerError SandboxCreatePending SandboxExpired SandboxMissing SandboxNotReady SandboxReady
    SandboxSuspended SchedulingGated TemplateNotFound Unschedulable VolumeClaimTemplatesError
    WarmPoolNotFound
    """.split()  # noqa: SIM905


_REASON = reason(_REASONS)


def _finished_reason(text: str) -> object:
    return one_of("PodSucceeded", "PodFailed")(text) if text in _REASONS else _REASON(text)


def _addresses(text: str) -> object:
    return text == "none" or [ip_address(each) for each in text.split(", ")]


def _networks(text: str) -> object:
    return [ip_network(each.strip()) for each in text.split(",")]


def _scopes(text: str) -> object:
    return [one_of("own", "named", "any", "none")(each.strip()) for each in text.split(",")]


_OF_BOTH: Readers = {
    "Ready": CONDITION,
    "Finished": CONDITION,
    "reason": _REASON,
    "Finished reason": _finished_reason,
    "addresses": _addresses,
}
STATUS: Mapping[Resource, Readers] = {
    CLAIMS: _OF_BOTH,
    SANDBOXES: {
        **_OF_BOTH,
        "Suspended": CONDITION,
        "PodScheduled": CONDITION,
        "PodScheduled reason": _REASON,
        "node": one_of("a", "b", "c", "none"),
    },
    POOLS: {"replicas": count, "ready replicas": count},
}

POLICY: Readers = {"ingress namespaces": _scopes, "egress to": _networks, "no egress to": _networks}
