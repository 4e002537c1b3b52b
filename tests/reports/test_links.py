"""The feature files, the results pages and the example configs agree on what upstream has discussed."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from sandbox_conformance.engine.catalog import load_specification
from sandbox_conformance.runs.config import load_config

ROOT = Path(__file__).parents[2]
REPOSITORIES = {
    "opensandbox": "https://github.com/opensandbox-group/OpenSandbox/",
    "agent-sandbox": "https://github.com/kubernetes-sigs/agent-sandbox/",
}
BORROWED = {
    # The proposal for ready lag, which is asked of both APIs.
    ("agent-sandbox", "ready-lag.feature", REPOSITORIES["opensandbox"] + "pull/1047"),
}

WELL_FORMED = re.compile(rf"({'|'.join(map(re.escape, REPOSITORIES.values()))})(pull|issues)/[1-9]\d*")
# "On PR 953" names the build that was run, and not a discussion of the scenario.
CITATION = re.compile(r"(?<!\bon )\b(PR|issue)s? (\d+(?:(?:,| and| or) \d+\b)*)", re.IGNORECASE)

each_api = pytest.mark.parametrize("api", REPOSITORIES)


@pytest.fixture(scope="module")
def scenarios():
    return load_specification(list(REPOSITORIES)).scenarios


def cited(api, text):
    """The addresses of each "PR 1", "PRs 2 and 3" and "Issue 4" in the text."""
    return [
        f"{REPOSITORIES[api]}{'pull' if kind.upper() == 'PR' else 'issues'}/{number}"
        for kind, numbers in CITATION.findall(text)
        for number in re.findall(r"\d+", numbers)
    ]


def named(scenarios, api, text):
    """Those that the text names in backticks: by id, by their Outline's id or by a glob."""
    names = re.findall(r"`([a-z][a-z0-9.*-]*)`", text)
    return [
        each
        for each in scenarios
        if each.api == api and any(each.is_named_by(name) or fnmatchcase(each.id, name) for name in names)
    ]


def table_rows(api):
    lines = (ROOT / "docs" / f"results-{api}.md").read_text().splitlines()
    return [line for line in lines if line.startswith("|")]


def unlinked(scenarios, api, statements):
    """Each address that a statement cites beside scenarios, of which none has it as a link."""
    citations = [
        (address, subjects)
        for text in statements
        for address in cited(api, text)
        if (subjects := named(scenarios, api, text))
    ]
    assert citations, "nothing is cited in the form that this test reads"
    return [
        f"{', '.join(each.id for each in subjects)}: {address}"
        for address, subjects in citations
        if not any(address in each.links for each in subjects)
    ]


def test_every_link_is_to_a_pull_request_or_an_issue_of_an_upstream(scenarios):
    links = {link for each in scenarios for link in each.links}
    assert links
    assert [link for link in sorted(links) if not WELL_FORMED.fullmatch(link)] == []


def test_every_address_in_a_feature_file_reaches_a_scenario(scenarios):
    """One is lost if a blank line parts it from its scenario, or if its comment says more."""
    lost = []
    for path in sorted({each.path for each in scenarios}):
        own = [each for each in scenarios if each.path == path]
        lines = path.read_text().splitlines()
        for number, text in enumerate(lines, start=1):
            # The same address may stand twice in a file, so it must reach the scenario that comes next.
            below = min((each for each in own if each.line > number), key=lambda s: s.line, default=None)
            lost += [
                f"{path.parent.name}/{path.name}:{number}: {address}"
                for address in re.findall(r"\S*(?:https?://|github\.com/)\S*", text)
                if below is None or address not in below.links
            ]
    assert lost == []


def test_a_scenario_of_one_api_links_to_that_upstream(scenarios):
    foreign = {
        (each.api, each.path.name, link)
        for each in scenarios
        for link in each.links
        if not each.is_shared and not link.startswith(REPOSITORIES[each.api])
    }
    assert foreign == BORROWED


@each_api
def test_what_a_results_page_cites_for_a_scenario_is_a_link_of_it(scenarios, api):
    assert unlinked(scenarios, api, table_rows(api)) == []


@each_api
def test_what_an_example_config_cites_for_a_known_failure_is_a_link_of_it(scenarios, api):
    known = load_config(ROOT / "examples" / f"{api}.yaml").known_failures
    assert unlinked(scenarios, api, [f"`{each.scenario}` {each.reason}" for each in known]) == []


@each_api
def test_no_fault_is_marked_new_whose_scenario_links_to_a_report_of_it(scenarios, api):
    """A link in a Feature's prose is the proposal behind the whole file, and reports no single fault.

    Nor does a shared scenario's link to the other upstream. Any further link is taken for a report.
    """
    # A row is about the scenarios of its first cell. Only where that has none do the others count.
    subjects = [
        each
        for row in table_rows(api)
        if "*New" in row
        for each in named(scenarios, api, row.split("|")[1]) or named(scenarios, api, row)
    ]
    assert subjects, "nothing is marked in the form that this test reads"
    reported = {
        f"{each.id}: {link}"
        for each in subjects
        for link in each.links
        if link.startswith(REPOSITORIES[api]) and link not in each.prose.split()
    }
    assert sorted(reported) == []
