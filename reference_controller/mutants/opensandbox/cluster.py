"""Bugs in meeting what a cluster does: nodes that fail, and admission that says no."""

from typing_extensions import override

from ...opensandbox.objects import Pod, Pool
from ...opensandbox.reconcilers import PoolReconciler, PoolStep
from ...opensandbox.scaler import Scaler
from ...opensandbox.wakeups import MainWakeups
from .. import outages, retries
from ..registry import mutant


@mutant("leaves-disruptions-to-kubernetes", caught_by=["node-drained", "node-vanished"])
class LeavesDisruptionsToKubernetes(MainWakeups):
    """A pod that Kubernetes takes away wakes nobody, as if Kubernetes would bring it back."""

    @override
    def pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if not outages.is_disrupted(new or old):
            super().pod_changed(old, new)


@mutant("deletes-pods-of-silent-nodes", caught_by=["node-silent"])
class DeletesPodsOfSilentNodes(Scaler):
    """A pod on a silent node is given up at once, held or not."""

    @override
    async def scale(self, pool: Pool) -> None:
        for pod in self.ledger.owned_by(pool):
            if outages.is_out_of_touch(pod) and not pod.terminating:
                await self.delete(pool, pod, "out of touch")
        await super().scale(pool)


@mutant("quota-is-final", caught_by=["admission-quota", "direct-create-over-quota"])
class QuotaIsFinal(retries.DropsForbidden):
    pass


@mutant("webhook-is-final", caught_by=["admission-webhook"])
class WebhookIsFinal(retries.DropsDenied):
    pass


@mutant("failed-refill-ends-the-pass", caught_by=["admission-grants-go-on"])
class FailedRefillEndsThePass(PoolReconciler):
    """A pass refills first, and grants only if that went well."""

    @override
    def steps(self) -> list[PoolStep]:
        return [self._refill_and_grant, self.labels.sweep, self.status.report]

    async def _refill_and_grant(self, pool: Pool) -> None:
        await self.scaler.scale(pool)
        await self.granter.grant(pool)
