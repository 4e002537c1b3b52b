"""The three kinds of Then: eventually, never, and within."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..errors import SuiteError
from ..gateway import Call
from ..history import Change, State, replay
from .rig import Rig

Check = Callable[[State], str | None]
"""What is observed instead, or None when the expectation holds. It must only read."""

_TICK = 0.05


class Unmet(Exception):
    """An expectation is not met. The text says what was observed instead."""

    def __init__(self, observed: str, culprit: Change | Call | None = None) -> None:
        super().__init__(observed)
        self.culprit = culprit
        self.step: int | None = None
        self.check: Check | None = None
        self.since = 0
        """The version at which the steps that led to it began."""


class CutShort(Exception):
    """The scenario cannot go on. Unless its history shows a failure, it is inconclusive for this reason."""


@dataclass
class Span:
    """From the start of a run of When steps to the end of the Then steps that follow it."""

    first_version: int
    began: float
    last_version: float = math.inf
    ended: float = math.inf
    starved_before: float = 0.0
    starved: float = 0.0
    """How long the controller and the suite waited for a core in it."""


@dataclass(frozen=True)
class Past:
    """The closed history, as far as one span goes."""

    history: Sequence[Change]
    all_calls: Sequence[Call]
    span: Span

    def replay(self) -> Iterator[tuple[Change, State]]:
        """The change that led up to the span, then each change in it, with the state just after."""
        earlier = [change for change in self.history if change.version <= self.span.first_version]
        start = earlier[-1].version if earlier else 0
        for change, state in replay(self.history):
            if start <= change.version <= self.span.last_version:
                yield change, state

    @property
    def calls(self) -> list[Call]:
        return [call for call in self.all_calls if self.span.began <= call.at <= self.span.ended]


def _strict(check: Check) -> Check:
    """A check that returns False for "not met" would otherwise pass."""

    def strict(state: State) -> str | None:
        observed = check(state)
        if observed is not None and not (isinstance(observed, str) and observed):
            raise SuiteError(
                f"a check returned {observed!r}; it must return what it observes, or None if all is well"
            )
        return observed

    return strict


class Expectations:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._limits = rig.setup.limits
        self._standing: list[tuple[int, Check]] = []
        self._deferred: list[tuple[int, Span, Callable[[Past], None]]] = []
        self._span = Span(0, rig.began)
        self.step = 0
        self.stimulus = rig.began
        """When the suite last did something that the controller may answer."""
        self.doubts: list[str] = []
        """Why a pass would mean nothing."""

    def eventually(self, check: Check, patience: float | None = None) -> None:
        """Returns as soon as it holds. It must still hold once all is at rest."""
        self._refuse_if_judged()
        check = _strict(check)
        self.wait_for(check, patience)
        self._standing.append((self.step, check))

    def never(self, check: Check) -> None:
        """The check holds at every version since the last When steps began."""
        check = _strict(check)

        def judge(past: Past) -> None:
            change = None
            for change, state in past.replay():
                if observed := check(state):
                    raise Unmet(observed, change)
            if change is None and (observed := check(State())):  # no object, ever
                raise Unmet(observed)

        self.afterwards(judge)
        # Kinds arrive out of order, so only a violation that lasts is worth stopping early for.
        held_at = time.monotonic()
        while (now := time.monotonic()) < self.stimulus + self._limits.never:
            self.wait_until(now + 4 * _TICK)
            if not check(self._rig.state):
                held_at = time.monotonic()
            elif time.monotonic() - held_at > 2 * self._limits.quiet:
                raise CutShort("the cluster's watches were too far out of step to judge this")

    def afterwards(self, judge: Callable[[Past], None]) -> None:
        """Calls `judge` on the closed history. It raises Unmet to fail this step."""
        self._refuse_if_judged()
        self._starved()
        self._deferred.append((self.step, self._span, judge))

    def within(self, bound: float, took: float, what: str) -> None:
        """A promise of speed. It is left open if the machine's own load could explain the miss."""
        if took <= bound or self._limits.deadline == math.inf:
            return
        starved = self._starved()
        if took - starved > bound:
            raise Unmet(f"{what} took {took:.1f} s")
        self.doubts.append(
            f"{what} took {took:.1f} s, but {starved:.1f} s went on waiting for a busy machine"
        )

    def doubt_if_starved(self, seconds: float, doubt: str) -> None:
        if self._starved() > seconds:
            self.doubts.append(f"the machine was busy, so {doubt}")

    def wait_for(self, check: Check, patience: float | None = None) -> None:
        """Raises Unmet once nothing has changed for too long."""
        began = time.monotonic()
        while observed := check(self._rig.state):
            self._keep_waiting(began, observed, check, patience)

    def wait_or_doubt(self, check: Check, patience: float | None = None) -> None:
        """Waits for a situation that the scenario needs. If it does not come, a pass is inconclusive."""
        try:
            self.wait_for(check, patience)
        except Unmet as unmet:
            self.doubts.append(str(unmet))

    def outlast_timers(self) -> None:
        """Gives a controller that polls, or is slow, its chance to do the wrong thing."""
        self.wait_until(self.stimulus + self._limits.never)

    def wait_until(self, moment: float) -> None:
        while (left := moment - time.monotonic()) > 0:
            self._rig.pause(min(left, 4 * _TICK))

    def rest(self) -> None:
        began = time.monotonic()
        while not self._at_rest():
            # While a fault keeps refusing it, a controller may do and undo its work without end.
            if time.monotonic() - began > self._limits.restless and self._rig.gateway.fault_hit_since(began):
                return
            self._keep_waiting(
                began, f"the controller is still changing objects after {self._limits.deadline:g} s"
            )

    def settle(self) -> None:
        """Waits until every "eventually" so far holds at rest."""
        began = time.monotonic()
        while True:
            self.rest()
            state = self._rig.state
            broken = [(step, check, observed) for step, check in self._standing if (observed := check(state))]
            if not broken:
                self._standing.clear()
                return
            step, check, observed = broken[0]
            with self._blaming(step):
                self._keep_waiting(began, observed, check)

    def forget(self) -> None:
        """What a Given waited for may be undone by the next one."""
        self._standing.clear()

    def begin_span(self) -> None:
        now, version = time.monotonic(), self._rig.recorder.version
        self._span.last_version, self._span.ended = version, now
        self._starved()
        self._span = Span(version, now, starved_before=self._rig.starved_with_suite())

    def judge_history(self, history: Sequence[Change]) -> None:
        for step, span, judge in self._deferred:
            self._span = span
            with self._blaming(step):
                judge(Past(history, self._rig.gateway.calls, span))

    def _refuse_if_judged(self) -> None:
        if self._rig.history_is_closed:
            raise SuiteError("a check in a fixture's teardown comes too late: the history is closed")

    def _starved(self) -> float:
        if self._rig.controller.pid:  # once it is stopped, the last reading stands
            self._span.starved = max(0.0, self._rig.starved_with_suite() - self._span.starved_before)
        return self._span.starved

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

    def _keep_waiting(
        self, began: float, observed: str, check: Check | None = None, patience: float | None = None
    ) -> None:
        now = time.monotonic()
        stirred = max(began, self._rig.last_change, self._rig.controller_started)
        stalled = now - stirred > (patience or self._limits.patience)
        overdue = now - began > max(self._limits.deadline, patience or 0)
        # A controller that is waiting for a core, a reply or the nodes has not given up.
        if overdue or (stalled and not self._rig.controller_busy() and not self._rig.site.pods.busy):
            if overdue and self._was_held_up():
                raise CutShort("the machine is too busy to judge this; lower --jobs, or raise timingScale")
            unmet = Unmet(observed)
            unmet.check, unmet.since = check, self._span.first_version
            raise unmet
        self._rig.pause(_TICK)
        # In a burst, one look covers many changes.
        time.sleep(max(0.0, now + _TICK / 5 - time.monotonic()))

    def _was_held_up(self) -> bool:
        nodes_lagged = self._rig.site.pods.longest_wait > self._limits.patience
        return nodes_lagged or self._starved() > self._limits.deadline / 2

    @contextlib.contextmanager
    def _blaming(self, step: int) -> Iterator[None]:
        try:
            yield
        except Unmet as unmet:
            unmet.step = step
            raise
