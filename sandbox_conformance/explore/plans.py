"""Plans: lists of moves (Given and When steps) that become scenarios once Then steps are put between."""

import collections
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..apis import CORE
from ..engine.scenario import Scenario, Step, StepKind

PROMISE = (
    "Once faults stop, the controller reaches the desired state, stays there, leaks nothing and stops writing"
)
CONVERGES = "every object reaches its desired state"
_NO_LEAK, _SILENCE = "nothing is leaked", "the controller stops writing"

Table = tuple[tuple[str, ...], ...]
Role = Literal["given", "action", "fault", "hold", "stop", "lift"]
"""A move's part in a plan.

A fault waits for the next action's writes. A hold, or a stop of the controller, stands until a lift.
"""


@dataclass(frozen=True)
class Move:
    text: str
    role: Role = "action"
    table: Table = ()
    features: tuple[str, ...] = ()
    """The features that a controller must claim for this move to be a fair request."""
    hurried: bool = False
    """Whether the next move follows at once, with no wait for the controller."""
    undo: tuple["Move", ...] = ()
    """The moves that end a hold, besides the lift. Such a hold is an action too, with time to take effect."""
    obstructs: bool = False
    """Whether the move may block the controller for good, so that it is allowed to keep retrying."""

    @property
    def names(self) -> list[str]:
        return re.findall(r'"([^"]+)"', self.text)

    @property
    def shape(self) -> str:
        """The move's text without names and numbers, to compare moves on different objects or writes."""
        text = re.sub(r"write(?: \d+|s)(?: to .+?)?(?= is | are | on$|$)", "write", self.text)
        if text.endswith((" is changed", " is deleted")):
            text += "".join(f" {row[0]}" for row in self.table)
        return re.sub(r'"[^"]+"|\d+|(?<=pod)s| from write on| just \w+', "", text)


LIFT = Move("the faults stop", "lift")
PAUSE = Move("the controller has had time to act")
RESTART = Move("the controller restarts")


@dataclass(frozen=True)
class Plan:
    api: str
    moves: tuple[Move, ...]
    judged: tuple[str, ...] = ()
    """The claimed features that add conditions to the desired state."""
    origin: str = field(default="search", compare=False)
    is_recorded: bool = field(default=False, compare=False)
    """Whether playing the plan records which objects exist at each move."""

    @property
    def features(self) -> tuple[str, ...]:
        needed = {name for move in self.moves for name in move.features}
        return tuple(sorted(needed.union(self.judged) - {CORE}))

    def contains(self, other: "Plan") -> bool:
        """Whether this plan makes every move of `other`, in any order and on any objects."""
        return other._shapes() <= self._shapes()

    def steps(self) -> list[tuple[int, Step]]:
        """The plan's Gherkin steps, each with the index of the move that it belongs to."""
        steps, previous = [], ""
        for index, kind, move in self._lines():
            keyword = "And" if kind == previous else kind.title()
            steps.append((index, Step(keyword, kind, move.text, table=move.table)))
            previous = kind
        return steps

    def scenario(self, name: str = "explore") -> Scenario:
        steps = tuple(step for _, step in self.steps())
        return Scenario(name, self.api, self.features or (CORE,), name, PROMISE, steps, Path(name))

    def _shapes(self) -> collections.Counter[str]:
        return collections.Counter(move.shape for move in self.moves if move.role != "lift")

    def _lines(self) -> Iterator[tuple[int, StepKind, Move]]:
        standing: list[Move] = []
        judged, end = False, len(self.moves) - 1
        for index, move in enumerate(self.moves):
            yield index, "given" if move.role == "given" else "when", move
            if move.role == "lift":
                yield from _endings(index, standing)
                standing.clear()
            elif move.role in ("hold", "stop"):
                standing.append(move)
            waits = (move.role in ("action", "lift") or bool(move.undo)) and not move.hurried
            judged = waits and not standing
            if waits:
                yield (index, "when", PAUSE) if standing else (index, "then", Move(CONVERGES))
        if standing:
            yield end, "when", LIFT
            yield from _endings(end, standing)
        is_clear = not any(move.obstructs for move in self.moves)
        for text in (*[CONVERGES] * (not judged), _NO_LEAK, *[_SILENCE] * is_clear):
            yield end, "then", Move(text)


def _endings(index: int, standing: list[Move]) -> Iterator[tuple[int, StepKind, Move]]:
    """The steps that end the standing holds and stops.

    They are not moves of the plan, or shrinking would drop one and blame the controller for the rest.
    """
    if any(move.role == "stop" for move in standing):
        yield index, "when", Move("the controller starts")
    for move in standing:
        yield from ((index, "when", each) for each in move.undo)


def is_judge(step: Step) -> bool:
    return step.text in (CONVERGES, _NO_LEAK, _SILENCE)
