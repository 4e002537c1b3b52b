"""pytest-bdd plays the steps: those of this release, and those written for the first."""

import pytest

SPY = """
def pytest_bdd_after_step(step):
    with open("played", "a", encoding="utf-8") as file:
        print(step.type, step.name, file=file)
"""
FIXTURES = """
import pytest
from pathlib import Path

@pytest.fixture(scope="session")
def size():
    return 2

@pytest.fixture(autouse=True)
def note(world):
    world.create(PODS, world.key("mine"), {"spec": {"containers": [{"name": "c", "image": "i"}]}})
    yield
    world.delete(PODS, world.key("mine"))
    Path("torn-down").touch()

@steps.then("{int} more {word} are there", keys=["unit"])
def there(w, count, noun, size, table, tmp_path, *, request, optional="left alone"):
    assert (count, noun, size, table, optional) == (3, "pods", 2, {"unit": "x"}, "left alone")
    assert tmp_path.is_dir() and request.node.name == "one"
    assert w.state.get(PODS, w.key("mine"))
"""


@pytest.fixture(params=["pytest", "run"])
def play(request, project):
    return project.pytest if request.param == "pytest" else lambda: project.command("run", "ours")


def test_pytest_bdd_plays_each_step(project):
    project.conftest(SPY)
    project.scenarios(
        one='When direct sandbox "a" asks for 1 pod\nThen sandbox "a" has 1 pod\nAnd all is well'
    )
    assert project.pytest().ret == 0
    assert (project.path / "played").read_text().splitlines() == [
        'when direct sandbox "a" asks for 1 pod',
        'then sandbox "a" has 1 pod',
        "then all is well",
    ]


@pytest.mark.parametrize(
    "command", [["run", "ours"], ["mutants", "--mutant=grants-held-pods"]], ids=lambda c: c[0]
)
def test_our_commands_have_no_other_way_to_play(project, monkeypatch, command):
    project.scenarios(one="Then all is well")
    sabotage = (
        "import sys, pytest_bdd\nsys.modules['pytest_bdd.scenario']._execute_scenario = lambda *_: None"
    )
    project.write("site/sitecustomize.py", sabotage)
    monkeypatch.setenv("PYTHONPATH", str(project.path / "site"))
    result = project.command(*command)
    assert result.ret == 3
    result.stdout.fnmatch_lines(["*the step * was not played"])


def test_steps_take_fixtures(project, play):
    project.scenarios(FIXTURES, one="Then 3 more pods are there\n| unit | x |")
    assert (play().ret, project.outcomes) == (0, {"one": "passed"})
    assert (project.path / "torn-down").exists()


def test_steps_take_the_fixtures_of_a_conftest(project):
    project.conftest("import pytest\n@pytest.fixture(scope='module')\ndef size(): return 2")
    project.scenarios(
        "@steps.then('it is {int}')\ndef it(world, n, size): assert n == size", one="Then it is 3"
    )
    assert project.pytest().ret == 1
    [entry] = project.report["scenarios"]
    assert entry["failure"]["observed"] == "assert 3 == 2"
    assert entry["rerun"] == "pytest -p sandbox_conformance.plugin -m conformance . --only=one"
    assert project.pytest(*entry["rerun"].split()[1:]).ret == 1


def test_a_step_files_fixtures_stay_with_its_scenarios_and_keep_their_scope(project):
    source = """
    import pytest
    from sandbox_conformance.authoring import Steps

    made = []

    @pytest.fixture(scope="session")
    def folder():
        made.append(1)
        return "{0}"

    @pytest.fixture(autouse=True)
    def only_here(request):
        assert "{0}" in request.node.name

    @Steps().then("this is {0}")
    def here(world, folder):
        assert (folder, made) == ("{0}", [1])
    """
    feature = "@api:opensandbox\nFeature: F\n@id:{}\nScenario: S\nThen this is {}"
    for name in ("left", "right"):
        project.write(f"{name}/steps.py", source.format(name))
        for number in "12":
            project.write(f"{name}/{number}.feature", feature.format(name + number, name))
    project.write("right/3.feature", feature.format("both", "left"))
    project.conftest("import pytest\n@pytest.fixture\ndef folder(): return 'theirs'")
    project.write("test_z.py", "def test_it(request): assert request.getfixturevalue('folder') == 'theirs'")
    project.pytest().assert_outcomes(passed=5, errors=1)
    assert "define the fixture 'folder'; rename one" in project.report["scenarios"][-1]["message"]


def test_a_skip_hides_nothing_that_was_broken_before_it(project):
    steps = """
    import pytest

    @steps.then("there never is a pod")
    def never(world):
        world.never(lambda state: "there is one" if state.all(PODS) else None)

    steps.then("it skips")(lambda world: pytest.skip("not here"))
    """
    project.scenarios(
        steps,
        one='When direct sandbox "a" asks for 1 pod\nAnd the pod of sandbox "a" vanishes\n'
        'And sandbox "a" is deleted\nThen sandbox "a" goes away\nAnd there never is a pod\nAnd it skips',
    )
    assert (project.pytest("--config=quick.yaml").ret, project.outcomes) == (1, {"one": "failed"})


