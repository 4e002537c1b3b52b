"""How the jobs are dealt out."""

import collections
import dataclasses
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sandbox_conformance.engine.scenario import Scenario
from sandbox_conformance.runs.deploying import MACHINE_LACKS
from sandbox_conformance.runs.jobs import Job
from sandbox_conformance.runs.shards import Shard
from sandbox_conformance.runs.shares import Share


def job(name, api="opensandbox", slow=False, **more):
    return Job(Scenario(name, api, ("core",), name, "", (), Path(name), slow=slow), None, **more)


def deal(jobs, count):
    shares = (Share(Shard(index, count), jobs) for index in range(1, count + 1))
    return [sorted(each.name for each in share.among(jobs)) for share in shares]


@pytest.mark.parametrize("count", [1, 3, 50])
def test_each_job_falls_to_one_shard_in_whatever_order_they_come(count):
    jobs = [job(f"s{n}", f"api{n % 2}", slow=n % 7 == 0, skip="no" * (n % 5 == 0)) for n in range(30)]
    shares = deal(jobs, count)
    assert sorted(name for share in shares for name in share) == sorted(each.name for each in jobs)
    assert deal(jobs[::-1], count) == shares


def test_a_slow_scenario_weighs_several_and_a_skipped_one_nothing():
    jobs = [job("slow", slow=True), *map(job, "abc"), job("skipped", slow=True, skip="no old build")]
    assert deal(jobs, 2) == [["slow"], ["a", "b", "c", "skipped"]]


def test_a_skip_that_one_machine_causes_does_not_change_the_split():
    jobs = list(map(job, "abcd"))
    assert deal([job("a", skip=f"{MACHINE_LACKS} (none here)"), *jobs[1:]], 2) == deal(jobs, 2)


def test_each_api_is_balanced_by_itself_and_small_ones_still_spread():
    jobs = [job("a", "one"), job("b", "two"), job("c", "one"), job("d", "two")]
    assert deal(jobs, 2) == [["a", "b"], ["c", "d"]]
    assert deal(jobs, 4) == [["a"], ["c"], ["b"], ["d"]]


def test_repetitions_stay_together_and_mutants_do_not():
    assert deal([job(name, repetition=n) for name in "ab" for n in (1, 2)], 2) == [["a", "a#2"], ["b", "b#2"]]
    assert deal([job("a", mutant=name) for name in "xy"], 2) == [["a[x]"], ["a[y]"]]


@pytest.mark.parametrize(
    ("name", "text"),
    [("mutants", "0/2"), ("explore", "3/2"), *(("run", each) for each in ("1/0", "2", "a/b", "1/2/3", ""))],
)
def test_a_bad_shard_is_bad_usage(project, command, capsys, name, text):
    with pytest.raises(SystemExit, match="2"):
        command(name, f"--shard={text}")
    assert "is not K/N with K from 1 to N" in capsys.readouterr().err


def test_pytest_shares_out_what_its_filters_leave_under_any_hash_seed(project):
    def collect(index):
        options = [
            f"--config={project.config}",
            f"--shard={index}/2",
            "-m",
            "not core",
            "--collect-only",
            "-q",
        ]
        argv = [sys.executable, "-m", "pytest", "-p", "sandbox_conformance.plugin", "project", *options]
        env = {**os.environ, "PYTHONHASHSEED": str(index)}
        return subprocess.Popen(argv, env=env, stdout=subprocess.PIPE, text=True)

    outputs = [process.communicate()[0] for process in [collect(1), collect(2)]]
    ids = [[line.partition("::")[2] for line in each.splitlines() if "::" in line] for each in outputs]
    assert ids == [["c"], ["d"]]


def test_shards_of_mutants_hold_every_pair_once_and_each_checks_the_naming(project, play, read, command):
    with project.config.open("w") as config:
        config.write("api: agent-sandbox\nfeatures: {gpu: it has one}\nfeaturePaths: features\n")
    options = dataclasses.replace(project, paths=[], all_mutants=True, listed_pairs=True)
    for shard in (None, "1/2", "2/2"):
        assert play(options, shard, usual="failed") == 1
    whole, *shards = (read(folder, "mutants.json") for folder in ("whole", "s1", "s2"))

    def pairs(*reports):
        return collections.Counter((p["mutant"], p["scenario"]) for each in reports for p in each["pairs"])

    assert pairs(*shards) == pairs(whole) != pairs(shards[0])
    for index, shard in enumerate(shards, 1):
        assert shard["shard"] == {"index": index, "count": 2}
        assert "no mutant names e" in shard["gaps"]
        assert set(shard["gaps"]) <= set(whole["gaps"])
    code, error = command("merge", "s1", "s2", "--out", "merged")
    assert (code, error.partition(",")[0]) == (2, "s1: `mutants` wrote this")
