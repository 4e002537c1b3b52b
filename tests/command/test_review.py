"""`review` on real processes: reusing base's report, accepted changes, bad input and interrupts."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from sandbox_conformance.cli import main
from sandbox_conformance.engine.catalog import load_catalog
from sandbox_conformance.reports.reader import read_report
from sandbox_conformance.runs.digests import digests, manifests_digest
from sandbox_conformance.runs.options import Options
from sandbox_conformance.runs.reviewing import Build

RELEASE = Path(__file__).parents[1] / "reports" / "release-0.1.0"
POD = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: %s}]}}"
STEPS = """
    import time
    from pathlib import Path
    from sandbox_conformance.authoring import Steps

    @Steps().then("the controller is the old one")
    def is_old(world):
        if Path("hang").exists():
            Path("hanging").touch()
            time.sleep(600)
        assert world.settings["identityLabelPatch"] == {}, "it is the new one"
"""


def write_project(shell):
    """Two configs of the reference, and a scenario that only base passes."""
    shell.feature("Then the controller is the old one")
    shell.write("features/steps.py", STEPS)
    shell.write("features/helpers/__init__.py", "")
    shell.write("controller.sh", f'exec {shell.reference} "$@"\n')
    start = "api: opensandbox\ncommand: sh controller.sh --kubeconfig={kubeconfig}\n"
    shell.write("base.yaml", start + "identityLabelPatch: {}\n")
    shell.write("head.yaml", start)


@pytest.fixture
def project(shell, monkeypatch):
    write_project(shell)
    monkeypatch.chdir(shell.folder)
    return shell


def append(path, text):
    Path(path).write_text(Path(path).read_text() + text)


def test_an_accepted_change_counts_until_base_has_it_too(project):
    accepted = "acceptedChanges: [{scenario: mine, reason: we meant it}]\n"
    append("head.yaml", accepted)
    review = ("review", "base.yaml", "head.yaml", "features", "--jobs=1")  # a worker costs more than a play
    code, output = project.run(*review, "--base-report=lost.json")
    assert code == 0, output
    assert "Base runs again, in place of lost.json: there is no such file" in output
    assert "Accepted (1)\n  mine: Mine" in output and "we meant it" in output

    append("base.yaml", accepted)
    stored = "--base-report=conformance-review/base/report.json"
    code, output = project.run(*review, stored)
    assert code == 1, output
    assert "Reusing" in output and "base [1/1]" not in output
    assert "base passed 6 of 6; head failed 6 of 6" in output
    assert "Base's config has these accepted changes too, so they excuse nothing: mine" in output


@pytest.fixture(scope="module")
def stored(tmp_path_factory, make_shell):
    """Base's report, from another folder than that of the tests."""
    shell = make_shell(tmp_path_factory.mktemp("elsewhere"))
    write_project(shell)
    assert shell.run("run", "features", "--config=base.yaml")[0] == 0
    return shell.folder / "conformance-report"


@pytest.mark.parametrize(
    ("file", "text", "options", "why"),
    [
        ("base.yaml", "# a comment\nclaims: [rebind]\ntimingScale: 1\n", {}, ""),
        ("base.yaml", "", {"only": ["mine"], "jobs": 3}, ""),
        ("base.yaml", "", {"controller": "env"}, "it is of another binary"),
        ("base.yaml", "timingScale: 2\n", {}, "its settings differ"),
        ("base.yaml", "env: {MODE: fast}\n", {}, "its settings differ"),
        ("controller.sh", "# another build\n", {}, "its settings differ"),
        ("base.yaml", "", {"cluster": "kwok"}, "its settings differ"),
        ("base.yaml", "", {"request_delay": 5}, "its settings differ"),
        ("base.yaml", "", {"repeat": 2}, "it has fewer repetitions"),
        ("features/mine.feature", "\nAnd the cluster has 0 pods", {}, "its scenarios differ"),
        ("features/helpers/__init__.py", "# edited\n", {}, "its scenarios differ"),
        ("features/steps.py", "# edited\n", {}, "its scenarios differ"),
    ],
)
def test_a_report_is_reused_only_for_the_same_binary_scenarios_and_settings(
    project, stored, file, text, options, why
):
    append(file, text)
    base = Build("base", Options([Path("features")], Path("base.yaml"), **options))
    assert base.why_not_like(read_report(stored)) == why


