"""The example workflow's matrix, with real runs: each shard in a checkout of its own."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import yaml

from sandbox_conformance.bundled import EXAMPLES

CONFIG = "command: bin/controller --kubeconfig={kubeconfig}\n"
FEATURE = """@api:opensandbox
Feature: Mine
  @id:keeps
  Scenario: It keeps its promise
    Then it is "kept"
  @id:breaks
  Scenario: It breaks its promise
    Then it is "broken"
"""
STEPS = """from sandbox_conformance.authoring import Steps
steps = Steps()
@steps.then("it is {string}")
def promise(world, word):
    assert word == "kept"
"""


def write_script(path, module):
    path.parent.mkdir(parents=True)
    path.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m {module} "$@"\n')
    path.chmod(0o755)


def test_the_shards_merge_to_what_the_unsharded_run_gives(tmp_path, read):
    workflow = yaml.safe_load((EXAMPLES / "github-workflow.yml").read_text())
    scripts = {
        step.get("name"): step.get("run")
        for job in ("shard", "merge")
        for step in workflow["jobs"][job]["steps"]
    }
    checkout, merging = tmp_path / "whole", tmp_path / "merging"
    write_script(tmp_path / "bin" / "sandbox-conformance", "sandbox_conformance")
    write_script(checkout / "kubernetes/bin/controller", "sandbox_conformance.bundled.reference_controller")
    (checkout / workflow["env"]["CONFIG"]).write_text(CONFIG)
    (checkout / "ours").mkdir()
    (checkout / "ours/mine.feature").write_text(FEATURE)
    (checkout / "ours/steps.py").write_text(STEPS)
    env = {
        **os.environ,
        **workflow["env"],
        "RUN_OPTIONS": "ours --jobs=1",
        "SHARDS": "3",  # so one is empty
        "GITHUB_STEP_SUMMARY": str(tmp_path / "job-summary.md"),
        "PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}",
    }

    def start(script, folder, **more):
        return subprocess.Popen(["bash", "-ec", script], cwd=folder, env=env | more)

    machines = {index: shutil.copytree(checkout, tmp_path / index) for index in "123"}
    runs = [start(scripts["Run the shard"], folder, SHARD=index) for index, folder in machines.items()]
    runs.append(start("sandbox-conformance run --config $CONFIG $RUN_OPTIONS", checkout))
    assert [run.wait() for run in runs] == [0, 0, 0, 1]
    for folder in machines.values():  # an artifact has no hidden files
        shutil.copytree(
            folder / "shards", merging / "shards", ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True
        )
    assert [
        start(scripts[name], merging).wait() for name in ("Merge the shards", "Write the job summary")
    ] == [1, 0]

    def gist(folder):
        report, paths = read(folder), [path.relative_to(folder) for path in folder.rglob("*")]
        results = [json.loads(path.read_text()) for path in folder.glob("allure-results/*-result.json")]
        for attachment in (each for result in results for each in result.get("attachments", [])):
            assert (folder / "allure-results" / attachment["source"]).is_file()
        return (
            [(entry["id"], entry["outcome"]) for entry in report["scenarios"]],
            [report[key] for key in ("result", "complete", "filtered", "features", "digests")],
            sorted(
                path for path in paths if path.parent.name != "allure-results" or path.stem == "environment"
            ),
            sorted((each["historyId"], each["status"], len(each.get("attachments", []))) for each in results),
        )

    merged = gist(merging / "conformance-report")
    assert merged == gist(checkout / "conformance-report")
    assert merged[0] == [("keeps", "passed"), ("breaks", "failed")]
    assert "nonconformant" in (tmp_path / "job-summary.md").read_text()
