"""What a sandbox reports about its pod and Service."""

from dataclasses import dataclass

from ..runtime.documents import compact, difference
from ..runtime.objects import Json, condition
from . import conditions, keys
from .conditions import Blocked
from .ledger import OwnerLedger
from .objects import Sandbox, SandboxPod

CLUSTER_DOMAIN = "cluster.local"


@dataclass
class SandboxStatus:
    ledger: OwnerLedger

    async def report(self, sandbox: Sandbox, blocked: Blocked | None) -> None:
        await self.write(sandbox, self.status(sandbox, self.ledger.pod_of(sandbox), blocked))

    async def report_expired(self, sandbox: Sandbox) -> None:
        await self.write(sandbox, self.expired_status(sandbox))

    async def write(self, sandbox: Sandbox, status: Json) -> None:
        async with self.ledger.sandboxes.editing(sandbox.key) as newest:
            # A newer version has already asked for another pass.
            if newest is sandbox and (changes := difference(sandbox.status, status)):
                await self.ledger.sandboxes.patch(sandbox, {"status": changes}, "status")

    def status(self, sandbox: Sandbox, pod: SandboxPod | None, blocked: Blocked | None) -> Json:
        wanted = [
            blocked.as_condition() if blocked else self.ready(sandbox, pod),
            self.suspended(sandbox),
            self.finished(pod),
            self.scheduled(pod),
        ]
        fields = {
            "conditions": conditions.stamped(sandbox, wanted),
            "selector": f"{keys.NAME_HASH}={sandbox.name_hash}",
        }
        return compact(fields | self.pod_fields(sandbox, pod) | self.service_fields(sandbox))

    def expired_status(self, sandbox: Sandbox) -> Json:
        wanted = [
            condition("Ready", False, "SandboxExpired", "The shutdown time has passed"),
            self.suspended(sandbox),
            sandbox.condition("Finished") or self.finished(self.ledger.pod_of(sandbox)),
        ]
        return {"conditions": conditions.stamped(sandbox, wanted)}

    def pod_fields(self, sandbox: Sandbox, pod: SandboxPod | None) -> Json:
        return {"podIPs": pod.ips, "nodeName": pod.node} if pod else {}

    def service_fields(self, sandbox: Sandbox) -> Json:
        if service := self.ledger.service_of(sandbox):
            address = f"{service.name}.{service.namespace}.svc.{CLUSTER_DOMAIN}"
            return {"service": service.name, "serviceFQDN": address}
        return {}

    def ready(self, sandbox: Sandbox, pod: SandboxPod | None) -> Json:
        if sandbox.suspended:
            return condition("Ready", False, "SandboxSuspended", "The sandbox is suspended")
        if finished := self.finished(pod):
            return condition("Ready", False, finished["reason"], finished["message"])
        if pod is None or not self.serves(pod):
            return condition("Ready", False, "DependenciesNotReady", "The pod is not ready")
        if self.lacks_service(sandbox):
            return condition("Ready", False, "DependenciesNotReady", "The Service does not exist")
        return condition("Ready", True, "DependenciesReady", "The pod is ready")

    def serves(self, pod: SandboxPod) -> bool:
        return pod.ready and bool(pod.ips)

    def lacks_service(self, sandbox: Sandbox) -> bool:
        return bool(sandbox.wants_service) and self.ledger.service_of(sandbox) is None

    def suspended(self, sandbox: Sandbox) -> Json:
        if not sandbox.suspended:
            return condition("Suspended", False, "NotSuspended", "The sandbox is not suspended")
        if self.ledger.pods_of(sandbox):
            return condition("Suspended", False, "PodTerminating", "The pod has yet to go")
        if self.ledger.pods.get(sandbox.key):
            return condition("Suspended", False, "PodNotOwned", "The pod of this name belongs to another")
        return condition("Suspended", True, "PodTerminated", "The pod is gone")

    def finished(self, pod: SandboxPod | None) -> Json:
        # A kubelet also gives a final phase to a pod that it stops. That one will be replaced.
        if pod and pod.phase in ("Succeeded", "Failed") and not pod.terminating:
            return condition("Finished", True, f"Pod{pod.phase}", f"The pod has {pod.phase.lower()}")
        return {}

    def scheduled(self, pod: SandboxPod | None) -> Json:
        theirs = pod.condition("PodScheduled") if pod else {}
        if not theirs:
            return {}
        fallback = "PodScheduled" if theirs["status"] == "True" else "PodSchedulingUnknown"
        return {
            "type": "PodScheduled",
            "status": theirs["status"],
            "reason": theirs.get("reason") or fallback,
            "message": theirs.get("message") or "",
        }
