"""What a pull request changes, from repeated plays of its base and head. docs/reviewing.md has the rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from . import revisions, standing
from .comparison import failing_place, unlike_settings
from .model import Entry, Report
from .rates import Plays

Category = Literal[
    "regressed",
    "not judged",
    "accepted",
    "fixed",
    "unsteady",
    "still failing",
    "not compared",
    "still passing",
]
CATEGORIES: tuple[Category, ...] = get_args(Category)

Runs = Sequence[tuple[str, Report]]
"""One build's reports, each with its folder. The first is the whole run, and the others are repeats."""


@dataclass(frozen=True)
class Conclusion:
    """What the review concludes of one scenario."""

    category: Category
    base: Plays
    head: Plays
    note: str = ""

    @property
    def entry(self) -> Entry:
        return (self.head.runs or self.base.runs)[0][1]

    @property
    def differs(self) -> bool:
        """Whether a reader would want to see both sides."""
        if self.category == "not compared":
            return bool(self.note) or str(self.base) != str(self.head)
        return bool(self.note) or self.category not in ("still passing", "still failing")

    @property
    def varies(self) -> bool:
        """Whether both builds play it, and its plays differ or could differ by a known race."""
        outcomes = {*self.base.outcomes, *self.head.outcomes}
        # Base may have failed by bad luck, where head always does.
        is_racy = "failed" in outcomes and any(
            entry.get("flaky") for _, entry in self.base.runs + self.head.runs
        )
        is_mixed = len(outcomes) > 1 or self._further_breaches > 0 or is_racy
        return self.base.is_played and self.head.is_played and is_mixed

    @property
    def is_open(self) -> bool:
        """Whether further plays could show a difference between the builds."""
        if self.category == "unsteady":
            gaps = (self.base.count(each) - self.head.count(each) for each in ("passed", "failed"))
            return max(*map(abs, gaps), self._further_breaches) > 1
        return self.category == "still failing" and self._further_breaches > 1

    @property
    def _further_breaches(self) -> int:
        return self.head.count("broke core") - self.base.count("broke core")


class Review:
    def __init__(
        self, base: Runs, head: Runs, accepted: Mapping[str, str], notes: Sequence[str] = ()
    ) -> None:
        """`accepted` holds the reason for each scenario whose change is intended."""
        self.base, self.head = base[0][1], head[0][1]
        old, new = _plays(base), _plays(head)
        found = (_judge(old.get(name, Plays()), new.get(name, Plays())) for name in new | old)
        self.troubles = [
            f"The {side} run is incomplete: {report['message']}"
            for side, runs in (("base", base), ("head", head))
            for _, report in runs
            if not report["complete"]
        ]
        """Why there is no judgement, where no single scenario is the cause."""
        # A build that never started would put each scenario on the list, and bury the cause.
        is_whole = self.base["complete"] and self.head["complete"]
        self.findings = [_with_reason(each, accepted) for each in found] if is_whole else []
        if is_whole and all(each.category == "not compared" for each in self.findings):
            self.troubles.append("No scenario was judged in both builds")
        self.warnings = [*self.troubles, *unlike_settings(self.base, self.head), *notes]
        if edited := [each.entry["id"] for each in self.of("not compared") if each.note]:
            self.warnings.append(f"These scenarios were edited, and so are not compared: {', '.join(edited)}")
        idle = [
            e.entry["id"] for e in self.findings if e.entry["id"] in accepted and e.category != "accepted"
        ]
        if idle:
            self.warnings.append(f"These accepted changes did not occur: {', '.join(idle)}")

    def of(self, category: Category) -> list[Conclusion]:
        return [finding for finding in self.findings if finding.category == category]

    @property
    def exit_code(self) -> int:
        return 1 if self.of("regressed") else 3 if self.troubles or self.of("not judged") else 0


def _plays(runs: Runs) -> dict[str, Plays]:
    found: dict[str, list[tuple[str, Entry]]] = {}
    for folder, report in runs:
        for entry in report["scenarios"]:
            if standing.has_run(entry, report):
                found.setdefault(entry["id"], []).append((folder, entry))
    return {name: Plays(tuple(entries)) for name, entries in found.items()}


def _judge(base: Plays, head: Plays) -> Conclusion:
    category, note = _of_one_side(base, head) or _of_rates(base, head)
    is_about_a_pass = category in ("regressed", "fixed", "still passing")
    if is_about_a_pass and revisions.steps_obstacle(old := base.worst[1], new := head.worst[1]):
        is_suspect = category == "regressed" or bool(_checks(old) - _checks(new))
        category, note = "not judged" if is_suspect else "not compared", "its steps or manifests were edited"
    return Conclusion(category, base, head, note)


def _checks(entry: Entry) -> set[str]:
    """The steps from the first Then on, with their tables. Dropping one could hide a regression."""
    steps = entry["steps"]
    first = next((number for number, step in enumerate(steps) if step["keyword"] == "Then"), 0)
    return {f"{step['text']} {step.get('table')}" for step in steps[first:]}


def _of_one_side(base: Plays, head: Plays) -> tuple[Category, str] | None:
    """For a scenario on which at most one build was judged; None for any other."""
    if head.is_played and not head.judged:
        return "not judged", "head has only errors"
    if not head.judged:
        return ("not judged", "head no longer runs it") if base.count("passed") else ("not compared", "")
    if base.judged:
        return None
    if head.count("failed") and (base.is_played or standing.standing(head.worst[1]) == "blocking"):
        return "not judged", "it fails in head, and base has no outcome to compare with"
    return "not compared", ""


def _of_rates(base: Plays, head: Plays) -> tuple[Category, str]:
    if head.has_more("failed", base):
        if base.count("passed"):
            return "regressed", ""
        if not base.count("failed"):
            return "not judged", "it fails in head, and base is inconclusive"
    if head.has_more("broke core", base):
        return "regressed", f"it now breaks core: {', '.join(head.worst[1].get('coreInvariants', []))}"
    if head.count("inconclusive") and base.has_more("passed", head):
        return "not judged", "it passes in base, and head is inconclusive"
    if base.count("passed") and head.count("error") and not head.count("passed"):
        return "not judged", "it never passed in head, which has errors"
    if base.has_more("failed", head) and head.count("passed") == head.judged:
        return "fixed", ""
    old, new = set(base.outcomes), set(head.outcomes)
    if old == new == {"passed"}:
        return "still passing", ""
    if base.count("failed") and head.count("failed") and "passed" not in old | new:
        is_same = failing_place(base.worst[1]) == failing_place(head.worst[1])
        return "still failing", "" if is_same else "it fails differently"
    if len(old) == len(new) == 1 and "inconclusive" in old | new:
        return "not compared", ""
    return "unsteady", "it failed only in head" if head.count("failed") and not base.count("failed") else ""


def _with_reason(finding: Conclusion, accepted: Mapping[str, str]) -> Conclusion:
    reason = accepted.get(finding.entry["id"])
    if reason and finding.category in ("regressed", "not judged"):
        return replace(finding, category="accepted", note=reason)
    return finding
