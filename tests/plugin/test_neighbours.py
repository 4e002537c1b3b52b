"""Our scenarios beside a user's own tests, features, options and plugins."""

import pytest

THEIR_FEATURE = """
Feature: Theirs, in Latin-1: café
  # Not @api:opensandbox
  Scenario: A phrase of ours means something else here
    Given a pool with 2 ready pods
    Then the pool is for swimming
"""
THEIR_STEPS = """
from pytest_bdd import given, scenario, then

@scenario("theirs.feature", "A phrase of ours means something else here", encoding="latin-1")
def test_theirs():
    pass

@given("a pool with 2 ready pods", target_fixture="pool")
def _():
    return "swimming"

@then("the pool is for swimming")
def _(pool):
    assert pool == "swimming"
"""


@pytest.mark.parametrize("workers", [[], ["-n2"]], ids=["alone", "xdist"])
def test_their_tests_and_features_run_beside_ours(project, workers):
    project.scenarios(one="Given a pool with 2 ready pods\nThen all is well", two="Then all is well")
    (project.path / "ours/theirs.feature").write_text(THEIR_FEATURE, encoding="latin-1")
    project.write("ours/test_their_steps.py", THEIR_STEPS)
    project.write(
        "test_plain.py", f"def test_it(worker_id): assert (worker_id != 'master') == {bool(workers)}"
    )
    result = project.pytest(*workers)
    result.assert_outcomes(passed=4, warnings=0)
    assert (result.ret, project.outcomes) == (0, {"one": "passed", "two": "passed"})
    assert set(project.allure()) == {"one", "two"}


def test_their_features_do_not_see_our_steps_nor_ours_theirs(project):
    project.conftest(
        """
        from pytest_bdd import parsers, then

        @then(parsers.parse("all is {anything}"))
        def _():
            pass
        """
    )
    project.scenarios(one="Given a pool with 1 ready pod\nThen all is lost")
    project.write("theirs.feature", "Feature: T\nScenario: T\nGiven a pool with 1 ready pod")
    project.write("test_z.py", "import pytest_bdd\npytest_bdd.scenarios('theirs.feature')")
    result = project.pytest()
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(["*StepDefinitionNotFoundError*"])
    assert project.outcomes == {"one": "failed"}


def test_their_files_that_look_like_ours(project):
    project.scenarios(one="Then all is well")
    project.write("deploy_steps.py", "raise RuntimeError('deployed')")
    project.write("theirs.feature", 'Feature: T\nScenario: T\nGiven this text\n"""\n@api:opensandbox\n"""')
    project.write("test_it.py", "from ours.steps import well\ndef test_it(): assert well")
    project.pytest().assert_outcomes(passed=2)
    project.pytest("--generate-missing", "--feature=theirs.feature").stdout.fnmatch_lines(["def test_t():"])


def test_their_failure_fails_the_run_but_not_the_controller(project):
    project.scenarios(one="Then all is well")
    project.write("test_plain.py", "def test_it(): assert False")
    assert (project.pytest().ret, project.report["result"]) == (1, "partial")


@pytest.mark.parametrize("choice", ["test_plain.py", "-k=test_it", "-m=not conformance", "--ignore=ours"])
def test_a_run_of_their_tests_alone_needs_no_controller_and_writes_no_report(project, choice):
    project.scenarios(one="Then all is well")
    project.write("test_plain.py", "def test_it(): pass")
    result = project.pytest(choice, "--controller=./not-built-yet")
    assert (result.ret, result.parseoutcomes()["passed"]) == (0, 1)
    assert not (project.path / "conformance-report").exists()


def test_only_what_pytest_collects_is_ours(project):
    project.scenarios(one="Then all is well")
    for folder in (".venv/lib", "node_modules"):
        project.write(f"{folder}/stale.feature", "@api:opensandbox\nFeature: Broken\nScenario: No id")
    assert (project.pytest().ret, project.outcomes) == (0, {"one": "passed"})
    project.write("ours/broken.feature", "@api:opensandbox\nFeature: Broken\nScenario: No id")
    assert project.pytest("ours/mine.feature::one").ret == 0


@pytest.mark.parametrize("options", [[], ["-n2"], ["--collect-only"]], ids=["alone", "xdist", "collect"])
def test_a_broken_file_of_ours_stops_the_run(project, options):
    project.write("mine.feature", "@api:opensandbox\nFeature: Broken\nScenario: No id\nThen all is well")
    project.write("test_plain.py", "def test_it(): pass")
    result = project.pytest(*options)
    assert result.ret == 2
    result.stderr.fnmatch_lines(["mine.feature:3: a scenario needs one tag @id:NAME*"])


def test_a_file_without_an_api_tag_is_ours_once_it_is_named_to_our_command(project):
    project.write("mine.feature", "Feature: Mine\n@id:mine\nScenario: Mine\nThen the pool has 1 pod")
    assert project.pytest().ret == pytest.ExitCode.NO_TESTS_COLLECTED
    result = project.command("run", "mine.feature")
    assert result.ret == 2
    result.stderr.fnmatch_lines(["mine.feature:3: * needs one tag of @api:*"])


@pytest.mark.parametrize("workers", [[], ["-n2"]], ids=["alone", "xdist"])
def test_one_call_pulls_in_the_bundled_scenarios(project, workers):
    project.write(
        "test_it.py", "from sandbox_conformance.plugin import bundled_scenarios\nbundled_scenarios()"
    )
    result = project.pytest("--only=pool-min", "--only=as-pool-fill", "-v", *workers)
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["*test_it.py::pool-min*"])
    assert project.outcomes == {"as-pool-fill": "passed", "pool-min": "passed"}


def test_the_call_gives_every_scenario_of_its_api_once(project):
    for name in ("a", "b"):
        project.write(
            f"test_{name}.py",
            "from sandbox_conformance.plugin import bundled_scenarios\nbundled_scenarios('agent-sandbox')",
        )
    lines = project.pytest("--collect-only", "-q", "--claim=load").outlines
    collected = [line for line in lines if "::" in line]
    listed = project.command("list", "--api=agent-sandbox").outlines
    assert collected == [f"test_a.py::{line.split()[0]}" for line in listed]


def test_the_call_without_the_plugin_is_no_pass(project):
    project.write("conftest.py", "")
    project.write(
        "test_it.py", "from sandbox_conformance.plugin import bundled_scenarios\nbundled_scenarios()"
    )
    result = project.pytest()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["add pytest_plugins = *"])


def test_an_option_of_theirs_keeps_its_name(project):
    project.conftest("def pytest_addoption(parser): parser.addoption('--out')")
    project.scenarios(one="Then all is well")
    project.write("test_it.py", "def test_it(pytestconfig): assert pytestconfig.getoption('out') == 'theirs'")
    project.pytest("--out=theirs", "--conformance-out=mine").assert_outcomes(passed=2)
    assert project.json("mine/report.json")["result"] == "partial"


@pytest.mark.parametrize("workers", [[], ["-n2"]], ids=["alone", "xdist"])
def test_an_api_that_the_controller_does_not_serve_is_left_out(project, workers):
    project.scenarios(one="Then all is well")
    project.write(
        "ours/other.feature", "@api:agent-sandbox\nFeature: F\n@id:two\nScenario: S\nThen all is lost"
    )
    result = project.pytest(f"--controller={project.reference} --api=opensandbox", "--jobs=1", *workers)
    result.assert_outcomes(passed=1, skipped=1)
    assert (result.ret, project.outcomes, set(project.allure())) == (0, {"one": "passed"}, {"one"})
