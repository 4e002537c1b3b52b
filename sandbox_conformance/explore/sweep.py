"""From a workload's run without faults to one plan for each write and each fault."""

import collections
import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..engine.scenario import Scenario
from ..engine.vocabulary import Vocabulary
from .plans import LIFT, Move, Plan
from .playing import Played, Write

_LOST_REPLY = "{} is applied but unanswered"
WRITE_FAULTS = (
    "{} is refused with 500",
    _LOST_REPLY,
    "the controller is killed just before {}",
    "the controller is killed just after {}",
)
# After more, client-go's back-off alone would outlast the patience of the judges.
_REFUSALS = 10

Trouble = tuple[list[Move], list[Move]]
"""The moves that begin it, and those that end it."""


@dataclass(frozen=True)
class Workload:
    plan: Plan
    scene: int
    """How many moves set the scene. They are judged, but their writes get no faults."""


def workload_of(scenario: Scenario, judged: tuple[str, ...]) -> Workload:
    vocabulary = Vocabulary(scenario.api)
    steps = [step for step in scenario.steps if step.kind != "then"]
    moves = tuple(
        Move(
            step.text,
            "action" if any(each.kind == "when" for each in vocabulary.matches(step.text)) else "given",
            step.table,
            scenario.features,
        )
        for step in steps
    )
    return Workload(
        Plan(scenario.api, moves, judged, scenario.id), sum(step.kind == "given" for step in steps)
    )


def fault_plans(workload: Workload, recording: Played) -> Iterator[Plan]:
    """A move that fails without faults is left out, with all that follows it."""
    moves = workload.plan.moves if recording.outcome == "passed" else recording.plan_until_failure.moves[:-1]

    for index in range(workload.scene, len(moves)):
        writes = [write for write in recording.writes if write.move == index]
        before, after = moves[:index], moves[index:]
        for onset, ending in (*_at_each_write(writes), *_across_the_move(writes)):
            # What lasts does so until the next move has had its effect too.
            yield dataclasses.replace(workload.plan, moves=(*before, *onset, *after[:2], *ending, *after[2:]))


def _at_each_write(writes: Sequence[Write]) -> Iterator[Trouble]:
    counts = collections.Counter[str]()
    for write in writes:
        counts[write.effect] += 1
        target = f"write {counts[write.effect]} to {write.effect}"
        for fault in WRITE_FAULTS:
            yield [Move(fault.format(target), "fault")], []
        # For a kind that does not change before the next write, holding from that one is the same.
        for kind in sorted(write.stirred):
            yield [hold(kind, target)], [LIFT]
        if not write.is_status:
            yield [Move(f"the controller stops just after {target}", "stop")], [LIFT]
            yield [hold(write.kind, target), Move(_LOST_REPLY.format(target), "fault")], [LIFT]


def _across_the_move(writes: Sequence[Write]) -> Iterator[Trouble]:
    if writes:
        yield [Move("the controller stops", "stop")], [LIFT]
        # Enough to outlast the passes that events cause, so that only a retry gets through.
        yield [Move(f"the next 5 writes to {writes[-1].effect} are refused with 429", "hold")], [LIFT]
    for effect in dict.fromkeys(write.effect for write in writes if not write.is_status):
        yield [Move(f"the next {_REFUSALS} writes to {effect} are refused with 500", "hold")], [LIFT]
    for kind in sorted({kind for write in writes for kind in write.stirred}):
        yield [hold(kind)], [expiry(kind), LIFT]


def hold(kind: str, from_write: str = "") -> Move:
    since = f" from {from_write} on" if from_write else ""
    return Move(f"the controller's watch of {kind} is held back{since}", "hold")


def expiry(kind: str) -> Move:
    return Move(f"the controller's watch of {kind} expires", "fault")
