import html

from sandbox_conformance.apis import ADAPTERS, DEFAULT_APIS
from sandbox_conformance.bundled import FEATURES
from sandbox_conformance.engine.catalog import load_catalog
from sandbox_conformance.engine.vocabulary import Vocabulary
from sandbox_conformance.runs.reference import mutants_of

HOSTILE = """\
@api:opensandbox
Feature: <img src=x onerror=alert(1)>
  See javascript:alert(1) and https://example.com/a"onclick="alert(1), or (https://example.com/b).

  Rule: </h4><script>alert(1)</script> \x1b[31m

    @id:own
    Scenario: <b>bold</b>
      Given a pool with 1 ready pod
      Then the pool has 1 pod
"""


def test_holds_the_whole_specification(command, tmp_path):
    assert command("spec", "--out", tmp_path)[0] == 0
    page = html.unescape((tmp_path / "index.html").read_text())
    scenarios = load_catalog([FEATURES]).scenarios
    mutants = [mutant for api in DEFAULT_APIS for mutant in mutants_of(api).values()]
    wanted = [
        *(text for each in scenarios for text in (each.id, each.promise, *(s.text for s in each.steps))),
        *(mutant.name for mutant in mutants if any(s.id in mutant.caught_by for s in scenarios)),
        *(invariant.promise for adapter in ADAPTERS.values() for invariant in adapter.invariants),
        *(definition.phrase for api in ADAPTERS for definition in Vocabulary(api).definitions),
        'href="https://github.com/opensandbox-group/OpenSandbox/pull/953"',
    ]
    assert [text for text in wanted if text not in page] == []


def test_a_behaviour_that_core_answers_links_to_a_core_scenario(command, tmp_path):
    command("spec", "--api=kruise-agents", "--out", tmp_path)
    page = (tmp_path / "index.html").read_text()
    for scenario in ADAPTERS["kruise-agents"].behaviours_in_core.values():
        assert f'<a href="#scenario-{scenario}">in core for kruise-agents</a>' in page
        assert f'id="scenario-{scenario}" data-item="kruise-agents core"' in page
    assert "none here" not in page


def test_a_page_without_that_scenario_has_no_link_to_it(command, tmp_path):
    own = tmp_path / "own.feature"
    own.write_text(
        "@api:kruise-agents\nFeature: Own\n  Rule: It runs\n    @id:own\n    Scenario: It runs\n"
        '      When sandbox "a" is created\n      Then sandbox "a" becomes ready\n'
    )
    command("spec", own, "--out", tmp_path / "out")
    assert "in core for" not in (tmp_path / "out/index.html").read_text()


def test_text_from_a_feature_file_stays_text(command, tmp_path):
    (tmp_path / "own.feature").write_text(HOSTILE)
    assert command("spec", tmp_path / "own.feature", "--out", tmp_path)[0] == 0
    page = (tmp_path / "index.html").read_text()
    markup = ("<img", "<script>alert", "<b>bold", 'href="javascript', '"onclick', "\x1b")
    assert [each for each in markup if each in page] == []
    assert 'href="https://example.com/b"' in page


def test_replaces_its_own_page_and_no_other(command, tmp_path):
    arguments = ("spec", FEATURES / "opensandbox" / "rebind.feature", "--out", tmp_path)
    assert [command(*arguments)[0] for _ in range(2)] == [0, 0]
    (tmp_path / "index.html").write_text("mine")
    code, _, error = command(*arguments)
    assert code == 2 and "not written by `spec`" in error
    assert (tmp_path / "index.html").read_text() == "mine"
