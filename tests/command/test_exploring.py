"""`explore`, end to end."""

import json
import os
import signal
from pathlib import Path

import pytest

BUG = "--mutant=ignores-eviction"


def record(shell):
    return json.loads((shell.folder / "conformance-findings" / "explore.json").read_text())


def test_a_finding_is_shrunk_to_a_scenario_that_only_the_bug_fails(shell):
    shell.write("quick.yaml", "timingScale: 0.3")
    code, output = shell.run(
        "explore", BUG, "--only=workload-pool", "--kind=faults", "--config=quick.yaml", "--jobs=8"
    )
    assert code == 1, output
    [finding] = record(shell)["findings"]
    assert finding["moves"] == ["a pool is created", "any idle pod is changed"]
    assert (finding["symptom"], finding["shrunk"], finding["features"]) == ("idle-pods-fit", True, [])
    assert (finding["failures"], finding["plays"], finding["intermittent"]) == (5, 5, False)
    released = json.loads((Path(__file__).parents[1] / "explore" / "format-1.json").read_text())
    assert released.keys() <= record(shell).keys()
    saved = f"conformance-findings/{finding['file']}"
    assert f"Rerun:       sandbox-conformance run {saved}" in output
    assert shell.run("run", saved, BUG, "--config=quick.yaml")[0] == 1
    assert shell.run("run", saved, "--config=quick.yaml")[0] == 0


@pytest.mark.parametrize(
    ("ending", "symptom", "options"),
    [
        (
            "ctrl-c",
            "foreign-finalizer",
            "grant-replaces-finalizers --kind=metadata --only=workload-brief-label",
        ),
        ("SIGKILL", "idle-pods-fit", "ignores-eviction --kind=faults --only=workload-pool"),
    ],
    ids=["ctrl-c", "SIGKILL"],
)
def test_an_interrupted_exploration_keeps_its_findings(shell, ending, symptom, options):
    options = f"--mutant={options} --jobs=4 --seed=1".split()
    shell.write("quick.yaml", "timingScale: 0.3")
    process = shell.start("explore", *options, "--config=quick.yaml", start_new_session=True)
    shell.read_until(process, f"found: {symptom}")
    os.killpg(process.pid, signal.SIGINT) if ending == "ctrl-c" else process.kill()
    output = process.communicate(timeout=60)[0]
    assert shell.run("lint", "conformance-findings/findings")[0] == 0
    assert list(shell.folder.glob(f"conformance-findings/evidence/explore-{symptom}-*/history.jsonl"))
    shell.assert_no_process_left()
    if ending == "ctrl-c":
        assert (process.returncode, record(shell)["complete"]) == (1, False), output
        assert "Traceback" not in output
        assert not list(shell.temp.iterdir())


def test_a_controller_that_exits_gets_no_judgement(shell):
    code, output = shell.run("explore", "--controller=sh -c 'exit 4'")
    assert code == 3
    assert "exited with status 4" in output


def test_the_old_build_is_tried_only_for_a_sweep_of_upgrades(shell):
    options = ("explore", "--api=opensandbox", "--upgrade-from=false", "--budget=1", "--jobs=1")
    code, output = shell.run(*options, "--kind=upgrades")
    assert code == 3 and "the old build cannot be upgraded from" in output
    assert "Exploring opensandbox" in shell.run(*options, "--kind=faults")[1]
