"""Bugs in meeting what a cluster does: nodes that fail, and admission that says no."""

from typing_extensions import override

from ...agent_sandbox.claims import ClaimReconciler
from ...agent_sandbox.objects import Claim, Sandbox, SandboxPod
from ...agent_sandbox.pods import Pods
from ...agent_sandbox.wakeups import Wakeups
from .. import outages, retries
from ..registry import mutant


@mutant("disrupted-pod-wakes-nobody", caught_by=["as-node-drained", "as-node-vanished"])
class DisruptedPodWakesNobody(Wakeups):
    """A pod that Kubernetes takes away wakes nobody, as if Kubernetes would bring it back."""

    @override
    def pod_changed(self, pod: SandboxPod) -> None:
        if not any(map(outages.is_disrupted, (pod, self.ledger.pods.get(pod.key)))):
            super().pod_changed(pod)


@mutant("silent-node-costs-the-pod", caught_by=["as-node-silent"])
class SilentNodeCostsThePod(Pods):
    """A pod on a silent node is given up at once."""

    @override
    async def sync(self, sandbox: Sandbox) -> None:
        if any(map(outages.is_out_of_touch, self.ledger.pods_of(sandbox))):
            await self.stop(sandbox)
        else:
            await super().sync(sandbox)


@mutant("pod-over-quota-is-given-up", caught_by=["as-admission-quota"])
class PodOverQuotaIsGivenUp(retries.DropsForbidden):
    pass


@mutant("denied-pod-is-given-up", caught_by=["as-admission-webhook"])
class DeniedPodIsGivenUp(retries.DropsDenied):
    pass


@mutant("claims-wait-for-the-refill", caught_by=["as-admission-grants-go-on"])
class ClaimsWaitForTheRefill(ClaimReconciler):
    """A claim is put off for as long as a member of its pool has no pod."""

    @override
    async def provide(self, claim: Claim) -> float | None:
        pool = self.ledger.pools.get(claim.pool_key)
        members = self.ledger.members(pool) if pool else []
        if not self.ledger.sandbox_of(claim) and not all(map(self.ledger.pod_of, members)):
            return 1
        return await super().provide(claim)
