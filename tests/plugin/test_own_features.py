"""A team's own features, folders, tags and helper modules, from the config to the reports."""

import shlex

import pytest

CONFIG = "timingScale: 0.3\napi: opensandbox\nfeatures: {gpu: pods have a GPU}\nfeaturePaths: ours\n"
STEPS = """
import helpers

@steps.then("the helper agrees")
def _(world):
    helpers.check(7)
"""
# It refuses a marker without its argument, as pytest-timeout does. Its own bare marker must still work.
STRICT_PLUGIN = """
def pytest_configure(config):
    config.addinivalue_line("markers", "timeout(seconds): a limit")

def pytest_collection_modifyitems(items):
    for item in items:
        if item.name == "three":
            item.add_marker("skip")

def pytest_runtest_setup(item):
    assert all(mark.args for mark in item.iter_markers("timeout"))
"""


@pytest.fixture(autouse=True)
def team(project):
    project.write("c.yaml", CONFIG)
    project.write("ours/helpers.py", "def check(gpus):\n    assert gpus == 8")
    project.scenarios(
        STEPS,
        one="@feature:gpu @jira:ABC-1 @timeout\nThen the helper agrees",
        two="@smoke\nThen all is well",
        three="@smoke\nThen all is lost",
        four="Then all is lost",
    )


def test_the_command_reports_an_own_feature(project):
    assert project.command("run", "--config=c.yaml", "--feature=gpu").ret == 1
    [entry], [feature] = project.report["scenarios"], project.report["features"]
    assert "assert 7 == 8" in entry["message"]
    assert entry["tags"] == ["jira:ABC-1", "timeout"]
    assert (feature["summary"], feature["support"]) == ("pods have a GPU", "unsupported")
    labels = [(each["name"], each["value"]) for each in project.allure()["one"]["labels"]]
    assert {("feature", "gpu"), ("tag", "jira:ABC-1")} <= set(labels)


def test_the_call_brings_the_own_folders_in_and_tags_select(project):
    project.conftest(STRICT_PLUGIN)
    project.write(
        "test_it.py", "from sandbox_conformance.plugin import bundled_scenarios\nbundled_scenarios()"
    )
    result = project.pytest("test_it.py", "--config=c.yaml", "-n2", "-m", "smoke or (gpu and jira:ABC-1)")
    assert (result.ret, project.outcomes) == (0, {"one": "failed", "two": "passed", "three": "skipped"})
    _, *rerun = shlex.split(project.report["scenarios"][0]["rerun"])
    project.pytest(*rerun, "--collect-only", "-q").stdout.fnmatch_lines(["test_it.py::one", "1/* collected*"])
