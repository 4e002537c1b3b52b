"""`serve`, with kubectl, the reference controller on its own, and `--cluster existing`."""

import json
import os
import shlex
from pathlib import Path

import pytest
import yaml


@pytest.fixture
def serve(shell, binary):
    kubeconfig = shell.folder / "kubeconfig"

    def kubectl(*arguments, wait=True):
        common = [binary("kubectl"), f"--kubeconfig={kubeconfig}", f"--cache-dir={shell.temp}"]
        if not wait:
            return shell.start(*arguments, program=common)
        code, output = shell.run(*arguments, program=common)
        assert code == 0, output
        return output

    def start(*options, controller=True):
        binary("kubectl")
        shell.start("serve", f"--kubeconfig-out={kubeconfig}", *options)
        assert shell.wait_for(kubeconfig.exists)
        if controller:
            shell.start(f"--kubeconfig={kubeconfig}", program=shlex.split(shell.reference))
        return kubectl

    return start


@pytest.fixture
def upstream():
    if not (folder := os.environ.get("SANDBOX_CONFORMANCE_UPSTREAM")):
        pytest.skip("SANDBOX_CONFORMANCE_UPSTREAM does not name a folder of upstream's test data")
    return Path(folder)


def test_kubectl_applies_gets_patches_watches_and_deletes(shell, serve):
    kubectl = serve()
    shell.write(
        "a.yaml",
        """
        apiVersion: sandbox.opensandbox.io/v1alpha1
        kind: BatchSandbox
        metadata: {name: a}
        spec: {template: {spec: {containers: [{name: main, image: main}]}}}
        """,
    )
    kubectl("apply", "-f", "a.yaml")
    watch = kubectl("get", "pods", "--watch", wait=False)
    shell.read_until(watch, "a-0")
    kubectl("patch", "bsbx", "a", "--type=merge", '--patch={"spec": {"replicas": 2}}')
    shell.read_until(watch, "a-1")
    kubectl("wait", "bsbx/a", "--for=jsonpath={.status.ready}=2")
    kubectl("delete", "-f", "a.yaml", "--cascade=foreground")
    assert kubectl("get", "pods,bsbx", "-o=name") == ""


@pytest.mark.parametrize("crds", ["ours", "upstream's"])
@pytest.mark.parametrize("pool", ["pool", "pool_restart"])
def test_the_reference_serves_upstreams_samples(shell, serve, upstream, crds, pool):
    kubectl = serve(*([] if crds == "ours" else [f"--crds={upstream}/crds/opensandbox"]))
    kubectl("create", "namespace", "opensandbox")
    kubectl("apply", "-f", upstream / f"samples/sandbox_v1alpha1_{pool}.yaml")
    samples = sorted(upstream.glob("samples/*batchsandbox*.yaml"))
    assert len(samples) == 3
    for path in samples:
        sandbox = yaml.safe_load(path.read_text())
        sandbox["spec"]["expireTime"] = "2099-01-01T00:00:00Z"  # the samples' own times have passed
        name = f"bsbx/{sandbox['metadata']['name']}"
        kubectl("apply", "-f", shell.write("sandbox.json", json.dumps(sandbox)))
        kubectl(
            "wait", "-n=opensandbox", name, f"--for=jsonpath={{.status.ready}}={sandbox['spec']['replicas']}"
        )
        kubectl("delete", "-n=opensandbox", name, "--wait=false")
        if pool == "pool":
            kubectl("wait", "-n=opensandbox", name, "--for=delete")
        else:  # `serve` runs no containers, so a restart would take all its retries
            kubectl("delete", "-n=opensandbox", "pods", "--all")
            kubectl("wait", "-n=opensandbox", name, "--for=delete")


def test_existing_cluster(shell, serve, binary):
    binary("kwok")
    kubectl = serve("--cluster=kwok", controller=False)
    context = kubectl("config", "current-context").strip()
    crds = kubectl("get", "crds", "-o=jsonpath={.items[*].metadata.resourceVersion}")
    nodes = kubectl("get", "nodes", "-o=name")
    existing = ["run", "--cluster=existing", "--kubeconfig=kubeconfig", f"--context={context}"]

    code, output = shell.run(*existing, "--only=rebind-deleted-pod", "--only=grant-per-namespace")
    assert code == 0, output
    assert shell.report()["cluster"]["kind"] == "existing"
    assert kubectl("get", "crds", "-o=jsonpath={.items[*].metadata.resourceVersion}") == crds
    assert kubectl("get", "nodes", "-o=name") == nodes
    assert kubectl("get", "pods,pools,bsbx", "-A", "-o=name") == ""

    shell.start("--kubeconfig=kubeconfig", program=shlex.split(shell.reference))
    code, output = shell.run(*existing, "--only=pool-min", "--controller=sleep 600")
    assert code == 3
    assert "stop the controller that is installed there" in output
