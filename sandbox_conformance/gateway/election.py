"""Tracks which replica leads, from the replicas' writes to their Lease."""

import time
from dataclasses import dataclass, replace

from ..kube import objects
from ..kube.resources import LEASES, Target
from ..kube.transport import Obj, Request, Response
from . import bodies

# For a Lease that does not say. It is client-go's usual one.
_DEFAULT_DURATION = 15


@dataclass
class Term:
    """One process's time as the leader. Moments are those at which requests reached the gateway."""

    replica: str
    identity: str
    began: float
    renewed: float
    duration: float
    released: float | None = None
    orphaned: float | None = None
    """When the replica was restarted. The new process does not inherit the term."""

    @property
    def runs_out(self) -> float:
        return self.renewed + self.duration if self.released is None else self.released

    def stands_at(self, moment: float) -> bool:
        return all(end is None or moment < end for end in (self.released, self.orphaned))


@dataclass(frozen=True)
class Bid:
    """A write that would have taken another's Lease, had the Lease not changed since it was read."""

    replica: str
    at: float
    against: Term
    """The holder's term, as the bidder had read it."""


class Election:
    """The leaders' terms so far. Only the first Lease that a replica comes to hold is followed."""

    def __init__(self) -> None:
        self.terms: list[Term] = []
        self.lost_bids: list[Bid] = []
        self.candidates: set[str] = set()
        """The replicas that have asked about a Lease since they were last started."""
        self.shared_identity = ""
        """A holder identity that two replicas both used, so that neither can tell who leads."""
        self._lease = ""
        self._term_at_version: dict[str, Term] = {}

    @property
    def leader(self) -> str | None:
        return self.leader_at(time.monotonic())

    def leader_at(self, moment: float) -> str | None:
        """The replica that led at that moment. One whose Lease ran out leads until another takes it."""
        term = next((each for each in reversed(self.terms) if each.began <= moment), None)
        return term.replica if term and term.stands_at(moment) else None

    def note_start(self, replica: str, at: float) -> None:
        self.candidates.discard(replica)
        for term in self.terms:
            if term.replica == replica and term.orphaned is None:
                term.orphaned = at

    def note(self, replica: str, at: float, request: Request, response: Response) -> None:
        target = Target.parse(request.path)
        if not (target and target.is_a(LEASES)):
            return
        self.candidates.add(replica)
        if response.status == 409 and target.name == self._lease:
            self._note_conflict(replica, at, bodies.read(request, "coordination.v1.Lease"))
        if request.method == "GET" or not response.ok:
            return
        lease = {} if request.method == "DELETE" else response.json()
        name = target.name or objects.dig(lease, "metadata", "name")
        if name == self._lease or (not self._lease and _holder(lease)):
            self._lease = name
            self._note_write(replica, at, lease)
            if _holder(lease) and (version := _version(lease)):
                self._term_at_version[version] = replace(self.terms[-1])

    def _note_conflict(self, replica: str, at: float, wanted: Obj) -> None:
        read = self._term_at_version.get(_version(wanted))
        if read and _holder(wanted) not in ("", read.identity):
            self.lost_bids.append(Bid(replica, at, read))

    def _note_write(self, replica: str, at: float, lease: Obj) -> None:
        last = self.terms[-1] if self.terms and self.terms[-1].released is None else None
        identity = _holder(lease)
        duration = objects.dig(lease, "spec", "leaseDurationSeconds") or _DEFAULT_DURATION
        if not identity:
            if last and last.replica == replica and last.orphaned is None:
                last.released = at
        elif last and last.identity == identity and last.replica != replica:
            self.shared_identity = identity
        elif last and last.identity == identity and last.orphaned is None:
            last.renewed, last.duration = at, duration
        else:
            self.terms.append(Term(replica, identity, at, at, duration))


def _holder(lease: Obj) -> str:
    return objects.dig(lease, "spec", "holderIdentity") or ""


def _version(lease: Obj) -> str:
    return objects.dig(lease, "metadata", "resourceVersion") or ""
