"""A run as the terminal shows it."""

import collections
from collections.abc import Iterable
from pathlib import Path

from .model import Entry, Report


def remark(entry: Entry) -> str:
    """Why an outcome counts for more or less than it seems."""
    if known := entry.get("knownFailure"):
        return {
            "matches": f"known failure: {known['reason']}",
            "differs": f"fails differently from its known failure, which is at: {known['where']}",
            "passes": "listed as a known failure; take it off the list",
            "unjudged": "listed as a known failure",
        }[known["status"]]
    if not entry["deciding"] and entry["outcome"] != "passed":
        return f"not claimed: {', '.join(entry['features'])}"
    return ""


def tally(outcomes: Iterable[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in collections.Counter(outcomes).most_common())


def repetitions(entry: Entry) -> str:
    runs = entry.get("runs", [])
    counted = f"{len(runs)} runs: {tally(runs)}" if len(runs) > 1 else ""
    return ", ".join(filter(None, ["flaky" if entry.get("flaky") else "", counted]))


def caveats(report: Report) -> list[str]:
    """What a reader must know before trusting the result."""
    lines = []
    if not report["complete"]:
        lines.append(f"The run is incomplete: {report['message']}")
    if report.get("attached"):
        lines.append("This was a debugging run (--attach), which certifies nothing.")
    if missing := report.get("missingPermissions"):
        lines.append(f"The controller's roles lack these permissions: {', '.join(missing)}")
    if flaky := [entry["id"] for entry in report["scenarios"] if entry.get("flaky")]:
        lines.append(f"Flaky, with different outcomes when repeated: {', '.join(flaky)}")
    return lines


def progress(entry: Entry) -> str:
    notes = [
        f"{entry['seconds']:.1f} s",
        *(
            f"{name}: P50 {m['p50']:.2f} s, P99 {m['p99']:.2f} s"
            for name, m in entry.get("measurements", {}).items()
        ),
        repetitions(entry),
        remark(entry),
        entry["message"] if entry["outcome"] == "skipped" else "",
    ]
    return f"{entry['outcome']:12} {entry['id']} ({'; '.join(filter(None, notes))})"


def explain(entry: Entry, folder: Path = Path()) -> str:
    """All that it takes to understand one outcome without a debugger."""
    rows: dict[str, list[str]] = {"Note": [remark(entry), repetitions(entry)]}
    if failure := entry.get("failure"):
        rows |= {
            "Promise": [failure["promise"]],
            "Expected": [
                failure["expected"]
                + (" (while setting the scene)" if failure["kind"] in ("given", "when") else "")
            ],
            "Observed": [failure["observed"]],
            "Broken by": [failure.get("write", "no write: the controller never made the one that was due")],
            "Before that": failure["events"],
            "Its log": failure["log"],
        }
        if failure["kind"] == "crash":
            del rows["Broken by"]
    else:
        rows |= {"Promise": [entry["promise"]], "Why": entry["message"].splitlines()}
    rows["Evidence"] = [str(folder / Path(name).parent) for name in entry.get("evidence", [])[:1]]
    rows["Rerun"] = [entry["rerun"]]
    lines = [f"{entry['id']} {entry['outcome']}: {entry['title']}"]
    for label, values in rows.items():
        lines += [f"  {'' if n else label + ':':13}{value}" for n, value in enumerate(filter(None, values))]
    return "\n".join(lines)


def needs_attention(entry: Entry) -> bool:
    if "knownFailure" in entry:
        return entry["knownFailure"]["status"] != "matches" and entry["outcome"] != "skipped"
    return entry["outcome"] == "error" or (
        entry["deciding"] and entry["outcome"] in ("failed", "inconclusive")
    )


def summary(report: Report, folder: Path) -> str:
    entries = report["scenarios"]
    ran = [entry for entry in entries if "startedAt" in entry or report["complete"]]
    parts = [explain(entry, folder) for entry in ran if needs_attention(entry)]
    if ran:
        parts.append("\n".join(_feature_lines(report)))
    parts += caveats(report)
    counts = tally(entry["outcome"] for entry in ran) or "nothing ran"
    subject = f"{report['implementation']['name']} on the {report['cluster']['kind']} cluster"
    parts.append(
        f"{report['result']}: {subject} ({counts}; {report['seconds']:.0f} s)\n"
        f"Report: {folder / 'report.json'}"
    )
    return "\n" + "\n\n".join(parts)


def _feature_lines(report: Report) -> list[str]:
    return [
        f"{feature['api']:14} {feature['name']:20} {'claimed' if feature['claimed'] else '':8}"
        f"{feature['support']:12} {feature['passed']}/{feature['total']}"
        for feature in report["features"]
    ]
