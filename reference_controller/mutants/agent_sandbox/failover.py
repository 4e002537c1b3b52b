"""Bugs that show only with two replicas."""

from ...agent_sandbox.objects import WarmPool
from .. import elections
from ..registry import mutant


@mutant("standby-marks-pools", caught_by=["as-failover-standby"])
class StandbyMarksPools(elections.MarksWhileWaiting):
    _POOL = WarmPool


@mutant("standby-takes-renewed-lease", caught_by=["as-failover-standby"])
class StandbyTakesRenewedLease(elections.IgnoresRenewals):
    pass


@mutant("standby-waits-half-a-lease", caught_by=["as-failover-killed", "as-failover-leader-returns.cut-off"])
class StandbyWaitsHalfALease(elections.WaitsHalf):
    pass


@mutant(
    "dead-leader-keeps-lease",
    caught_by=["as-failover-killed", "as-failover-during-grant", "as-failover-restart"],
)
class DeadLeaderKeepsLease(elections.WaitsForRelease):
    pass


@mutant("old-leader-works-on", caught_by=["as-failover-leader-returns"])
class OldLeaderWorksOn(elections.LeadsOn):
    pass


@mutant("lease-left-to-run-out", caught_by=["as-failover-shutdown"])
class LeaseLeftToRunOut(elections.NeverReleases):
    pass


@mutant("old-leader-retakes-lease", caught_by=["as-failover-leader-returns"])
class OldLeaderRetakesLease(elections.RenewsAnyLease):
    pass


@mutant("writes-before-election", caught_by=["as-failover-restart", "as-failover-during-grant"])
class WritesBeforeElection(elections.MarksAtStart):
    _POOL = WarmPool
