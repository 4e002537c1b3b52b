"""One failure as Markdown that an upstream maintainer can act on without the suite."""

from collections.abc import Sequence

from ..apis import CORE
from . import standing, text
from .escaping import markdown_block, markdown_code, markdown_text
from .model import Entry, Report

_LONG = 2000
_VERSIONS = ("Implementation", "Binary", "Arguments", "Old build", "Cluster", "Timing", "Suite")


def render(entry: Entry, report: Report, plays: str = "") -> str:
    """The entry has a `failure`. `plays` gives the rates of a review, in place of the entry's own."""
    failure, rows, facts = entry["failure"], text.explanation(entry), text.facts(report)
    said = {"Promise": rows.get("Promise"), "Expected": rows.get("Expected"), "Note": _notes(entry, plays)}
    blocks = [
        f"## {markdown_text(standing.subject(report))} fails: {markdown_text(entry['title'])}",
        *(f"**{label}:** {markdown_text(' '.join(lines), _LONG)}" for label, lines in said.items() if lines),
        *_section("Observed", [failure["observed"], *rows.get("Names", [])]),
        "### Steps",
        _setting(report),
        markdown_block(_steps(entry), "text"),
        *_section("The write that broke it", [failure.get("write", ""), failure.get("body", "")]),
        *_section("What that write changed", failure.get("changed", [])),
        *_section("Requests that the API server refused", failure.get("refused", [])),
        *_section("Just before", failure["events"]),
        *_section("Manifests", [failure.get("manifests", "")], "yaml"),
        *_section("The end of the controller's log", failure["log"]),
        "### Versions",
        "\n".join(f"- {name}: {markdown_code(facts[name], _LONG)}" for name in _VERSIONS if name in facts),
        *_section("To repeat it with sandbox-conformance", [entry["rerun"]], "sh"),
        f"Scenario {markdown_code(entry['id'])}, in {markdown_code(entry.get('source', 'the suite'))}.",
        *(f"Related: <{link}>" for link in standing.links(entry)),
    ]
    return "\n\n".join(blocks) + "\n"


def _notes(entry: Entry, plays: str) -> list[str]:
    """Whether upstream has promised it, what is known of the cause, and how often it happens."""
    notes = []
    if CORE not in entry["features"] and "coreInvariants" not in entry:
        notes.append(f"The suite asks this under {' and '.join(entry['features'])}, beyond its core.")
    if (known := entry.get("knownFailure")) and known["status"] == "matches":
        notes.append(f"Known as: {known['reason']}")
    return [*notes, *filter(None, [plays or text.repetitions(entry)])]


def _section(title: str, lines: Sequence[str], language: str = "text") -> list[str]:
    content = "\n".join(filter(None, lines))
    return [f"### {title}", markdown_block(content, language)] if content else []


def _setting(report: Report) -> str:
    server = "a simulated" if report["cluster"]["kind"] == "embedded" else "a real"
    return (
        f"The controller ran against {server} API server, in a namespace of its own. No container ran: "
        "the pods' status was written for them. A proxy injected any fault that a step names. "
        "On a cluster of your own, give the manifests an image that exists."
    )


def _steps(entry: Entry) -> str:
    lines = []
    for number, step in enumerate(entry["steps"], 1):
        mark = {"failed": "  # FAILS HERE", "skipped": "  # not reached"}.get(step["status"], "")
        lines.append(f"{number:2}. {step['keyword']} {step['text']}{mark}")
        lines += [f"      | {' | '.join(row)} |" for row in step.get("table", [])]
    return "\n".join(lines)
