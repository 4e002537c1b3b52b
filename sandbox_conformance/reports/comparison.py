"""What changed between two runs, scenario by scenario. Claims and known failures excuse nothing."""

from dataclasses import dataclass
from typing import Literal, get_args

from . import revisions, standing
from .loads import shape_in
from .model import Entry, Report

Category = Literal[
    "regressed", "fixed", "fails differently", "still failing", "not comparable", "still passing"
]
CATEGORIES: tuple[Category, ...] = get_args(Category)


@dataclass(frozen=True)
class Pair:
    category: Category
    base: Entry | None
    head: Entry | None
    why: str = ""
    """Why the two entries are not comparable, if they are not."""
    may_regress: bool = False
    """Whether the pair is not comparable and may hide a regression, which leaves the comparison open."""

    @property
    def entry(self) -> Entry:
        entry = self.head or self.base
        assert entry is not None
        return entry


class Comparison:
    def __init__(self, base: Report, head: Report) -> None:
        self.base = base
        self.head = head
        old, new = ({(e["api"], e["id"]): e for e in report["scenarios"]} for report in (base, head))
        self.pairs = [self._pair(old.get(key), new.get(key)) for key in new | old]

    def of(self, category: Category) -> list[Pair]:
        return [pair for pair in self.pairs if pair.category == category]

    @property
    def exit_code(self) -> int:
        if self.of("regressed"):
            return 1
        is_open = not self.head["complete"] or any(pair.may_regress for pair in self.pairs)
        return 3 if is_open or self.is_empty else 0

    @property
    def is_empty(self) -> bool:
        return len(self.of("not comparable")) == len(self.pairs)

    @property
    def warnings(self) -> list[str]:
        base, head = self.base, self.head
        lines = unlike_settings(base, head)
        for side, report in (("base", base), ("head", head)):
            if not report["complete"]:
                lines.append(f"The {side} run is incomplete: {report['message']}")
            if missing := report.get("missingPermissions"):
                lines.append(f"The {side} controller's roles lack these permissions: {', '.join(missing)}")
        lost = [pair for pair in self.of("not comparable") if pair.base and pair.base["outcome"] == "passed"]
        if count := sum(not pair.head or pair.head["outcome"] != "passed" for pair in lost):
            lines.append(
                f"A regression may hide among those not comparable, of which {count} passed only in base"
            )
        return lines

    def _pair(self, base: Entry | None, head: Entry | None) -> Pair:
        obstacles = [_obstacle("base", base, self.base), _obstacle("head", head, self.head)]
        why = "; ".join(filter(None, obstacles))
        if base is None or head is None:
            return Pair("not comparable", base, head, why, bool(head and head["outcome"] == "error"))
        if differ := revisions.steps_obstacle(base, head):
            return Pair("not comparable", base, head, why or differ, head["outcome"] == "error")
        is_debugging = self.base.get("attached") or self.head.get("attached")
        if why and (is_debugging or not _is_beyond_chance(base, head)):
            if _passed_once(base) and _only_fails(head) and not is_debugging:
                why += "; it never passed in head, so run both with --repeat, or a higher one"
            return Pair("not comparable", base, head, why, _may_regress(base, head))
        if head["outcome"] == "passed":
            return Pair("still passing" if base["outcome"] == "passed" else "fixed", base, head)
        if base["outcome"] == "passed":
            return Pair("regressed", base, head)
        return Pair(
            "still failing" if failing_place(base) == failing_place(head) else "fails differently", base, head
        )


def unlike_settings(base: Report, head: Report) -> list[str]:
    """A warning for each way in which two runs were not made alike."""
    lines = []
    if base["cluster"]["kind"] != head["cluster"]["kind"]:
        lines.append(f"The cluster kinds differ: {base['cluster']['kind']} and {head['cluster']['kind']}")
    if base["timing"] != head["timing"]:
        values = {
            key: (base["timing"].get(key), head["timing"].get(key)) for key in base["timing"] | head["timing"]
        }
        changed = (f"{key} {old} and {new}" for key, (old, new) in values.items() if old != new)
        lines.append(f"The timing settings differ: {', '.join(changed)}")
    if all(shapes := [shape_in(base), shape_in(head)]) and shapes[0] != shapes[1]:
        lines.append(f"The loads differ: {' and '.join(shapes)}")
    if base["suiteVersion"] != head["suiteVersion"]:
        lines.append(f"The suite versions differ: {base['suiteVersion']} and {head['suiteVersion']}")
    return lines


def _obstacle(side: str, entry: Entry | None, report: Report) -> str:
    if entry is None:
        return f"absent from {side}"
    if report.get("attached"):
        return f"{side} is a debugging run"
    if entry.get("flaky"):
        return f"flaky in {side}"
    if entry["outcome"] not in ("passed", "failed"):
        return f"{standing.outcome_word(entry, report)} in {side}"
    return ""


def _is_beyond_chance(base: Entry, head: Entry) -> bool:
    """Whether a pass in base and a failure in head are a regression, though the scenario is marked flaky.

    The mark may come only from an `intermittent` entry in the config.
    """
    if base["outcome"] != "passed" or not _only_fails(head):
        return False
    is_another_failure = "knownFailure" in head and head["knownFailure"]["status"] == "differs"
    return not base.get("flaky") or is_another_failure or head.get("runs", []).count("failed") > 1


def _may_regress(base: Entry, head: Entry) -> bool:
    if head["outcome"] == "error":
        return True
    if _only_fails(head):
        return _passed_once(base) or base["outcome"] == "error"
    return base["outcome"] == "passed" and head["outcome"] == "inconclusive" and not _passed_once(head)


def _passed_once(entry: Entry) -> bool:
    return "passed" in entry.get("runs", [entry["outcome"]])


def _only_fails(entry: Entry) -> bool:
    if "runs" not in entry and entry.get("flaky") and "knownFailure" not in entry:
        return False  # the report does not say how it varied
    return entry["outcome"] == "failed" and not _passed_once(entry)


def failing_place(entry: Entry) -> object:
    """A key that is equal for two failures at the same place.

    It leaves out what was observed, which differs in every run.
    """
    failure = entry.get("failure")
    if failure is None:
        return None
    at_a_step = failure["kind"] not in ("invariant", "crash") and not revisions.is_revised(entry["id"])
    steps = [n for n, step in enumerate(entry["steps"]) if at_a_step and step["status"] == "failed"]
    where = revisions.todays_place(entry, failure["where"])
    return failure["kind"], where, steps, set(entry.get("coreInvariants", []))
