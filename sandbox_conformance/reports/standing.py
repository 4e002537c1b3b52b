"""Classifies a run and its scenarios for the reports. Every format takes its words from here."""

from typing import Literal

from ..engine.links import WEB_ADDRESS
from .model import Entry, FeatureStatus, Report

Standing = Literal["passed", "blocking", "unjudged", "known", "unclaimed", "skipped"]

HEADINGS = {
    "verdict": "Failures behind the verdict",
    "unjudged": "Not judged",
    "outdated": "Known failures to update in the config",
    "unclaimed": "Not passed, in features that are not claimed",
    "skipped": "Skipped",
}
"""The groups in which every format lists what did not simply pass. What decided the verdict is first."""

REFERENCE = "reference controller"

_MEANINGS = {
    "conformant": "Every scenario of core and of the claimed features ran and passed.",
    "partial": "Nothing claimed failed, but only part of the specification was checked.",
    "nonconformant": "The controller breaks a promise of core or of a claimed feature.",
    "undecided": "The run gives no judgement of the controller.",
}


def standing(entry: Entry) -> Standing:
    """Classifies a scenario's result. `blocking` makes the exit code 1, and `unjudged` makes it 3."""
    known = entry["knownFailure"]["status"] if "knownFailure" in entry else None
    if known in ("passes", "differs"):
        return "blocking"
    if known == "matches":
        return "known"
    if entry["outcome"] == "passed":
        return "passed"
    if entry["outcome"] == "skipped":
        return "skipped"
    if not entry["deciding"]:
        return "unclaimed"
    return "blocking" if entry["outcome"] == "failed" else "unjudged"


def groups(report: Report) -> dict[str, list[Entry]]:
    """Sorts the entries into the groups of HEADINGS, omitting empty ones. Known failures come last."""
    ran = [entry for entry in report["scenarios"] if has_run(entry, report)]
    ran.sort(key=lambda entry: standing(entry) == "known")
    grouped = {name: [entry for entry in ran if _group(entry) == name] for name in HEADINGS}
    return {name: entries for name, entries in grouped.items() if entries}


def _group(entry: Entry) -> str:
    if entry["deciding"] and entry["outcome"] == "failed":
        return "verdict"
    return {"blocking": "outdated", "known": "unclaimed"}.get(own := standing(entry), own)


def is_flaky(entry: Entry) -> bool:
    """Whether the repetitions had different outcomes. An error is the suite's, and does not count."""
    return len(set(entry.get("runs", [])) - {"error"}) > 1


def links(entry: Entry) -> list[str]:
    return [link for link in entry.get("links", []) if WEB_ADDRESS.fullmatch(link)]


def support(feature: FeatureStatus) -> str:
    """The feature's standing in plain words, in place of report.json's `support`."""
    failed = feature["failed"]
    some_fail = "all fail" if failed == feature["total"] > 1 else f"{failed} fail{'s' * (failed == 1)}"
    words = {"supported": "all pass", "unsupported": some_fail, "partial": "not all were run"}
    return {**words, "undecided": "not judged"}.get(feature["support"], feature["support"])


def counted_for(entry: Entry, report: Report) -> list[str]:
    """The features whose counts include the scenario. They may differ from those that it is tagged with."""
    return [
        feature["name"]
        for feature in report["features"]
        if feature["api"] == entry["api"]
        and (
            entry["id"] in feature["scenarios"]
            if "scenarios" in feature
            else feature["name"] in entry["features"]
        )
    ]


def has_run(entry: Entry, report: Report) -> bool:
    return "startedAt" in entry or report["complete"] or entry["outcome"] != "error"


def outcome_word(entry: Entry, report: Report) -> str:
    return entry["outcome"] if has_run(entry, report) else "not run"


def apis(report: Report) -> list[str]:
    return list(dict.fromkeys(entry["api"] for entry in report["scenarios"]))


def coverage(report: Report) -> str:
    return " and ".join(apis(report)) or "no API"


def is_of_reference(report: Report) -> bool:
    """Whether the run judged the reference controller. Release 0.1.0 says so only by the binary's name."""
    return report.get("reference", report["implementation"].get("binary") == "reference_controller")


def subject(report: Report) -> str:
    implementation = report["implementation"]
    name = f"{implementation['name']} {implementation.get('version', '')}".strip()
    # First, since a long name is cut short.
    return f"{REFERENCE} as {name}" if is_of_reference(report) and name != REFERENCE else name


def result(report: Report) -> str:
    """The result to show. An incomplete or debugging run is `undecided`, unless it is `nonconformant`."""
    certifies = report["complete"] and not report.get("attached")
    return report["result"] if certifies or report["result"] == "nonconformant" else "undecided"


def verdict(report: Report) -> str:
    notes = [
        "incomplete" if not report["complete"] else "",
        "debugging run" if report.get("attached") else "",
    ]
    return ", ".join(filter(None, [result(report), *notes]))


def meaning(report: Report) -> str:
    return f"{_MEANINGS[result(report)]} {whose(report)}".strip()


def whose(report: Report) -> str:
    return f"This run judged the suite's own {REFERENCE}, and no other." if is_of_reference(report) else ""
