"""The sweep: from a workload's fault-free run, makes a plan for each write and fault, and for pairs."""

import collections
import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..apis.adapter import UPGRADE
from ..engine.scenario import Scenario
from ..engine.vocabulary import Vocabulary
from .plans import LIFT, Move, Plan, Role
from .playing import Played, Write

_REFUSAL = "{} is refused with 500"
_LOST_REPLY = "{} is applied but unanswered"
WRITE_FAULTS = (
    _REFUSAL,
    _LOST_REPLY,
    "the controller is killed just before {}",
    "the controller is killed just after {}",
)
# After more, client-go's back-off alone would outlast the patience of the judges.
_REFUSALS = 10
_STOP = Move("the controller stops", "stop")


@dataclass(frozen=True)
class Workload:
    plan: Plan
    scene: int
    """How many moves set the scene. Refusals are the only faults that their writes get."""


@dataclass(frozen=True)
class Trouble:
    move: int
    """The index of the move before which the trouble begins."""
    onset: tuple[Move, ...]
    aims: frozenset[str] = frozenset()
    """The writes or watches that the trouble targets. Of two faults on one, only the first would fire."""
    ending: tuple[Move, ...] = ()
    is_outage: bool = False
    """Whether the trouble refuses many writes in a row, and so uses up the controller's back-off."""

    @property
    def lasts(self) -> bool:
        return any(move.role in ("hold", "stop") for move in self.onset)

    def goes_with(self, later: "Trouble") -> bool:
        """Whether both troubles can fire in one plan, and leave a correct controller time to recover."""
        if later.move - self.move > self.lasts or self.aims & later.aims:
            return False
        if later.onset == (_STOP,):
            return later.move > self.move and not self.ending and not self._stops
        return not any(each.is_outage or each._stops for each in (self, later))

    @property
    def _stops(self) -> bool:
        return any(move.role == "stop" for move in self.onset)


def workload_of(scenario: Scenario, judged: tuple[str, ...]) -> Workload:
    vocabulary = Vocabulary(scenario.api)
    steps = [step for step in scenario.steps if step.kind != "then"]
    moves = tuple(move_of(vocabulary, step.text, step.table, scenario.features) for step in steps)
    plan = Plan(scenario.api, moves, judged, scenario.id, is_recorded=True)
    return Workload(plan, sum(step.kind == "given" for step in steps))


def move_of(
    vocabulary: Vocabulary, text: str, table: tuple[tuple[str, ...], ...], features: tuple[str, ...]
) -> Move:
    is_action = any(each.kind == "when" for each in vocabulary.matches(text))
    return Move(text, "action" if is_action else "given", table, features)


@dataclass(frozen=True)
class Sweep:
    workload: Workload
    recording: Played

    @property
    def moves(self) -> tuple[Move, ...]:
        """The workload's moves, up to but without the first that fails even with no faults."""
        if self.recording.outcome == "passed":
            return self.workload.plan.moves
        return self.recording.plan_until_failure.moves[:-1]

    def writes(self, move: int) -> list[Write]:
        return [write for write in self.recording.writes if write.move == move]

    def plan_of(self, *moves: Move) -> Plan:
        return dataclasses.replace(self.workload.plan, moves=moves, is_recorded=False)

    def plan_with(self, *troubles: Trouble) -> Plan:
        """The workload's plan with these troubles put in.

        A lasting trouble stands until the next move has had its effect too.
        """
        end = troubles[-1].move + 2
        moves: list[Move] = []
        for index, move in enumerate(self.moves[:end]):
            moves += [*(each for one in troubles if one.move == index for each in one.onset), move]
        moves += (each for one in troubles for each in one.ending)
        moves += [LIFT] * any(one.lasts for one in troubles)
        # Many workloads begin alike, and cut short they give the same plan.
        return self.plan_of(*moves, *self.moves[end:] * (troubles[0].move >= self.workload.scene))

    def faults(self) -> Iterator[Trouble]:
        for move in range(self.workload.scene, len(self.moves)):
            yield from _at_each_write(move, self.writes(move))
            yield from _across_the_move(move, self.writes(move))

    def refusals(self) -> Iterator[Trouble]:
        """The refusals that `faults` omits: of the scene's writes, and of a run of status writes."""
        for move, each in enumerate(self.moves):
            writes, is_scene = self.writes(move), move < self.workload.scene
            for _, target in numbered(writes) if is_scene else ():
                yield Trouble(move, (Move(_REFUSAL.format(target), "fault"),), frozenset([target]))
            # A step that waits for the controller would wait in vain.
            if all(one.role == "action" for one in (each, *self.moves[move + 1 : move + 2])):
                effects = dict.fromkeys(write.effect for write in writes if is_scene or write.is_status)
                yield from (outage(move, effect) for effect in effects)

    def upgrades(self) -> Iterator[Trouble]:
        """An upgrade at each point: at rest, and after each write. The old build does all before it."""
        for move in range(len(self.moves)):
            whens = [f" just after {target}" for _, target in numbered(self.writes(move))]
            for when in [""] * (move > 0) + whens:
                role: Role = "fault" if when else "action"
                yield Trouble(move, (Move(f"the controller is upgraded{when}", role, features=(UPGRADE,)),))


def pairs(troubles: Sequence[Trouble]) -> list[tuple[Trouble, Trouble]]:
    """The pairs of troubles that can be combined in one plan."""
    in_order = sorted(troubles, key=lambda each: each.move)
    return [(first, later) for first, later in itertools.combinations(in_order, 2) if first.goes_with(later)]


def numbered(writes: Sequence[Write]) -> Iterator[tuple[Write, str]]:
    """Each write of one move, with the phrase that names it in a step: "write 2 to ..."."""
    counts = collections.Counter[str]()
    for write in writes:
        counts[write.effect] += 1
        yield write, f"write {counts[write.effect]} to {write.effect}"


def _at_each_write(move: int, writes: Sequence[Write]) -> Iterator[Trouble]:
    for write, target in numbered(writes):
        for fault in WRITE_FAULTS:
            yield Trouble(move, (Move(fault.format(target), "fault"),), frozenset([target]))
        # For a kind that does not change before the next write, holding from that one is the same.
        for kind in sorted(write.stirred):
            yield Trouble(move, (hold(kind, target),), frozenset([target, kind]))
        if not write.is_status:
            yield Trouble(move, (Move(f"the controller stops just after {target}", "stop"),))
            onset = (hold(write.kind, target), Move(_LOST_REPLY.format(target), "fault"))
            yield Trouble(move, onset, frozenset([target, write.kind]))


def _across_the_move(move: int, writes: Sequence[Write]) -> Iterator[Trouble]:
    if writes:
        yield Trouble(move, (_STOP,))
        # Enough to outlast the passes that events cause, so that only a retry gets through.
        yield outage(move, writes[-1].effect, "with 429", 5)
    for effect in dict.fromkeys(write.effect for write in writes if not write.is_status):
        yield outage(move, effect)
    for kind in sorted({kind for write in writes for kind in write.stirred}):
        yield Trouble(move, (hold(kind),), frozenset([kind]), (expiry(kind),))


def outage(move: int, effect: str, how: str = "with 500", count: int = _REFUSALS) -> Trouble:
    onset = Move(f"the next {count} writes to {effect} are refused {how}", "hold")
    return Trouble(move, (onset,), is_outage=True)


def hold(kind: str, from_write: str = "") -> Move:
    since = f" from {from_write} on" if from_write else ""
    return Move(f"the controller's watch of {kind} is held back{since}", "hold")


def expiry(kind: str) -> Move:
    return Move(f"the controller's watch of {kind} expires", "fault")
