"""A comparison as text for the terminal, and as Markdown for a pull request."""

import collections

from . import markdown, text
from .comparison import CATEGORIES, Comparison, Pair
from .escaping import one_line
from .model import Entry

_LISTED = [category for category in CATEGORIES if category != "still passing"]


def as_text(comparison: Comparison) -> str:
    blocks = [
        [f"Base: {text.build(comparison.base)}", f"Head: {text.build(comparison.head)}"],
        [f"Warning: {one_line(line)}" for line in comparison.warnings],
    ]
    for category in _LISTED:
        if pairs := comparison.of(category):
            lines = [f"{category.capitalize()} ({len(pairs)})"]
            for pair in pairs:
                lines.append(f"  {one_line(pair.entry['id'])}: {one_line(pair.entry['title'])}")
                lines += [f"    {label + ':':9}{one_line(value)}" for label, value in _details(pair).items()]
            blocks.append(lines)
    features = [
        f"{one_line(api):14} {one_line(name):20} {_tally(counts)}"
        for (api, name), counts in _by_feature(comparison).items()
    ]
    return (
        "\n\n".join("\n".join(lines) for lines in [*blocks, features, [_headline(comparison)]] if lines)
        + "\n"
    )


def as_markdown(comparison: Comparison) -> str:
    sign = {1: "❌ ", 3: "❔ "}.get(comparison.exit_code, "")
    rows = (
        (*feature, *(str(counts[category] or "") for category in CATEGORIES))
        for feature, counts in _by_feature(comparison).items()
    )
    blocks = [
        f"## {sign}{_headline(comparison)}",
        markdown.builds(comparison.base, comparison.head),
        *map(markdown.warning, comparison.warnings),
        markdown.table(("API", "Feature", *(category.capitalize() for category in CATEGORIES)), rows),
    ]
    for category in _LISTED:
        items = [(p.entry["id"], markdown.item(p.entry, _details(p))) for p in comparison.of(category)]
        blocks += markdown.section(category.capitalize(), items)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _headline(comparison: Comparison) -> str:
    undecided = "Nothing could be compared" if comparison.is_empty else "A regression cannot be ruled out"
    opening = {0: "No regression found", 1: "Regression", 3: undecided}[comparison.exit_code]
    return f"{opening}: {_tally(collections.Counter(pair.category for pair in comparison.pairs))}"


def _tally(counts: collections.Counter[str]) -> str:
    return (
        ", ".join(f"{counts[category]} {category}" for category in CATEGORIES if counts[category])
        or "no scenarios"
    )


def _by_feature(comparison: Comparison) -> dict[tuple[str, str], collections.Counter[str]]:
    counts: dict[tuple[str, str], collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for pair in comparison.pairs:
        for feature in pair.entry["features"]:
            counts[pair.entry["api"], feature][pair.category] += 1
    return dict(sorted(counts.items(), key=lambda row: (row[0][0], row[0][1] != "core", row[0][1])))


def _details(pair: Pair) -> dict[str, str]:
    claimed = "" if pair.entry["deciding"] else " (not claimed)"
    details = {"Feature": f"{pair.entry['api']} {', '.join(pair.entry['features'])}{claimed}"}
    if pair.why:
        return {**details, "Why": pair.why}
    if pair.base and pair.category in ("fixed", "fails differently"):
        details["Base"] = _failure(pair.base)
    if pair.head and pair.category != "fixed":
        details["Head"] = _failure(pair.head)
    return details


def _failure(entry: Entry) -> str:
    failure = entry.get("failure")
    if failure is None:
        return entry["message"]
    others = [name for name in entry.get("coreInvariants", []) if name != failure["where"]]
    also = f" (also breaks {', '.join(others)})" if others else ""
    said = (f"{label.lower()} {line}" for label, line in text.gist(entry).items())
    return "; ".join(said) + also
