"""Runs a scenario's steps, closes its history, and gives the outcome."""

import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..apis import ADAPTERS, CORE
from ..errors import SuiteError, UsageError
from ..history import Breach, Change, find_breaches
from ..kube.transport import ApiError
from .evidence import Evidence
from .expectations import CutShort, Unmet
from .redaction import log_tail, redact
from .results import Failure, Finished, Measurement, Outcome, Result, percentile, unrun
from .rig import ControllerFailure, Rig, open_rig
from .scenario import Scenario
from .setup import Setup
from .vocabulary import Vocabulary
from .world import World

NEVER_FIRED = "the fault never fired"


class Skip(Exception):
    """This machine cannot run the scenario. The text gives the remedy."""


def run_scenario(
    scenario: Scenario, setup: Setup, inspect: Callable[[Rig, Result], None] | None = None
) -> Finished:
    """`inspect` is called once the scenario is judged, while its cluster is still up."""
    started_at, began = time.time(), time.monotonic()
    finished = None
    if setup.command:
        setup = replace(setup, command=replace(setup.command, yields=not scenario.is_timed))
    try:
        with open_rig(setup, [ADAPTERS[scenario.api]], scenario.namespaces) as rig:
            finished = _Run(scenario, rig).finish()
            finished.missing_permissions = sorted(rig.gateway.missing_permissions)
            if inspect:
                inspect(rig, finished.result)
    except Exception as error:
        # A failure that was already judged stands, even if clearing up broke.
        if finished is None or finished.result["outcome"] != "failed":
            finished = Finished(unrun(scenario, "error", _explain(error)))
    finished.result["startedAt"] = round(started_at, 3)
    finished.result["seconds"] = round(time.monotonic() - began, 2)
    return finished


def _explain(error: Exception) -> str:
    if isinstance(error, SuiteError | UsageError):
        return str(error)
    if isinstance(error, ApiError):
        return f"the cluster refused a request of the suite: {error.message}"
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({frame.filename}:{frame.lineno})"


