"""A run in Markdown, for a job summary or a pull request."""

from collections.abc import Iterable, Sequence

from . import behaviours, standing, text
from .escaping import markdown_code, markdown_text
from .model import Entry, FeatureStatus, Report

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
    ]
    lists = {
        name: section(standing.HEADINGS[name], [(entry["id"], _item(entry)) for entry in own])
        for name, own in standing.groups(report).items()
    }
    blocks += [block for name in ("verdict", "unjudged", "outdated") for block in lists.pop(name, [])]
    if report["features"]:
        blocks += ["### The five behaviours", _features("Behaviour", behaviours.checked(report))]
        blocks += [behaviours.others(report), "### Features"]
        blocks.append(_features("Feature", [(each["name"], each) for each in report["features"]]))
    blocks += [block for rest in lists.values() for block in rest]
    measured = [
        f"- {markdown_code(entry['id'])} ({entry['outcome']}): {markdown_text(line)}"
        for entry in entries
        for line in text.measurements(entry)
    ]
    blocks += ["### Measurements", "\n".join(measured)] if measured else []
    facts = (f"- {name}: {markdown_code(value)}" for name, value in text.facts(report).items())
    return "\n\n".join(filter(None, [*blocks, "### This run", "\n".join(facts)])) + "\n"


def warning(line: str) -> str:
    """Formats a warning. What follows its colon is set as code, since it may quote a controller."""
    ours, colon, quoted = line.partition(": ")
    return f"> ⚠️ **{markdown_text(ours)}**{colon}{markdown_code(quoted, 1000) if quoted else ''}"


def builds(base: Report, head: Report) -> str:
    return f"- Base: {markdown_code(text.build(base))}\n- Head: {markdown_code(text.build(head))}"


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[markdown_text(cell) for cell in row] for row in rows]
    ruled = [heading, ["---"] * len(heading), *lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in ruled) if lines else ""


def section(title: str, items: Sequence[tuple[str, str]], detailed: int = _DETAILED) -> list[str]:
    """A heading and a list of items, each a scenario's id and lines. Past `detailed`, only ids are shown."""
    if not items:
        return []
    lines = [lines for _, lines in items[:detailed]]
    if rest := items[detailed:]:
        lines.append(f"- Also: {', '.join(markdown_code(name) for name, _ in rest)}")
    return [f"### {title} ({len(items)})", "\n".join(lines)]


def item(entry: Entry, details: dict[str, str]) -> str:
    lines = [f"  - {label}: {markdown_code(value)}" for label, value in details.items() if value]
    return "\n".join([f"- {markdown_code(entry['id'])} {markdown_text(entry['title'], 200)}", *lines])


def _item(entry: Entry) -> str:
    return item(entry, {**text.gist(entry), "Note": text.remark(entry), "Repeated": text.repetitions(entry)})


def _features(heading: str, named: Iterable[tuple[str, FeatureStatus]]) -> str:
    rows = (
        (
            feature["api"],
            name,
            "yes" if feature["claimed"] else "no",
            _SUPPORT_SIGNS.get(feature["support"], "") + standing.support(feature),
            f"{feature['passed']} of {feature['total']}",
        )
        for name, feature in named
    )
    return table(("API", heading, "Claimed", "Scenarios", "Passed"), rows)