def test_a_report_without_every_outcome_is_not_reused(project, stored):
    base = Build("base", Options([Path("features")], Path("base.yaml")))
    report = read_report(stored)
    assert "incomplete" in base.why_not_like({**report, "complete": False})
    assert base.why_not_like({**report, "scenarios": []}) == "it has no outcome for mine"
    released = {**read_report(RELEASE), "implementation": report["implementation"]}
    assert "earlier release" in base.why_not_like(released)


def test_an_editors_lock_beside_the_steps_changes_no_digest(project, stored):
    Path("features/.#steps.py").symlink_to("nowhere")
    assert (
        Build("base", Options([Path("features")], Path("base.yaml"))).why_not_like(read_report(stored)) == ""
    )


def test_a_setting_with_a_key_that_is_no_text_has_a_digest(project, stored):
    append("head.yaml", "identityLabelPatch: {1: a, b: c}\n")
    head = Build("head", Options([Path("features")], Path("head.yaml")))
    assert head.why_not_like(read_report(stored)) == "its settings differ"


def test_a_password_does_not_enter_the_digest(project):
    def digest(password):
        project.write("own.yaml", Path("base.yaml").read_text() + f"env: {{DB_PASSWORD: {password}}}\n")
        return digests(Build("base", Options([Path("features")], Path("own.yaml"))).plan)

    assert digest("hunter2") == digest("swordfish")


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("comand: x\n", [], "head: head.yaml: unknown key 'comand'"),
        ("acceptedChanges: [{scenario: pool-min}]\n", [], "acceptedChanges[0]: 'reason' is a required"),
        ("acceptedChanges: [{scenario: pool-min, reason: ' '}]\n", [], "acceptedChanges[0].reason"),
        ("acceptedChanges: [{scenario: pool-mim, reason: x}]\n", [], "unknown scenario 'pool-mim'"),
        ("", ["features", "--base-report=base.yaml"], "base.yaml: not valid JSON"),
    ],
)
def test_bad_input_is_refused_before_any_run(project, capsys, text, arguments, message):
    append("head.yaml", text)
    assert main(["review", "base.yaml", "head.yaml", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert not Path("conformance-review/base").exists()


def test_a_review_destroys_no_report_and_no_file_of_the_users(project, stored, capsys):
    shutil.copytree(stored, "out")
    mine = project.write("out/head/report.json", "mine")
    assert main(["review", "base.yaml", "head.yaml", "features", "--out=out"]) == 2
    assert "out/head/report.json: this file was not written by a run" in capsys.readouterr().err
    assert (mine.read_text(), read_report(Path("out"))) == ("mine", read_report(stored))
    assert not Path("out/base").exists()


def test_a_scenarios_entry_tells_when_its_manifest_was_edited(project):
    def digest(image):
        project.write("features/pod.yaml", POD % image)
        project.feature('Given the manifest "pod.yaml" is applied\nThen the cluster has 1 pod')
        return manifests_digest(load_catalog([Path("features")]).scenarios[0])

    assert digest("a") == digest("a") != digest("b")


def test_a_head_that_never_starts_gives_no_judgement(project, stored):
    project.write("head.yaml", "api: opensandbox\ncommand: sh -c 'echo no licence; exit 1'\n")
    code, output = project.run("review", "base.yaml", "head.yaml", "features", f"--base-report={stored}")
    assert code == 3, output
    comment = Path("conformance-review/comment.md").read_text()
    assert "No judgement" in comment and "no licence" in comment
    assert read_report(Path("conformance-review/base"))["result"] == "partial"
    (entry,) = json.loads(Path("conformance-review/head/report.json").read_text())["scenarios"]
    assert entry["message"].endswith("before its first request")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_review_leaves_no_process_and_no_comment(project, ending):
    Path("hang").touch()
    process = project.start("review", "base.yaml", "head.yaml", "features", start_new_session=True)
    assert project.wait_for(Path("hanging").exists)
    os.killpg(process.pid, ending)
    output = process.communicate(timeout=60)[0]
    project.assert_no_process_left()
    assert not Path("conformance-review/comment.md").exists()
    if ending == signal.SIGINT:
        assert (process.returncode, output, list(project.temp.iterdir())) == (3, "interrupted\n", [])