class _Run:
    def __init__(self, scenario: Scenario, rig: Rig) -> None:
        self._scenario = scenario
        self._rig = rig
        self._adapter = ADAPTERS[scenario.api]
        self._world = World(rig, self._adapter, scenario.features)
        self._expect = self._world.expect
        self._result = unrun(scenario, "passed", "")

    def finish(self) -> Finished:
        history: Sequence[Change] = self._rig.recorder.changes
        try:
            stopped = self._play()
            history = self._rig.close_history()
            self._rig.check_suite()
            self._judge(history, stopped)
        except Skip as skip:
            return Finished(unrun(self._scenario, "skipped", str(skip)))
        except Exception as error:
            self._result["steps"][self._expect.step]["status"] = "error"
            self._conclude("error", "\n".join([_explain(error), *log_tail(self._rig)]))
        if measurements := self._world.measurements:
            self._result["measurements"] = {
                name: _summarize(samples) for name, samples in measurements.items()
            }
        if self._result["outcome"] == "passed":
            return Finished(self._result)
        return Finished(self._result, Evidence(self._rig, self._adapter, list(history)).files())

    def _play(self) -> Unmet | ControllerFailure | None:
        """Returns what stopped the scenario early, if anything did."""
        vocabulary = Vocabulary(self._scenario.api, self._rig.setup.step_files)
        previous = "given"
        try:
            self._rig.start_controller()
            for index, step in enumerate(self._scenario.steps):
                if step.kind not in (previous, "then"):
                    self._expect.settle()
                    self._expect.begin_span()
                self._play_step(index, vocabulary.bind(step))
                if step.kind == "given":
                    self._expect.forget()
                previous = step.kind
            self._expect.settle()
            self._rig.check_controller()
        except (Unmet, ControllerFailure) as stopped:
            return stopped
        except CutShort as reason:
            self._expect.doubts.insert(0, str(reason))
        return None

    def _play_step(self, index: int, perform: Callable[[World], None]) -> None:
        record, began = self._result["steps"][index], time.monotonic()
        self._expect.step, self._world.step_text = index, record["text"]
        record["at"] = round(began - self._rig.began, 3)
        try:
            perform(self._world)
        except AssertionError as error:
            is_users_then = self._scenario.steps[index].kind == "then" and self._rig.setup.step_files
            if not is_users_then:  # our own steps never assert
                raise
            raise Unmet(str(error) or "an assertion of the step failed") from None
        finally:
            record["seconds"] = round(time.monotonic() - began, 3)
        record["status"] = "passed"
        if self._scenario.steps[index].kind != "then":
            self._expect.stimulus = time.monotonic()

    def _judge(self, history: Sequence[Change], stopped: Unmet | ControllerFailure | None) -> None:
        evidence = Evidence(self._rig, self._adapter, history)
        judged = (CORE, *self._scenario.features)
        breaches = find_breaches(
            history, [each for each in self._adapter.invariants if each.feature in judged]
        )
        if core := [breach.invariant.name for breach in breaches if breach.invariant.feature == CORE]:
            self._result["coreInvariants"] = core
        crashed = isinstance(stopped, ControllerFailure)  # no known failure may hide that
        try:
            if not crashed:
                self._expect.judge_history(history)
        except Unmet as unmet:
            stopped = unmet

        # A broken invariant is the cause, and a failed step most often its effect.
        if breaches and not crashed:
            self._fail(self._breach_failure(breaches[0], evidence))
        elif stopped:
            self._fail(self._step_failure(stopped, evidence))
        elif doubts := self._doubts():
            self._conclude("inconclusive", doubts[0])
        if stopped:
            self._result["steps"][self._step_of(stopped)]["status"] = "failed"

    def _doubts(self) -> list[str]:
        unfired = [fault.description for fault in self._rig.gateway.faults if not fault.fired]
        return self._expect.doubts + [f"{NEVER_FIRED}: {description}" for description in unfired]

    def _step_of(self, stopped: Unmet | ControllerFailure) -> int:
        return stopped.step if isinstance(stopped, Unmet) and stopped.step is not None else self._expect.step

    def _breach_failure(self, breach: Breach, evidence: Evidence) -> Failure:
        return Failure(
            kind="invariant",
            where=breach.invariant.name,
            promise=breach.invariant.promise,
            expected=f"the invariant {breach.invariant.name} holds at every version",
            observed=breach.observed,
            write=evidence.write(breach.change),
            at=evidence.seconds(breach.change.at),
            events=evidence.events(breach.change.at),
            timeline=evidence.timeline(breach.change, breach.observed),
            log=evidence.log_tail(),
        )

    def _step_failure(self, stopped: Unmet | ControllerFailure, evidence: Evidence) -> Failure:
        step = self._scenario.steps[self._step_of(stopped)]
        culprit = None
        if isinstance(stopped, Unmet):
            culprit = stopped.culprit
            if stopped.check and not culprit:
                culprit = evidence.breaking_change(stopped.check, stopped.since)
        moment = culprit.at if culprit else time.monotonic()
        cells = ", ".join(" ".join(row) for row in step.table)
        failure = Failure(
            kind=step.kind,
            where=self._scenario.place(self._step_of(stopped)),
            promise=self._scenario.promise,
            expected=f"{step.text}: {cells}" if cells else step.text,
            observed=str(stopped),
            at=evidence.seconds(moment),
            events=evidence.events(moment),
            timeline=evidence.timeline(culprit, f"{step.text} {stopped}"),
            log=evidence.log_tail(),
        )
        if culprit:
            failure["write"] = evidence.write(culprit)
        if isinstance(stopped, ControllerFailure):
            failure.update({"kind": "crash", "where": "crash", "expected": "the controller keeps working"})
        return failure

    def _fail(self, failure: Failure) -> None:
        for key in ("observed", "write", "events"):
            if key in failure:
                failure[key] = redact(self._rig, failure[key])
        self._result["failure"] = failure
        self._conclude("failed", f"expected {failure['expected']}; observed {failure['observed']}")

    def _conclude(self, outcome: Outcome, message: str) -> None:
        self._result["outcome"] = outcome
        self._result["message"] = redact(self._rig, message)


def _summarize(samples: list[float]) -> Measurement:
    rounded = sorted(round(sample, 3) for sample in samples)
    return Measurement(p50=percentile(rounded, 50), p99=percentile(rounded, 99), samples=rounded)
