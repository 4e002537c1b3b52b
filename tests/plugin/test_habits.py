"""pytest's own options, on our scenarios."""

from xml.etree import ElementTree as ET

import pytest

WELL, LOST = "Then all is well", "Then all is lost"
FLICKERS = """Given direct sandbox "a" is ready with 1 pod
When the pod of sandbox "a" vanishes
Then sandbox "a" never holds fewer than 1 pod
And all is well"""


@pytest.mark.parametrize(
    ("choice", "chosen"),
    [
        ("-m=rebind", ["two"]),
        ("-m=scale-down or core", ["one", "three"]),
        ("-k=three", ["three"]),
        ("--feature=rebind", ["two"]),
        ("--deselect=ours/mine.feature::t", ["one"]),
    ],
)
def test_selection(project, choice, chosen):
    project.scenarios(one=WELL, two=f"@feature:rebind\n{WELL}", three=f"@feature:scale-down\n{WELL}")
    result = project.pytest(choice)
    result.assert_outcomes(passed=len(chosen))
    assert (result.ret, list(project.outcomes), project.report["result"]) == (0, chosen, "partial")


def test_a_selection_of_nothing_is_no_judgement(project):
    project.scenarios(one=WELL)
    assert (project.pytest("-k=nothing").ret, project.report["result"]) == (3, "undecided")


@pytest.mark.parametrize(("option", "failures"), [("-x", 1), ("--maxfail=2", 2)])
def test_stopping_at_failures(project, option, failures):
    project.scenarios(one=LOST, two=LOST, three=WELL)
    result = project.pytest(option, "-p", "no:xdist")
    result.assert_outcomes(failed=failures)
    assert (result.ret, project.report["complete"], project.outcomes["three"]) == (1, False, "error")
    assert project.report["message"] == f"stopping after {failures} failures"
    assert project.allure()["three"]["status"] == "broken"


def test_stopping_at_a_failure_stops_the_workers(project):
    project.scenarios(**{f"n{number}": LOST for number in range(12)})
    assert project.pytest("-x", "--jobs=2").ret == 1
    assert list(project.outcomes.values()).count("error") >= 6


@pytest.mark.parametrize(("body", "code"), [("assert False", 1), ("pytest.exit('enough', 0)", 3)])
def test_a_run_that_their_test_cut_short_is_undecided(project, body, code):
    project.write(
        "test_it.py",
        f"""
        import pytest
        from sandbox_conformance.plugin import bundled_scenarios

        def test_first(): {body}
        bundled_scenarios()
        """,
    )
    assert (project.pytest("-x").ret, project.report["result"]) == (code, "undecided")


def test_a_module_that_cannot_be_collected_leaves_no_green_report(project):
    project.scenarios(one=WELL)
    project.write("test_broken.py", "import nothing")
    assert (project.pytest().ret, project.report["result"]) == (3, "undecided")


def test_last_failed(project):
    project.scenarios(one=WELL, two=LOST, three=LOST)
    project.pytest().assert_outcomes(passed=1, failed=2)
    project.scenarios(one=WELL, two=WELL, three=WELL)
    assert project.pytest("--lf").ret == 0
    assert (project.outcomes, project.report["result"]) == ({"two": "passed", "three": "passed"}, "partial")


def test_scenarios_alone_are_spread_over_workers(project):
    steps = """
    @steps.then("this is a worker")
    def worker(world, worker_id):
        assert worker_id != "master"
    """
    project.scenarios(steps, one="Then this is a worker", two="Then this is a worker")
    project.pytest().assert_outcomes(passed=2)
    project.pytest("-n0").assert_outcomes(failed=2)


@pytest.mark.parametrize("workers", [["-p", "no:xdist"], [], ["-n2"]], ids=["alone", "ours", "xdist"])
def test_junit_and_cucumber_json_agree_with_the_report(project, workers):
    project.scenarios(
        one=WELL, late=FLICKERS, idle=f"Given every write to delete a pod is refused with 500\n{WELL}"
    )
    project.pytest("--junitxml=j.xml", "--cucumberjson=c.json", "--config=quick.yaml", *workers)
    assert project.outcomes == {"one": "passed", "late": "failed", "idle": "inconclusive"}
    cases = {
        case.get("name"): case.find("failure") for case in ET.parse(project.path / "j.xml").iter("testcase")
    }
    assert cases["one"] is None
    assert "Promise:     My promise" in cases["late"].text
    assert "the fault never fired" in cases["idle"].text
    [feature] = project.json("c.json")
    steps = {each["id"]: [step["result"]["status"] for step in each["steps"]] for each in feature["elements"]}
    assert (steps["one"], steps["late"][:3]) == (["passed"], ["passed", "passed", "failed"])
    assert steps["idle"] == ["passed", "failed"]


def test_cucumber_json_has_what_was_spoilt_or_never_run(project):
    steps = """
    import pytest

    @pytest.fixture(autouse=True)
    def untidy():
        yield
        raise OSError("in teardown")
    """
    project.scenarios(steps, one=WELL, two=WELL)
    assert project.pytest("--cucumberjson=c.json", "-n0", "-x").ret == 3
    [feature] = project.json("c.json")
    assert [each["steps"][0]["result"]["status"] for each in feature["elements"]] == ["failed", "failed"]


def test_what_does_not_decide_is_an_expected_failure(project):
    project.scenarios(one=WELL, two=f"@feature:rebind\n{LOST}")
    result = project.pytest(f"--controller={project.reference}")
    result.assert_outcomes(passed=1, xfailed=1)
    assert (result.ret, project.allure()["two"]["status"]) == (0, "failed")


@pytest.mark.parametrize(("mark", "code", "outcome"), [("skip", 0, "skipped"), ("xfail", 1, "failed")])
def test_their_marks_hide_nothing_from_the_report(project, mark, code, outcome):
    project.conftest(f"def pytest_collection_modifyitems(items): items[1].add_marker('{mark}')")
    project.scenarios(one=WELL, two=LOST)
    assert (project.pytest("-n0").ret, project.outcomes["two"]) == (code, outcome)


def test_a_plugin_that_retries_cannot_hide_a_failure(project):
    project.conftest(
        """
        from _pytest.runner import runtestprotocol

        def pytest_runtest_protocol(item):
            runtestprotocol(item, log=False)
        """
    )
    steps = """
    tosses = []

    @steps.then("the second toss wins")
    def toss(world):
        tosses.append(1)
        assert len(tosses) == 2
    """
    project.scenarios(steps, one="Then the second toss wins")
    assert (project.pytest().ret, project.outcomes) == (1, {"one": "failed"})
