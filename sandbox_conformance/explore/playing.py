"""Plays one plan, and tells what came of it."""

import bisect
import contextlib
import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field

from ..apis import ADAPTERS
from ..apis.roles import plural
from ..engine.parameters import kinds_of
from ..engine.results import Finished, Result
from ..engine.rig import Rig
from ..engine.setup import Setup
from ..engine.stops import CutShort, Misstep
from ..engine.subjects import NEVER_FIRED, NoSubject
from ..engine.trial import Trial
from ..engine.vocabulary import Vocabulary
from ..engine.world import World
from ..history import key_of
from ..kube import objects
from .plans import Plan, is_judge

_IMPOSSIBLE = "a move could not be made"


@dataclass
class Write:
    move: int
    """The index of the last move before this write."""
    effect: str
    """The write's effect, in the words that complete "write 2 to ..."."""
    kind: str
    """The kind of the object written, in the words that complete "the watch of ..."."""
    does: str = "change"
    stirred: set[str] = field(default_factory=set)
    """The kinds that changed between this write and the next."""

    @property
    def is_status(self) -> bool:
        return self.does == "status"


Present = dict[str, list[str]]
"""For each kind, the step phrases that together name its existing objects."""


@dataclass
class Played:
    plan: Plan
    finished: Finished
    writes: list[Write]
    """The controller's writes, if the plan is recorded."""
    present: list[Present] = field(default_factory=list)
    """The objects that existed before each move of a recorded plan, and after the last."""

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
        """Whether the plan would have passed, had all its faults fired."""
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


def play(plan: Plan, setup: Setup, on_start: Callable[[], None]) -> Played:
    """`on_start` is called once the controller is up."""
    trial = Trial(plan.scenario(), setup)
    writes: list[Write] = []
    present: list[Present] = []
    try:
        with contextlib.closing(trial):
            result = trial.judge(_call_steps(plan, trial, present, on_start)).result
            writes = _writes(plan, trial.world.rig, result) if trial.world and plan.is_recorded else []
    except Exception as error:
        trial.spoil(error)
    assert trial.finished
    return Played(plan, trial.finished, writes, present)


def _call_steps(
    plan: Plan, trial: Trial, present: list[Present], on_start: Callable[[], None]
) -> Exception | None:
    """Runs the plan's steps, and returns the exception that stopped them, if any."""
    # A plan is no pytest item, so its step functions are called directly.
    vocabulary = Vocabulary(trial.scenario.api)
    try:
        trial.start()
        on_start()
        for move, step in plan.steps():
            trial.begin_step(step.kind, step.text)
            if plan.is_recorded and move == len(present):
                present.append(_present(trial.start()))
            trial.perform(vocabulary.bind(step), {})
        if plan.is_recorded:
            present.append(_present(trial.start()))
    except (Misstep, NoSubject) as why:  # chance wrote the plan, and nobody is to mend it
        return CutShort(f"{_IMPOSSIBLE}: {why}")
    except Exception as error:
        return error
    return None


def _present(world: World) -> Present:
    state, nouns = world.state, world.adapter.nouns
    present = {
        plural(noun): [f"every {noun}"]
        for noun, kind in nouns.items()
        if not all(map(objects.terminating, state.all(kind)))
    }
    # A pod has no name that a step could know, but the object that it serves has.
    made, named = set(map(objects.uid, world.scene)), set[str]()
    for noun, kind in nouns.items():
        for obj in state.all(kind):
            pods = set(map(objects.uid, world.pods_of(kind, key_of(obj))))
            if objects.uid(obj) in made and pods and named.isdisjoint(pods):
                named |= pods
                alias = next(
                    (each for each in world.names if world.key(each) == key_of(obj)), objects.name(obj)
                )
                present.setdefault("pods", []).append(f'every pod of {noun} "{alias}"')
    return present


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
                writes.append(Write(move, effect, kinds[resource], str(kind_of_write.does)))
    for change in rig.recorder.changes:
        if change.resource in kinds and (earlier := bisect.bisect(moments, change.at)):
            writes[earlier - 1].stirred.add(kinds[change.resource])
    return writes
