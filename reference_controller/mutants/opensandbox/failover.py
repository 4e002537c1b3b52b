"""Bugs that show only with two replicas."""

from typing_extensions import override

from ...opensandbox.grants import Granter
from ...opensandbox.objects import BatchSandbox, Pod, Pool
from .. import elections
from ..registry import mutant


@mutant("standby-writes", caught_by=["failover-standby"])
class StandbyWrites(elections.MarksWhileWaiting):
    _POOL = Pool


@mutant("standby-ignores-renewals", caught_by=["failover-standby"])
class StandbyIgnoresRenewals(elections.IgnoresRenewals):
    pass


@mutant("takes-over-early", caught_by=["failover-killed", "failover-leader-returns.cut-off"])
class TakesOverEarly(elections.WaitsHalf):
    pass


@mutant(
    "standby-waits-for-release",
    caught_by=["failover-killed", "failover-during-grant", "failover-restart"],
)
class StandbyWaitsForRelease(elections.WaitsForRelease):
    pass


@mutant("leads-on-without-lease", caught_by=["failover-leader-returns"])
class LeadsOnWithoutLease(elections.LeadsOn):
    pass


@mutant("keeps-lease-on-shutdown", caught_by=["failover-shutdown"])
class KeepsLeaseOnShutdown(elections.NeverReleases):
    pass


@mutant("grant-is-unguarded", caught_by=["failover-late-grant"])
class GrantIsUnguarded(Granter):
    """A grant names no resourceVersion, so one that arrives late overwrites the new leader's."""

    @override
    async def publish(self, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        annotations = sandbox.allocation.after_grant([pod.name for pod in pods])
        patch = {"metadata": {"annotations": annotations, "finalizers": self.finalizers(sandbox)}}
        store = self.ledger.sandboxes
        store.record(await store.api.patch(sandbox.resource, sandbox.key, patch))


@mutant("retakes-lease", caught_by=["failover-leader-returns"])
class RetakesLease(elections.RenewsAnyLease):
    pass


@mutant("migrates-before-election", caught_by=["failover-restart", "failover-during-grant"])
class MigratesBeforeElection(elections.MarksAtStart):
    _POOL = Pool
