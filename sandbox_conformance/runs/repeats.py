"""Joins the repetitions of a scenario into one entry."""

from collections.abc import Iterable, Sequence

from ..reports.model import Entry
from .verdict import fails_build

_WORST_FIRST = ("failed", "error", "inconclusive", "passed", "skipped")


def join_repeats(entries: Iterable[Entry]) -> list[Entry]:
    by_id: dict[str, list[Entry]] = {}
    for entry in entries:
        by_id.setdefault(entry["id"], []).append(entry)
    return [runs[0] if len(runs) == 1 else _worst(runs) for runs in by_id.values()]


def _worst(runs: Sequence[Entry]) -> Entry:
    entry = min(runs, key=lambda run: (_WORST_FIRST.index(run["outcome"]), not fails_build(run))).copy()
    entry["runs"] = [run["outcome"] for run in runs]
    # An error is the suite's, so it says nothing about the controller's steadiness.
    judged = (run for run in runs if run["outcome"] != "error")
    endings = {(run["outcome"], run["failure"]["where"] if "failure" in run else "") for run in judged}
    entry["flaky"] = len(endings) > 1 or entry.get("flaky", False)
    return entry
