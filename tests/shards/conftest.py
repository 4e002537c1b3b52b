"""Runs that are planned and reported as real ones are, but whose outcomes are made up."""

import contextlib
import dataclasses
import json
from pathlib import Path

import pytest

from sandbox_conformance.cli import main
from sandbox_conformance.engine.results import Finished, unrun
from sandbox_conformance.runs.mutation import Mutation
from sandbox_conformance.runs.options import Options
from sandbox_conformance.runs.plan import RunPlan
from sandbox_conformance.runs.session import Certification
from sandbox_conformance.runs.shards import parse_shard

STEP = "the cluster has 0 pods"
TAGS = {
    "opensandbox": {"a": "", "b": "", "c": "@feature:gpu", "d": "@feature:gpu @feature:rebind"},
    "agent-sandbox": {"e": "", "f": ""},
}


def write_project(folder):
    (folder / "features").mkdir(parents=True)
    for api, tags in TAGS.items():
        scenarios = (f"@id:{name} {tags[name]}\nScenario: {name}\nThen {STEP}\n" for name in tags)
        (folder / "features" / f"{api}.feature").write_text(
            f"@api:{api}\nFeature: Mine\n{''.join(scenarios)}"
        )
    (folder / "controller").write_text("#!/bin/sh\n")
    (folder / "controller").chmod(0o755)
    (folder / "my.yaml").write_text(
        f"command: ./controller --data={folder}/data\nfeatures: {{gpu: it has one}}\nfeaturePaths: features\n"
    )
    return Options([folder / "features"], folder / "my.yaml")


def finished(job, outcome):
    result = {**unrun(job.scenario, outcome, f"it is {outcome}"), "startedAt": 1.0}
    if outcome != "failed":
        return Finished(result)
    words = dict.fromkeys(("promise", "expected", "observed"), "")
    result["failure"] = {"kind": "then", "where": STEP, "at": 0, "events": [], "log": [], **words}
    return Finished(result, {"controller.log": f"the log of {job.name}"})


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A plan with known failures would read the whole specification, which takes a second.
    monkeypatch.setattr("sandbox_conformance.runs.plan.nameable_scenarios", lambda *_: [])
    return write_project(tmp_path / "project")


@pytest.fixture
def make_project():
    return write_project


@pytest.fixture
def play():
    def play(options, shard=None, outcomes=None, *, serves=None, trouble="", usual="passed", **changes):
        """Writes the folder `whole`, or `sK`, and returns the exit code. With `trouble`, no job is played."""
        out = Path(f"s{shard[0]}" if shard else "whole")
        plan = RunPlan(dataclasses.replace(options, shard=shard and parse_shard(shard), **changes))
        with contextlib.ExitStack() as stack:
            session = (Mutation if plan.rounds.all_mutants else Certification)(plan, out, stack)
            plan.narrow(serves or plan.apis)
            for job in [] if trouble else plan.jobs:
                outcome = "skipped" if job.skip else (outcomes or {}).get(job.name, usual)
                session.record(job, finished(job, outcome))
            return session.finish(trouble, explains=False)[1]

    return play


@pytest.fixture
def command(capsys):
    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, capsys.readouterr().err

    return run


@pytest.fixture
def read():
    return lambda folder, name="report.json": json.loads(Path(folder, name).read_text())
