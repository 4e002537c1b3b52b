"""Judges the replica that does not lead, from the Lease's terms and each replica's requests."""

import itertools
from collections.abc import Callable, Sequence

from ..gateway import Call
from .deployment import Deployment
from .thens import Blamed, Past

# A candidate that goes by the Lease's own timestamps may be early by the time that a renewal was on its way.
_CLOCK_SLACK = 1


class Standby:
    def __init__(self, deployment: Deployment, calls: Sequence[Call], starved: Callable[[], float]) -> None:
        """`calls` is the live request log. `starved` gives the seconds lost to a busy machine."""
        self._deployment = deployment
        self._terms = deployment.election.terms
        self._calls = calls
        self._starved = starved
        self._starved_when_watched = 0.0

    @property
    def is_running(self) -> bool:
        return all(each.is_up for each in self._deployment.replicas)

    @property
    def lease_duration(self) -> float:
        return self._deployment.lease_duration

    def why_no_takeover(self, released: bool) -> str | None:
        """Says why no standby has properly taken over, or returns None if one has.

        With `released`, the last leader must also have given the Lease up.
        """
        *earlier, term = self._terms
        if not earlier or not self._deployment.is_led:
            return f"the Lease is still that of {term.replica}" if term.released is None else "nobody leads"
        if observed := self._early_takeover():
            return observed
        if released and earlier[-1].released is None:
            return f"{earlier[-1].replica} did not give the Lease up, so nobody led until it had run out"
        return None

    def takeover(self, past: Past) -> str | None:
        first, *later = self._terms
        if not later or later[0].began > past.watched_until:
            return None
        unrenewed = f"{later[0].began - first.renewed:.1f} s after {first.replica} had last renewed it"
        return f"{later[0].replica} took the Lease of {first.duration:g} s, {unrenewed}"

    def early_bid(self, past: Past) -> str | None:
        """A standby that tried to take a Lease that it knew to be fresh. Only luck had its write refused."""
        for bid in self._deployment.election.lost_bids:
            read = bid.against
            if bid.at <= past.watched_until and read.runs_out - bid.at > _CLOCK_SLACK:
                return (
                    f"{bid.replica} tried to take the Lease of {read.duration:g} s, "
                    f"{bid.at - read.renewed:.1f} s after {read.replica} had renewed it; "
                    "only a later renewal stopped it"
                )
        return None

    def watch_until(self, end: float) -> float:
        """The moment until which to watch for a takeover: `end`, or 0 once there has been one.

        Also notes the machine's load, since the processes are gone by the time of the judgement.
        """
        self._starved_when_watched = self._starved()
        return end if len(self._terms) == 1 else 0

    @property
    def leader_was_starved(self) -> bool:
        first, second, *_ = self._terms
        return second.began >= first.runs_out and self._starved_when_watched > first.duration / 2

    def stray_write(self, past: Past) -> str | None:
        # One that has stolen the Lease is a standby still, and its victim is not to blame.
        if observed := self._early_takeover():
            return observed
        deployment = self._deployment
        for call in self._calls:
            is_work = call.is_write and not call.is_chatter and call.at <= past.ended
            if not is_work or deployment.election.leader_at(call.at) == call.sender:
                continue
            if call.at >= deployment.unsure_until(deployment.replica(call.sender), call.at):
                return Blamed(f"{call.sender} wrote, though it did not hold the Lease", call)
        return None

    def _early_takeover(self) -> str | None:
        for last, term in itertools.pairwise(self._terms):
            is_resumed = term.identity == last.identity
            if not is_resumed and (early := last.runs_out - term.began) > _CLOCK_SLACK:
                return f"{term.replica} took the Lease {early:.1f} s before it had run out"
        return None
