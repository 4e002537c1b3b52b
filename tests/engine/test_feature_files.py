"""Feature files that could pass without testing anything stop the run, with file and line."""

import pytest

from sandbox_conformance.bundled import FEATURES
from sandbox_conformance.cli import main
from sandbox_conformance.engine.catalog import load_catalog
from sandbox_conformance.errors import UsageError

GOOD = """\
@api:opensandbox
Feature: Größe 大小
  Rule: A promise
    @id:mine
    Scenario: Mine
      Given a pool with 1 ready pod
        | recycle | Noop |
      When sandbox "a" asks for 1 pod
      Then sandbox "a" holds 1 pod
"""


@pytest.fixture
def feature(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "mine.feature"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("holds 1", "hols 1", ":9: unknown step 'sandbox \"a\" hols 1 pod'; the nearest is '{owner} holds"),
        ("Then sandbox", "Then: sandbox", ":9: not valid Gherkin"),
        (
            "Given a pool with 1 ready pod\n        | recycle | Noop |",
            "Gven a pool",
            ":6: 'Gven a pool' is not a step",
        ),
        ('      Then sandbox "a" holds 1 pod\n', "", ":5: this scenario has no Then"),
        ("holds 1 pod", "is deleted", ":9: 'sandbox \"a\" is deleted' is a When step, not a Then"),
        ("holds 1 pod", "reports", ":9: this step asserts nothing without a table"),
        ("| recycle", "| recyle", ":6: unknown table key 'recyle'; the nearest is 'recycle'"),
        (
            "    @id:mine\n    Scenario:",
            "    Scenaro:",
            ":5: 'Given a pool with 1 ready pod' is a step outside",
        ),
        ("@id:mine", "", ":5: a scenario needs one tag @id:NAME"),
        ("@id:mine", "@id:mine @rebind", ":5: unknown tag '@rebind'"),
        ("@id:mine", "@id:mine @feature:rebnd", ":5: unknown feature 'rebnd'; the nearest is 'rebind'"),
        ("@api:opensandbox", "@api:opensandbx", ":5: unknown API 'opensandbx'; the nearest is 'opensandbox'"),
        ("holds 1 pod\n", "holds 1 pod\nExamples:\n| x |", ":10: these Examples have no rows"),
        ("Scenario:", "Scenario Outline:", ":5: this Outline has no Examples"),
        (GOOD, "", ":1: no scenario in this file"),
        (GOOD, GOOD + GOOD[GOOD.index("    @id") :], ":11: the id 'mine' is already used at mine.feature:5"),
    ],
)
@pytest.mark.parametrize("command", ["lint", "run"])
def test_problem_is_named(feature, capsys, command, old, new, expected):
    feature.write_text(GOOD.replace(old, new))
    assert main([command, str(feature)]) == 2
    assert f"mine.feature{expected}" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_mark_and_crlf_change_nothing(feature, encoding):
    feature.write_text(GOOD, encoding="utf-8")
    clean = load_catalog([feature])
    feature.write_bytes(GOOD.replace("\n", "\r\n").encode(encoding))
    assert load_catalog([feature]) == clean
    assert clean.scenarios[0].topic == "Größe 大小"


def test_outline_rows_get_ids_from_their_first_column():
    ids = {scenario.id for scenario in load_catalog([FEATURES]).scenarios}
    assert {"long-name-direct.63", "rebind-finished-pod.failed-noop", "scale-down-pooled.noop"} <= ids


def test_a_broken_step_file_is_named(feature):
    feature.write_text(GOOD)
    feature.with_name("steps.py").write_text("import os\nos.nothing")
    with pytest.raises(UsageError, match=r"steps\.py:2: AttributeError"):
        load_catalog([feature])
