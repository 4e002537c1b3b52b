"""What the summaries put first, and the words that they use."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from sandbox_conformance.reports import bug_report, evidence_page, markdown, pages, standing, text
from sandbox_conformance.reports.comparison import Comparison
from sandbox_conformance.reports.comparison_views import as_text
from sandbox_conformance.runs.repeats import join_repeats

FIVE = ("rebind after deletion", "scale-down gating", "label rollback", "63-character names", "ready lag")
each_format = pytest.mark.parametrize(
    "render",
    [pages.render_report, markdown.render, lambda report: text.summary(report, Path())],
    ids=["html", "markdown", "text"],
)


@each_format
def test_the_five_behaviours_are_named_whichever_of_them_ran(render, stored):
    assert [name for name in FIVE if name not in render(stored)] == []


@each_format
def test_a_behaviour_that_core_answers_is_named_with_the_outcome_of_its_scenario(
    render, stored, make_entry, make_report
):
    entries = [
        make_entry("failed", "ka-claim-no-rebind", api="kruise-agents"),
        make_entry("error", "ka-shrink-stale", api="kruise-agents"),
        make_entry("passed", "other", api="not-installed"),
    ]
    core = {**stored["features"][0], "name": "core"}
    assert (
        "In core: rebind after deletion (ka-claim-no-rebind: failed), "
        "scale-down gating (ka-shrink-stale: error). Not checked in this run: label rollback"
    ) in render(make_report(*entries, features=[core], filtered=True))


def test_the_readme_names_the_five_behaviours():
    readme = " ".join((Path(__file__).parents[2] / "README.md").read_text().lower().split())
    assert [name for name in FIVE if name not in readme] == []


def test_the_failures_behind_the_verdict_come_before_those_of_the_config(make_entry, make_report):
    report = make_report(
        make_entry("passed", "stale", known="passes"),
        make_entry("failed", "optional", known="matches", deciding=False),
        make_entry("failed", "listed", known="matches"),
        make_entry("failed", "new"),
    )
    assert re.findall(r"^(?:### (.*)|- `(\w+)`)", markdown.render(report), re.MULTILINE)[:7] == [
        ("Failures behind the verdict (2)", ""),
        ("", "new"),
        ("", "listed"),
        ("Known failures to update in the config (1)", ""),
        ("", "stale"),
        ("Not passed, in features that are not claimed (1)", ""),
        ("", "optional"),
    ]
    assert re.search(r"verdict \(2\)\n  new: .*\n  listed: .* \(known\)\n\n", text.summary(report, Path()))


@pytest.mark.parametrize(
    ("support", "failed", "total", "words"),
    [
        ("supported", 0, 98, "all pass"),
        ("unsupported", 1, 98, "1 fails"),
        ("unsupported", 9, 9, "all fail"),
        ("partial", 0, 1, "not all were run"),
        ("undecided", 0, 1, "not judged"),
    ],
)
def test_support_is_given_in_plain_words(support, failed, total, words):
    assert standing.support({"support": support, "failed": failed, "total": total}) == words


@each_format
def test_only_outcomes_that_differ_are_called_flaky(render, make_entry, make_report):
    listed_as_intermittent = make_entry("passed", "lucky", flaky=True)
    (failing,) = join_repeats([make_entry("failed"), make_entry("failed", where="another step")])
    shown = render(make_report(listed_as_intermittent, failing))
    assert "2 runs: 2 failed" in shown and not failing["flaky"]
    assert "flaky" not in shown.lower() and "when repeated" not in shown


def test_a_remark_names_only_the_feature_that_is_not_claimed(make_entry):
    entry = make_entry(
        "failed", features=["stuck-members", "resilience"], unclaimed=["resilience"], deciding=False
    )
    assert text.remark(entry) == "not claimed: resilience"


@each_format
def test_the_refusal_that_explains_a_failure_is_shown(render, make_entry, make_report):
    entry = make_entry("failed")
    entry["failure"]["refused"] = ["create pods: 422 must be no more than 63"]
    assert "422 must be no more than 63" in render(make_report(entry))


def test_a_comparison_tells_the_expected_table_from_what_was_observed(make_entry, make_report):
    entry = make_entry("failed")
    entry["failure"] |= {
        "where": "it reports",
        "expected": "it reports: replicas 1",
        "observed": "replicas 2",
    }
    shown = as_text(Comparison(make_report(make_entry("passed")), make_report(entry)))
    assert "expected it reports: replicas 1; observed replicas 2" in shown


def test_two_faults_are_told_apart(make_entry, make_report):
    entry = make_entry("failed")
    (fault,) = entry["failure"]["timeline"]["faults"]
    entry["failure"]["timeline"]["faults"] = [
        {**fault, "description": name} for name in ("a refusal", "a kill")
    ]
    rows = re.findall(
        r'title="(fault \d).*?class="note soft">(.*?)<', pages.render_report(make_report(entry)), re.DOTALL
    )
    assert rows == [("fault 1", "a refusal"), ("fault 2", "a kill")]


def test_hostile_text_stays_text_in_a_bug_report(hostile, hostile_text):
    entry = next(each for each in hostile["scenarios"] if "failure" in each)
    entry["failure"] |= {"manifests": f"```\n{hostile_text}", "changed": [f"\n````\n{hostile_text}"]}
    entry["links"] = ["javascript:alert(1)", "https://example.com/1"]
    html = MarkdownIt("commonmark").render(bug_report.render(entry, hostile))
    assert set(re.findall(r"<(\w+)", html)) == {"h2", "h3", "p", "strong", "pre", "code", "ul", "li", "a"}
    assert re.findall('href="(.*?)"', html) == ["https://example.com/1"]


def test_the_evidence_page_shows_the_end_of_a_long_log_as_text(make_entry, hostile_text):
    log = "".join(f"line {n}\n" for n in range(100_000)) + hostile_text
    page = evidence_page.render(make_entry("failed"), {"controller.log": log})
    first = re.search(r">line (\d+)<", page)[1]
    assert f"The first {first} lines are left out" in page and "line 99999" in page
    assert page.count("<script") == 1 and "\x1b" not in page
