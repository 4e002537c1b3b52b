"""What a sandbox reports."""

from dataclasses import dataclass

from ..runtime.documents import compact
from ..runtime.objects import Json, condition
from .ledger import Ledger
from .objects import OwnedPod, PhasedSandbox
from .reports import report


@dataclass
class PhaseStatus:
    ledger: Ledger

    async def write(self, sandbox: PhasedSandbox, phase: str, *conditions: Json, **fields: object) -> None:
        """Reports the phase and the pod. The given conditions outrank those that follow from the pod."""
        pod = self.ledger.pod_of(sandbox)
        ready = condition("Ready", phase == "Running" and self.is_ready(pod), "PodReady")
        fields |= {"phase": phase, "updateRevision": sandbox.revision, **self.whereabouts(pod)}
        await report(
            self.ledger.sandboxes,
            sandbox,
            fields,
            ready,
            *conditions,
        )

    def is_ready(self, pod: OwnedPod | None) -> bool:
        return pod is not None and pod.ready

    def whereabouts(self, pod: OwnedPod | None) -> Json:
        if pod is None or not pod.ip:
            return dict.fromkeys(("podInfo", "sandboxIp", "nodeName"))
        node = pod.spec.get("nodeName")
        info = compact({"podIP": pod.ip, "podUID": pod.uid, "nodeName": node})
        return {"podInfo": info, "sandboxIp": pod.ip, "nodeName": node}
