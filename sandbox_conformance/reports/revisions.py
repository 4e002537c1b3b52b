"""Carries configs and reports of a release over to the scenarios that have changed since."""

import collections
import functools

from ..bundled import FIXTURES
from ..inputs import read_yaml
from .model import Entry

REVISED_STEPS = FIXTURES / "revised-steps.yaml"


@functools.cache
def revisions() -> dict[str, dict[str, str]]:
    """By scenario or Outline, today's step for each released one that is gone."""
    found: dict[str, dict[str, str]] = read_yaml(REVISED_STEPS)[0]
    return found


def is_revised(scenario: str) -> bool:
    return not revisions().keys().isdisjoint(_names(scenario))


def todays_step(scenario: str, step: str) -> str:
    """Both as `Scenario.place` names them."""
    maps = (revisions().get(name, {}) for name in _names(scenario))
    return next((each[step] for each in maps if step in each), step)


def steps_obstacle(base: Entry, head: Entry) -> str:
    """Why the steps of two runs keep their outcomes from being compared, if they do."""
    old, new = _script(base), _script(head)
    if old == new:
        return ""
    if not is_revised(base["id"]):
        return "its steps differ between the two runs"
    if {base["outcome"], head["outcome"]} != {"passed", "failed"}:
        return ""
    # A scenario that asks for more, or for less, may change the outcome of the very same controller.
    failed = base if base["outcome"] == "failed" else head
    shared = next(
        (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new))
    )
    if any(step["status"] == "failed" for step in failed["steps"][:shared]):
        return ""
    return "the scenario has been revised, and one run fails where the two differ; run both with one release"


def _names(scenario: str) -> tuple[str, str]:
    return scenario, scenario.partition(".")[0]


def _script(entry: Entry) -> list[object]:
    uses: collections.Counter[str] = collections.Counter()
    script: list[object] = []
    for step in entry["steps"]:
        text = step["text"]
        uses[text] += 1
        place = f"{text} (#{uses[text]})" if uses[text] > 1 else text
        script.append((todays_step(entry["id"], place), step.get("table", [])))
    return script
