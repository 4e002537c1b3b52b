"""Correct controllers of other shapes pass, and the fake's limits are not their fault."""

import sys
from pathlib import Path

import pytest
import yaml

from sandbox_conformance.apis import ADAPTERS
from sandbox_conformance.cluster import load_crds

OVER_WEBSOCKET = Path(__file__).with_name("websocket_controller.py")
# controller-runtime finds each kind in discovery before it first asks for it.
LOOKS_UP = """
import sys
from sandbox_conformance.bundled.reference_controller import main
from sandbox_conformance.bundled.reference_controller.runtime import api, errors, objects

create, lists = api.Api.create, sys.argv.pop(1) == "and-lists"
BUDGETS = objects.Resource("policy/v1", "poddisruptionbudgets", "PodDisruptionBudget")

async def create_after_looking(self, resource, body):
    if resource.plural == "pods":
        if not await self.serves([BUDGETS]):
            raise errors.ApiError(None, "the cluster has no disruption budgets")
        if lists:
            await self.list(BUDGETS)
    return await create(self, resource, body)

api.Api.create = create_after_looking
main.main()
"""


def run(shell, command, *options):
    code, output = shell.run("run", "--api=opensandbox", f"--controller={sys.executable} {command}", *options)
    return code, output, [entry["outcome"] for entry in shell.report()["scenarios"]]


@pytest.mark.parametrize("cluster", ["embedded", "kwok"])
def test_one_that_looks_a_kind_up_in_discovery(shell, binary, cluster):
    if cluster == "kwok":
        binary("kube-apiserver")
    shell.write("looks.py", LOOKS_UP)
    code, output, outcomes = run(
        shell, "looks.py only", "--only=direct-pod-per-replica", f"--cluster={cluster}"
    )
    assert (code, outcomes) == (0, ["passed"]), output


def test_one_that_needs_a_kind_which_the_fake_lacks_gets_no_judgement(shell):
    shell.write("looks.py", LOOKS_UP)
    code, output, outcomes = run(shell, "looks.py and-lists", "--only=direct-pod-per-replica")
    assert (code, outcomes) == (3, ["error"]), output
    assert "does not support poddisruptionbudgets.policy; use --cluster kwok" in output


def test_one_that_watches_over_websocket(shell):
    code, output, outcomes = run(shell, OVER_WEBSOCKET, "--only=direct-pod-recreated")
    assert (code, outcomes) == (0, ["passed"]), output


def test_what_the_run_cannot_honour_in_a_crd_is_said_once_at_its_start(shell):
    crds = load_crds(ADAPTERS["opensandbox"].fixtures / "crds")
    spec = next(crd["spec"] for crd in crds if crd["spec"]["names"]["kind"] == "Pool")
    [version] = spec["versions"]
    spec["versions"] = [version, {**version, "name": "v0", "storage": False}]
    spec["conversion"] = {"strategy": "Webhook"}
    version["schema"]["openAPIV3Schema"]["x-kubernetes-validations"] = [{"rule": "isURL(self.kind)"}]
    shell.write("crds.yaml", yaml.safe_dump_all(crds))
    code, output = shell.run("run", "--api=opensandbox", "--crds=crds.yaml", "--controller=false")
    assert code == 3, output
    for words in ("pools.sandbox.opensandbox.io at v0", "at the root: isURL(self.kind)", "--cluster kwok"):
        assert output.count(words) == 1
        assert output.index(words) < output.index("exited with status 1")