@pytest.mark.parametrize("line", ["import pytest; pytest.importorskip('nothing')", "raise SystemExit(0)"])
def test_a_step_file_that_ends_its_import_is_named(project, play, line):
    project.scenarios(line, one="Then all is well")
    result = play()
    assert result.ret == 2
    result.stderr.fnmatch_lines(["*ours/steps.py:12: *"])


def test_a_played_scenario_keeps_no_world(project):
    steps = """
    import gc, weakref

    rigs = []

    @steps.then("the earlier worlds are gone")
    def gone(world):
        gc.collect()
        assert not any(rig() for rig in rigs)
        rigs.append(weakref.ref(world.rig))
    """
    project.scenarios(steps, one="Then the earlier worlds are gone", two="Then the earlier worlds are gone")
    project.pytest("-n0").assert_outcomes(passed=2)


def test_a_failed_assert_shows_its_values(project, play):
    project.scenarios(one="Then all is lost", two="Then all is well")
    result = play()
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*Observed:    assert 0 == 99", "*where 0 = len([[][]])"])


def test_what_a_step_or_its_fixture_raises(project):
    steps = """
    import pytest, sys

    @pytest.fixture
    def broken():
        assert False, "in set-up"

    @pytest.fixture
    def untidy():
        yield
        raise OSError("in teardown")

    @pytest.fixture
    def late(world):
        yield
        world.never(lambda state: "it is so")

    steps.then("it fails")(lambda world: pytest.fail("no good"))
    steps.then("it skips")(lambda world: pytest.skip("not here"))
    steps.then("it overruns")(lambda world: pytest.fail("Timeout (>4.0s) from pytest-timeout."))
    steps.then("it exits")(lambda world: sys.exit(0))
    steps.then("it is missing")(lambda world, nothing: None)
    steps.then("it is broken")(lambda world, broken: None)
    steps.then("it is untidy")(lambda world, untidy: well(world))
    steps.then("it is late")(lambda world, late: well(world))
    """
    expected = {
        "fails": ("failed", "no good"),
        "skips": ("skipped", "not here"),
        "overruns": ("error", "Timeout"),
        "exits": ("error", "SystemExit"),
        "is missing": ("error", "the fixture 'nothing', which is not defined"),
        "is broken": ("error", "in set-up"),
        "is untidy": ("error", "in teardown"),
        "is late": ("error", "comes too late"),
    }
    project.scenarios(steps, **{name.split()[-1]: f"Then it {name}" for name in expected})
    assert project.pytest("--jobs=2").ret == 1
    for entry, (outcome, message) in zip(project.report["scenarios"], expected.values(), strict=True):
        assert (entry["outcome"], message in entry["message"]) == (outcome, True), entry


def test_a_step_that_a_decorator_gives_arguments_still_runs(project):
    steps = """
    import functools
    import os
    from unittest import mock

    def with_cache(function):
        @functools.wraps(function)
        def wrapper(world, *values):
            function(world, *values, cache={})
        return wrapper

    @steps.then("the cache is its own")
    @with_cache
    def cached(world, cache):
        assert cache == {}

    @steps.then("{int} is patched")
    @mock.patch("os.getlogin")
    def patched(world, number, getlogin, tmp_path):
        assert os.getlogin is getlogin and number == 1 and tmp_path.is_dir()
    """
    project.scenarios(steps, one="Then 1 is patched\nAnd the cache is its own")
    assert project.pytest().ret == 0


def test_repeated_titles_keep_their_own_steps_and_apis(project, play):
    project.scenarios().write_text(
        """
        Feature: Twice
          @id:one @api:opensandbox
          Scenario: The same
            Given a pool is created
            Then all is lost
          @id:two @api:agent-sandbox
          Scenario: The same
            Given a pool is created
            Then all is well
        """
    )
    assert (play().ret, project.outcomes) == (1, {"one": "failed", "two": "passed"})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_encodings_and_languages(project, play, encoding):
    text = """# language: zh-CN
        @api:opensandbox
        功能: 大小
          背景:
            假如a pool with 1 ready pod
          @id:rows
          场景大纲: <名> 个
            而且new   pods stay pending
            那么all is <状态>
            @feature:rebind
            例子:
              | 名 | 状态 |
              | 好 | well |
              | 坏 | lost |
        """
    project.scenarios().write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert (play().ret, project.outcomes) == (1, {"rows.好": "passed", "rows.坏": "failed"})


@pytest.mark.parametrize(
    "flags",
    [
        "-p sandbox_conformance.plugin",
        "-p sandbox_conformance.plugin -p no:pytest-bdd",
        "-p no:pytest-bdd -p sandbox_conformance.plugin",
        "-p sandbox_conformance.plugin --disable-plugin-autoload",
    ],
)
def test_the_command_line_of_the_first_release(project, flags):
    project.write("conftest.py", "")
    project.scenarios(one="Then all is lost", two="@feature:rebind\nThen all is well")
    assert project.pytest(*flags.split(), "ours", "--feature=rebind").ret == 0
    assert project.outcomes == {"two": "passed"}


def test_a_conftest_and_ini_of_the_first_release(project):
    project.write("pytest.ini", "[pytest]\naddopts = -p no:pytest-bdd")
    project.scenarios(one="Then all is well", two="Then all is well")
    project.pytest("--feature=core").assert_outcomes(passed=2)
