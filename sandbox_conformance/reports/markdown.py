"""A run in Markdown, for a job summary or a pull request."""

from collections.abc import Iterable, Sequence

from . import standing, text
from .escaping import markdown_code, markdown_text
from .model import Entry, Report

# GitHub limits the size of a comment, and a reviewer reads even less.
_DETAILED = 25
_SIGNS = {"conformant": "✅", "nonconformant": "❌", "partial": "🟡", "undecided": "❔"}
_SUPPORT_SIGNS = {"supported": "✅ ", "unsupported": "❌ "}


def render(report: Report) -> str:
    entries = report["scenarios"]
    counts = text.tally(standing.outcome_word(entry, report) for entry in entries) or "nothing ran"
    blocks = [
        f"## {_SIGNS[standing.result(report)]} {markdown_code(standing.subject(report))}"
        f" on {markdown_text(standing.coverage(report))}: {standing.verdict(report)}",
        f"{standing.meaning(report)} Scenarios: {counts}.",
        *map(warning, text.caveats(report)),
        _features(report),
    ]
    for kind, title in text.HEADINGS.items():
        own = [e for e in entries if standing.standing(e) == kind and standing.has_run(e, report)]
        blocks += section(title, [(entry["id"], _item(entry)) for entry in own])
    measured = [
        f"- {markdown_code(entry['id'])} ({entry['outcome']}): {markdown_text(line)}"
        for entry in entries
        for line in text.measurements(entry)
    ]
    blocks += ["### Measurements", "\n".join(measured)] if measured else []
    facts = (f"- {name}: {markdown_code(value)}" for name, value in text.facts(report).items())
    return "\n\n".join(filter(None, [*blocks, "### This run", "\n".join(facts)])) + "\n"


def warning(line: str) -> str:
    """What follows the colon may quote a controller."""
    ours, colon, quoted = line.partition(": ")
    return f"> ⚠️ **{markdown_text(ours)}**{colon}{markdown_code(quoted, 1000) if quoted else ''}"


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[markdown_text(cell) for cell in row] for row in rows]
    ruled = [heading, ["---"] * len(heading), *lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in ruled) if lines else ""


def section(title: str, items: Sequence[tuple[str, str]]) -> list[str]:
    """Each item is a scenario's id and its lines. In a long list, the later ones give only their id."""
    if not items:
        return []
    lines = [lines for _, lines in items[:_DETAILED]]
    if rest := items[_DETAILED:]:
        lines.append(f"- Also: {', '.join(markdown_code(name) for name, _ in rest)}")
    return [f"### {title} ({len(items)})", "\n".join(lines)]


def item(entry: Entry, details: dict[str, str]) -> str:
    lines = [f"  - {label}: {markdown_code(value, 200)}" for label, value in details.items() if value]
    return "\n".join([f"- {markdown_code(entry['id'])} {markdown_text(text.headline(entry), 200)}", *lines])


def _item(entry: Entry) -> str:
    failure = entry.get("failure")
    details = (
        {"Expected": failure["expected"], "Observed": failure["observed"]}
        if failure
        else {entry["outcome"].capitalize(): entry["message"]}
    )
    return item(entry, {**details, "Note": text.remark(entry), "Repeated": text.repetitions(entry)})


def _features(report: Report) -> str:
    rows = (
        (
            feature["api"],
            feature["name"],
            "yes" if feature["claimed"] else "no",
            _SUPPORT_SIGNS.get(feature["support"], "") + feature["support"],
            f"{feature['passed']} of {feature['total']}",
        )
        for feature in report["features"]
    )
    return table(("API", "Feature", "Claimed", "Support", "Passed"), rows)
