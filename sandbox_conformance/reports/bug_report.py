"""One failure as Markdown that an upstream maintainer can act on without the suite."""

from . import standing, text
from .escaping import markdown_block, markdown_code, markdown_text
from .model import Entry, Report

_LONG = 2000


def render(entry: Entry, report: Report) -> str:
    rows, facts = text.explanation(entry), text.facts(report)
    versions = ("Implementation", "Binary", "Old build", "Cluster", "Timing", "Suite")
    said = ("Promise", "Expected", "Note")
    blocks = [
        f"## {markdown_text(standing.subject(report))} fails: {markdown_text(entry['title'])}",
        *(f"**{label}:** {markdown_text(' '.join(rows[label]), _LONG)}" for label in said if label in rows),
        *_section("Observed", "\n".join(rows.get("Observed", []))),
        "### Steps",
        _setting(report),
        markdown_block(_steps(entry), "gherkin"),
        *_section("Names", "\n".join(rows.get("Names", []))),
        *_section("The write that broke it", "\n".join(rows.get("Broken by", []) + rows.get("Its body", []))),
        *_section("What that write changed", "\n".join(rows.get("It changed", []))),
        *_section("Requests that the API server refused", "\n".join(rows.get("Refused", []))),
        *_section("Just before", "\n".join(rows.get("Before that", []))),
        *_section("The end of the controller's log", "\n".join(rows.get("Its log", []))),
        *_section("Manifests", entry["failure"].get("manifests", "") if "failure" in entry else "", "yaml"),
        "### Versions",
        "\n".join(f"- {name}: {markdown_code(facts[name])}" for name in versions if name in facts),
        *_section("To repeat it with sandbox-conformance", entry["rerun"], "sh"),
        f"Scenario {markdown_code(entry['id'])}, in {markdown_code(entry.get('source', 'the suite'))}.",
        *(f"Related: <{link}>" for link in standing.links(entry)),
    ]
    return "\n\n".join(blocks) + "\n"


def _section(title: str, content: str, language: str = "text") -> list[str]:
    return [f"### {title}", markdown_block(content, language)] if content else []


def _setting(report: Report) -> str:
    server = "a simulated" if report["cluster"]["kind"] == "embedded" else "a real"
    return (
        f"The controller ran against {server} API server, in a namespace of its own. No container ran: "
        "the pods' status was written for them. A proxy injected any fault that a step names."
    )


def _steps(entry: Entry) -> str:
    lines = []
    for number, step in enumerate(entry["steps"], 1):
        mark = {"failed": "  # FAILS HERE", "skipped": "  # not reached"}.get(step["status"], "")
        lines.append(f"{number:2}. {step['keyword']} {step['text']}{mark}")
        lines += [f"      | {' | '.join(row)} |" for row in step.get("table", [])]
    return "\n".join(lines)
