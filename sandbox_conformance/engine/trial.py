"""One scenario on trial: its rig, the record of its steps, and its outcome. The caller plays the steps."""

import contextlib
import time
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..apis import ADAPTERS, Adapter
from ..apis.adapter import LOAD
from ..errors import SuiteError, UsageError
from ..history import Change
from ..kube.transport import ApiError
from .evidence import Evidence
from .judgement import Judgement
from .load_account import LAG, LoadAccount, figures_of
from .offering import without_full_collections
from .performing import perform
from .redaction import log_tail, redact
from .results import Finished, Measurement, percentile, unrun
from .rig import ControllerFailure, Rig, open_rig
from .scenario import Scenario, Step
from .setup import Setup
from .stops import CutShort, Skip, Unmet
from .turns import turn
from .vocabulary import BoundStep
from .world import World


class Trial:
    """Runs and judges one scenario.

    Call `start`; `begin_step` and `perform` for each step; then `judge` and `close`.
    """

    def __init__(self, scenario: Scenario, setup: Setup) -> None:
        if setup.command:
            # A leader that waits too long for a core loses its Lease.
            yields = not scenario.is_timed and setup.command.replicas == 1
            setup = replace(setup, command=replace(setup.command, yields=yields))
        if LOAD in scenario.features:
            limits = replace(setup.limits, deadline=setup.limits.deadline * setup.shape.slowness)
            setup = replace(setup, load=setup.shape, limits=limits)
        self.scenario = scenario
        self.world: World | None = None
        self.finished: Finished | None = None
        self._setup = setup
        self._stack = contextlib.ExitStack()
        self._result = unrun(scenario, "passed", "")
        if setup.load:
            self._result["load"] = figures_of(setup.load)
        self._played = 0
        self._started_at, self._began = time.time(), time.monotonic()

    def start(self) -> World:
        """Brings the cluster and the controller up, unless they are up already, and returns the World."""
        if not self.world:
            self.world = self._make_world()
            self.world.rig.start_controller()
        return self.world

    @property
    def next_step(self) -> Step:
        return self.scenario.steps[self._played]

    def begin_step(self, kind: str, text: str) -> None:
        world, steps, index = self.start(), self.scenario.steps, self._played
        if [(kind, text)] != [(each.kind, each.text) for each in steps[index : index + 1]]:
            raise SuiteError(f"the step {text!r} was played out of turn")
        if kind not in (steps[index - 1].kind if index else "given", "then"):
            world.expect.settle()
            world.pacing.begin_span()
        world.expect.step = world.transcript.step = index
        world.faults.description = text
        self._result["steps"][index]["at"] = round(time.monotonic() - world.rig.began, 3)

    def perform(self, step: BoundStep, fixtures: Mapping[str, object]) -> None:
        """Runs the step that `begin_step` began, and records its status and duration."""
        world, began = self.start(), time.monotonic()
        kind, record = self.scenario.steps[self._played].kind, self._result["steps"][self._played]
        try:
            perform(step, kind, world, fixtures)
        finally:
            record["seconds"] = round(time.monotonic() - began, 3)
        record["status"] = "passed"
        self._played += 1
        if kind != "then":
            world.pacing.stimulus = time.monotonic()
        if kind == "given":
            world.expect.forget()

    def judge(self, stopped: BaseException | None = None) -> Finished:
        """Stops the controller and judges the scenario.

        The cluster stays up. `stopped` is what ended the steps early, if anything did.
        """
        if self.world:
            self.finished = self._judge(self.world, stopped)
        else:
            why = explain(stopped) if stopped else "no step was played"
            self.finished = Finished(unrun(self.scenario, "error", why))
        # What was broken before the skip stays broken.
        if isinstance(stopped, Skip) and self.finished.result["outcome"] != "failed":
            self.finished = Finished(unrun(self.scenario, "skipped", str(stopped)))
        if self.world:
            self.finished.missing_permissions = sorted(self.world.rig.gateway.missing_permissions)
        self._note_times(self.finished)
        return self.finished

    def close(self) -> None:
        self._stack.close()
        if self.finished:
            self._note_times(self.finished)

    def spoil(self, error: BaseException) -> None:
        """Makes the outcome an error because clearing up broke. A failure that was already judged stands."""
        if not self.finished or self.finished.result["outcome"] != "failed":
            why = redact(self.world.rig, explain(error)) if self.world else explain(error)
            self.finished = Finished(unrun(self.scenario, "error", why))
            self._note_times(self.finished)

    def _make_world(self) -> World:
        adapter = ADAPTERS[self.scenario.api]
        return World(self._open_rig([adapter], self.scenario.namespaces), adapter, self.scenario.features)

    def _open_rig(self, adapters: Sequence[Adapter], namespaces: int) -> Rig:
        self._stack.enter_context(turn(self._setup.scratch, alone=bool(self._setup.load)))
        self._started_at, self._began = time.time(), time.monotonic()
        if self._setup.load:
            self._stack.enter_context(without_full_collections())
        return self._stack.enter_context(open_rig(self._setup, adapters, namespaces))

    def _adapters(self, history: Sequence[Change]) -> Sequence[Adapter]:
        """The adapters whose invariants judge this history. The first also words the evidence."""
        return [ADAPTERS[self.scenario.api]]

    def _judge(self, world: World, stopped: BaseException | None) -> Finished:
        rig, result = world.rig, self._result
        history: Sequence[Change] = rig.recorder.changes
        try:
            failure = self._end_play(world, stopped)
            if world.offer:  # a process that has ended cannot be asked
                world.offer.starved = rig.starved_with_suite() - world.offer.starved_before
            history = rig.close_history()
            rig.check_suite()
            failure = self._account_for_load(world, history, failure)
            Judgement(self.scenario, world, self._adapters(history), history, result).give(failure)
        except BaseException as error:
            if error is not stopped and not isinstance(error, Exception):
                raise
            result["steps"][world.expect.step]["status"] = "error"
            result["outcome"] = "error"
            result["message"] = redact(rig, "\n".join([explain(error), *log_tail(rig)]))
        if world.measurements:
            result["measurements"] = {name: _summarize(each) for name, each in world.measurements.items()}
            for name in world.bounds.keys() & world.measurements:
                result["measurements"][name]["limits"] = world.bounds[name]
        if result["outcome"] == "passed":
            return Finished(result)
        return Finished(result, Evidence(rig, self._adapters(history)[0], list(history)).files())

    def _end_play(self, world: World, stopped: BaseException | None) -> Unmet | ControllerFailure | None:
        """Concludes the steps. Returns a failure that is the controller's, and raises any other error."""
        try:
            if stopped:
                raise stopped
            if self._played < len(self.scenario.steps):
                raise SuiteError(f"the step {self.scenario.steps[self._played].text!r} was not played")
            world.expect.conclude()
            world.rig.check_controller()
        except (Unmet, ControllerFailure) as failure:
            return failure
        except CutShort as reason:
            world.expect.doubts.insert(0, str(reason))
        return None

    def _account_for_load(
        self, world: World, history: Sequence[Change], failure: Unmet | ControllerFailure | None
    ) -> Unmet | ControllerFailure | None:
        """Records a load's figures. Returns the failure, unless the suite's own limits may explain it."""
        if not (world.offer and world.offer.claims):
            return failure
        account = LoadAccount(world.shape, world.offer, history, world.adapter.reports_ready)
        figures = self._result["load"] = account.figures(world.requests)
        if account.lags:
            world.measurements[LAG] = account.lags
        if not (strains := list(account.strains(world.limits.quiet))):
            return failure
        figures["limitedBy"] = strains
        why = f"the suite or the machine was the limit: {'; '.join(strains)}"
        if isinstance(failure, Unmet) and failure.is_timeout:
            why, failure = f"{why}. When the wait ended, {failure}", None
        world.expect.doubts.insert(0, why)
        return failure

    def _note_times(self, finished: Finished) -> None:
        finished.result["startedAt"] = round(self._started_at, 3)
        finished.result["seconds"] = round(time.monotonic() - self._began, 2)


def explain(error: BaseException) -> str:
    if isinstance(error, SuiteError | UsageError):
        return str(error)
    if isinstance(error, ApiError):
        return f"the cluster refused a request of the suite: {error.message}"
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({frame.filename}:{frame.lineno})"


def _summarize(samples: list[float]) -> Measurement:
    rounded = sorted(round(sample, 3) for sample in samples)
    return Measurement(p50=percentile(rounded, 50), p99=percentile(rounded, 99), samples=rounded)
