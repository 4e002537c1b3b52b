"""How long to wait: for a check to hold, for rest, and for a "never" to have had its chance."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from .rig import Rig
from .stops import Check, CutShort, Unmet

_TICK = 0.05
_SHARE_FOR_LOOKING = 0.1


@dataclass
class Span:
    """A stretch of a scenario: from the start of a run of When steps to the end of the Thens that follow."""

    first_version: int
    began: float
    starved_before: float
    last_version: float = math.inf
    ended: float = math.inf
    backlog: float = 0
    """Seconds for which the gateway was seen to keep requests waiting."""


class Pacing:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._limits = rig.setup.limits
        self.span = Span(0, rig.began, rig.starved_with_suite())
        self.stimulus = rig.began
        """When the suite last did something that the controller may answer."""
        self._starved_by: dict[float, float] = {}
        """The controller's total wait for a core when each lull began, keyed by that moment."""

    def begin_span(self) -> None:
        now, version = time.monotonic(), self._rig.recorder.version
        self.span.last_version, self.span.ended = version, now
        self.span = Span(version, now, self._rig.starved_with_suite())

    def starved(self) -> float:
        """How long the controller and the suite have waited in this span, for a core or for the gateway."""
        return max(self._rig.starved_with_suite() - self.span.starved_before, self.span.backlog)

    def wait_for(self, check: Check, patience: float | None = None) -> None:
        """Waits until the check holds. Raises Unmet once nothing has changed for too long."""
        began = time.monotonic()
        while True:
            state, worked = self._rig.state, time.thread_time()
            if not (observed := check(state)):
                return
            cost = time.thread_time() - worked
            self.keep_waiting(began, observed, check, patience)
            # A look at thousands of objects takes the interpreter from the cluster, so those are spaced out.
            if cost > _TICK / 10 and self._rig.setup.load:
                time.sleep(cost / _SHARE_FOR_LOOKING)

    def watch(self, until: Callable[[], float]) -> None:
        """Waits until the moment that `until` returns, which may move meanwhile."""
        while (left := until() - time.monotonic()) > 0:
            self._rig.pause(min(left, 4 * _TICK))

    def timers_run_out(self) -> float:
        """The moment by which a slow or polling controller has had its chance to act. A restart moves it."""
        return max(self.stimulus, self._rig.controller_started) + self._limits.never

    def end_of_work(self) -> Callable[[], float]:
        """For `watch`: a moment that moves on while the controller computes, or the gateway is behind."""
        began = worked = time.monotonic()

        def look() -> float:
            nonlocal worked
            if self._gateway_is_behind() or self._rig.controller_runnable():
                worked = time.monotonic()
            if worked - began > self._limits.deadline:
                raise CutShort("the controller never fell idle, so it may have had more to send")
            return worked + self._limits.quiet

        return look

    def rest(self) -> None:
        began = time.monotonic()
        while not self._at_rest():
            # While a fault keeps refusing it, a controller may do and undo its work without end.
            if time.monotonic() - began > self._limits.restless and self._rig.gateway.fault_hit_since(began):
                return
            self.keep_waiting(
                began, f"the controller is still changing objects after {self._limits.deadline:g} s"
            )

    def keep_waiting(
        self, began: float, observed: str, check: Check | None = None, patience: float | None = None
    ) -> None:
        """Waits a moment, or raises Unmet if the wait that started at `began` has gone on too long."""
        now = time.monotonic()
        overdue = (
            now - began > max(self._limits.deadline, patience or 0) + self._rig.controller.lease_duration
        )
        if overdue or self._has_given_up(began, patience or self._limits.patience):
            if overdue and self._was_held_up():
                raise CutShort("the machine is too busy to judge this; lower --jobs, or raise timingScale")
            if overdue and self._rig.setup.load:  # which promises no speed
                raise CutShort(f"the controller was still at work after {now - began:.0f} s: {observed}")
            unmet = Unmet(observed)
            unmet.is_timeout = True
            unmet.check, unmet.since = check, self.span.first_version
            raise unmet
        self._rig.pause(_TICK)
        # In a burst, one look covers many changes.
        time.sleep(max(0.0, now + _TICK / 5 - time.monotonic()))

    def _at_rest(self) -> bool:
        rig, now = self._rig, time.monotonic()
        changed = max(rig.last_change, self.stimulus, rig.controller_started)
        if now - changed < self._limits.quiet or rig.site.pods.busy:
            return False
        if now - changed > (self._limits.patience if rig.controller_runnable() else self._limits.restless):
            return True
        stirred = max(rig.gateway.last_request, rig.gateway.watches.last_delivery)
        if now - stirred < self._limits.quiet or rig.controller_busy():
            return False
        # Our own loop may be the one that is behind, with requests unread or events unsent.
        rig.catch_up()
        latest = max(rig.last_change, rig.gateway.last_request, rig.gateway.watches.last_delivery)
        return latest <= max(changed, stirred) and not rig.controller_busy()

    def _has_given_up(self, began: float, patience: float) -> bool:
        """Whether the controller has changed nothing for longer than `patience`.

        A starved controller looks idle now and then, so its wait for a core does not count.
        """
        rig, changed = self._rig, self._rig.last_change
        stirred = max(began, changed, rig.controller_started)
        lull = time.monotonic() - stirred
        if lull <= min(self._limits.quiet, patience):  # starvation is slow to read, and most lulls are short
            return False
        if stirred not in self._starved_by:
            self._starved_by[stirred] = rig.starved()
        if lull <= patience or lull - patience <= rig.starved() - self._starved_by[stirred]:
            return False
        # Catching up may bring the very change that was awaited.
        return not self._is_waiting_for_us() and rig.last_change == changed

    def _is_waiting_for_us(self) -> bool:
        """Whether the controller is waiting for a core, a reply or the nodes, and so has not given up."""
        return self._rig.controller_busy() or self._rig.site.pods.busy or self._gateway_is_behind()

    def _gateway_is_behind(self) -> bool:
        """Whether a round trip through the gateway's loop is slow.

        If so, its time is added to the backlog. A request that is stuck in its TLS handshake is in no log,
        and its sender looks idle.
        """
        began = time.monotonic()
        self._rig.catch_up()
        if (took := time.monotonic() - began) <= self._limits.quiet:
            return False
        self.span.backlog += took
        return True

    def _was_held_up(self) -> bool:
        nodes_lagged = self._rig.site.pods.longest_wait > self._limits.patience
        return nodes_lagged or self.starved() > self._limits.deadline / 2
