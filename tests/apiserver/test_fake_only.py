"""Where the fake differs on purpose, and what would disturb a shared real server."""

import asyncio
import shutil
import subprocess

import pytest

from sandbox_conformance.apiserver import UNSUPPORTED_HEADER, ApiServer, watching
from sandbox_conformance.kube.listener import listen
from sandbox_conformance.kube.transport import JSON_PATCH, ApiError

DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


def test_what_is_left_out_is_refused_loudly(fake):
    for response in (
        fake.send("PATCH", "pods/a", {}, "application/apply-patch+yaml"),
        fake.send("GET", "pods", novelty="1"),
        fake.send("GET", "pods/a/log"),
        fake.send("GET", "/apis/apps/v1/deployments"),
        fake.send("GET", "/api/v1/watch/pods"),
        fake.send("GET", "/apis/example.com/v1/watch/widgets"),
    ):
        assert not response.ok
        assert (
            f"support {response.headers[UNSUPPORTED_HEADER]}; use --cluster kwok"
            in response.json()["message"]
        )


def test_a_refused_crd_raises():
    with pytest.raises(ApiError, match=r"spec\.scope"):
        ApiServer([{"metadata": {"name": "a.example.com"}}])


def test_a_malformed_schema_is_not_blamed_on_the_client(fake):
    path = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties"
    fake.ok(
        "PATCH", f"{DEFINITIONS}/widgets.example.com", [{"op": "add", "path": path, "value": 5}], JSON_PATCH
    )
    assert (
        "malformed" in fake.send("POST", "widgets", fake.manifest("widgets", "a")).headers[UNSUPPORTED_HEADER]
    )


def test_a_quiet_watch_gets_bookmarks(fake, monkeypatch):
    monkeypatch.setattr(watching, "BOOKMARK_SECONDS", 0.01)
    latest = fake.create("widgets", "a")["metadata"]["resourceVersion"]
    [(type_, bookmark)] = fake.events("pods", 1, allowWatchBookmarks="true")
    assert (type_, bookmark["metadata"]) == ("BOOKMARK", {"resourceVersion": latest})


def test_a_compacted_version_is_gone(fake):
    fake.create("pods", "a")
    fake.transport.compact()
    assert [(type_, status["code"]) for type_, status in fake.events("pods", resourceVersion="1")] == [
        ("ERROR", 410)
    ]


def test_closing_ends_a_waiting_watch(fake):
    async def read_while_closing(stream):
        asyncio.get_running_loop().call_soon(fake.transport.close)
        return [line async for line in stream]

    assert fake.run(read_while_closing(fake.send("GET", "pods", watch="true").stream)) == []


def test_a_deleted_crd_takes_its_objects_and_can_come_back(fake):
    crd = fake.ok("GET", f"{DEFINITIONS}/widgets.example.com")
    fake.create("widgets", "a")
    fake.ok("DELETE", f"{DEFINITIONS}/widgets.example.com")
    assert fake.send("GET", "widgets").status == 404
    fake.ok("POST", DEFINITIONS, {**crd, "metadata": {"name": "widgets.example.com"}})
    assert fake.ok("GET", "widgets")["items"] == []


def test_a_namespace_goes_once_it_is_empty(fake):
    path = f"/api/v1/namespaces/{fake.namespace}"
    fake.create("pods", "a", finalizers=["example.com/hold"])
    assert fake.ok("DELETE", path)["status"]["phase"] == "Terminating"
    assert fake.send("POST", "pods", fake.manifest("pods", "b")).status == 403
    fake.ok("PATCH", "pods/a", {"metadata": {"finalizers": None}})
    assert fake.send("GET", path).status == 404


@pytest.mark.skipif(not shutil.which("kubectl"), reason="kubectl is not on PATH")
def test_kubectl(fake, tmp_path):
    command = ["kubectl", f"--kubeconfig={tmp_path / 'config'}", f"--cache-dir={tmp_path}"]
    manifests = """
apiVersion: v1
kind: Pod
metadata: {name: a}
spec: {containers: [{name: main, image: "busybox:%d"}]}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {replicas: %d}}
"""

    def kubectl(line, stdin=None):
        done = subprocess.run(
            [*command, *line.split()], input=stdin, capture_output=True, text=True, timeout=30
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.split()

    def use():
        assert kubectl("apply -f -", manifests % (1, 1))[1::2] == ["created"] * 2
        assert kubectl("apply -f -", manifests % (2, 2))[1::2] == ["configured"] * 2
        with subprocess.Popen([*command, "get", "widgets", "-w"], stdout=subprocess.PIPE, text=True) as watch:
            try:
                assert [watch.stdout.readline().split() for _ in range(2)] == [["NAME", "WANTED"], ["a", "2"]]
                kubectl('patch widget a --type=merge -p {"spec":{"replicas":3}}')
                assert watch.stdout.readline().split() == ["a", "3"]
            finally:
                watch.kill()
        kubectl("create configmap a --from-literal=sent=as-protobuf")
        kubectl("delete pod/a widget/a")
        assert kubectl("get pods,widgets,configmaps -o name") == ["configmap/a"]

    async def serve():
        async with listen(fake.transport) as endpoint:
            endpoint.write_kubeconfig(tmp_path / "config")
            await asyncio.to_thread(use)

    fake.run(serve())
