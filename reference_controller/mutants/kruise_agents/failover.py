"""Bugs that show only with two replicas."""

from ...kruise_agents.objects import SandboxSet
from .. import elections
from ..registry import mutant


@mutant("ka-standby-marks-pools", caught_by=["ka-failover-standby"])
class KruiseStandbyMarksPools(elections.MarksWhileWaiting):
    _POOL = SandboxSet


@mutant("ka-standby-takes-renewed-lease", caught_by=["ka-failover-standby"])
class KruiseStandbyTakesRenewedLease(elections.IgnoresRenewals):
    pass


@mutant(
    "ka-standby-waits-half-a-lease", caught_by=["ka-failover-killed", "ka-failover-leader-returns.cut-off"]
)
class KruiseStandbyWaitsHalfALease(elections.WaitsHalf):
    pass


@mutant(
    "ka-dead-leader-keeps-lease",
    caught_by=["ka-failover-killed", "ka-failover-during-grant", "ka-failover-restart"],
)
class KruiseDeadLeaderKeepsLease(elections.WaitsForRelease):
    pass


@mutant("ka-old-leader-works-on", caught_by=["ka-failover-leader-returns"])
class KruiseOldLeaderWorksOn(elections.LeadsOn):
    pass


@mutant("ka-lease-left-to-run-out", caught_by=["ka-failover-shutdown"])
class KruiseLeaseLeftToRunOut(elections.NeverReleases):
    pass


@mutant("ka-old-leader-retakes-lease", caught_by=["ka-failover-leader-returns"])
class KruiseOldLeaderRetakesLease(elections.RenewsAnyLease):
    pass


@mutant("ka-writes-before-election", caught_by=["ka-failover-restart", "ka-failover-during-grant"])
class KruiseWritesBeforeElection(elections.MarksAtStart):
    _POOL = SandboxSet
