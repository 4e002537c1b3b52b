"""pytest is not green where it was given a controller to judge, and judged none."""

import pytest

from sandbox_conformance.reports.folder import OutputFolder


@pytest.fixture(autouse=True)
def own_test(project):
    project.write("test_own.py", "def test_own(): pass")


@pytest.mark.parametrize("arguments", [["--controller=sh"], ["--only=pool-min", "-n1", "test_own.py"]])
def test_our_options_need_a_scenario(project, arguments):
    out = project.path / "conformance-report"
    with OutputFolder.open(out, out) as folder:
        folder.write("junit.xml", "green")
    result = project.pytest(*arguments)
    assert (result.ret, (out / "junit.xml").exists()) == (3, False)
    result.stderr.fnmatch_lines([f"no scenario was selected, * with {arguments[0].split('=')[0]}; *"])


def test_standing_options_bind_only_a_whole_run(project):
    project.write("pytest.ini", "[pytest]\naddopts = --config=quick.yaml")
    assert (project.pytest().ret, project.pytest("test_own.py").ret) == (3, 0)


def test_a_fixture_may_be_what_takes_them(project):
    project.write("test_own.py", "def test_own(request): assert request.getfixturevalue('kube_cluster')")
    assert project.pytest("--api=opensandbox", "-n1").ret == 0
    assert project.pytest("--api=opensandbox", "--controller=sh").ret == 3


def test_naming_the_wrong_folder_is_no_choice_to_leave_them_out(project):
    project.scenarios(one="Then all is well")
    project.write("unit/test_unit.py", "def test_unit(): pass")
    assert project.pytest("unit", "--controller=sh").ret == 3
