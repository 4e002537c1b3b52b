"""Bugs that show only with two replicas."""

from ...kruise_agents.objects import SandboxSet
from .. import elections
from ..registry import mutant


@mutant("ka-standby-marks-pools", caught_by=["ka-failover-standby"])
class StandbyMarksPools(elections.MarksWhileWaiting):
    _POOL = SandboxSet


@mutant("ka-standby-takes-renewed-lease", caught_by=["ka-failover-standby"])
class StandbyTakesRenewedLease(elections.IgnoresRenewals):
    pass


@mutant(
    "ka-standby-waits-half-a-lease", caught_by=["ka-failover-killed", "ka-failover-leader-returns.cut-off"]
)
class StandbyWaitsHalfALease(elections.WaitsHalf):
    pass


@mutant(
    "ka-dead-leader-keeps-lease",
    caught_by=["ka-failover-killed", "ka-failover-during-grant", "ka-failover-restart"],
)
class DeadLeaderKeepsLease(elections.WaitsForRelease):
    pass


@mutant("ka-old-leader-works-on", caught_by=["ka-failover-leader-returns"])
class OldLeaderWorksOn(elections.LeadsOn):
    pass


@mutant("ka-lease-left-to-run-out", caught_by=["ka-failover-shutdown"])
class LeaseLeftToRunOut(elections.NeverReleases):
    pass


@mutant("ka-old-leader-retakes-lease", caught_by=["ka-failover-leader-returns"])
class OldLeaderRetakesLease(elections.RenewsAnyLease):
    pass


@mutant("ka-writes-before-election", caught_by=["ka-failover-restart", "ka-failover-during-grant"])
class WritesBeforeElection(elections.MarksAtStart):
    _POOL = SandboxSet
