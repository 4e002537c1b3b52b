"""JUnit, Markdown, the badge and the HTML source. test_browser.py opens the pages."""

from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest
from markdown_it import MarkdownIt

from sandbox_conformance.errors import UsageError
from sandbox_conformance.reports import badge, junit, markdown, pages, text
from sandbox_conformance.reports.comparison import Comparison
from sandbox_conformance.reports.comparison_views import as_markdown, as_text
from sandbox_conformance.reports.folder import OutputFolder
from sandbox_conformance.runs import verdict

GREEN = "#1a7f37"
FORMATS = {
    "html": pages.render_report,
    "junit": junit.render,
    "markdown": markdown.render,
    "badge": badge.render,
    "text": lambda report: text.summary(report, Path()),
}


def each_format(*names):
    return pytest.mark.parametrize("render", [pytest.param(FORMATS[n], id=n) for n in names or FORMATS])


def elements(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


@pytest.mark.parametrize(
    ("outcome", "deciding", "known", "tag"),
    [
        ("passed", True, None, None),
        ("failed", True, None, "failure"),
        ("inconclusive", True, None, "error"),
        ("error", True, None, "error"),
        ("skipped", True, None, "skipped"),
        ("failed", False, None, "skipped"),
        ("inconclusive", False, None, "skipped"),
        ("error", False, None, "skipped"),
        ("failed", True, "matches", "skipped"),
        ("failed", True, "differs", "failure"),
        ("failed", False, "differs", "failure"),
        ("passed", True, "passes", "failure"),
        ("inconclusive", True, "unjudged", "error"),
    ],
)
def test_junit_is_red_exactly_when_the_exit_code_is(make_entry, make_report, outcome, deciding, known, tag):
    report = make_report(make_entry(outcome, deciding=deciding, known=known), make_entry("passed", "two"))
    root = ET.fromstring(junit.render(report))
    assert [child.tag for child in root.find(".//testcase")] == ([tag] if tag else [])
    assert root.get("failures") == str(int(tag == "failure"))
    is_red = (root.get("failures"), root.get("errors")) != ("0", "0")
    assert is_red == bool(verdict.exit_code(report["scenarios"], complete=True))


def test_junit_of_a_run_that_judged_nothing_is_red(make_entry, make_report):
    for report in (make_report(), make_report(make_entry("skipped"))):
        assert ET.fromstring(junit.render(report)).get("errors") == "1"


@each_format()
def test_names_the_apis(render, make_entry, make_report):
    report = make_report(make_entry("passed"), make_entry("passed", "two", api="agent-sandbox"))
    assert "opensandbox and agent-sandbox" in render(report)


@each_format()
def test_an_incomplete_run_says_so(render, make_entry, make_report):
    assert "incomplete" in render(make_report(make_entry("passed"), complete=False))
    assert "incomplete" not in render(make_report(make_entry("passed")))


@each_format()
def test_a_debugging_run_says_so(render, make_entry, make_report):
    assert "debugging run" in render(make_report(make_entry("passed"), attached=True))


@each_format("html", "junit", "markdown", "text")
def test_shows_repetitions_and_missing_permissions(render, make_entry, make_report):
    entry = make_entry("failed", runs=["passed", "failed", "passed"], flaky=True)
    shown = render(make_report(entry, missingPermissions=["create pods/exec"]))
    assert "flaky, 3 runs: 2 passed, 1 failed" in shown
    assert "create pods/exec" in shown


@each_format("html", "junit", "markdown", "text")
def test_explains_a_failure(render, stored):
    assert "unlabelling the idle pod" in render(stored)


def test_only_a_whole_conformant_run_has_a_green_badge(make_entry, make_report):
    passed = make_entry("passed")
    assert GREEN in badge.render(make_report(passed))
    for report in (
        make_report(passed, result="partial"),
        make_report(passed, attached=True),
        make_report(passed, complete=False, result="conformant"),
        make_report(passed, make_entry("inconclusive", "two")),
        make_report(passed, make_entry("failed", "two", known="matches")),
    ):
        assert GREEN not in badge.render(report)


@pytest.mark.parametrize("outcome", ["inconclusive", "error", "skipped"])
def test_what_was_not_judged_never_looks_passed(make_entry, make_report, outcome):
    report = make_report(make_entry(outcome))
    classes = " ".join(attributes.get("class", "") for _, attributes in elements(pages.render_report(report)))
    assert f"is-{outcome}" in classes
    assert "is-passed" not in classes and "is-conformant" not in classes
    assert "✅" not in markdown.render(report)


def test_a_scenario_that_never_started_is_shown_as_not_run(make_entry, make_report):
    entry = make_entry("error")
    del entry["startedAt"]
    report = make_report(entry, complete=False)
    assert "1 not run" in markdown.render(report)
    assert "1 not run" in pages.render_report(report)


def test_a_long_list_of_failures_still_names_each(make_entry, make_report):
    summary = markdown.render(make_report(*(make_entry("failed", f"case-{n}") for n in range(300))))
    assert all(f"`case-{n}`" in summary for n in range(300))
    assert len(summary) < 65_536


@pytest.mark.parametrize("name", ["report.html", "junit.xml", "summary.md", "badge.svg"])
def test_a_foreign_file_is_refused_before_the_run(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(UsageError, match="not written by a run"), OutputFolder.open(tmp_path, tmp_path):
        pass
    assert (tmp_path / name).read_text() == "mine"


@each_format()
def test_no_control_character_gets_through(render, hostile):
    assert not set(render(hostile)) & set("\x1b\x00\u202e\ud800")


def test_hostile_text_stays_text_in_html(hostile):
    found = elements(pages.render_report(hostile))
    tags = [tag for tag, _ in found]
    assert tags.count("script") == 1 and "img" not in tags
    assert not [name for _, attributes in found for name in attributes if name.startswith("on")]
    links = [attributes["href"] for _, attributes in found if "href" in attributes][
        1:
    ]  # the first is the icon
    assert links and all(link.startswith(("#", "./")) for link in links)


@each_format("junit", "badge")
def test_hostile_text_stays_text_in_xml(render, hostile):
    root = ET.fromstring(render(hostile))
    assert not {element.tag.rpartition("}")[2] for element in root.iter()} & {"script", "img", "b"}
    assert "<script>" in "".join(root.itertext())


def test_hostile_text_stays_text_in_markdown(hostile):
    comparison = Comparison(hostile, hostile)
    for source in (markdown.render(hostile), as_markdown(comparison)):
        html = MarkdownIt("commonmark").enable("table").render(source)
        assert not {tag for tag, _ in elements(html)} & {"script", "img", "a", "b", "h1", "pre"}
        assert "&lt;script&gt;" in html
        assert len({row.count("<td>") for row in html.split("<tr>")[2:]}) == 1
    assert "\x1b" not in as_text(comparison)
