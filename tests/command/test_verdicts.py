"""From what a controller does to outcomes, results and exit codes."""

import json
import sys

import pytest

from sandbox_conformance.bundled import ROOT
from sandbox_conformance.runs.mutation import is_catch

BROKEN_STEP = 'sandbox "a" has 2 pods'
FAILS = f'When direct sandbox "a" asks for 1 pod\nThen {BROKEN_STEP}'
PASSES = 'When direct sandbox "a" asks for 1 pod\nThen sandbox "a" has 1 pod'
QUICK = "timingScale: 0.3\n"


def test_a_filtered_pass_is_partial(shell):
    code, output = shell.run("run", "--only=grant-on-scale-up", "--controller", shell.reference)
    report = shell.report()
    assert (code, report["result"]) == (0, "partial"), output
    assert report["implementation"]["digest"].startswith("sha256:")
    assert [step["status"] for step in report["scenarios"][0]["steps"]] == ["passed"] * 6


def test_a_failure_reads_without_a_debugger(shell):
    code, output = shell.run("run", "--only=wait-for-returned-pod", "--mutant=grants-held-pods")
    assert (code, shell.report()["result"]) == (1, "nonconformant")
    for part in (
        "Promise:     A pod never has two holders",
        "is held by the sandboxes a, b",
        "batchsandboxes/b",
        "[controller]",
        "granted pool-",
        "Rerun:       sandbox-conformance run --mutant=grants-held-pods --only=wait-for-returned-pod",
    ):
        assert part in output
    for name in shell.report()["scenarios"][0]["evidence"]:
        assert (shell.folder / "conformance-report" / name).stat().st_size


def test_a_pass_whose_fault_never_fired_is_inconclusive(shell):
    shell.feature(f"Given every write to delete a pod is refused with 500\n{PASSES}")
    code, output = shell.run("run", "features")
    assert (code, shell.report()["result"]) == (3, "undecided")
    assert shell.report()["scenarios"][0]["outcome"] == "inconclusive"
    assert "the fault never fired: every write to delete a pod" in output


def test_an_expectation_must_still_hold_at_rest(shell):
    shell.feature("When a pool is created\n| size | 1 |\nThen the pool has 0 pods")
    shell.write("c.yaml", QUICK)
    assert shell.run("run", "features", "--config=c.yaml")[0] == 1
    assert "create" in shell.report()["scenarios"][0]["failure"]["write"]


def test_never_sees_a_state_that_does_not_last(shell):
    shell.feature(
        """
        Given direct sandbox "a" is ready with 1 pod
        When the pod of sandbox "a" vanishes
        Then sandbox "a" becomes ready without that pod
        And sandbox "a" never holds fewer than 1 pod
        """
    )
    assert shell.run("run", "features")[0] == 1
    assert "never holds fewer" in shell.report()["scenarios"][0]["failure"]["where"]


@pytest.mark.parametrize(("claim", "expected"), [([], 0), (["--claim=rebind"], 1)])
def test_a_feature_decides_only_if_claimed(shell, claim, expected):
    shell.feature(f"{PASSES}\n@id:other @feature:rebind\nScenario: Other\n{FAILS}")
    shell.write("c.yaml", QUICK)
    code, output = shell.run("run", "features", "--config=c.yaml", "--controller", shell.reference, *claim)
    assert code == expected, output
    assert {each["name"]: each["support"] for each in shell.report()["features"]}["rebind"] == "unsupported"


def test_a_core_invariant_fails_core_from_an_unclaimed_feature(shell):
    shell.feature(
        """
        Given a pool with 1 ready pod
        When 2 pooled sandboxes ask for 1 pod each
        Then every sandbox becomes ready with 1 pod
        """,
        tags="@feature:rebind",
    )
    mutant = f"{shell.reference}.mutants grants-held-pods"
    assert shell.run("run", "features", "--controller", mutant)[0] == 1
    assert {each["name"]: each["support"] for each in shell.report()["features"]}["core"] == "unsupported"


