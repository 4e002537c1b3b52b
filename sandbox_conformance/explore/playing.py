"""Plays one plan, and tells what came of it."""

import bisect
import contextlib
import dataclasses
from dataclasses import dataclass, field

from ..apis import ADAPTERS
from ..engine.parameters import kinds_of
from ..engine.results import Finished, Result
from ..engine.rig import Rig
from ..engine.setup import Setup
from ..engine.stops import CutShort, Misstep
from ..engine.subjects import NEVER_FIRED, NoSubject
from ..engine.trial import Trial
from ..engine.vocabulary import Vocabulary
from .plans import Plan, is_judge

_IMPOSSIBLE = "a move could not be made"


@dataclass
class Write:
    move: int
    """The index of the move that came last before it."""
    effect: str
    """It completes "write 2 to ..."."""
    kind: str
    """That of the object written, as in "the watch of ..."."""
    is_status: bool = False
    stirred: set[str] = field(default_factory=set)
    """The kinds that changed between this write and the next."""


@dataclass
class Played:
    plan: Plan
    finished: Finished
    writes: list[Write]

    @property
    def symptom(self) -> str | None:
        """The name of what broke. A move that could not be made is no failure of the controller."""
        failure = self.finished.result.get("failure")
        if failure is None:
            return None
        if failure["kind"] in ("invariant", "crash"):
            return failure["where"]
        name, colon, _ = failure["observed"].partition(": ")
        statuses = zip(self.plan.steps(), self.finished.result["steps"], strict=True)
        if any(is_judge(step) and record["status"] == "failed" for (_, step), record in statuses):
            return name if colon else "keeps-writing"
        return None

    @property
    def outcome(self) -> str:
        outcome, message = self.finished.result["outcome"], self.finished.result["message"]
        is_misstep = outcome == "inconclusive" and message.startswith(_IMPOSSIBLE)
        return "unplayable" if is_misstep or (outcome == "failed" and not self.symptom) else outcome

    @property
    def missed_a_fault(self) -> bool:
        """It would have passed, had all its faults fired."""
        return self.outcome == "inconclusive" and self.finished.result["message"].startswith(NEVER_FIRED)

    @property
    def plan_until_failure(self) -> Plan:
        failure = self.finished.result.get("failure")
        if failure is None:
            return self.plan
        # An earlier write may be to blame for a step's failure, so only an invariant's moment counts.
        moment = failure["at"] if failure["kind"] == "invariant" else float("inf")
        last = _move_at(self.plan, self.finished.result, moment)
        return dataclasses.replace(self.plan, moves=self.plan.moves[: last + 1])


def play(plan: Plan, setup: Setup) -> Played:
    trial = Trial(plan.scenario(), setup)
    writes: list[Write] = []
    try:
        with contextlib.closing(trial):
            result = trial.judge(_call_steps(trial)).result
            writes = _writes(plan, trial.world.rig, result) if trial.world else []
    except Exception as error:
        trial.spoil(error)
    assert trial.finished
    return Played(plan, trial.finished, writes)


def _call_steps(trial: Trial) -> Exception | None:
    """A plan is no pytest item, so its step functions are called directly. Returns what stopped them."""
    vocabulary = Vocabulary(trial.scenario.api)
    try:
        for step in trial.scenario.steps:
            trial.begin_step(step.kind, step.text)
            trial.perform(vocabulary.bind(step), {})
    except (Misstep, NoSubject) as why:  # chance wrote the plan, and nobody is to mend it
        return CutShort(f"{_IMPOSSIBLE}: {why}")
    except Exception as error:
        return error
    return None


def _move_at(plan: Plan, result: Result, moment: float) -> int:
    begun = zip(plan.steps(), result["steps"], strict=True)
    return max(
        (index for (index, _), record in begun if "at" in record and record["at"] <= moment), default=0
    )


def _writes(plan: Plan, rig: Rig, result: Result) -> list[Write]:
    adapter = ADAPTERS[plan.api]
    kinds = {resource: word for word, resource in kinds_of(adapter).items()}
    moments, writes = [], []
    for call in rig.gateway.calls:
        for effect, kind_of_write in adapter.plain_writes.items():
            if (resource := kind_of_write.resource) and kind_of_write.may_include(call):
                move = _move_at(plan, result, call.at - rig.began)
                moments.append(call.at)
                writes.append(Write(move, effect, kinds[resource], kind_of_write.does == "status"))
    for change in rig.recorder.changes:
        if change.resource in kinds and (earlier := bisect.bisect(moments, change.at)):
            writes[earlier - 1].stirred.add(kinds[change.resource])
    return writes
