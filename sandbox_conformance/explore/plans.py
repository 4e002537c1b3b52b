"""A plan is a list of moves. With the judges' steps between them it is an ordinary scenario."""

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
_LAST_JUDGES = ("nothing is leaked", "the controller stops writing")
_PAUSE = "the controller has had time to act"

Role = Literal["given", "action", "fault", "hold", "stop", "lift"]
"""A fault waits for the next action's writes. A hold, or a stop of the controller, stands until a lift."""


@dataclass(frozen=True)
class Move:
    text: str
    role: Role = "action"
    table: tuple[tuple[str, ...], ...] = ()
    features: tuple[str, ...] = ()
    """Those without which this move is no fair request."""
    hurried: bool = False
    """The next move follows at once."""

    @property
    def names(self) -> list[str]:
        return re.findall(r'"([^"]+)"', self.text)

    @property
    def shape(self) -> str:
        """What it does, whichever object or write it does it to."""
        text = re.sub(r"write(?: \d+|s)(?: to .+?)?(?= is | are | on$|$)", "write", self.text)
        return re.sub(r'"[^"]+"|\d+|(?<=pod)s| from write on| just \w+', "", text)


LIFT = Move("the faults stop", "lift")


@dataclass(frozen=True)
class Plan:
    api: str
    moves: tuple[Move, ...]
    judged: tuple[str, ...] = ()
    """The claimed features that ask more of the desired state."""
    origin: str = field(default="search", compare=False)

    @property
    def features(self) -> tuple[str, ...]:
        needed = {name for move in self.moves for name in move.features}
        return tuple(sorted(needed.union(self.judged) - {CORE}))

    def contains(self, other: "Plan") -> bool:
        """Whether it does all that the other does, in any order and to any objects."""
        return other._shapes() <= self._shapes()

    def steps(self) -> list[tuple[int, Step]]:
        """Each with the index of the move that it belongs to."""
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
        standing: set[Role] = set()
        judged, end = False, len(self.moves) - 1
        for index, move in enumerate(self.moves):
            yield index, "given" if move.role == "given" else "when", move
            if move.role == "lift":
                yield from _restart(index, standing)
                standing.clear()
            elif move.role in ("hold", "stop"):
                standing.add(move.role)
            waits = move.role in ("action", "lift") and not move.hurried
            judged = waits and not standing
            if waits:
                yield (index, "when", Move(_PAUSE)) if standing else (index, "then", Move(CONVERGES))
        if standing:
            yield end, "when", LIFT
            yield from _restart(end, standing)
        for text in _LAST_JUDGES if judged else (CONVERGES, *_LAST_JUDGES):
            yield end, "then", Move(text)


def _restart(index: int, standing: set[Role]) -> Iterator[tuple[int, StepKind, Move]]:
    """It is no move of its own, or shrinking would drop it and blame a controller that is not running."""
    if "stop" in standing:
        yield index, "when", Move("the controller starts")


def is_judge(step: Step) -> bool:
    return step.text in (CONVERGES, *_LAST_JUDGES)
