"""`api` runs a test twice, with the same assertions: on the fake server and on a real kube-apiserver."""

import asyncio
import contextlib
import os
import secrets
import ssl
import time
from pathlib import Path

import aiohttp
import orjson
import pytest

from sandbox_conformance.apiserver import ApiServer
from sandbox_conformance.cluster import connect, load_crds, provision
from sandbox_conformance.cluster.kubeconfig import read_kubeconfig
from sandbox_conformance.errors import SuiteError
from sandbox_conformance.kube.listener import listen
from sandbox_conformance.kube.remote import Server
from sandbox_conformance.kube.transport import JSON, MERGE_PATCH, Request

PATIENCE_SECONDS = 20
CRDS = [crd for name in ("widgets", "gadgets") for crd in load_crds(Path(__file__).with_name(f"{name}.yaml"))]
ROOTS = {
    "widgets": "/apis/example.com/v1",
    "gadgets": "/apis/example.com/v1",
    "jobs": "/apis/batch/v1",
    "leases": "/apis/coordination.k8s.io/v1",
    "networkpolicies": "/apis/networking.k8s.io/v1",
}
BODIES = {
    "widgets": {"apiVersion": "example.com/v1", "kind": "Widget", "spec": {}},
    "gadgets": {"apiVersion": "example.com/v1", "kind": "Gadget", "spec": {}},
    "pods": {"spec": {"containers": [{"name": "main", "image": "busybox:1"}]}},
}


class Api:
    """Blocking calls in a namespace of their own. A path such as `pods/a` is relative to it."""

    def __init__(self, runner, transport, namespace, address=None):
        self.run = runner.run
        self.address = address
        self.transport = transport
        self.namespace = namespace
        assert self.send("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}}).ok

    def path(self, path):
        if path.startswith("/"):
            return path
        return f"{ROOTS.get(path.partition('/')[0], '/api/v1')}/namespaces/{self.namespace}/{path}"

    def send(self, method, path, body=None, content_type=None, accept=JSON, **query):
        path = self.path(path)
        data = body if isinstance(body, bytes) else b"" if body is None else orjson.dumps(body)
        content_type = content_type or (MERGE_PATCH if method == "PATCH" else JSON)
        return self.run(self.transport.send(Request(method, path, query, data, content_type, accept)))

    def ok(self, *arguments, **query):
        response = self.send(*arguments, **query)
        assert response.ok, response.body
        return response.json()

    def manifest(self, plural, name, spec=None, **metadata):
        body = {**BODIES.get(plural, {}), "metadata": {"name": name, **metadata}}
        return {**body, "spec": body.get("spec", {}) | spec} if spec else body

    def create(self, plural, name, spec=None, **metadata):
        return self.ok("POST", plural, self.manifest(plural, name, spec, **metadata))

    def events(self, plural, count=None, until=None, **query):
        """The first `count` events, or those before the first for the object named `until`."""

        async def read(stream):
            seen = []
            async with asyncio.timeout(PATIENCE_SECONDS), contextlib.aclosing(stream):
                async for line in stream:
                    event = orjson.loads(line)
                    if until and event["object"]["metadata"].get("name") == until:
                        break
                    seen.append((event["type"], event["object"]))
                    if len(seen) == count:
                        break
            return seen

        return self.run(read(self.send("GET", plural, watch="true", **query).stream))

    @contextlib.contextmanager
    def socket(self, plural, origin="https://127.0.0.1", **query):
        """A watch over WebSocket: at the server's own address if it has one, or else through the listener."""

        async def connect():
            if not (address := self.address):
                endpoint = await stack.enter_async_context(listen(self.transport))
                tls = ssl.create_default_context(cadata=endpoint.ca_pem.decode())
                address = Server(endpoint.url, tls, token=endpoint.token)
            session = await stack.enter_async_context(aiohttp.ClientSession())
            return await session.ws_connect(
                address.url + self.path(plural),
                params={"watch": "true", **query},
                headers={"Authorization": f"Bearer {address.token}"},
                origin=origin,
                ssl=address.tls,
                autoping=False,
                timeout=aiohttp.ClientWSTimeout(ws_receive=PATIENCE_SECONDS, ws_close=1),
            )

        stack = contextlib.AsyncExitStack()
        try:
            yield self.run(asyncio.wait_for(connect(), PATIENCE_SECONDS))
        finally:
            self.run(stack.aclose())

    def wait_for(self, path, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition(response := self.send("GET", path)):
            assert time.monotonic() < deadline, response.body
            time.sleep(0.02)

    def wait_until_gone(self, path):
        self.wait_for(path, lambda response: response.status == 404)


@pytest.fixture(scope="session")
def runner():
    with asyncio.Runner() as runner:
        yield runner


@pytest.fixture(scope="session")
def real_server(runner):
    with contextlib.ExitStack() as stack:
        try:
            info = stack.enter_context(provision("kwok", CRDS))
        except SuiteError as error:
            if os.environ.get("SANDBOX_CONFORMANCE_REQUIRE_REAL") == "1":
                raise
            pytest.skip(f"no real control plane: {error}")
        connection = contextlib.AsyncExitStack()
        stack.callback(lambda: runner.run(connection.aclose()))
        transport = runner.run(connection.enter_async_context(connect(info, CRDS)))
        yield transport, read_kubeconfig(Path(info.kubeconfig), info.context)


@pytest.fixture
def crds():
    return CRDS


@pytest.fixture
def namespace():
    return f"test-{secrets.token_hex(4)}"


@pytest.fixture
def fake(runner, namespace):
    with contextlib.closing(ApiServer(CRDS)) as server:
        yield Api(runner, server, namespace)


@pytest.fixture
def real(runner, real_server, namespace):
    transport, address = real_server
    return Api(runner, transport, namespace, address)


@pytest.fixture(params=["fake", "real"])
def api(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def upstream():
    if not (folder := os.environ.get("SANDBOX_CONFORMANCE_UPSTREAM")):
        pytest.skip("SANDBOX_CONFORMANCE_UPSTREAM does not name a folder of upstream's test data")
    return Path(folder)
