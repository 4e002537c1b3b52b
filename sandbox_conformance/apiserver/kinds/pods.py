"""Pods: a spec that hardly changes, and the only kind that is deleted gracefully."""

from collections.abc import Iterator
from types import MappingProxyType

from ...kube.objects import pod_finished, timestamp
from ...kube.resources import PODS
from ...kube.transport import Obj
from ..refusals import Cause, forbidden_value, immutable
from . import pod_checks, pod_defaults
from .base import Kind, copy_field


class PodKind(Kind):
    resource = PODS
    message = "core.v1.Pod"
    subresources = ("binding", "eviction", "status")
    selectable = MappingProxyType(
        {
            f"spec.{key}": f"spec.{key}"
            for key in ("nodeName", "restartPolicy", "schedulerName", "serviceAccountName")
        }
        | {f"status.{key}": f"status.{key}" for key in ("phase", "podIP", "nominatedNodeName")}
        | {"spec.hostNetwork": "spec.hostNetwork|false"}
    )
    columns = (
        {"name": "Ready", "type": "string", "jsonPath": '.status.conditions[?(@.type=="Ready")].status'},
        {"name": "Status", "type": "string", "jsonPath": ".status.phase"},
        {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
        {"name": "IP", "type": "string", "jsonPath": ".status.podIP", "priority": 1},
        {"name": "Node", "type": "string", "jsonPath": ".spec.nodeName", "priority": 1},
    )
    counts_generations = True
    delete_returns_object = True

    def set_defaults(self, obj: Obj, old: Obj | None) -> None:
        if old is None or obj["spec"] is not old["spec"]:
            pod_defaults.default_pod(obj["spec"])
        status = obj["status"]
        # The single address wins over a list that disagrees with it.
        if "podIP" in status and status.get("podIPs", [{}])[0].get("ip") != status["podIP"]:
            status["podIPs"] = [{"ip": status["podIP"]}]
        elif "podIPs" in status:
            status["podIP"] = status["podIPs"][0]["ip"]

    def prepare_create(self, obj: Obj) -> None:
        pod_defaults.admit(obj["spec"])
        obj["status"] = {"phase": "Pending", "qosClass": pod_defaults.qos_class(obj["spec"])}
        if "schedulingGates" in obj["spec"]:
            why = {
                "reason": "SchedulingGated",
                "message": "Scheduling is blocked due to non-empty scheduling gates",
            }
            obj["status"]["conditions"] = [scheduled_condition("False") | why]

    def prepare_update(self, obj: Obj, old: Obj) -> None:
        super().prepare_update(obj, old)
        if obj["spec"] is not old["spec"]:
            pod_defaults.admit(obj["spec"])

    def prepare_status_update(self, obj: Obj, old: Obj) -> None:
        super().prepare_status_update(obj, old)
        copy_field(old["metadata"], obj["metadata"], "ownerReferences")
        copy_field(old["metadata"], obj["metadata"], "deletionTimestamp")
        obj["status"] = {"qosClass": old["status"]["qosClass"], **obj["status"]}

    def check_content(self, obj: Obj, old: Obj | None) -> Iterator[Cause]:
        spec = obj["spec"]
        if old is None:
            yield from pod_checks.check_spec(spec, "spec")
            if "nodeName" in spec and "schedulingGates" in spec:
                yield forbidden_value(
                    "spec.nodeName", "cannot be set until all schedulingGates have been cleared"
                )
        elif spec != old["spec"]:
            yield from pod_checks.check_spec(spec, "spec")
            yield from pod_checks.check_spec_change(spec, old["spec"])
        elif obj["status"] is not old["status"]:
            yield from pod_checks.check_addresses(obj["status"])
            if obj["status"]["qosClass"] != old["status"]["qosClass"]:
                yield immutable("status.qosClass", obj["status"]["qosClass"])

    def grace_period(self, obj: Obj, requested: int | None) -> int | None:
        if "nodeName" not in obj["spec"] or pod_finished(obj):
            return 0
        seconds: int = obj["spec"]["terminationGracePeriodSeconds"] if requested is None else requested
        return 1 if seconds < 0 else seconds


def scheduled_condition(status: str) -> Obj:
    return {
        "type": "PodScheduled",
        "status": status,
        "lastProbeTime": None,
        "lastTransitionTime": timestamp(),
    }
