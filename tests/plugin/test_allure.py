"""allure-pytest's results agree with report.json."""

import pytest

STATUS = {
    "passed": "passed",
    "failed": "failed",
    "error": "broken",
    "inconclusive": "unknown",
    "skipped": "skipped",
}
WELL = "Then all is well"
STEPS = """
import allure, os, pytest
from pathlib import Path

@steps.then("no pod was ever there")
def never_there(world):
    world.never(lambda state: "there is one" if state.all(PODS) else None)

@steps.then("a note is attached")
def attach(world):
    allure.attach("mine", "note")
    assert world.namespace

@steps.then("the first toss loses")
def toss(world):
    first = not Path("tossed").exists()
    Path("tossed").touch()
    assert not first

steps.then("the worker dies")(lambda world: os._exit(1))
steps.then("it is skipped")(lambda world: pytest.skip("not here"))
steps.then("it breaks")(lambda world: 1 / 0)
"""
FOLDERS = ("conformance-report/allure-results", "theirs")


def statuses(steps):
    return [step["status"] for step in steps]


def assert_agreement(project):
    for folder in FOLDERS:
        shown = {name: result["status"] for name, result in project.allure(folder).items() if "#" not in name}
        if not project.report["complete"]:
            assert shown.pop("run") == "broken"
        assert shown == {name: STATUS[outcome] for name, outcome in project.outcomes.items()}


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_each_outcome(project, workers):
    project.scenarios(
        STEPS,
        passed="Then a note is attached",
        failed='When direct sandbox "a" asks for 1 pod\nAnd the pod of sandbox "a" vanishes\n'
        'And sandbox "a" is deleted\nThen sandbox "a" goes away\nAnd no pod was ever there\nAnd all is well',
        inconclusive=f"Given every write to delete a pod is refused with 500\n{WELL}",
        error=f"{WELL}\nAnd it breaks\nAnd all is well",
        skipped=f"{WELL}\nAnd it is skipped",
    )
    project.write("test_theirs.py", "def test_it(): pass")
    project.pytest("--alluredir=theirs", "--config=quick.yaml", workers)
    assert project.outcomes == {outcome: outcome for outcome in STATUS}
    assert_agreement(project)
    assert "test_theirs#test_it" in set(project.allure("theirs")) - set(project.allure())
    for folder in FOLDERS:
        results = project.allure(folder)
        assert results["passed"]["steps"][0]["attachments"][0]["name"] == "note"
        for outcome in ("inconclusive", "error", "skipped"):
            assert "passed" not in statuses(results[outcome]["steps"])
        failed = results["failed"]
        # Every step went through. Only the closed history shows the pod.
        assert statuses(failed["steps"]) == ["passed"] * 4 + ["failed", "passed"]
        assert failed["steps"][4]["name"] == "And no pod was ever there"
        assert failed["steps"][4]["statusDetails"]["message"] == "there is one"
        assert {"name": "story", "value": "My promise"} in failed["labels"]
        assert {"name": "framework", "value": "pytest"} in failed["labels"]
        evidence = {each["name"]: project.path / folder / each["source"] for each in failed["attachments"]}
        for name in ("controller.log", "requests.jsonl", "history.jsonl"):
            original = project.path / "conformance-report/evidence/failed" / name
            assert evidence[name].read_text() == original.read_text() != ""


def test_a_broken_invariant_is_a_failed_step(project):
    assert project.command("run", "--only=wait-for-returned-pod", "--mutant=grants-held-pods").ret == 1
    [result] = project.allure().values()
    assert (result["status"], result["steps"][-1]["status"]) == ("failed", "failed")
    assert "one-holder" in result["steps"][-1]["name"]


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_a_failed_canary(project, workers):
    project.scenarios(one=WELL, two=WELL)
    project.write("test_theirs.py", "def test_it(): pass")
    result = project.pytest("--alluredir=theirs", "--controller=false", workers)
    result.assert_outcomes(passed=1, errors=2)
    assert (result.ret, project.outcomes) == (3, {"one": "error", "two": "error"})
    assert_agreement(project)


def test_a_lost_worker(project):
    project.scenarios(
        STEPS, one="Then all is lost", two=WELL, three="Then the worker dies", four=WELL, five=WELL
    )
    assert project.pytest("--alluredir=theirs", "--clean-alluredir", "--jobs=2").ret == 1
    assert list(project.outcomes.values()) == ["failed", "passed", "error", "passed", "passed"]
    assert_agreement(project)


def test_an_interrupt(project):
    steps = "@steps.then('a key is pressed')\ndef press(world): raise KeyboardInterrupt"
    project.scenarios(steps, one=WELL, two="Then a key is pressed", three=WELL)
    assert project.pytest("--alluredir=theirs", "-n0").ret == 3
    assert_agreement(project)


def test_repeats_end_on_the_worst(project):
    project.scenarios(STEPS, one="Then the first toss loses")
    project.pytest("--alluredir=theirs", "--repeat=2", "-n0")
    assert project.report["scenarios"][0]["runs"] == ["failed", "passed"]
    for folder in FOLDERS:
        result = project.allure(folder)["one"]
        assert (result["status"], result["statusDetails"]["flaky"]) == ("failed", True)
        assert len(result["attachments"]) == 3


def test_our_command_ignores_a_test_plan_and_clears_its_earlier_results(project, monkeypatch):
    project.scenarios(one=WELL, two="Then all is lost")
    plan = project.write("plan.json", '{"version": "1.0", "tests": [{"selector": "nothing"}]}')
    monkeypatch.setenv("ALLURE_TESTPLAN_PATH", str(plan))
    assert project.command("run", "ours").ret == 1
    assert set(project.allure()) == {"one", "two"}
    assert project.command("run", "ours", "--only=one").ret == 0
    assert set(project.allure()) == {"one"}


def test_no_secret_reaches_the_results(project):
    project.write("secret.yaml", f"command: {project.reference}\nenv: {{KEY: hunter2-hunter2}}")
    steps = "@steps.then('it tells')\ndef tell(world): assert not '-'.join(['hunter2'] * 2)"
    project.scenarios(steps, one="Then it tells")
    assert project.pytest("--alluredir=theirs", "--config=secret.yaml").ret == 1
    texts = [path.read_text() for folder in FOLDERS for path in (project.path / folder).iterdir()]
    assert any("[redacted]" in text for text in texts)
    assert not any("hunter2-hunter2" in text for text in texts)
