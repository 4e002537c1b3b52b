"""A run in plain words: as the terminal shows it, and as the other formats quote it."""

import collections
from collections.abc import Iterable
from pathlib import Path

from . import standing
from .escaping import printable
from .model import Entry, Report

HEADINGS = {
    "blocking": "Failures",
    "unjudged": "Not judged",
    "known": "Known failures",
    "unclaimed": "Not passed, in features that are not claimed",
    "skipped": "Skipped",
}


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


def headline(entry: Entry) -> str:
    """A title often makes sense only under its promise."""
    return entry["title"] if entry["title"] == entry["promise"] else f"{entry['promise']} ({entry['title']})"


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
        lines.append(f"Flaky, when repeated or as known: {', '.join(flaky)}")
    return lines


def facts(report: Report) -> dict[str, str]:
    """What it takes to repeat the run."""
    implementation, cluster = report["implementation"], report["cluster"]
    versions = (f"{name} {version}" for name, version in cluster["versions"].items())
    old = f"{implementation.get('oldBinary', '')} {implementation.get('oldDigest', '')}".strip()
    return {
        "Result": standing.verdict(report),
        "APIs": standing.coverage(report),
        "Implementation": standing.subject(report),
        "Binary": f"{implementation.get('binary', '')} {implementation.get('digest', '')}".strip(),
        **({"Old build": old} if old else {}),
        "Cluster": ", ".join([cluster["kind"], *versions]),
        "Timing": ", ".join(f"{name} {value}" for name, value in report["timing"].items()),
        "Suite": report["suiteVersion"],
        "Started": f"{report['startedAt']}, for {report['seconds']:.0f} s",
    }


def measurements(entry: Entry) -> list[str]:
    return [
        f"{name}: P50 {each['p50']:.2f} s, P99 {each['p99']:.2f} s"
        for name, each in entry.get("measurements", {}).items()
    ]


def progress(entry: Entry) -> str:
    notes = [
        f"{entry['seconds']:.1f} s",
        *measurements(entry),
        repetitions(entry),
        remark(entry),
        entry["message"] if entry["outcome"] == "skipped" else "",
    ]
    return printable(f"{entry['outcome']:12} {entry['id']} ({'; '.join(filter(None, notes))})")


def explanation(entry: Entry) -> dict[str, list[str]]:
    """All that it takes to understand one outcome without a debugger, as lines under labels."""
    rows: dict[str, list[str]] = {"Note": [remark(entry), repetitions(entry)]}
    if failure := entry.get("failure"):
        early = " (while setting the scene)" if failure["kind"] in ("given", "when") else ""
        rows |= {
            "Promise": [failure["promise"]],
            "Expected": [failure["expected"] + early],
            "Observed": failure["observed"].splitlines(),
            "Broken by": [failure.get("write", "no single write: one that was due came late, or never")],
            "Fails core": [", ".join(entry.get("coreInvariants", []))],
            "Before that": failure["events"],
            "Its log": failure["log"],
        }
        if failure["kind"] == "crash":
            del rows["Broken by"]
    else:
        rows |= {"Promise": [entry["promise"]], "Why": entry["message"].splitlines()}
    return {label: list(filter(None, lines)) for label, lines in rows.items() if any(lines)}


def explain(entry: Entry, folder: Path = Path()) -> str:
    rows = explanation(entry)
    rows["Evidence"] = [str(folder / Path(name).parent) for name in entry.get("evidence", [])[:1]]
    rows["Rerun"] = [entry["rerun"]] if entry["rerun"] else []
    lines = [f"{entry['id']} {entry['outcome']}: {entry['title']}"]
    for label, values in rows.items():
        lines += [f"  {'' if n else label + ':':13}{value}" for n, value in enumerate(values)]
    return printable("\n".join(lines))


def needs_attention(entry: Entry) -> bool:
    if "knownFailure" in entry:
        return entry["knownFailure"]["status"] != "matches" and entry["outcome"] != "skipped"
    return entry["outcome"] == "error" or (
        entry["deciding"] and entry["outcome"] in ("failed", "inconclusive")
    )


def summary(report: Report, folder: Path, explains: bool = True) -> str:
    entries = report["scenarios"]
    ran = [entry for entry in entries if standing.has_run(entry, report)]
    parts = [explain(entry, folder) for entry in ran if explains and needs_attention(entry)]
    if ran:
        parts.append("\n".join(_feature_lines(report)))
    parts += filter(None, [*caveats(report), standing.whose(report)])
    counts = tally(entry["outcome"] for entry in ran) or "nothing ran"
    cluster = report["cluster"]["kind"]
    subject = f"{standing.subject(report)}, for {standing.coverage(report)}, on the {cluster} cluster"
    parts.append(
        f"{report['result']}: {subject} ({counts}; {report['seconds']:.0f} s)\n"
        f"Report: {folder / 'report.html'}, and {folder / 'report.json'}"
    )
    return printable("\n" + "\n\n".join(parts))


def _feature_lines(report: Report) -> list[str]:
    return [
        f"{feature['api']:14} {feature['name']:20} {'claimed' if feature['claimed'] else '':8}"
        f"{feature['support']:12} {feature['passed']}/{feature['total']}"
        for feature in report["features"]
    ]
