"""A run in plain words: as the terminal shows it, and as the other formats quote it."""

import collections
from collections.abc import Iterable
from pathlib import Path

from . import behaviours, loads, standing
from .escaping import one_line, printable
from .model import Entry, FeatureStatus, Report


def remark(entry: Entry) -> str:
    """A note on a known failure or an unclaimed feature, which changes what the outcome counts for, or ""."""
    if known := entry.get("knownFailure"):
        return {
            "matches": f"known failure: {known['reason']}",
            "differs": f"fails differently from its known failure, which is at: {known['where']}",
            "passes": "listed as a known failure; take it off the list",
            "unjudged": "listed as a known failure",
        }[known["status"]]
    if not entry["deciding"] and entry["outcome"] != "passed":
        return f"not claimed: {', '.join(entry.get('unclaimed', entry['features']))}"
    return ""


def tally(outcomes: Iterable[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in collections.Counter(outcomes).most_common())


def repetitions(entry: Entry) -> str:
    runs = entry.get("runs", [])
    counted = f"{len(runs)} runs: {tally(runs)}" if len(runs) > 1 else ""
    return ", ".join(filter(None, ["flaky" if standing.is_flaky(entry) else "", counted]))


def caveats(report: Report) -> list[str]:
    """The warnings that a reader must see before trusting the result."""
    lines = []
    if not report["complete"]:
        lines.append(f"The run is incomplete: {report['message']}")
    if report.get("attached"):
        lines.append("This was a debugging run (--attach), which certifies nothing.")
    if shard := report.get("shard"):
        empty = "" if report["scenarios"] else ", to which no scenario fell"
        lines.append(
            f"This is shard {shard['index']} of {shard['count']}{empty}. "
            "Merge all shards for the verdict of the whole run."
        )
    if missing := report.get("missingPermissions"):
        lines.append(f"The controller's roles lack these permissions: {', '.join(missing)}")
    if flaky := [entry["id"] for entry in report["scenarios"] if standing.is_flaky(entry)]:
        lines.append(f"These had different outcomes when repeated: {', '.join(flaky)}")
    return lines


def facts(report: Report) -> dict[str, str]:
    """The facts that it takes to repeat the run, by label."""
    implementation, cluster = report["implementation"], report["cluster"]
    versions = (f"{name} {version}" for name, version in cluster["versions"].items())
    old = f"{implementation.get('oldBinary', '')} {implementation.get('oldDigest', '')}".strip()
    return {
        "Result": standing.verdict(report),
        "APIs": standing.coverage(report),
        "Implementation": standing.subject(report),
        "Binary": f"{implementation.get('binary', '')} {implementation.get('digest', '')}".strip(),
        **({"Arguments": implementation["arguments"]} if implementation.get("arguments") else {}),
        **({"Old build": old} if old else {}),
        "Cluster": ", ".join([cluster["kind"], *versions]),
        "Timing": ", ".join(f"{name} {value}" for name, value in report["timing"].items()),
        **({"Load": shape} if (shape := loads.shape_in(report)) else {}),
        "Suite": report["suiteVersion"],
        **({"Shards": f"{report['mergedShards']}, merged"} if "mergedShards" in report else {}),
        "Started": f"{report['startedAt']}, for {report['seconds']:.0f} s",
    }


def build(report: Report) -> str:
    """One line on a run's controller, APIs and verdict, for one side of a comparison."""
    digest = report["implementation"].get("digest", "no digest")[:19]
    subject = one_line(standing.subject(report), 100)
    return one_line(f"{subject} ({digest}) on {standing.coverage(report)}: {standing.verdict(report)}")


def measurements(entry: Entry) -> list[str]:
    lags = (
        f"{name}: P50 {each['p50']:.2f} s, P99 {each['p99']:.2f} s"
        for name, each in entry.get("measurements", {}).items()
    )
    return [*lags, *loads.figures(entry)]


def gist(entry: Entry) -> dict[str, str]:
    """The shortest explanation of an outcome, as one line for each label."""
    if not (failure := entry.get("failure")):
        return {entry["outcome"].capitalize(): entry["message"]}
    refused = {"Refused": failure["refused"][-1]} if failure.get("refused") else {}
    return {"Expected": failure["expected"], "Observed": failure["observed"], **refused}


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
    """The full explanation of an outcome, enough to do without a debugger, as lines for each label."""
    rows: dict[str, list[str]] = {"Note": [remark(entry), repetitions(entry)]}
    if failure := entry.get("failure"):
        early = " (while setting the scene)" if failure["kind"] in ("given", "when") else ""
        rows |= {
            "Promise": [failure["promise"]],
            "Expected": [failure["expected"] + early],
            "Observed": failure["observed"].splitlines(),
            "Names": [f'"{alias}" is {name}' for alias, name in failure.get("names", {}).items()],
            "Refused": failure.get("refused", []),
            "Broken by": [failure.get("write", "no single write: one that was due came late, or never")],
            "Its effect": failure.get("changed", []),
            "Its body": [failure.get("body", "")],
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
    if "Its effect" in rows:
        rows.pop("Its body", None)  # it says the same at greater length
    rows["Upstream"] = entry.get("links", [])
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
    """The terminal's closing summary. Without `explains`, it leaves each failure's details to pytest."""
    ran = [entry for entry in report["scenarios"] if standing.has_run(entry, report)]
    groups = standing.groups(report)
    listed = (entry for entries in groups.values() for entry in entries)
    parts = [explain(entry, folder) for entry in listed if explains and needs_attention(entry)]
    if ran and report["features"]:
        parts.append("\n".join(_feature_line(feature, feature["name"]) for feature in report["features"]))
        lines = [_feature_line(feature, behaviour) for behaviour, feature in behaviours.checked(report)]
        parts.append("\n".join(filter(None, ["The five behaviours", *lines, behaviours.others(report)])))
    if failures := groups.get("verdict"):
        heading = f"{standing.HEADINGS['verdict']} ({len(failures)})"
        parts.append("\n".join([heading, *map(_failure_line, failures)]))
    parts += filter(None, [*caveats(report), standing.whose(report)])
    counts = tally(entry["outcome"] for entry in ran) or "nothing ran"
    cluster = report["cluster"]["kind"]
    subject = f"{standing.subject(report)}, for {standing.coverage(report)}, on the {cluster} cluster"
    parts.append(
        f"{report['result']}: {subject} ({counts}; {report['seconds']:.0f} s)\n"
        f"Report: {folder / 'report.html'}, and {folder / 'report.json'}"
    )
    return printable("\n" + "\n\n".join(parts))


def _failure_line(entry: Entry) -> str:
    return f"  {entry['id']}: {entry['title']}{' (known)' if standing.standing(entry) == 'known' else ''}"


def _feature_line(feature: FeatureStatus, name: str) -> str:
    return (
        f"{feature['api']:14} {name:22} {'claimed' if feature['claimed'] else '':8}"
        f"{standing.support(feature):17} {feature['passed']} of {feature['total']} passed"
    )
