import json

import pytest

from sandbox_conformance.reports.comparison import Comparison


@pytest.fixture
def compare(tmp_path, command):
    def run(base, head, *options):
        for name, report in (("base", base), ("head", head)):
            (tmp_path / f"{name}.json").write_text(json.dumps(report))
        return command("compare", tmp_path / "base.json", tmp_path / "head.json", *options)[:2]

    return run


@pytest.mark.parametrize(
    ("before", "after", "changes", "category", "code"),
    [
        ("passed", "passed", {}, "still passing", 0),
        ("failed", "passed", {}, "fixed", 0),
        ("passed", "failed", {}, "regressed", 1),
        ("passed", "failed", {"deciding": False}, "regressed", 1),
        ("passed", "failed", {"known": "matches"}, "regressed", 1),
        ("failed", "failed", {}, "still failing", 0),
        ("failed", "failed", {"where": "another step"}, "fails differently", 0),
        ("failed", "failed", {"coreInvariants": ["one-holder"]}, "fails differently", 0),
        ("failed", "inconclusive", {}, "not comparable", 3),
        ("failed", "skipped", {}, "not comparable", 3),
        ("error", "passed", {}, "not comparable", 3),
        ("passed", "error", {}, "not comparable", 3),
        ("passed", "failed", {"flaky": True}, "not comparable", 3),
        ("failed", "passed", {"steps": []}, "not comparable", 3),
    ],
)
def test_categories(compare, make_entry, make_report, before, after, changes, category, code):
    base, head = make_report(make_entry(before)), make_report(make_entry(after, **changes))
    for form in ("text", "markdown"):
        actual, out = compare(base, head, "--format", form)
        assert actual == code
        assert f": 1 {category}\n" in out


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ("passed", "error", 3),
        ("failed", "error", 3),
        ("error", "error", 3),
        (None, "error", 3),
        ("passed", "inconclusive", 3),
        ("error", "failed", 3),
        ("error", "passed", 0),
        ("inconclusive", "inconclusive", 0),
        ("passed", "skipped", 0),
    ],
)
def test_others_that_pass_make_up_for_no_lost_verdict(compare, make_entry, make_report, before, after, code):
    fine = make_entry("passed", "fine")
    base = make_report(fine, *[make_entry(before)] if before else [])
    actual, out = compare(base, make_report(fine, make_entry(after)))
    assert (actual, "A regression cannot be ruled out" in out) == (code, code == 3)


def test_an_incomplete_head_gives_no_judgement_unless_it_has_regressed(make_entry, make_report):
    base = make_report(make_entry("passed"))
    assert Comparison(base, make_report(make_entry("passed"), complete=False)).exit_code == 3
    assert Comparison(base, make_report(make_entry("failed"), complete=False)).exit_code == 1


@pytest.mark.parametrize(
    ("before", "is_listed_in_base", "after", "known", "code"),
    [
        ("p", False, "f", "matches", 1),
        ("p", True, "f", "differs", 1),
        ("ppp", True, "fff", "matches", 1),
        ("p", True, "f", "matches", 3),
        ("pfp", True, "fff", "matches", 3),
        ("pfp", True, "ffp", "matches", 0),
        ("ppp", True, "pfp", "matches", 0),
        ("fff", True, "fff", "matches", 0),
    ],
)
def test_an_intermittent_entry_hides_no_steady_regression(
    make_entry, make_report, before, is_listed_in_base, after, known, code
):
    def report(letters, flaky, known):
        runs = [{"p": "passed", "f": "failed"}[letter] for letter in letters]
        repeated = {"runs": runs} if len(runs) > 1 else {}
        entry = make_entry(min(runs), flaky=flaky, known=known if "f" in letters else None, **repeated)
        return make_report(make_entry("passed", "fine"), entry)

    base, head = report(before, is_listed_in_base, "matches"), report(after, True, known)
    assert Comparison(base, head).exit_code == code


def test_chance_is_not_a_fix(make_entry, make_report):
    base = make_report(make_entry("failed", runs=["passed", "failed"], flaky=True))
    (pair,) = Comparison(base, make_report(make_entry("passed"))).pairs
    assert (pair.category, pair.why) == ("not comparable", "flaky in base")


def test_a_debugging_run_is_not_a_fix(make_entry, make_report):
    head = make_report(make_entry("passed"), attached=True)
    assert Comparison(make_report(make_entry("failed")), head).exit_code == 3


def test_other_pod_names_do_not_make_a_failure_different(make_entry, make_report):
    later = make_entry("failed")
    later["failure"]["observed"] = "unlabelling the idle pod pool-other took 6.0 s or more"
    (pair,) = Comparison(make_report(make_entry("failed")), make_report(later)).pairs
    assert pair.category == "still failing"


def test_scenarios_on_one_side_only_are_named(compare, make_entry, make_report):
    both = make_entry("passed")
    base, head = (
        make_report(both, make_entry("passed", "old")),
        make_report(both, make_entry("failed", "new")),
    )
    code, out = compare(base, head)
    assert code == 0
    assert "absent from head" in out and "absent from base" in out
    assert "1 passed only in base" in out


def test_two_empty_runs_compare_nothing(compare, make_report):
    assert compare(make_report(), make_report())[0] == 3


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"cluster": {"kind": "kwok", "versions": {}}}, "cluster kinds differ: embedded and kwok"),
        ({"timing": {"scale": 2.0}}, "scale 1.0 and 2.0"),
        ({"suiteVersion": "9.0"}, "suite versions differ"),
        ({"complete": False}, "head run is incomplete"),
        ({"missingPermissions": ["create pods/exec"]}, "create pods/exec"),
    ],
)
def test_warns_of_unlike_runs(compare, make_entry, make_report, changes, warning):
    base = make_report(make_entry("passed"))
    assert "Warning" not in compare(base, base)[1]
    assert warning in compare(base, make_report(make_entry("passed"), **changes))[1]
