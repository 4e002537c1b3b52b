"""Bugs that show only with two replicas."""

from ...agent_sandbox.objects import WarmPool
from .. import elections
from ..registry import mutant


@mutant("standby-marks-pools", caught_by=["as-failover-standby"])
class StandbyWrites(elections.StandbyWrites):
    _POOL = WarmPool


@mutant("standby-takes-renewed-lease", caught_by=["as-failover-standby"])
class IgnoresRenewals(elections.IgnoresRenewals):
    pass


@mutant("standby-waits-half-a-lease", caught_by=["as-failover-killed", "as-failover-leader-returns.cut-off"])
class TakesOverEarly(elections.TakesOverEarly):
    pass


@mutant(
    "dead-leader-keeps-lease",
    caught_by=["as-failover-killed", "as-failover-during-grant", "as-failover-restart"],
)
class WaitsForRelease(elections.WaitsForRelease):
    pass


@mutant("old-leader-works-on", caught_by=["as-failover-leader-returns"])
class LeadsOn(elections.LeadsOn):
    pass


@mutant("lease-left-to-run-out", caught_by=["as-failover-shutdown"])
class KeepsLeaseOnShutdown(elections.KeepsLeaseOnShutdown):
    pass


@mutant("old-leader-retakes-lease", caught_by=["as-failover-leader-returns"])
class RetakesLease(elections.RetakesLease):
    pass


@mutant("writes-before-election", caught_by=["as-failover-restart", "as-failover-during-grant"])
class MigratesBeforeElection(elections.MigratesBeforeElection):
    _POOL = WarmPool
