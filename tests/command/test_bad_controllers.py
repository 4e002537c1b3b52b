"""Controllers that are no controllers are never conformant."""

import sys
from pathlib import Path

import pytest

UNRULY = Path(__file__).parents[2] / "benchmarks" / "unruly_controller.py"
CONNECTS = """
import json, os, ssl, base64, time, urllib.request
config = json.load(open(os.environ["KUBECONFIG"]))
cluster, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
context = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
headers = {"Authorization": "Bearer " + token}
request = urllib.request.Request(cluster["server"] + "/api/v1/pods", headers=headers)
urllib.request.urlopen(request, context=context).read()
print("my token is", token, "and my key is", os.environ.get("KEY"), flush=True)
time.sleep(600)
"""


@pytest.mark.parametrize(
    ("command", "message"),
    [
        pytest.param("sh -c 'sleep 600 & sleep 600'", "sent no request", id="idles"),
        pytest.param("sh -c 'echo unknown flag; exit 4'", "exited with status 4", id="exits"),
        pytest.param(f"{sys.executable} connects.py", "did nothing about a new sandbox", id="only-reads"),
    ],
)
def test_gets_no_judgement(shell, command, message):
    shell.write("connects.py", CONNECTS)
    shell.write("c.yaml", "timingScale: 0.25\nenv: {KEY: hunter22}")
    code, output = shell.run("run", "--config=c.yaml", "--controller", command)
    assert code == 3
    assert message in output
    report = shell.report()
    assert report["result"] == "undecided"
    assert {entry["outcome"] for entry in report["scenarios"]} == {"error"}
    if "connects" in command:
        assert "my token is [redacted] and my key is [redacted]" in report["message"]
    shell.assert_no_process_left()


def test_missing_program_is_bad_usage(shell):
    code, output = shell.run("run", "--controller", "./nowhere --kubeconfig={kubeconfig}")
    assert (code, output) == (2, "--controller: the controller ./nowhere cannot be found\n")


def test_crash_during_a_scenario_is_a_failure(shell):
    shell.feature('When direct sandbox "a" asks for 1 pod\nAnd it crashes\nThen sandbox "a" has 2 pods')
    shell.write(
        "features/steps.py",
        """
        import os, signal
        from sandbox_conformance.authoring import Steps

        @Steps().when("it crashes")
        def crash(world):
            os.kill(world.rig.controller.pid, signal.SIGKILL)
        """,
    )
    code, _ = shell.run("run", "features")
    assert code == 1
    assert shell.report()["scenarios"][0]["failure"]["kind"] == "crash"


def test_the_users_environment_does_not_reach_the_controller(shell, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", "/home/someone/kubeconfig")
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    shell.run("run", "--controller", "sh -c 'env > seen.txt'")
    seen = dict(line.split("=", 1) for line in (shell.folder / "seen.txt").read_text().splitlines())
    assert "KUBERNETES_SERVICE_HOST" not in seen
    assert seen["KUBECONFIG"].startswith(str(shell.temp))
    assert seen["HOME"].startswith(str(shell.temp))


@pytest.mark.parametrize(
    ("habit", "observed"),
    [
        ("floods-log", None),
        ("floods-watches", "the controller has over 256 watches open"),
        ("never-reads-its-watch", "the controller wrote 128 MiB of object versions"),
    ],
)
def test_an_unruly_controller_gets_a_verdict(shell, habit, observed):
    """Each of them also ignores SIGTERM."""
    # Only a flood can end a wait for a second pod before the deadline.
    wanted = "has 2 pods" if observed else "has 1 pod"
    shell.feature(f'When direct sandbox "a" asks for 1 pod\nThen sandbox "a" {wanted}')
    # On a busy machine, hundreds of TLS handshakes take longer than the usual patience.
    shell.write("c.yaml", f"timingScale: {6 if observed else 1}")
    command = f"{sys.executable} {UNRULY} {habit}"
    code, output = shell.run("run", "features", "--config=c.yaml", f"--controller={command}")
    [entry] = shell.report()["scenarios"]
    assert (code, entry.get("failure", {}).get("observed")) == (1 if observed else 0, observed), output
    assert sum(path.stat().st_size for path in shell.folder.glob("conformance-report/**/*")) < 64 * 2**20
    shell.assert_no_process_left()
