"""--attach, --hold-on-failure and --rbac."""

import shlex
import signal

ROLE = """
kind: ClusterRole
metadata: {name: controller}
rules:
- {apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch, create]}
- {apiGroups: ["*"], resources: [pools, batchsandboxes, batchsandboxes/status], verbs: ["*"]}
"""


def test_attach_waits_for_a_controller_and_certifies_nothing(shell):
    run = shell.start("run", "--only=pool-min", "--attach")
    kubeconfig = shell.read_until(run, "KUBECONFIG=").strip().partition("KUBECONFIG=")[2]
    shell.start(f"--kubeconfig={kubeconfig}", program=shlex.split(shell.reference))
    output = run.communicate(timeout=120)[0]
    report = shell.report()
    assert (run.returncode, report["result"], report["attached"]) == (3, "undecided", True), output
    assert report["scenarios"][0]["outcome"] == "passed"


def test_hold_on_failure_keeps_the_cluster_for_kubectl(shell, binary):
    run = shell.start("run", "--only=grant-warm-pods.1", "--mutant=grants-one-too-many", "--hold-on-failure")
    command = shlex.split(shell.read_until(run, "kubectl --kubeconfig"))
    code, pods = shell.run(*command[1:], "-o=name", f"--cache-dir={shell.temp}", program=[binary("kubectl")])
    assert code == 0
    assert [line[:9] for line in pods.splitlines()] == ["pod/pool-"] * 3
    run.send_signal(signal.SIGINT)
    output = run.communicate(timeout=60)[0]
    assert (run.returncode, shell.report()["complete"]) == (1, True), output


def test_rbac_names_what_is_missing(shell):
    shell.write("role.yaml", ROLE)
    shell.write("c.yaml", "timingScale: 0.3")
    code, output = shell.run("run", "--only=status-pool", "--rbac=role.yaml", "--config=c.yaml")
    assert code == 1
    assert "patch pools.sandbox.opensandbox.io/status" in shell.report()["missingPermissions"]
    assert "roles do not allow it to patch pools.sandbox.opensandbox.io/status" in output
