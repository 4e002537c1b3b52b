"""Validates a pod's spec: the mistakes that a controller makes when it builds or edits one."""

import ipaddress
import re
from collections.abc import Iterator

from ...kube.transport import Obj
from .. import names
from ..refusals import Cause, bad_value, duplicate, forbidden_value, not_one_of, quoted, required
from ..scalars import parse_quantity

_ONLY_SOME_FIELDS = (
    "pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`,"
    "`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),"
    "`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)"
)

# The order in which the real server looks at a volume's sources. It blames all but the first.
_SOURCES = (
    *("emptyDir", "hostPath", "gitRepo", "secret", "nfs", "iscsi"),
    *("persistentVolumeClaim", "downwardAPI", "configMap", "projected", "csi", "ephemeral", "image"),
)
_SOURCE_NAMES = {
    "hostPath": "path",
    "secret": "secretName",
    "persistentVolumeClaim": "claimName",
    "configMap": "name",
}
_PROBES = ("livenessProbe", "readinessProbe", "startupProbe")
_HANDLERS = ("exec", "httpGet", "tcpSocket", "grpc")
_PORT_NAME = re.compile(r"(?=.*[a-z])(?=.{1,15}$)[a-z0-9]+(-[a-z0-9]+)*")


def check_spec(spec: Obj, path: str) -> Iterator[Cause]:
    volumes: set[str] = set()
    for index, volume in enumerate(spec.get("volumes", ())):
        yield from check_unique_name(f"{path}.volumes[{index}].name", volume["name"], volumes)
        if faults := list(_check_source(volume, f"{path}.volumes[{index}]")):
            yield from faults
            volumes.discard(volume["name"])  # so a mount of it finds nothing
    for index, toleration in enumerate(spec.get("tolerations", ())):
        if toleration.get("operator") == "Exists" and "value" in toleration:
            why = "value must be empty when `operator` is 'Exists'"
            yield bad_value(f"{path}.tolerations[{index}].operator", toleration["value"], why)
    if not spec["containers"]:
        yield required(f"{path}.containers")
    seen: set[str] = set()
    for key in ("containers", "initContainers"):
        for index, container in enumerate(spec.get(key) or ()):
            yield from check_unique_name(f"{path}.{key}[{index}].name", container["name"], seen)
            yield from _check_container(container, f"{path}.{key}[{index}]", volumes)
    yield from check_choice(f"{path}.restartPolicy", spec["restartPolicy"], "Always", "OnFailure", "Never")
    dns_policies = ("ClusterFirstWithHostNet", "ClusterFirst", "Default", "None")
    yield from check_choice(f"{path}.dnsPolicy", spec["dnsPolicy"], *dns_policies)
    if spec["dnsPolicy"] == "None" and "dnsConfig" not in spec:
        yield required(f"{path}.dnsConfig", "must provide `dnsConfig` when `dnsPolicy` is None")
    yield from names.check_labels(f"{path}.nodeSelector", spec.get("nodeSelector", {}))
    for key, rule in _NAMED_FIELDS.items():
        if key in spec:
            yield from names.check(rule, f"{path}.{key}", spec[key])
    if (deadline := spec.get("activeDeadlineSeconds", 1)) < 1:
        yield bad_value(
            f"{path}.activeDeadlineSeconds", deadline, "must be between 1 and 2147483647, inclusive"
        )


_NAMED_FIELDS = {
    "hostname": names.dns_label,
    "subdomain": names.dns_label,
    "nodeName": names.dns_subdomain,
    "serviceAccountName": names.dns_subdomain,
}


def check_spec_change(spec: Obj, old: Obj) -> Iterator[Cause]:
    for key in ("containers", "initContainers"):
        if len(spec.get(key) or ()) != len(old.get(key) or ()):
            yield forbidden_value(f"spec.{key}", "pod updates may not add or remove containers")
            return
    deadline, old_deadline = spec.get("activeDeadlineSeconds"), old.get("activeDeadlineSeconds")
    if old_deadline is not None and (deadline is None or deadline > old_deadline):
        yield bad_value(
            "spec.activeDeadlineSeconds", deadline, "must be less than or equal to previous value"
        )
        return
    tolerations = [_without(t, "tolerationSeconds") for t in spec.get("tolerations", ())]
    if any(_without(t, "tolerationSeconds") not in tolerations for t in old.get("tolerations", ())):
        why = "existing toleration can not be modified except its tolerationSeconds"
        yield forbidden_value("spec.tolerations", why)
    for index, gate in enumerate(spec.get("schedulingGates", ())):
        if gate not in old.get("schedulingGates", ()):
            why = f"only deletion is allowed, but found new scheduling gate '{gate['name']}'"
            yield forbidden_value(f"spec.schedulingGates[{index}].name", why)
    gated = "schedulingGates" in old
    if _fixed_part(spec, gated) != _fixed_part(old, gated):
        yield forbidden_value("spec", _ONLY_SOME_FIELDS)


