"""What `lint` and `run` refuse or find, where a scenario could otherwise check nothing or go unread."""

from pathlib import Path

import pytest
from gherkin.dialect import DIALECTS

from sandbox_conformance.cli import main
from sandbox_conformance.engine.catalog import load_catalog
from sandbox_conformance.errors import UsageError

HEAD = "@api:opensandbox\nFeature: F\n"
THEN = "Then the pool has 1 idle pod\n"
PLAIN = f"@id:s\nScenario: S\nGiven a pool with 1 ready pod\n{THEN}"
OUTLINE = """\
@id:s
Scenario Outline: For <who>
Given a pool with 1 ready pod
| recycle | <how> |
When sandbox "<who>" asks for 1 pod
Then sandbox "<who>" holds 1 pod
Examples:
| who | how |
| a | Noop |
"""
UNCHECKED = '@id:s\nScenario: S\nWhen sandbox "a" asks for 1 pod\n'
BACKGROUND = f"Background:\nGiven a pool with 1 ready pod\n{THEN}"


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write


def named(name):
    return HEAD + PLAIN.replace("@id:s", f"@id:{name}")


def ids(*paths):
    return [scenario.id for scenario in load_catalog(list(map(Path, paths))).scenarios]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            OUTLINE.replace("For <who>", "For <whom>"),
            "4: unknown placeholder <whom>; the Examples at line 10",
        ),
        (OUTLINE.replace("<how>", "<How>"), "6: unknown placeholder <How>"),
        (OUTLINE.replace('"<who>" holds', '"< who >" holds'), "8: unknown placeholder < who >"),
        (OUTLINE + "Examples:\n| who |\n| b |", "6: unknown placeholder <how>; the Examples at line 13"),
        (OUTLINE.replace("| how |", "| who |"), "10: the column 'who' appears twice"),
        (PLAIN + 'And sandbox "<who>" holds 1 pod', "7: unknown placeholder <who>; only a scenario's"),
        ('Background:\nGiven sandbox "<who>" asks for 1 pod\n' + OUTLINE, "4: unknown placeholder <who>"),
        (
            PLAIN.replace("Given ", "Given\xa0"),
            "5: 'Given\\xa0a pool with 1 ready pod' is not a step; a step begins with "
            "Given, When, Then or And; use a plain space",
        ),
        (BACKGROUND + UNCHECKED, "7: this scenario has no Then of its own"),
        ("Rule: R\n" + BACKGROUND + UNCHECKED, "8: this scenario has no Then of its own"),
        (
            BACKGROUND + OUTLINE.replace("Then", "When").replace("holds", "asks for"),
            "7: this scenario has no",
        ),
    ],
)
@pytest.mark.parametrize("command", ["lint", "run"])
def test_refused(write, capsys, command, body, expected):
    write("f.feature", HEAD + body)
    assert main([command, "f.feature"]) == 2
    assert f"f.feature:{expected}" in capsys.readouterr().err


def test_a_background_may_check_and_a_title_may_compare(write):
    write("f.feature", HEAD + BACKGROUND + PLAIN.replace(": S", ": When min < 2 and max > 2"))
    assert ids("f.feature") == ["s"]


@pytest.mark.parametrize("value", ["<b>bold</b>", "<img src=x>", "(?P<x>a)", "a < 1 or b > 2", "<>"])
def test_markup_and_the_like_are_no_placeholders(write, value):
    step = '@Steps().given("a note", keys=["text"])\ndef _(world, table): pass'
    write("steps.py", f"from sandbox_conformance.authoring import Steps\n{step}")
    body = PLAIN.replace(": S\n", f": Named <pool>-0\nGiven a note\n| text | {value} |\n")
    [scenario] = load_catalog([write("f.feature", HEAD + body)]).scenarios
    assert (scenario.title, scenario.steps[0].table) == ("Named <pool>-0", (("text", value),))


@pytest.mark.parametrize("column", ["who (exactly)", "who?", "who [", "名前"])
def test_a_column_may_have_any_name(write, column):
    [scenario] = load_catalog([write("f.feature", HEAD + OUTLINE.replace("who", column))]).scenarios
    assert (scenario.title, scenario.steps[-1].text) == ("For a", 'sandbox "a" holds 1 pod')


def test_an_outline_needs_rows_in_every_language(write):
    for language, words in DIALECTS.items():
        for keyword in set(words["scenarioOutline"]) - set(words["scenario"]):
            text = (
                f"# language: {language}\n@api:opensandbox\n{words['feature'][0]}: F\n@id:s\n{keyword}: S\n"
            )
            text += f"{words['then'][-1]}the pool has 1 idle pod\n"
            for rest, cause in (("", "has no Examples"), (f"{words['examples'][0]}:\n| x |", "have no rows")):
                with pytest.raises(UsageError, match=cause):
                    load_catalog([write("f.feature", text + rest)])


def test_linked_folders_and_capital_suffixes_are_read_once(write):
    write("ours/A.FEATURE", named("upper"))
    write("elsewhere/b.feature", named("linked"))
    for link, target in {"more": "../elsewhere", "again": "more", "loop": ".", ".#A.FEATURE": "me@1"}.items():
        Path("ours", link).symlink_to(target)
    assert ids("ours") == ["upper", "linked"]


@pytest.mark.parametrize(("link", "target"), [("more", "gone"), ("b.feature", "gone"), ("self", "self")])
@pytest.mark.parametrize("path", ["ours", "ours/{}"])
def test_a_broken_link_is_refused(write, capsys, link, target, path):
    write("ours/a.feature", named("a"))
    Path("ours", link).symlink_to(target)
    for command in ("lint", "run"):
        assert main([command, path.format(link)]) == 2
        assert capsys.readouterr().err.startswith(f"ours/{link}: ")


@pytest.mark.parametrize(
    "ending",
    ["sys.exit()", "os._exit(0)", "pytest.exit('', 0)", "pytest.skip('')", "raise KeyboardInterrupt"],
)
@pytest.mark.parametrize("command", ["lint", "list", "steps", "spec"])
def test_a_step_file_that_stops_short_is_named(write, capsys, command, ending):
    write("ours/a.feature", named("a"))
    write("ours/build_steps.py", f"import os, sys, pytest\n{ending}")
    assert main([command, "ours"]) == 2
    assert "ours/build_steps.py:" in capsys.readouterr().err
