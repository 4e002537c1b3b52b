"""What a step can do to the leader, and what it can ask of the standby."""

import itertools
import math
import time
from collections.abc import Callable

from ..gateway.election import Term
from ..gateway.lines import Line
from .deployment import Replica
from .pacing import Pacing
from .rig import Rig
from .stops import CutShort, Misstep
from .thens import Blamed, Past

# A candidate that goes by the Lease's own timestamps may be early by the time that a renewal was on its way.
_CLOCK_SLACK = 1


class Failover:
    def __init__(self, rig: Rig, pacing: Pacing) -> None:
        if not rig.controller.elects:
            raise Misstep("there is no leader and no standby; tag the scenario @feature:failover")
        self._rig = rig
        self._pacing = pacing
        self._deployment = rig.controller
        self._election = rig.controller.election
        self._starved = 0.0

    def kill(self) -> None:
        self._send_away(self._leader()).process.stop()

    def shut_down(self) -> None:
        self._send_away(self._leader()).process.stop(self._rig.setup.limits.patience)

    def cut_off(self, freeze: bool) -> None:
        name = self._leader().name
        self._rig.loop.call(lambda: self.cutter(freeze)(name))

    def cutter(self, freeze: bool) -> Callable[[str], Line]:
        """For the gateway's event loop."""

        def cut(name: str) -> Line:
            replica = self._send_away(self._deployment.replica(name))
            replica.line.cut()
            if freeze:
                replica.process.freeze()
            return replica.line

        return cut

    def bring_back(self) -> None:
        if not (away := [each for each in self._deployment.replicas if each.is_away]):
            raise CutShort("no leader was away, so none could come back")
        for replica in away:
            replica.returns.append(time.monotonic())
            self._rig.loop.call(replica.line.mend)
            # What was on its way arrives before its sender can think better of it.
            self._rig.loop.run(self._rig.gateway.drain())
            replica.process.thaw()
            replica.is_away = False
            if replica.process.pid is None:
                self._rig.start_replica(replica)

    def await_stepping_down(self) -> None:
        replicas = self._deployment.replicas
        self._pacing.watch(lambda: max(self._unsure_until(each, time.monotonic()) for each in replicas))

    @property
    def term(self) -> Term:
        return self._election.terms[-1]

    def why_no_takeover(self, released: bool) -> str | None:
        """`released` asks that the last leader gave the Lease up."""
        *earlier, term = self._election.terms
        if not earlier or not self._deployment.is_led:
            return f"the Lease is still that of {term.replica}" if term.released is None else "nobody leads"
        if observed := self._early_takeover():
            return observed
        if released and earlier[-1].released is None:
            return f"{earlier[-1].replica} did not give the Lease up, so nobody led until it had run out"
        return None

    def takeover(self, past: Past) -> str | None:
        first, *later = self._election.terms
        if not later or later[0].began > past.watched_until:
            return None
        unrenewed = f"{later[0].began - first.renewed:.1f} s after {first.replica} had last renewed it"
        return f"{later[0].replica} took the Lease of {first.duration:g} s, {unrenewed}"

    def watch_until(self, end: float) -> float:
        """Notes the load as it goes, since the processes are gone by the time of the judgement."""
        self._starved = self._pacing.starved()
        return end if len(self._election.terms) == 1 else 0

    @property
    def leader_was_starved(self) -> bool:
        first, second, *_ = self._election.terms
        return second.began >= first.runs_out and self._starved > first.duration / 2

    def write_of_standby(self, past: Past) -> str | None:
        # One that has stolen the Lease is a standby still, and its victim is not to blame.
        if observed := self._early_takeover():
            return observed
        for call in self._rig.gateway.calls:
            is_work = call.is_write and not call.is_chatter and call.at <= past.ended
            if not is_work or self._election.leader_at(call.at) == call.sender:
                continue
            if call.at >= self._unsure_until(self._deployment.replica(call.sender), call.at):
                return Blamed(f"{call.sender} wrote, though it did not hold the Lease", call)
        return None

    @property
    def has_standby(self) -> bool:
        return all(each.is_up for each in self._deployment.replicas)

    def _early_takeover(self) -> str | None:
        for last, term in itertools.pairwise(self._election.terms):
            is_resumed = term.identity == last.identity
            if not is_resumed and (early := last.runs_out - term.began) > _CLOCK_SLACK:
                return f"{term.replica} took the Lease {early:.1f} s before it had run out"
        return None

    def _unsure_until(self, replica: Replica, moment: float) -> float:
        returned = replica.returned_before(moment)
        return -math.inf if returned is None else returned + self.term.duration

    def _leader(self) -> Replica:
        self._rig.check_controller()
        if not self._deployment.is_led:
            raise Misstep('no replica leads at this step; put "Then the standby takes over" before it')
        return self._deployment.acting

    def _send_away(self, replica: Replica) -> Replica:
        replica.is_away = True
        return replica