def check_addresses(status: Obj) -> Iterator[Cause]:
    for key in ("podIPs", "hostIPs"):
        for index, entry in enumerate(status.get(key, ())):
            try:
                ipaddress.ip_address(entry["ip"])
            except ValueError:
                yield bad_value(f"status.{key}[{index}]", entry["ip"], "must be a valid IP address")


def check_unique_name(field: str, name: str, seen: set[str]) -> Iterator[Cause]:
    if not name:
        yield required(field)
    elif name in seen:
        yield duplicate(field, name)
    else:
        yield from names.check(names.dns_label, field, name)
    seen.add(name)


def check_choice(field: str, value: str, *choices: str) -> Iterator[Cause]:
    if value not in choices:
        yield not_one_of(field, value, choices)


def check_port(field: str, port: int) -> Iterator[Cause]:
    if not 0 < port < 2**16:
        yield bad_value(field, port, "must be between 1 and 65535, inclusive")


def check_least(holder: Obj, path: str, **least: int) -> Iterator[Cause]:
    for key, bound in least.items():
        if holder.get(key, bound) < bound:
            yield bad_value(f"{path}.{key}", holder[key], f"must be greater than or equal to {bound}")


def _check_source(volume: Obj, path: str) -> Iterator[Cause]:
    for place, source in enumerate(sorted(volume.keys() - {"name"}, key=_source_rank)):
        if place:
            yield forbidden_value(f"{path}.{source}", "may not specify more than 1 volume type")
        elif (key := _SOURCE_NAMES.get(source)) and not volume[source].get(key):
            yield required(f"{path}.{source}.{key}")


def _check_probe(probe: Obj, path: str) -> Iterator[Cause]:
    handlers = [key for key in _HANDLERS if key in probe]
    if not handlers:
        yield required(path, "must specify a handler type")
    for extra in handlers[1:]:
        yield forbidden_value(f"{path}.{extra}", "may not specify more than 1 handler type")


def _source_rank(source: str) -> tuple[int, str]:
    return _SOURCES.index(source) if source in _SOURCES else len(_SOURCES), source


def _check_container(container: Obj, path: str, volumes: set[str]) -> Iterator[Cause]:
    if "image" not in container:
        yield required(f"{path}.image")
    yield from check_choice(
        f"{path}.imagePullPolicy", container["imagePullPolicy"], "Always", "IfNotPresent", "Never"
    )
    for index, port in enumerate(container.get("ports", ())):
        field = f"{path}.ports[{index}]"
        number = port["containerPort"]
        yield from (
            check_port(f"{field}.containerPort", number) if number else [required(f"{field}.containerPort")]
        )
        yield from check_choice(f"{field}.protocol", port["protocol"], "SCTP", "TCP", "UDP")
        if "name" in port and not _PORT_NAME.fullmatch(port["name"]):
            why = "must be at most 15 lower-case letters, digits and single hyphens, with a letter among them"
            yield bad_value(f"{field}.name", port["name"], why)
    for key in _PROBES:
        if key in container:
            yield from _check_probe(container[key], f"{path}.{key}")
    for index, variable in enumerate(container.get("env", ())):
        if not variable["name"]:
            yield required(f"{path}.env[{index}].name")
        if "value" in variable and "valueFrom" in variable:
            yield bad_value(
                f"{path}.env[{index}].valueFrom", "", "may not be specified when `value` is not empty"
            )
    for index, mount in enumerate(container.get("volumeMounts", ())):
        field = f"{path}.volumeMounts[{index}]"
        if mount["name"] not in volumes:
            yield Cause(f"{field}.name", "FieldValueNotFound", f"Not found: {quoted(mount['name'])}")
        if not mount["mountPath"]:
            yield required(f"{field}.mountPath")
    limits = container["resources"].get("limits", {})
    for name, request in container["resources"].get("requests", {}).items():
        if parse_quantity(request)[0] < 0:
            yield bad_value(
                f"{path}.resources.requests[{name}]", request, "must be greater than or equal to 0"
            )
        if name in limits and parse_quantity(request)[0] > parse_quantity(limits[name])[0]:
            why = f"must be less than or equal to {name} limit of {limits[name]}"
            yield bad_value(f"{path}.resources.requests", request, why)


def _fixed_part(spec: Obj, gated: bool) -> Obj:
    placement = ("nodeSelector", "affinity") if gated else ()
    fixed = _without(spec, "activeDeadlineSeconds", "tolerations", "schedulingGates", *placement)
    for key in ("containers", "initContainers"):
        fixed[key] = [_without(container, "image") for container in spec.get(key) or ()]
    return fixed


def _without(mapping: Obj, *keys: str) -> Obj:
    return {key: value for key, value in mapping.items() if key not in keys}
