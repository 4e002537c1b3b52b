"""Every scenario that a path holds is played, or the run says why not."""

import pytest

SECOND = "@api:opensandbox\nFeature: F\n@id:{}\nScenario: S\nThen all is well\n"


@pytest.mark.parametrize("ending", ["import sys; sys.exit(0)", "from os import _exit; _exit(0)"])
def test_a_step_file_that_exits_on_import_is_named(project, ending):
    project.scenarios(one="Then all is well")
    project.write("ours/more_steps.py", ending)
    for result in (project.command("run", "ours"), project.pytest()):
        assert result.ret == 2
        result.stderr.fnmatch_lines(["*more_steps.py:1: SystemExit: 0"])


def test_a_step_that_ends_the_process_is_no_pass(project):
    steps = '@steps.when("it ends")\ndef _(world):\n    import os; os._exit(0)'
    project.scenarios(steps, one="When it ends\nThen all is well")
    assert (project.command("run", "ours").ret, project.outcomes) == (3, {"one": "error"})


@pytest.mark.parametrize("how", ["command", "pytest"])
def test_linked_folders_and_capital_suffixes_are_played(project, how):
    project.scenarios(one="Then all is well")
    project.write("ours/TWO.FEATURE", SECOND.format("two"))
    project.write("elsewhere/three.feature", SECOND.format("three"))
    (project.path / "ours/more").symlink_to("../elsewhere")
    (project.path / "elsewhere/loop").symlink_to(".")
    result = project.command("run", "ours", "--jobs=1") if how == "command" else project.pytest("ours", "-n0")
    assert (result.ret, project.outcomes) == (0, dict.fromkeys(["one", "two", "three"], "passed"))


def test_pytest_refuses_a_broken_link_among_our_files(project):
    project.scenarios(one="Then all is well")
    (project.path / "build-output").symlink_to("gone")
    assert project.pytest("--collect-only").ret == 0
    (project.path / "ours/more").symlink_to("gone")
    result = project.pytest()
    assert result.ret == 2
    result.stderr.fnmatch_lines(["*ours/more: this link leads nowhere*"])


def test_paths_may_hold_what_is_special_to_pytest_or_to_glob(project, monkeypatch):
    odd = "@a[1]::b *?$HOME%s{x}"
    project.scenarios(one="Then all is well", two="Then all is lost")
    (home := project.path / odd).mkdir()
    (project.path / "ours").rename(home / odd)
    (home / odd / "mine.feature").rename(home / odd / f"{odd}.feature")
    (project.path / "quick.yaml").rename(home / f"{odd}.yaml")
    monkeypatch.chdir(home)
    for path in (odd, f"{odd}/{odd}.feature"):
        result = project.command("run", path, f"--config={odd}.yaml", f"--out={odd}.out", "--jobs=2")
        scenarios = project.json(f"{odd}/{odd}.out/report.json")["scenarios"]
        assert (result.ret, [entry["outcome"] for entry in scenarios]) == (1, ["passed", "failed"])


def test_one_api_s_bundled_scenarios_hold_the_shared_ones_for_that_api_alone(project):
    head = "from sandbox_conformance.plugin import bundled_scenarios"
    project.write("test_it.py", f'{head}\nbundled_scenarios("opensandbox")')
    assert project.pytest("-k", "watch-cut").ret == 0
    assert project.outcomes == {"watch-cut": "passed"}
    assert {each["api"] for each in project.report["features"]} == {"opensandbox"}
