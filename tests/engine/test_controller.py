"""What the controller's process is served, and when it counts as dead."""

import contextlib
import json
import os
import ssl
import sys
import time
import urllib.error
import urllib.request

import pytest

from sandbox_conformance.apiserver import ApiServer
from sandbox_conformance.engine.controller import Command, Controller
from sandbox_conformance.engine.loop import Loop
from sandbox_conformance.kube.listener import listen


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def endpoint(stack):
    return stack.enter_context(contextlib.closing(Loop(60))).enter(stack, listen(ApiServer()))


@pytest.fixture
def start(stack, endpoint, tmp_path):
    def start(script):
        controller = Controller(Command(["sh", "-c", script], cwd=tmp_path), endpoint, tmp_path, "default")
        stack.callback(controller.stop)
        controller.start()
        return controller

    os.mkfifo(tmp_path / "go")
    return start


def get(endpoint, kubeconfig, query=""):
    token = json.loads(kubeconfig.read_text())["users"][0]["user"]["token"]
    request = urllib.request.Request(
        f"{endpoint.url}/api/v1/pods{query}", headers={"Authorization": f"Bearer {token}"}
    )
    tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cadata=endpoint.ca_pem.decode()))
    return urllib.request.build_opener(urllib.request.ProxyHandler({}), tls).open(request, timeout=60)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return value


@pytest.mark.parametrize("ending", [Controller.kill, Controller.stop, Controller.dismiss])
def test_a_survivor_is_served_nothing(endpoint, start, ending):
    """The test stands in for a process out of our reach, such as one in a container."""
    controller = start("sleep 120")
    old = controller.kubeconfig
    with get(endpoint, old, "?watch=true") as watch:
        ending(controller)
        with contextlib.suppress(ConnectionError):
            assert watch.readline() == b""
    controller.start()
    with pytest.raises(urllib.error.HTTPError, match="401") as refusal:
        get(endpoint, old)
    refusal.value.close()
    with get(endpoint, controller.kubeconfig) as reply:
        assert reply.status == 200


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
def test_a_launcher_may_exit_and_leave_the_controller_running(start, tmp_path):
    controller = start("(read _ < go; exit 5) &")
    assert controller._process.wait() == 0
    controller.note_started()
    assert controller.death() is None
    (tmp_path / "go").write_text("\n")
    assert wait_for(controller.death) == "exited with status 5"


def test_a_helper_that_lives_on_hides_no_exit(start, tmp_path):
    controller = start("sleep 120 & read _ < go")
    controller.note_started()
    (tmp_path / "go").write_text("\n")
    assert wait_for(controller.death) == "exited with status 0"


@pytest.mark.parametrize("wrapper", ["exec sh own.sh", "sh own.sh; true"])
def test_a_dismissed_controller_may_save_its_counters(start, tmp_path, wrapper):
    (tmp_path / "own.sh").write_text(
        "trap 'echo bye; sleep 0.1; touch saved; exit' TERM; echo up; sleep 120 & wait"
    )
    controller = start(wrapper)
    assert wait_for(controller.log)
    controller.dismiss()
    assert (tmp_path / "saved").exists()
    assert (controller.death(), controller.log()) == (None, "up\n")
