"""Upgrades and failover, end to end: what is the controller's fault, and what is the set-up's."""

import json
import signal
from pathlib import Path

import pytest

from sandbox_conformance.engine.in_pod import why_no_namespace_file

NAMESPACE_FILE = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"


def only_entry(shell):
    [entry] = shell.report()["scenarios"]
    return entry


def test_an_old_build_that_does_not_start_is_named_before_any_scenario(shell):
    code, output = shell.run("run", "--only=upgrade-at-rest", "--upgrade-from=false")
    assert (
        code == 3 and "the old build cannot be upgraded from: the controller exited with status 1" in output
    )


def test_a_scenario_that_never_upgrades_says_nothing_of_the_new_build(shell):
    shell.feature("Given a pool with 1 spare\nThen the pool has 1 spare pod", "@feature:upgrade")
    assert shell.run("run", "features")[0] == 3
    assert only_entry(shell)["message"] == "the controller was never switched to the other build"


def test_a_controller_that_takes_no_lease_is_an_error_and_no_failure(shell):
    command = f"{shell.reference} --kubeconfig={{kubeconfig}}"
    shell.write("c.yaml", json.dumps({"command": command, "leaderElection": {}, "timingScale": 0.5}))
    assert shell.run("run", "--config=c.yaml", "--only=failover-killed")[0] == 3
    assert "took no Lease; leaderElection must turn election on" in only_entry(shell)["message"]


def test_a_controller_may_read_its_namespace_as_in_a_pod_and_a_frozen_one_does_not_outlive_the_suite(shell):
    if why := why_no_namespace_file():
        pytest.skip(why)
    shell.write("start.sh", f"exec {shell.reference} ${{ID:+--leader-elect-in=$(cat {NAMESPACE_FILE})}}")
    election = {"env": {"ID": "{replica}"}, "namespaceFrom": "service-account"}
    shell.write("c.yaml", json.dumps({"command": "sh start.sh", "leaderElection": election}))
    shell.feature(
        "Given a pool with 1 spare\nWhen the leader is frozen\nThen the standby takes over",
        "@feature:failover",
    )
    run = shell.start("run", "features", "--config=c.yaml")

    def is_frozen():
        replicas = [pid for pid, command in shell.processes().items() if "--leader-elect-in=conf" in command]
        return any(") T " in Path(f"/proc/{pid}/stat").read_text() for pid in replicas)

    assert shell.wait_for(is_frozen)
    run.send_signal(signal.SIGKILL)
    shell.assert_no_process_left()
