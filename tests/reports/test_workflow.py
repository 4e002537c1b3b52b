"""The example workflow, and the real reports that its commands write."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree as ET

import jsonschema
import pytest
import yaml

from sandbox_conformance.bundled import FIXTURES
from sandbox_conformance.runs.reference import reference_command
from sandbox_conformance.schemas import load_schema

ROOT = Path(__file__).parents[2]
WORKFLOW = ROOT / "examples" / "github-workflow.yml"
SCENARIO = "label-before-grant"
CONFIG = "command: bin/controller --kubeconfig={kubeconfig}\ncrds: crds\n"


def write_script(path, argv, folder="."):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\ncd {shlex.quote(str(folder))} && exec {shlex.join(argv)} "$@"\n')
    path.chmod(0o755)


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def commit_controller(repository, mutant):
    controller = reference_command(["opensandbox"], mutant)
    argv = [word for word in controller.argv if "{kubeconfig}" not in word]
    write_script(repository / "kubernetes" / "bin" / "controller", argv, controller.cwd)
    git(repository, "add", ".")
    git(repository, "commit", "--message", mutant or "correct")


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """The workflow's own commands, on the merge of a pull request that adds a bug and the config."""
    folder = tmp_path_factory.mktemp("job")
    workflow = yaml.safe_load(WORKFLOW.read_text())
    head = folder / "head"
    shutil.copytree(FIXTURES / "opensandbox" / "crds", head / "kubernetes" / "crds")
    git(head, "init", "--initial-branch=main")
    commit_controller(head, None)
    git(head, "switch", "--create", "change")
    (head / workflow["env"]["CONFIG"]).write_text(CONFIG)
    commit_controller(head, "labels-after-publishing")
    git(head, "switch", "--detach", "main")
    git(head, "merge", "--no-ff", "--no-edit", "change")
    write_script(folder / "bin" / "sandbox-conformance", [sys.executable, "-m", "sandbox_conformance"])
    env = {
        **os.environ,
        **workflow["env"],
        "REVIEW_OPTIONS": f"--only={SCENARIO}",
        "GITHUB_STEP_SUMMARY": str(folder / "job-summary.md"),
        "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
    }
    scripts = {step.get("name"): step.get("run") for step in workflow["jobs"]["review"]["steps"]}
    codes = [
        subprocess.run(["bash", "-ec", scripts[name]], cwd=folder, env=env, check=False).returncode
        for name in ("Check out the base", "Review", "Write the job summary")
    ]
    return folder, codes


@pytest.mark.parametrize("path", [WORKFLOW, ROOT / ".github" / "workflows" / "ci.yml"], ids=["example", "ci"])
def test_passes_actionlint(find_program, path):
    done = subprocess.run([find_program("actionlint"), path], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_review_needs_nothing_that_a_fork_lacks():
    workflow = yaml.safe_load(WORKFLOW.read_text())
    used = yaml.safe_dump([workflow["env"], workflow["permissions"], workflow["jobs"]["review"]])
    assert [word for word in ("secrets.", "vars.", "write", "github.token") if word in used] == []


def test_a_regression_reaches_the_job_summary_and_fails_the_job(job):
    folder, codes = job
    assert codes == [0, 1, 0]
    summary = (folder / "job-summary.md").read_text()
    assert f"### Regressed (1)\n\n- `{SCENARIO}`" in summary
    assert "base passed 6 of 6; head failed 6 of 6" in summary


def closed(schema):
    """The schema without its leave for unknown keys, so that an unpublished key is caught."""
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(value) for key, value in schema.items()}
    return {**inner, "additionalProperties": False} if "required" in schema else inner


@pytest.mark.parametrize("side", ["base", "head", "head-repeats-1"])
def test_a_real_report_fits_the_schema(job, side):
    report = json.loads((job[0] / "conformance-review" / side / "report.json").read_text())
    jsonschema.validate(report, closed(load_schema("report")))


def test_a_real_failure_reaches_every_file(job):
    out = job[0] / "conformance-review" / "head"
    assert "breaking write" in (out / "report.html").read_text()
    assert ET.parse(out / "junit.xml").getroot().get("failures") == "1"
    assert "nonconformant" in (out / "badge.svg").read_text()
    assert SCENARIO in (out / "summary.md").read_text()
    results = (json.loads(path.read_text()) for path in out.glob("allure-results/*-result.json"))
    result = next(each for each in results if each["historyId"] == SCENARIO)
    assert "failed" in [step["status"] for step in result["steps"]]
    assert [(out / "allure-results" / each["source"]).is_file() for each in result["attachments"]] == [
        True
    ] * 3
