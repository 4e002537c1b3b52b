"""Judges each Then. All the rules that stand between a Then and a pass are here, for every step alike."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..errors import SuiteError
from ..history import Change, State
from .asserting import observe
from .pacing import Pacing, Span
from .rig import Rig
from .stops import Check, CutShort, Unmet
from .subjects import Bound, NoSubject, Subjects
from .thens import Delay, Eventually, LastFault, Never, NeverInSpan, Past, Predicate, Scene, Then, Within


class _Look:
    """Tracks what a Then's subject selects, over the states of a span in order."""

    def __init__(self, subject: Sequence[Bound]) -> None:
        self._finders = [(part.finder(), part.missing) for part in subject]
        self.selected: list[object] | None = None
        """What the subject's parts selected, in the last state in which each of them selected something."""
        self.missing = ""

    def observe(self, predicate: Predicate, state: State) -> str | None:
        """Runs the predicate on the subject in this state. Returns None if the subject is missing."""
        return observe(predicate, state, *self.selected or ()) if self.at(state) else None

    def at(self, state: State) -> bool:
        found = [(find(state), missing) for find, missing in self._finders]
        self.missing = next((missing for selected, missing in found if not selected), "")
        if not self.missing:
            self.selected = [selected for selected, _ in found]
        return not self.missing


@dataclass(frozen=True)
class _Deferred:
    """A Then that is judged later, on the closed history."""

    step: int
    then: Never | NeverInSpan | Within
    subject: Sequence[Bound]
    span: Span
    stimulus: float
    watched_until: float
    starved: float