@pytest.mark.parametrize(
    ("steps", "where", "expected", "status"),
    [
        (FAILS, f"step: {BROKEN_STEP}", 0, "matches"),
        (FAILS, "invariant: one-holder", 1, "differs"),
        (PASSES, 'step: sandbox "a" has 1 pod', 1, "passes"),
    ],
    ids=["matches", "differs", "passes"],
)
def test_known_failures(shell, steps, where, expected, status):
    shell.feature(steps)
    shell.write("c.yaml", f"{QUICK}knownFailures:\n- scenario: mine\n  reason: tracked\n  {where}")
    code, output = shell.run("run", "features", "--config=c.yaml")
    assert code == expected, output
    assert shell.report()["scenarios"][0]["knownFailure"]["status"] == status
    assert (shell.report()["result"] == "nonconformant") == (steps == FAILS)


def test_repeat_marks_a_flaky_scenario(shell):
    shell.feature("Then the coin shows heads")
    shell.write(
        "features/coin_steps.py",
        """
        from pathlib import Path
        from sandbox_conformance.authoring import Steps

        @Steps().then("the coin shows heads")
        def toss(world):
            first = not Path("tossed").exists()
            Path("tossed").touch()
            assert first, "it shows tails"
        """,
    )
    assert shell.run("run", "features", "--repeat=2", "--jobs=1")[0] == 1
    (entry,) = shell.report()["scenarios"]
    assert (entry["runs"], entry["flaky"], entry["outcome"]) == (["passed", "failed"], True, "failed")
    assert entry["failure"]["observed"] == "it shows tails"


def test_plain_pytest_takes_the_same_options(shell):
    out = shell.folder / "out"
    pytest_there = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", ROOT / "features"]
    code, output = shell.run(
        "--only=pool-min", "--only=pool-grows", "-k=min", f"--out={out}", program=pytest_there
    )
    assert code == 0, output
    assert [(entry["id"], entry["outcome"]) for entry in shell.report("out")["scenarios"]] == [
        ("pool-min", "passed")
    ]


def test_the_plugin_does_nothing_in_an_unrelated_pytest_run(shell):
    shell.write("conftest.py", "def pytest_addoption(parser): parser.addoption('--cluster')")
    shell.write("test_it.py", "def test_it(): pass")
    shell.write("other.feature", "Feature: not ours")
    code, output = shell.run("--cluster=x", program=[sys.executable, "-m", "pytest"])
    assert code == 0
    assert "1 passed" in output
    assert not (shell.folder / "conformance-report").exists()


def test_only_a_failure_at_a_then_or_an_invariant_catches_a_mutant():
    assert is_catch({"failure": {"kind": "then"}})
    assert is_catch({"failure": {"kind": "invariant"}})
    assert not any(is_catch({"failure": {"kind": kind}}) for kind in ("given", "when", "crash"))
    assert not is_catch({"outcome": "inconclusive"})


@pytest.mark.parametrize(
    ("definition", "code", "message"),
    [
        ("async def step(world): assert False", 2, "would never run"),
        ("def step(world): return 'it is broken'", 3, "decides nothing"),
        ("def step(world): world.eventually(lambda state: False)", 3, "a check returned False"),
    ],
    ids=["async", "returns", "boolean"],
)
def test_a_misshapen_step_of_the_users_never_passes(shell, definition, code, message):
    shell.feature("Then all is well")
    head = "from sandbox_conformance.authoring import Steps\n@Steps().then('all is well')\n"
    shell.write("features/steps.py", head + definition)
    result, output = shell.run("run", "features")
    assert result == code
    assert message in output


def test_a_mistyped_name_does_not_pass(shell):
    shell.feature('When direct sandbox "a" asks for 1 pod\nThen sandbox "b" is never deleted')
    code, output = shell.run("run", "features")
    assert code == 3
    assert 'the scenario never made sandbox "b"' in output


def test_a_request_delay_slows_the_controller_but_hides_no_rush_of_retries(shell):
    code, output = shell.run(
        "run", "--request-delay=300", "--only=lag-first-retry", "--mutant=retries-after-5-ms"
    )
    assert code == 1, output
    [log] = shell.folder.glob("conformance-report/evidence/*/requests.jsonl")
    first, *later = (call["at"] for call in map(json.loads, log.read_text().splitlines()))
    assert min(later) - first >= 0.29
