"""JUnit XML. It is red exactly when the exit code is not 0, and only what passed looks passed."""

from xml.etree import ElementTree as ET

from . import standing, text
from .escaping import one_line, printable
from .model import Entry, Report

_TAGS = {
    "blocking": "failure",
    "unjudged": "error",
    "known": "skipped",
    "unclaimed": "skipped",
    "skipped": "skipped",
}


def render(report: Report) -> str:
    name = f"{standing.subject(report)} on {standing.coverage(report)}: {standing.verdict(report)}"
    root = ET.Element("testsuites", name=one_line(name), time=str(report["seconds"]))
    for api in standing.apis(report):
        suite = _suite(root, api, report)
        for entry in report["scenarios"]:
            if entry["api"] == api:
                _add_scenario(suite, entry)
    if tag := _run_tag(report):
        case = _add(_suite(root, "run", report), "testcase", classname="run", name="the run as a whole")
        words = [f"{standing.verdict(report)}: {standing.meaning(report)}", *text.caveats(report)]
        _add(case, tag, "\n".join(words), message=" ".join(words))
    for parent in (root, *root):
        counted = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
        parent.attrib.update({key: str(len(parent.findall(f".//{tag}"))) for key, tag in counted.items()})
    ET.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ET.tostring(root, encoding="unicode")}\n'


def _run_tag(report: Report) -> str | None:
    """The JUnit tag of the test case for the run as a whole, or None if the scenarios say everything."""
    if not report["complete"] or report["result"] == "undecided":
        return "error"
    explained = any(entry["deciding"] and entry["outcome"] == "failed" for entry in report["scenarios"])
    if report["result"] == "nonconformant" and not explained:
        return "failure"
    return "skipped" if text.caveats(report) else None


def _suite(root: ET.Element, name: str, report: Report) -> ET.Element:
    suite = _add(root, "testsuite", name=name, timestamp=report["startedAt"].removesuffix("Z"))
    properties = _add(suite, "properties")
    for key, value in text.facts(report).items():
        _add(properties, "property", name=key, value=value)
    return suite


def _add_scenario(suite: ET.Element, entry: Entry) -> None:
    case = _add(
        suite,
        "testcase",
        classname=f"{entry['api']}.{'+'.join(entry['features'])}",
        name=f"{entry['id']}: {entry['title']}",
        time=str(entry["seconds"]),
    )
    if tag := _TAGS.get(standing.standing(entry)):
        words = (entry["outcome"], text.remark(entry), text.repetitions(entry))
        message = "; ".join(filter(None, (*words, entry["message"])))
        _add(case, tag, text.explain(entry), message=message)
    elif entry.get("measurements") or entry.get("runs"):
        _add(case, "system-out", text.progress(entry))


def _add(parent: ET.Element, tag: str, content: str = "", **attributes: str) -> ET.Element:
    element = ET.SubElement(parent, tag, {key: one_line(value, 1000) for key, value in attributes.items()})
    element.text = printable(content) or None
    return element