class Expectations:
    def __init__(self, rig: Rig, pacing: Pacing, subjects: Subjects) -> None:
        self._rig = rig
        self._pacing = pacing
        self._subjects = subjects
        self._limits = rig.setup.limits
        self._standing: list[tuple[int, Check]] = []
        self._deferred: list[_Deferred] = []
        self._scene_was_empty = False
        self.step = 0
        self.taken: list[Then] = []
        self.doubts: list[str] = []
        """Reasons why a pass would mean nothing. Any of them makes a pass inconclusive."""

    def take(self, then: Then) -> None:
        """Takes a Then, and waits as its kind demands. `settle` and `judge_history` have the last word."""
        if self._rig.history_is_closed:
            raise SuiteError("a check in a fixture's teardown comes too late: the history is closed")
        self.taken.append(then)
        if isinstance(then.subject, Scene):
            # A scenario may check after each of its actions, and so before it has made anything.
            self._scene_was_empty = not then.subject
            if self._scene_was_empty:
                return
        from_start = isinstance(then, Never | NeverInSpan)
        try:
            subject = [self._subjects.bind(part, from_start) for part in then.parts]
        except NoSubject as nothing:
            self.doubts.append(str(nothing))
            return
        if isinstance(then, Eventually):
            self._await(then, subject)
        elif isinstance(then, Never | NeverInSpan | Within):
            try:
                self._watch(then, subject)
            finally:  # whatever cuts the watch short, the history may show a failure
                pacing = self._pacing
                times = pacing.stimulus, time.monotonic(), pacing.starved()
                self._deferred.append(_Deferred(self.step, then, subject, pacing.span, *times))

    def settle(self) -> None:
        """Waits until every "eventually" so far holds at rest."""
        began = time.monotonic()
        while True:
            self._pacing.rest()
            state = self._rig.state
            broken = [(step, check, observed) for step, check in self._standing if (observed := check(state))]
            if not broken:
                self._standing.clear()
                return
            step, check, observed = broken[0]
            with _blaming(step):
                self._pacing.keep_waiting(began, observed, check)

    def conclude(self) -> None:
        """Settles the last Thens when the steps end, and notes a doubt if they could have shown nothing."""
        self.settle()
        if self._scene_was_empty:
            self.doubts.append("there is nothing to judge: the scenario had made no object")
        wrote = any(call.is_write and call.at >= self._pacing.span.began for call in self._rig.gateway.calls)
        if not self._rig.controller_is_up and not wrote:
            self.doubts.append("the controller was not running, so the last Then steps say nothing about it")

    def forget(self) -> None:
        """Drops the pending "eventually" checks, since the next Given may undo what one waited for."""
        self._standing.clear()

    def judge_history(self, history: Sequence[Change]) -> None:
        """Judges the deferred Thens on the closed history. Raises Unmet for the first that fails."""
        recorder, kinds = self._rig.recorder, self._rig.recorder.resources
        for each in self._deferred:
            with _blaming(each.step):
                # A check that asks about a further kind has seen none of it, and must look again.
                while True:
                    try:
                        doubts = list(self._judge(each, self._past(each, history)))
                    except Unmet:
                        if recorder.resources == kinds:
                            raise
                    if recorder.resources == kinds:
                        break
                    history, kinds = self._rig.closed_history(), recorder.resources
            self.doubts += doubts

    def _past(self, deferred: _Deferred, history: Sequence[Change]) -> Past:
        span = deferred.span
        return Past(
            [change for change in history if change.version <= span.last_version],
            span.first_version,
            [call for call in self._rig.gateway.calls if span.began <= call.at <= span.ended],
            deferred.stimulus,
            deferred.watched_until,
            span.ended,
            self._rig.blank_state,
        )

    def _await(self, then: Eventually, subject: Sequence[Bound]) -> None:
        look = _Look(subject)

        def check(state: State) -> str | None:
            return look.observe(then.predicate, state) or look.missing or None

        # First, so that a step which swallows the failure cannot pass.
        self._standing.append((self.step, check))
        try:
            self._pacing.wait_for(check, self._limits.patience + then.slack)
        except Unmet:
            for part in subject:
                if part.ref:
                    self._subjects.refuse_if_unmade(part.ref)
            raise

    def _watch(self, then: Never | NeverInSpan | Within, subject: Sequence[Bound]) -> None:
        """Waits long enough for a running controller to have had its chance to break the Then."""
        if isinstance(then, Within) and not then.until:
            return
        look = _Look(subject)
        for state in self._subjects.states_so_far():
            look.at(state)
        ends: list[Callable[[], float]] = []
        if not any(isinstance(part, LastFault) for part in then.parts):
            ends.append(self._pacing.timers_run_out)
        if isinstance(then, Never):
            ends.append(self._lasting_violation(then, look))
        elif until := then.until:
            ends.append(lambda: until(self._rig.state, *look.selected) if look.selected is not None else 0)
        if isinstance(then, NeverInSpan) and then.outlasts_work:
            ends.append(self._pacing.end_of_work())
        began = time.monotonic()

        def end() -> float:
            if (
                self._rig.controller_started
                > began + self._limits.deadline + self._rig.controller.lease_duration
            ):
                raise CutShort("the controller was restarted too often to be watched")
            return max((each() for each in ends), default=0)

        self._pacing.watch(end)
        if not self._rig.controller_is_up:
            self.doubts.append("the controller was not running, so it could not have done otherwise")

    def _lasting_violation(self, then: Never, look: _Look) -> Callable[[], float]:
        """Returns a callback for `_watch` that cuts the wait short once the "never" has stayed broken.

        Watches of different kinds arrive out of order, so a brief violation is not worth stopping for.
        """
        held_at = time.monotonic()

        def look_again() -> float:
            nonlocal held_at
            if not look.observe(then.predicate, self._rig.state):
                held_at = time.monotonic()
            elif time.monotonic() - held_at > 2 * self._limits.quiet:
                raise CutShort("the cluster's watches were too far out of step to judge this")
            return 0

        return look_again

    def _judge(self, deferred: _Deferred, past: Past) -> Iterator[str]:
        """Judges one deferred Then. Raises Unmet if it fails, and yields each reason to doubt a pass."""
        then, look = deferred.then, _Look(deferred.subject)
        for change, state in past.replay():
            if isinstance(then, Never):
                _demand(look.observe(then.predicate, state), change)
            else:
                look.at(state)
        if look.selected is None:
            yield f"there is nothing to judge: {look.missing}"
        elif isinstance(then, NeverInSpan):
            _demand(observe(then.predicate, past, *look.selected))
            if deferred.starved > then.may_starve:
                yield "the machine was busy, so the controller may have been too slow to do more"
        elif isinstance(then, Within):
            yield from self._judge_delays(
                list(then.predicate(past, *look.selected)), then.seconds, deferred.starved
            )

    def _judge_delays(self, delays: Sequence[Delay], bound: float, starved: float) -> Iterator[str]:
        """Raises Unmet for a delay out of bounds, or yields a doubt if a busy machine could explain it."""
        if not delays:
            yield "there is nothing to judge: what was to be timed never came about"
        for delay in delays:
            if delay.seconds < 0:
                raise Unmet(f"{delay.what} came {-delay.seconds:.1f} s early", delay.culprit)
            if delay.seconds > bound and self._limits.deadline != math.inf:
                took = f"{delay.what} took {delay.seconds:.1f} s"
                if delay.seconds - starved > bound:
                    raise Unmet(took, delay.culprit)
                yield f"{took}, but {starved:.1f} s went on waiting for a busy machine"


def _demand(observed: str | None, culprit: Change | None = None) -> None:
    if observed:
        raise Unmet(observed, culprit)


@contextlib.contextmanager
def _blaming(step: int) -> Iterator[None]:
    try:
        yield
    except Unmet as unmet:
        unmet.step = step
        raise
