"""From a workload's run without faults to one plan for each write and each fault."""

import collections
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

from ..engine.scenario import Scenario
from ..engine.vocabulary import Vocabulary
from .plans import LIFT, Move, Plan
from .playing import Played

WRITE_FAULTS = (
    "{} is refused with 500",
    "{} is applied but unanswered",
    "the controller is killed just before {}",
    "the controller is killed just after {}",
)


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

    def plan(*sequence: Move) -> Plan:
        return dataclasses.replace(workload.plan, moves=sequence)

    counts = collections.Counter[tuple[int, str]]()
    for write in recording.writes:
        if not workload.scene <= write.move < len(moves):
            continue
        counts[write.move, write.effect] += 1
        target = f"write {counts[write.move, write.effect]} to {write.effect}"
        before, after = moves[: write.move], moves[write.move :]
        for fault in WRITE_FAULTS:
            yield plan(*before, Move(fault.format(target), "fault"), *after)
        # For a kind that does not change before the next write, holding from that one is the same.
        for kind in sorted(write.stirred):
            hold = Move(f"the controller's watch of {kind} is held back from {target} on", "hold")
            yield plan(*before, hold, *after[:2], LIFT, *after[2:])
