"""Random plans, drawn by Hypothesis from an API's moves.yaml."""

import itertools
import random
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import hypothesis
from hypothesis import strategies
from hypothesis.configuration import set_hypothesis_home_dir

from ..apis import ADAPTERS, CORE
from ..engine.parameters import kinds_of
from ..inputs import read_yaml
from .mishaps import QUOTA, WEBHOOK
from .plans import LIFT, Move, Plan
from .sweep import WRITE_FAULTS, expiry, hold

_NAMES = ("a", "b", "c")
_FAULTS = (*WRITE_FAULTS, QUOTA, WEBHOOK)
_BATCH = 200
_CHOICE = re.compile(r"<([^>]*)>")

Rule = dict[str, Any]


def random_plans(
    api: str, claims: Collection[str], judged: tuple[str, ...], seed: int, scratch: Path
) -> Iterator[Plan]:
    """Yields random plans without end, and never the same one twice."""
    set_hypothesis_home_dir(scratch / "hypothesis")
    [book] = read_yaml(ADAPTERS[api].fixtures / "moves.yaml", text_keys=["start", "moves"])
    rules = [rule for rule in book["moves"] if rule.get("feature", CORE) in claims]
    kinds = [kind for kind in kinds_of(ADAPTERS[api]) if kind in book["watches"]]
    strategy = _sequences(book["start"], rules, kinds)
    seen = set()
    for batch in itertools.count():
        for moves in _examples(strategy, f"{seed}-{batch}"):
            if moves not in seen:
                seen.add(moves)
                yield Plan(api, moves, judged)


def _examples(strategy: strategies.SearchStrategy[tuple[Move, ...]], seed: str) -> list[tuple[Move, ...]]:
    """Draws a batch of move sequences."""
    # Hypothesis only draws: it would run and shrink one plan at a time, and each takes seconds.
    examples = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=_BATCH,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def collect(moves: tuple[Move, ...]) -> None:
        examples.append(moves)

    collect()
    # It begins with the simplest, and follows each with near copies.
    random.Random(seed).shuffle(examples)
    return examples


@strategies.composite
def _sequences(
    draw: strategies.DrawFn, start: Sequence[Rule], rules: Sequence[Rule], kinds: Sequence[str]
) -> tuple[Move, ...]:
    facts: set[str] = set()
    held = ""

    def pick(options: Sequence[Any]) -> Any:
        return draw(strategies.sampled_from(options))

    def act(rule: Rule, name: str, hurried: bool = False) -> Move:
        def fill(text: object) -> str:
            return _CHOICE.sub(lambda found: pick(found[1].split("|")), str(text).replace("$x", name))

        facts.update(_facts(rule, "creates", name))
        facts.difference_update(_facts(rule, "removes", name))
        table = tuple((key, fill(value)) for key, value in rule.get("table", {}).items())
        move = Move(fill(rule["step"]), "action", table, (rule.get("feature", CORE),), hurried)
        return replace(move, role="hold", undo=(Move(rule["until"]),)) if "until" in rule else move

    moves = [act(rule, "") for rule in start]
    for _ in range(pick(range(4, 10))):
        trouble = pick(("none", "none", "none", "fault", "two faults", "watch"))
        if trouble in ("fault", "two faults"):
            first = pick(range(1, 5))
            numbers = [first] if trouble == "fault" else [first, first + pick(range(1, 3))]
            moves += [Move(pick(_FAULTS).format(f"write {each}"), "fault") for each in numbers]
        elif trouble == "watch" and not held:
            held = pick(kinds)
            moves.append(hold(held, pick(("", "write 1", "write 2", "write 3"))))
        elif trouble == "watch":
            moves += [*pick(([], [expiry(held)])), LIFT]
            held = ""
        allowed = [(rule, name) for rule in rules for name in _NAMES if _allows(facts, rule, name)]
        rule, name = pick([each for each in allowed for _ in range(int(each[0].get("weight", 1)))])
        moves.append(act(rule, name, hurried=pick((False, False, False, True))))
    return tuple(moves)


def _facts(rule: Rule, key: str, name: str) -> set[str]:
    return set(rule.get(key, "").replace("$x", name).split())


def _allows(facts: set[str], rule: Rule, name: str) -> bool:
    needed = _facts(rule, "needs", name) | _facts(rule, "removes", name)
    is_repeat = name != _NAMES[0] and "$x" not in rule["step"]
    return needed <= facts and facts.isdisjoint(_facts(rule, "creates", name)) and not is_repeat
