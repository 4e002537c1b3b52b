"""A kill ends the controller however it was started, and what a restart does is the controller's doing."""

import json
import sys

import pytest

RESTART = """
Given direct sandbox "a" is ready with 1 pod
When the controller restarts
And direct sandbox "b" asks for 1 pod
Then sandbox "b" becomes ready with 1 pod
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
@pytest.mark.parametrize("wrapper", ["exec timeout 600 {}", "setsid {} &"], ids=["timeout", "detached"])
def test_a_wrapper_hides_no_restart_bug(shell, wrapper):
    mutant = f"{shell.reference}.mutants forgets-grants-on-restart --kubeconfig=$KUBECONFIG"
    shell.write("start.sh", wrapper.format(mutant))
    code, output = shell.run("run", "--only=restart-keeps-grants", "--controller=sh start.sh")
    assert code == 1, output
    assert shell.report()["scenarios"][0]["failure"]["where"] == "one-holder"
    assert not shell.processes()


@pytest.mark.parametrize(
    ("again", "observed"),
    [
        ("exit 9", "the controller exited with status 9 when it was started again"),
        ("sleep 600", "the controller sent no request in 6 s when it was started again"),
    ],
    ids=["crashes", "hangs"],
)
def test_a_controller_that_does_not_come_up_again_fails(shell, again, observed):
    shell.feature(RESTART)
    shell.write("c.yaml", "timingScale: 0.5")
    start = f"exec {shell.reference} --kubeconfig=$KUBECONFIG"
    shell.write("start.sh", f'mkdir "$HOME/lock" || {{ echo stale lock; {again}; }}\n{start}')
    code, output = shell.run("run", "features", "--config=c.yaml", "--controller=sh start.sh")
    assert code == 1, output
    failure = shell.report()["scenarios"][0]["failure"]
    assert (failure["kind"], failure["observed"]) == ("crash", observed)
    assert failure["log"][-1] == "stale lock"


def test_each_start_has_a_token_and_a_kubeconfig_of_its_own(shell):
    shell.feature(RESTART)
    start = f"exec {shell.reference} --kubeconfig=$KUBECONFIG"
    shell.write("start.sh", f'cp "$KUBECONFIG" "seen-$(basename "$KUBECONFIG")"\n{start}')
    code, output = shell.run("run", "features", "--controller=sh start.sh")
    assert code == 0, output
    first, second = (json.loads(path.read_text()) for path in shell.folder.glob("seen-*"))
    assert first["clusters"] == second["clusters"]
    assert first["users"] != second["users"]
