"""Judges a scenario's closed history as `passed`, `failed` or `inconclusive`."""

import itertools
import time
from collections.abc import Sequence

from ..apis import CORE, Adapter
from ..apis.pods import listing
from ..gateway import Call
from ..history import Breach, Change, find_breaches, find_doubts
from ..kube.resources import PODS
from .deployment import OLD_BUILD
from .evidence import Evidence
from .redaction import redact
from .results import Failure, Outcome, Result
from .rig import ControllerFailure
from .scenario import Scenario
from .stops import Unmet
from .subjects import NEVER_FIRED
from .world import World


class Judgement:
    def __init__(
        self,
        scenario: Scenario,
        world: World,
        adapters: Sequence[Adapter],
        history: Sequence[Change],
        result: Result,
    ) -> None:
        self._scenario = scenario
        self._rig = world.rig
        self._expect = world.expect
        self._unmade = world.lookups.unmade
        self._history = history
        self._result = result
        self._evidence = Evidence(world.rig, adapters[0], history, world.names)
        self._transcript = world.transcript
        kinds = {PODS, *(kind for api in adapters for kind in api.nouns.values())}
        self._of_the_api = [change for change in history if change.resource in kinds]
        judged = (CORE, *scenario.features)
        self._invariants = [each for api in adapters for each in api.invariants if each.feature in judged]

    def give(self, stopped: Unmet | ControllerFailure | None) -> None:
        """Writes the outcome into the result. `stopped` is what ended the steps early."""
        breaches = find_breaches(self._of_the_api, self._invariants)
        # Core is a verdict on the build under test alone.
        own = itertools.takewhile(lambda breach: not _is_of_old_build(breach.change), breaches)
        if core := [breach.invariant.name for breach in own if breach.invariant.feature == CORE]:
            self._result["coreInvariants"] = core
        crashed = isinstance(stopped, ControllerFailure)  # no known failure may hide that
        try:
            if not crashed:
                self._expect.judge_history(self._history)
        except Unmet as unmet:
            stopped = unmet

        if not core and (why := self._spoilt_by_old_build(breaches, stopped)):
            self._conclude("inconclusive", f"the old build failed before it was upgraded: {why}")
            return
        # A broken invariant is the cause, and a failed step most often its effect.
        if breaches and not crashed:
            self._fail(self._breach_failure(breaches[0]))
        elif stopped:
            self._fail(self._step_failure(stopped))
        elif doubts := self._unproven_breaches() + self._doubts():
            self._conclude("inconclusive", doubts[0] + self._pruning())
        if stopped:
            self._result["steps"][self._step_of(stopped)]["status"] = "failed"

    def _spoilt_by_old_build(self, breaches: Sequence[Breach], stopped: Exception | None) -> str:
        deployment = self._rig.controller
        if not deployment.is_upgrade:
            return ""
        if breaches and _is_of_old_build(breaches[0].change):
            return f"it broke {breaches[0].invariant.name}: {breaches[0].observed}"
        is_its_write = isinstance(stopped, Unmet) and _is_of_old_build(stopped.culprit)
        return str(stopped) if stopped and (deployment.awaits_switch or is_its_write) else ""

    def _doubts(self) -> list[str]:
        unfired = [fault.description for fault in self._rig.gateway.faults if not fault.fired]
        return [
            *(f"the scenario never made {name}" for name in self._unmade()),
            *self._expect.doubts,
            *(f"{NEVER_FIRED}: {description}" for description in unfired),
            *["the controller was never switched to the other build"] * self._rig.controller.awaits_switch,
        ]

    def _step_of(self, stopped: Unmet | ControllerFailure) -> int:
        return stopped.step if isinstance(stopped, Unmet) and stopped.step is not None else self._expect.step

    def _unproven_breaches(self) -> list[str]:
        rig = self._rig
        return find_doubts(self._of_the_api, self._invariants, rig.gateway.calls, rig.own_versions)

    def _breach_failure(self, breach: Breach) -> Failure:
        evidence = self._evidence
        failure = Failure(
            kind="invariant",
            where=breach.invariant.name,
            promise=breach.invariant.promise,
            expected=f"the invariant {breach.invariant.name} holds at every version",
            observed=breach.observed,
            at=evidence.seconds(breach.change.at),
            events=evidence.events(breach.change.at),
            timeline=evidence.timeline(breach.change, breach.observed),
            log=evidence.log_tail(),
        )
        evidence.add_write(failure, breach.change)
        return failure

    def _step_failure(self, stopped: Unmet | ControllerFailure) -> Failure:
        evidence = self._evidence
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
            evidence.add_write(failure, culprit)
        if refused := evidence.refusals(moment):
            failure["refused"] = refused
        if isinstance(stopped, ControllerFailure):
            failure.update({"kind": "crash", "where": "crash", "expected": "the controller keeps working"})
        return failure

    def _fail(self, failure: Failure) -> None:
        failure["observed"] += self._pruning()
        if names := self._evidence.aliases(" ".join(step.text for step in self._scenario.steps)):
            failure["names"] = names
        failure["manifests"] = self._transcript.as_yaml()
        for key in ("observed", "write", "body", "changed", "refused", "names", "manifests", "events"):
            if key in failure:
                failure[key] = redact(self._rig, failure[key])
        self._result["failure"] = failure
        self._conclude("failed", f"expected {failure['expected']}; observed {failure['observed']}")

    def _pruning(self) -> str:
        pruned = self._rig.pruned_fields()
        return f" (the CRDs pruned {listing(pruned)})" if pruned else ""

    def _conclude(self, outcome: Outcome, message: str) -> None:
        self._result["outcome"] = outcome
        self._result["message"] = redact(self._rig, message)


def _is_of_old_build(write: Change | Call | None) -> bool:
    call = write.call if isinstance(write, Change) else write
    return call is not None and call.sender == OLD_BUILD
