"""Validates a pod's spec: the mistakes that a controller makes when it builds or edits one."""

import ipaddress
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


def check_spec(spec: Obj, path: str) -> Iterator[Cause]:
    volumes: set[str] = set()
    for index, volume in enumerate(spec.get("volumes", ())):
        yield from check_unique_name(f"{path}.volumes[{index}].name", volume["name"], volumes)
        for extra in sorted(volume.keys() - {"name"}, key=_source_rank)[1:]:
            why = "may not specify more than 1 volume type"
            yield forbidden_value(f"{path}.volumes[{index}].{extra}", why)
            volumes.discard(volume["name"])  # so a mount of it finds nothing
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
    for index, variable in enumerate(container.get("env", ())):
        if not variable["name"]:
            yield required(f"{path}.env[{index}].name")
    for index, mount in enumerate(container.get("volumeMounts", ())):
        field = f"{path}.volumeMounts[{index}]"
        if mount["name"] not in volumes:
            yield Cause(f"{field}.name", "FieldValueNotFound", f"Not found: {quoted(mount['name'])}")
        if not mount["mountPath"]:
            yield required(f"{field}.mountPath")
    limits = container["resources"].get("limits", {})
    for name, request in container["resources"].get("requests", {}).items():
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
