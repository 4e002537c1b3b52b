"""Joins the repetitions of a scenario into one entry."""

from collections.abc import Iterable, Sequence

from ..reports.model import Entry
from ..reports.standing import is_flaky
from .verdict import fails_build

_WORST_FIRST = ("failed", "error", "inconclusive", "passed", "skipped")


def join_repeats(entries: Iterable[Entry]) -> list[Entry]:
    by_id: dict[str, list[Entry]] = {}
    for entry in entries:
        by_id.setdefault(entry["id"], []).append(entry)
    return [runs[0] if len(runs) == 1 else _worst(runs) for runs in by_id.values()]


def _gravity(run: Entry) -> tuple[int, bool, bool]:
    return _WORST_FIRST.index(run["outcome"]), not fails_build(run), "coreInvariants" not in run


def _worst(runs: Sequence[Entry]) -> Entry:
    entry = min(runs, key=_gravity).copy()
    if breaches := sum("coreInvariants" in run for run in runs):
        entry["coreBreaches"] = breaches
    if surprise := next((run for run in runs if "knownFailure" in run and fails_build(run)), None):
        entry["knownFailure"] = surprise["knownFailure"]
    entry["runs"] = [run["outcome"] for run in runs]
    entry["flaky"] = is_flaky(entry) or entry.get("flaky", False)
    return entry
