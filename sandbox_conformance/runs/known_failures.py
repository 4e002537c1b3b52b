"""Checks a config's known failures against the scenarios that they name."""

import dataclasses
import re
from collections.abc import Sequence

from ..apis import ADAPTERS
from ..engine.scenario import Scenario
from ..engine.vocabulary import reworded
from ..errors import UsageError, unknown
from ..reports.revisions import todays_step
from .config import Config, KnownFailure


def match_known_failures(config: Config, scenarios: Sequence[Scenario]) -> dict[str, KnownFailure]:
    """The config's known failures, by scenario id. Raises UsageError for an entry that no run could match."""
    source = f"{config.path}: knownFailures"
    known: dict[str, KnownFailure] = {}
    for entry in config.known_failures:
        named = {scenario.id: scenario for scenario in scenarios if scenario.is_named_by(entry.scenario)}
        if not named:
            raise UsageError(f"{source}: {unknown('scenario', entry.scenario, (s.id for s in scenarios))}")
        for scenario in named.values():
            current = _in_todays_words(entry, scenario)
            if problem := _unknown_place(current, scenario):
                raise UsageError(f"{source}: {scenario.id}: {problem}")
            if scenario.id in known:
                raise UsageError(f"{source}: {scenario.id} is listed twice")
            known[scenario.id] = current
    return known


def _in_todays_words(entry: KnownFailure, scenario: Scenario) -> KnownFailure:
    if not entry.step or entry.where in _places(scenario):
        return entry
    revised = todays_step(scenario.id, entry.where)
    return dataclasses.replace(
        entry, step=revised if revised != entry.where else _reworded(revised, scenario)
    )


def _reworded(place: str, scenario: Scenario) -> str:
    """Maps a step named by a retired phrase to the scenario's step in core form, if there is one."""
    found = re.fullmatch(r"(.*) \(#([1-9][0-9]*)\)", place)
    text, use = (found[1], int(found[2])) if found else (place, 1)
    try:
        core, rows = reworded(scenario.api, text, {})
    except ValueError:
        return place
    alike = [
        n for n, step in enumerate(scenario.steps) if step.text == core and rows.items() <= set(step.table)
    ]
    return scenario.place(alike[use - 1]) if len(alike) >= use else place


def _places(scenario: Scenario) -> list[str]:
    return [*map(scenario.place, range(len(scenario.steps))), "crash"]


def _unknown_place(entry: KnownFailure, scenario: Scenario) -> str | None:
    steps = _places(scenario)
    if entry.step and entry.where not in steps:
        return unknown("step", entry.where, steps)
    invariants = [each.name for each in ADAPTERS[scenario.api].invariants]
    names = entry.also_breaks if entry.step else [entry.where, *entry.also_breaks]
    return next((unknown("invariant", name, invariants) for name in names if name not in invariants), None)
