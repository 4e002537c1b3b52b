"""The subresources that take a body of another kind: binding, eviction and scale."""

import dataclasses
from typing import Any

from ..kube.objects import annotations, dig, terminating, timestamp
from ..kube.resources import Resource
from ..kube.transport import Obj
from . import fields, patches, refusals
from .calls import ResourceCall, read_deletion
from .kinds.custom import CustomKind
from .kinds.pods import scheduled_condition
from .registry import Registry
from .store import Record

_SCALE = "autoscaling.v1.Scale"
_BINDINGS = Resource("", "v1", "pods/binding", "Binding")
_SCALE_METADATA = ("name", "namespace", "uid", "resourceVersion", "creationTimestamp")


def bind(registry: Registry, call: ResourceCall) -> None:
    binding = _named_body(call, "core.v1.Binding")
    node, name = binding["target"].get("name"), call.target.name
    if not node:
        raise refusals.invalid("Binding", "", name, [refusals.required("target.name")])
    current = registry.get(call.kind, call.target.namespace, name)
    pod = current.obj
    for key in ("uid", "resourceVersion"):
        if binding["metadata"].get(key) not in (None, pod["metadata"][key]):
            raise refusals.conflict(call.kind.resource, name, f"Precondition failed: the {key} differs")
    if terminating(pod):
        raise refusals.conflict(_BINDINGS, name, f"pod {name} is being deleted, cannot be assigned to a host")
    if assigned := pod["spec"].get("nodeName"):
        raise refusals.conflict(_BINDINGS, name, f'pod {name} is already assigned to node "{assigned}"')
    if "schedulingGates" in pod["spec"]:
        raise refusals.conflict(_BINDINGS, name, f"pod {name} has non-empty .spec.schedulingGates")
    bound = _with_condition({**pod, "spec": {**pod["spec"], "nodeName": node}}, scheduled_condition("True"))
    if annotations(binding):
        bound["metadata"] = {**pod["metadata"], "annotations": annotations(pod) | annotations(binding)}
    registry.replace(call.kind, current, bound, dry_run=call.dry_run)


def evict(registry: Registry, call: ResourceCall) -> None:
    """Serves pods/eviction. No disruption budgets exist here, so none ever blocks an eviction."""
    options = read_deletion(_named_body(call, "policy.v1.Eviction").get("deleteOptions", {}))
    options = dataclasses.replace(options, dry_run=options.dry_run or call.dry_run)
    current = registry.get(call.kind, call.target.namespace, call.target.name)
    registry.delete(
        call.kind, current, dataclasses.replace(options, dry_run=True)
    )  # Checks the preconditions.
    if not options.dry_run:
        condition = {"type": "DisruptionTarget", "status": "True", "reason": "EvictionByEvictionAPI"}
        condition |= {"message": "Eviction API: evicting", "lastTransitionTime": timestamp()}
        marked = _with_condition(current.obj, {**condition, "lastProbeTime": None})
        current = registry.replace(call.kind, current, marked)
        registry.delete(call.kind, current, dataclasses.replace(options, version=None))


def scale(registry: Registry, call: ResourceCall, kind: CustomKind) -> Obj:
    current = registry.get(kind, call.target.namespace, call.target.name)
    if call.request.method == "GET":
        return _scale_of(kind, current)
    if call.request.method == "PUT":
        wanted = _named_body(call, _SCALE)
    else:
        try:
            wanted = fields.normalize(_SCALE, call.patched(_scale_of(kind, current), ""), [])
        except ValueError as error:
            raise refusals.bad_request(str(error)) from None
    change: Any = wanted["spec"].get("replicas", 0)
    for key in reversed(kind.scale_path("specReplicasPath")):
        change = {key: change}
    if version := wanted["metadata"].get("resourceVersion"):
        change["metadata"] = {"resourceVersion": version}
    old = kind.convert(current.obj)
    obj = call.decode(patches.merge(old, change), old)
    return _scale_of(kind, registry.update(kind, current, obj, dry_run=call.dry_run))


def _scale_of(kind: CustomKind, record: Record) -> Obj:
    obj = kind.convert(record.obj)
    replicas = dig(obj, *kind.scale_path("specReplicasPath"))
    status = {"replicas": dig(obj, *kind.scale_path("statusReplicasPath"), default=0)}
    if "labelSelectorPath" in kind.scale_paths and (
        selector := dig(obj, *kind.scale_path("labelSelectorPath"))
    ):
        status["selector"] = selector
    return {
        "kind": "Scale",
        "apiVersion": "autoscaling/v1",
        "metadata": {key: obj["metadata"][key] for key in _SCALE_METADATA if key in obj["metadata"]},
        "spec": {"replicas": replicas} if replicas else {},
        "status": status,
    }


def _named_body(call: ResourceCall, message: str) -> Obj:
    body = call.typed_body(message)
    if body["metadata"].get("name") != call.target.name:
        raise refusals.bad_request(f"name in URL does not match name in {message.rpartition('.')[2]} object")
    return body


def _with_condition(pod: Obj, condition: Obj) -> Obj:
    conditions = {existing["type"]: existing for existing in pod["status"].get("conditions", ())}
    if dig(conditions, condition["type"], "status") == condition["status"]:
        condition = {**condition, "lastTransitionTime": conditions[condition["type"]]["lastTransitionTime"]}
    conditions[condition["type"]] = condition
    return {**pod, "status": {**pod["status"], "conditions": list(conditions.values())}}
