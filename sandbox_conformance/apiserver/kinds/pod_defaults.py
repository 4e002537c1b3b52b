"""The defaults of a pod spec, and what the default admission plugins add to a pod."""

from collections.abc import Iterator

from ...kube.objects import dig
from ...kube.transport import Obj
from ..scalars import parse_quantity
from .base import fill

_NODE_TROUBLES = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
_FILE_MODE = 0o644


def containers(spec: Obj) -> Iterator[Obj]:
    yield from spec["containers"] or ()
    yield from spec.get("initContainers", ())


def default_template(spec: Obj) -> None:
    """The defaults that pods share with pod templates."""
    fill(spec, dnsPolicy="ClusterFirst", restartPolicy="Always", schedulerName="default-scheduler")
    fill(spec, securityContext={}, terminationGracePeriodSeconds=30)
    if account := spec.get("serviceAccountName") or spec.get("serviceAccount"):
        spec.update(serviceAccountName=account, serviceAccount=account)
    for container in containers(spec):
        _default_container(container)
    for volume in spec.get("volumes", ()):
        _default_volume(volume)


def default_pod(spec: Obj) -> None:
    default_template(spec)
    fill(spec, enableServiceLinks=True)
    for container in containers(spec):
        resources = container["resources"]
        if "limits" in resources:
            resources["requests"] = resources["limits"] | resources.get("requests", {})
    for key in ("containers", "initContainers"):
        if spec.get("hostNetwork") and spec.get(key):
            spec[key] = [_with_host_ports(container) for container in spec[key]]


def admit(spec: Obj) -> None:
    """Adds to a pod spec what the Priority and DefaultTolerationSeconds admission plugins would."""
    fill(spec, priority=0, preemptionPolicy="PreemptLowerPriority")
    tolerations = spec.get("tolerations", [])
    tolerated = {t.get("key", "") for t in tolerations if t.get("effect", "NoExecute") == "NoExecute"}
    spec["tolerations"] = tolerations + [
        {"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
        for key in _NODE_TROUBLES
        if key not in tolerated and "" not in tolerated
    ]


def qos_class(spec: Obj) -> str:
    amounts = [
        [
            parse_quantity(container["resources"].get(side, {}).get(name, "0"))[0]
            for side in ("requests", "limits")
        ]
        for container in containers(spec)
        for name in ("cpu", "memory")
    ]
    if not any(request or limit for request, limit in amounts):
        return "BestEffort"
    return "Guaranteed" if all(limit and request == limit for request, limit in amounts) else "Burstable"


def _with_host_ports(container: Obj) -> Obj:
    """The container with each hostPort defaulted to its containerPort, as under hostNetwork."""
    # A copy: a patch that sets hostNetwork shares its containers with the stored pod.
    ports = [{"hostPort": port["containerPort"], **port} for port in container.get("ports", ())]
    return {**container, "ports": ports} if ports else container


def _default_container(container: Obj) -> None:
    name, _, digest = container.get("image", "").partition("@")
    tag = name.rpartition("/")[2].partition(":")[2]
    floating = tag == "latest" or (name and not tag and not digest)
    fill(container, imagePullPolicy="Always" if floating else "IfNotPresent")
    fill(container, terminationMessagePath="/dev/termination-log", terminationMessagePolicy="File")
    for port in container.get("ports", ()):
        fill(port, protocol="TCP")
    for variable in container.get("env", ()):
        _default_field_reference(variable.get("valueFrom"))
    probes = [
        container[key] for key in ("livenessProbe", "readinessProbe", "startupProbe") if key in container
    ]
    for probe in probes:
        fill(probe, timeoutSeconds=1, periodSeconds=10, successThreshold=1, failureThreshold=3)
        if "grpc" in probe and probe["grpc"]["service"] is None:
            probe["grpc"]["service"] = ""
    for handler in (*probes, *container.get("lifecycle", {}).values()):
        if isinstance(handler, dict) and "httpGet" in handler:
            fill(handler["httpGet"], path="/", scheme="HTTP")


def _default_volume(volume: Obj) -> None:
    if volume.keys() == {"name"}:
        volume["emptyDir"] = {}
    for key in ("configMap", "secret", "downwardAPI", "projected"):
        if key in volume:
            fill(volume[key], defaultMode=_FILE_MODE)
    if "hostPath" in volume:
        fill(volume["hostPath"], type="")
    for source in (volume, *dig(volume, "projected", "sources", default=())):
        for item in dig(source, "downwardAPI", "items", default=()):
            _default_field_reference(item)
        if "serviceAccountToken" in source:
            fill(source["serviceAccountToken"], expirationSeconds=3600)


def _default_field_reference(holder: Obj | None) -> None:
    if holder and "fieldRef" in holder:
        fill(holder["fieldRef"], apiVersion="v1")
