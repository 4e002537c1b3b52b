"""Maps the steps that an earlier release's configs and reports name to those of today's scenarios."""

import contextlib
import functools

from ..apis import DEFAULT_APIS
from ..bundled import FIXTURES
from ..engine.results import StepResult
from ..engine.scenario import numbered
from ..engine.vocabulary import reworded
from ..inputs import read_yaml
from .model import Entry

REVISED_STEPS = FIXTURES / "revised-steps.yaml"


@functools.cache
def revisions() -> dict[str, dict[str, str]]:
    """For each revised scenario or Outline, maps each released step that is gone to today's step."""
    found: dict[str, dict[str, str]] = read_yaml(REVISED_STEPS)[0]
    return found


def is_revised(scenario: str) -> bool:
    return not revisions().keys().isdisjoint(_names(scenario))


def todays_step(scenario: str, step: str) -> str:
    """Maps a step of an earlier release to today's step. Both are named as by `Scenario.place`."""
    maps = (revisions().get(name, {}) for name in _names(scenario))
    return next((each[step] for each in maps if step in each), step)


def steps_obstacle(base: Entry, head: Entry) -> str:
    """Says why a change of steps keeps two runs of a scenario from being compared, or returns ""."""
    if len({each["manifestsDigest"] for each in (base, head) if "manifestsDigest" in each}) > 1:
        return "its manifests differ between the two runs"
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


def todays_place(entry: Entry, place: str) -> str:
    """Translates a step's name in a report of any release to its name in today's words."""
    places = numbered([step["text"] for step in entry["steps"]])
    return _script(entry)[places.index(place)][0] if place in places else todays_step(entry["id"], place)


def _script(entry: Entry) -> list[tuple[str, dict[str, str]]]:
    """Each step's place and table, in today's words."""
    steps = [_in_core_words(entry["api"], step) for step in entry["steps"]]
    written = numbered([step["text"] for step in entry["steps"]])
    mapped = (todays_step(entry["id"], place) for place in written)
    places = zip(written, mapped, numbered([text for text, _ in steps]), steps, strict=True)
    return [(core if new == old else new, table) for old, new, core, (_, table) in places]


def _in_core_words(api: str, step: StepResult) -> tuple[str, dict[str, str]]:
    table = {row[0]: " | ".join(row[1:]) for row in step.get("table", []) if row}
    with contextlib.suppress(ValueError):  # a user's own step may have the words of a retired one
        if api in DEFAULT_APIS:
            return reworded(api, step["text"], table)
    return step["text"], table
