import asyncio
import contextlib
import os
import subprocess
import sys
import time

import pytest

from sandbox_conformance import cluster
from sandbox_conformance.cluster.binaries import PROGRAMS
from sandbox_conformance.cluster.waiting import poll
from sandbox_conformance.kube.resources import PODS
from sandbox_conformance.kube.transport import ApiError


@pytest.fixture(scope="session")
def real_binaries():
    if missing := [name for name in PROGRAMS if not cluster.find_binary(name)]:
        stop = pytest.fail if os.environ.get("SANDBOX_CONFORMANCE_REQUIRE_REAL") == "1" else pytest.skip
        stop(f"{', '.join(missing)} not found; run `sandbox-conformance setup`")


@pytest.fixture(scope="session")
def make_crd():
    def make(kind="Widget"):
        plural = f"{kind.lower()}s"
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        return {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.example.com"},
            "spec": {
                "group": "example.com",
                "scope": "Namespaced",
                "names": {"plural": plural, "kind": kind},
                "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
            },
        }

    return make


@pytest.fixture(scope="session")
def start_serve(make_crd):
    """Runs `serve` as a process of its own, and waits for its kubeconfig."""

    @contextlib.contextmanager
    def start(kind, path):
        call = f"serve({kind!r}, [{make_crd()!r}], Path({str(path)!r}))"
        program = f"from pathlib import Path; from sandbox_conformance.cluster import serve; {call}"
        stale = path.read_bytes() if path.exists() else None
        env = {**os.environ, "TMPDIR": str(path.parent)}
        with subprocess.Popen([sys.executable, "-c", program], env=env) as process:
            try:
                while _content(path) in (None, stale):
                    assert process.poll() is None, "serve ended before it was ready"
                    time.sleep(0.02)
                yield process
            finally:
                process.terminate()

    return start


def _content(path):
    with contextlib.suppress(FileNotFoundError):
        return path.read_bytes()


@pytest.fixture(scope="package")
def served_kwok(real_binaries, start_serve, tmp_path_factory):
    """The kubeconfig of one real control plane, which most tests here share."""
    path = tmp_path_factory.mktemp("kwok") / "kubeconfig"
    with start_serve("kwok", path):
        yield path


@pytest.fixture
def kwok(served_kwok):
    return cluster.ClusterInfo("kwok", {}, str(served_kwok), "sandbox-conformance")


@pytest.fixture(params=["embedded", "kwok"])
def info(request):
    return cluster.ClusterInfo("embedded") if request.param == "embedded" else request.getfixturevalue("kwok")


class Pods:
    """Plays the controller's part, for the pods of one namespace."""

    def __init__(self, client, namespace):
        self.client = client
        self.namespace = namespace

    async def create(self, name="p", labels=None, **spec):
        spec = {
            "schedulerName": cluster.SCHEDULER_NAME,
            "containers": [{"name": "main", "image": "i"}],
            **spec,
        }
        pod = {"metadata": {"name": name, "labels": labels or {}}, "spec": spec}
        return await self.client.create(PODS, self.namespace, pod)

    async def delete(self, name="p", **options):
        return await self.client.delete(PODS, self.namespace, name, **options)

    async def get(self, name="p"):
        try:
            return await self.client.get(PODS, self.namespace, name)
        except ApiError as error:
            assert error.code == 404
            return None

    async def all(self):
        return (await self.client.list(PODS, self.namespace))["items"]

    async def until(self, holds, name="p"):
        async def done():
            return holds(await self.get(name))

        await poll(done, f"pod {name} is not as expected", seconds=20)
        return await self.get(name)


@pytest.fixture(scope="session")
def pods_in():
    return Pods


@pytest.fixture(scope="session")
def at_rest():
    async def wait(site):
        async def idle():
            return not site.pods.busy

        await site.pods.catch_up()
        await poll(idle, "pods are still due", seconds=20)

    return wait


@pytest.fixture
def run_on(make_crd):
    """Runs `story(site, pods)` on a new site, in which no background task may fail."""

    def run(info, story):
        async def main():
            async with cluster.open_site(info, [make_crd()]) as site:
                result = await story(site, Pods(site.client, site.namespaces[0]))
                assert site.pods.failure is None
                return result

        return asyncio.run(main())

    return run


@pytest.fixture
def on_each_cluster(info, run_on):
    """A decorator that runs its story at once."""
    return lambda story: run_on(info, story)
