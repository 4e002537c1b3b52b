"""Bugs that show only with two replicas."""

from ...agent_sandbox.objects import WarmPool
from .. import elections
from ..registry import mutant


@mutant("standby-writes", caught_by=["as-failover-standby"])
class StandbyWrites(elections.StandbyWrites):
    POOL = WarmPool


@mutant("standby-ignores-renewals", caught_by=["as-failover-standby"])
class IgnoresRenewals(elections.IgnoresRenewals):
    pass


@mutant("takes-over-early", caught_by=["as-failover-killed", "as-failover-leader-returns.cut-off"])
class TakesOverEarly(elections.TakesOverEarly):
    pass


@mutant(
    "standby-waits-for-release",
    caught_by=["as-failover-killed", "as-failover-during-grant", "as-failover-restart"],
)
class WaitsForRelease(elections.WaitsForRelease):
    pass


@mutant("leads-on-without-lease", caught_by=["as-failover-leader-returns"])
class LeadsOn(elections.LeadsOn):
    pass


@mutant("keeps-lease-on-shutdown", caught_by=["as-failover-shutdown"])
class KeepsLeaseOnShutdown(elections.KeepsLeaseOnShutdown):
    pass
