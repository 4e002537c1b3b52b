"""`merge` gives what the whole run would have, or refuses."""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest

from sandbox_conformance.runs.reviewing import Build

MERGE = ("merge", "s2", "s1", "--out", "merged")
KNOWN = "knownFailures: [{scenario: a, step: the cluster has 0 pods, reason: tracked}]\n"


def append(path, text):
    path.write_text(path.read_text() + text)


def timeless(report):
    return {
        key: value for key, value in report.items() if key not in ("startedAt", "seconds", "mergedShards")
    }


def files(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def allure(folder):
    results = (json.loads(path.read_bytes()) for path in Path(folder).glob("allure-results/*-result.json"))
    return {each["historyId"]: each["status"] for each in results}


def test_only_all_shards_together_are_conformant(project, play, command, read):
    options = dataclasses.replace(project, paths=[], api="agent-sandbox")
    assert [play(options, "1/2"), play(options, "2/2"), command(*MERGE)[0]] == [0, 0, 0]
    assert [read(each)["result"] for each in ("s1", "s2", "merged")] == ["partial", "partial", "conformant"]
    support = [{feature["support"] for feature in read(each)["features"]} for each in ("s1", "merged")]
    assert ["supported" in each for each in support] == [False, True]
    assert read("merged")["filtered"] is False


@pytest.mark.parametrize(
    ("config", "how", "result", "code"),
    [
        pytest.param("", {"only": ["a"]}, "partial", 0, id="an empty shard"),
        pytest.param("", {"serves": ["opensandbox"]}, "partial", 0, id="one API served"),
        pytest.param("", {"outcomes": {"c": "failed"}}, "partial", 0, id="unclaimed"),
        pytest.param("claims: [gpu]\n", {"outcomes": {"c": "failed"}}, "nonconformant", 1, id="claimed"),
        pytest.param("", {"outcomes": {"b": "inconclusive"}}, "undecided", 3, id="inconclusive"),
        pytest.param(KNOWN, {"outcomes": {"a": "failed"}}, "nonconformant", 0, id="known failure"),
        pytest.param(KNOWN, {}, "partial", 1, id="known failure passes"),
        pytest.param(
            "", {"repeat": 2, "outcomes": {"b": "failed", "b#2": "failed"}}, "nonconformant", 1, id="repeats"
        ),
    ],
)
def test_the_merged_run_is_the_whole_run(project, play, command, read, config, how, result, code):
    append(project.config, config)
    whole, *_ = (play(project, shard, **how) for shard in (None, "1/2", "2/2"))
    assert (command(*MERGE)[0], whole, read("merged")["result"]) == (code, code, result)
    assert timeless(read("merged")) == timeless(read("whole"))
    assert files("merged/evidence") == files("whole/evidence")
    assert files("merged").keys() >= files("whole").keys()


def test_the_checkouts_may_lie_anywhere(project, make_project, play, command, tmp_path):
    play(project, "1/2")
    play(make_project(tmp_path / "another" / "place"), "2/2", jobs=3)
    assert command(*MERGE) == (0, "")


@pytest.mark.parametrize(("usual", "code"), [("passed", 3), ("failed", 1)])
def test_a_shard_whose_canary_failed_leaves_the_whole_incomplete(project, play, command, read, usual, code):
    play(project, "1/2", trouble="the controller never started")
    play(project, "2/2", serves=["opensandbox"], usual=usual)
    assert command(*MERGE)[0] == code
    report = read("merged")
    assert (report["complete"], report["message"]) == (False, "shard 1 of 2: the controller never started")
    assert [entry["id"] for entry in report["scenarios"]] == list("abcd")
    assert allure("merged") == {"a": "broken", "c": "broken", "run": "broken", "b": usual, "d": usual}


def test_an_interrupt_after_the_last_deciding_scenario_is_still_no_pass(project, play, command, read):
    play(project, "1/2", only=["a"])
    play(project, "2/2", only=["a"], trouble="it was interrupted")
    assert (command(*MERGE)[0], read("merged")["result"]) == (3, "undecided")


def test_a_lone_shard_stands_for_no_whole(project, play, command, read):
    play(project, "1/1")
    assert "only one shard" in Build("base", project).why_not_like(read("s1"))
    assert command("merge", "s1/report.json", "--out", "merged")[0] == 0
    assert Build("base", project).why_not_like(read("merged")) == ""
    for pair in (("s1", "merged"), ("merged", "s1")):
        assert command("compare", *pair) == (2, "s1: it is only shard 1 of 1; merge the shards first\n")


@pytest.fixture
def refusal(command, tmp_path):
    def refusal(*arguments):
        before = files(tmp_path)
        code, error = command(*arguments or MERGE)
        assert (code, files(tmp_path)) == (2, before)
        return error

    return refusal


@pytest.mark.parametrize(
    ("file", "text", "how", "cause"),
    [
        ("my.yaml", "", {"shard": "2/3"}, "number of shards (3 and 2)"),
        ("controller", "# another build\n", {}, "binary"),
        ("my.yaml", "env: {MODE: fast}\n", {}, "settings"),
        ("my.yaml", "load: {rate: 30}\n", {}, "settings"),
        ("my.yaml", "", {"request_delay": 5}, "timing (requestDelay)"),
        ("my.yaml", KNOWN, {}, "known failures"),
        ("my.yaml", "", {"cluster": "kwok"}, "kind of cluster (kwok and embedded)"),
        ("my.yaml", "", {"repeat": 2}, "value of --repeat (2 and 1)"),
        ("my.yaml", "", {"only": ["[a-e]"]}, "selection of scenarios (f)"),
        ("my.yaml", "", {"claim": ["rebind"]}, "claims (opensandbox rebind"),
        ("my.yaml", "", {"serves": ["opensandbox"]}, "APIs that the controller serves (agent-sandbox)"),
        ("features/opensandbox.feature", "And the cluster has 0 pods\n", {}, "text of the scenarios"),
    ],
)
def test_shards_of_different_runs_are_refused(project, play, refusal, file, text, how, cause):
    play(project, "1/2")
    append(project.config.parent / file, text)
    play(project, **{"shard": "2/2", **how})
    assert refusal().startswith(f"s2: it differs from s1 in the {cause}")


def test_anything_but_each_shard_once_is_refused(project, play, command, refusal):
    for shard in (None, "1/2", "2/2"):
        play(project, shard)
    shutil.copytree("s1", "copy")
    command("merge", "s1", "s2", "--out", "both")
    Path("link").symlink_to("s2")
    causes = {
        "s1 --out merged": "s1: it is shard 1 of 2, and shard 2 is missing",
        "s1 s2 copy --out merged": "copy: shard 1 of 2 is given twice, here and as s1",
        "s1 whole --out merged": "whole: it is no shard: it was run without --shard",
        "s1 both --out merged": "both: it is no shard: it is merged already",
        "s1 nowhere --out merged": "nowhere: No such file or directory",
        "s1 s2 --out link": "link: --out is one of the folders to merge; choose another",
    }
    assert {words: refusal("merge", *words.split()).strip() for words in causes} == causes


def test_a_damaged_report_is_refused(project, play, read, refusal):
    play(project, "1/2")
    play(project, "2/2", {"b": "failed"})
    text = Path("s2/report.json").read_text()
    stray = next(entry for entry in read("s1")["scenarios"] if entry["id"] == "a")
    edits = {
        "it has no outcome for b": lambda r: r["scenarios"].pop(1),
        "a is not of its share": lambda r: r["scenarios"].append(stray),
        "its outcomes do not give its result": lambda r: r["scenarios"][1].update(outcome="passed"),
        "b is claimed, and yet does not decide": lambda r: r["scenarios"][1].update(deciding=False),
        "../my.yaml is missing": lambda r: r["scenarios"][1].update(evidence=["../my.yaml"]),
        "more than its 2 shards": lambda r: r["shard"].update(index=3),
        "it lacks its digests": lambda r: r.pop("digests"),
        "in the suite version": lambda r: r.update(suiteVersion="9"),
        "in the cluster's versions (etcd)": lambda r: r["cluster"].update(versions={"etcd": "3"}),
        "in the split of the scenarios (a)": lambda r: (
            r["shard"]["scenarios"][2].update(shard=2),
            r["scenarios"].append(stray),
        ),
    }
    for cause, edit in edits.items():
        edit(report := json.loads(text))
        Path("s2/report.json").write_text(json.dumps(report))
        error = refusal()
        assert error.startswith("s2") and cause in error, error
    Path("s2/report.json").write_text(text[:200])
    assert refusal().startswith("s2/report.json: ")


def test_damaged_files_are_refused(project, play, refusal):
    play(project, "1/2")
    play(project, "2/2", {"b": "failed"})
    Path("s2/allure-results").mkdir()
    Path("s2/allure-results/x-result.json").write_text("{")
    assert refusal().startswith("s2/allure-results/x-result.json: the shard is damaged")
    shutil.copytree("s2/evidence", "s1/evidence")
    assert refusal().startswith("s2: evidence/b/controller.log is in s1 too")
    Path("s2/evidence/b/controller.log").unlink()
    assert refusal() == "s2: the shard is damaged: evidence/b/controller.log is missing\n"
    Path("s2/evidence/b/controller.log").symlink_to(project.config)
    assert "this is a link" in refusal()


def test_a_refused_merge_withdraws_the_last_verdict_but_never_a_shard(project, play, command, refusal):
    play(project, "1/2")
    play(project, "2/2")
    assert command(*MERGE)[0] == 0 and Path("merged/badge.svg").exists()
    assert command("merge", "s1", "--out", "merged")[0] == 2
    assert not Path("merged/report.json").exists() and not Path("merged/badge.svg").exists()
    assert "s2: --out holds shard 2 of 2" in refusal("merge", "s1", "--out", "s2")
