"""The HTTP transport and its credentials, against small servers on loopback."""

import asyncio
import base64
import contextlib
import json
import ssl
import sys

import pytest
import trustme

from sandbox_conformance.cluster.kubeconfig import read_kubeconfig
from sandbox_conformance.errors import UsageError
from sandbox_conformance.kube.remote import Server, dial
from sandbox_conformance.kube.transport import Request

WATCH = Request("GET", "/api/v1/pods", {"watch": "true"})
STREAM = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
EMPTY = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"


def chunked(*chunks):
    return STREAM + b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)


@contextlib.asynccontextmanager
async def replying(reply, *, hang_up=True, tls=None):
    """Yields the server's URL, and a future for the request's head that is set when the connection ends."""
    ended = asyncio.get_running_loop().create_future()

    async def handle(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        writer.write(reply)
        await (writer.drain() if hang_up else reader.read())
        writer.close()
        if not ended.done():
            ended.set_result(head.decode())

    async with await asyncio.start_server(handle, "127.0.0.1", 0, ssl=tls) as server:
        yield f"{'https' if tls else 'http'}://127.0.0.1:{server.sockets[0].getsockname()[1]}", ended


def exchange(reply, request=WATCH):
    async def main():
        async with replying(reply) as (url, head), dial(Server(url)) as transport:
            response = await transport.send(request)
            return response, response.stream and [line async for line in response.stream], await head

    return asyncio.run(main())


def test_a_watch_gives_whole_lines_of_any_length():
    long = b"x" * 3_000_000
    _, lines, _ = exchange(chunked(b"a\nb", b"c\n" + long, b"\nd\n", b""))
    assert lines == [b"a\n", b"bc\n", long + b"\n", b"d\n"]


@pytest.mark.parametrize(
    "reply", [b"", chunked(b"a\n"), chunked(b"a", b"")], ids=["none", "cut", "half-line"]
)
def test_a_broken_reply_is_a_connection_error(reply):
    with pytest.raises(ConnectionError):
        exchange(reply)


def test_a_refusal_keeps_its_advice():
    head = b"HTTP/1.1 429 Busy\r\nRetry-After: 1\r\nWarning: a\r\nWarning: b\r\nContent-Length: 2\r\n\r\n"
    response, lines, _ = exchange(head + b"{}")
    assert (response.status, response.body, lines) == (429, b"{}", None)
    assert response.headers == {"Retry-After": "1", "Warning": "a, b"}


def test_protobuf_is_never_asked_for_and_no_proxy_is_used(monkeypatch):
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")
    _, _, head = exchange(EMPTY, Request("GET", "/api", accept="application/vnd.kubernetes.protobuf,*/*"))
    assert "Accept: */*\r\n" in head


def test_closing_an_unread_watch_frees_its_connection():
    async def main():
        async with replying(STREAM, hang_up=False) as (url, ended), dial(Server(url)) as transport:
            response = await transport.send(WATCH)
            await response.stream.aclose()
            assert "watch=true" in await asyncio.wait_for(ended, 10)

    asyncio.run(main())


def write_kubeconfig(folder, cluster, user):
    config = {
        "contexts": [{"name": "lab", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": user}],
    }
    (folder / "config").write_text(json.dumps(config))
    return folder / "config"


@pytest.mark.parametrize("method", ["token", "tokenFile", "exec", "certificate"])
def test_credentials_reach_the_server(tmp_path, method):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.crt")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("api.test").configure_cert(tls)
    authority.configure_trust(tls)
    tls.verify_mode = ssl.CERT_REQUIRED if method == "certificate" else ssl.CERT_NONE
    client = authority.issue_cert("user")
    client.private_key_pem.write_to_path(tmp_path / "user.key")
    (tmp_path / "token").write_text("secret\n")
    user = {
        "token": {"token": "secret"},
        "tokenFile": {"tokenFile": "token"},
        "exec": {
            "exec": {"command": sys.executable, "args": ["-c", """print('{"status":{"token":"secret"}}')"""]}
        },
        "certificate": {
            "client-certificate-data": base64.b64encode(client.cert_chain_pems[0].bytes()).decode(),
            "client-key": "user.key",
        },
    }[method]

    async def main():
        async with replying(EMPTY, tls=tls) as (url, head):
            cluster = {"server": url, "certificate-authority": "ca.crt", "tls-server-name": "api.test"}
            async with dial(read_kubeconfig(write_kubeconfig(tmp_path, cluster, user), "lab")) as transport:
                assert (await transport.send(Request("GET", "/api"))).ok
            assert ("Bearer secret\r\n" in await head) == (method != "certificate")

    asyncio.run(main())


@pytest.mark.parametrize(
    ("context", "cluster", "cause"),
    [
        ("lba", {}, "unknown context 'lba'; the nearest is 'lab'"),
        ("lab", {"server": "127.0.0.1"}, "not an http or https URL"),
        ("lab", {"server": "https://127.0.0.1", "certificate-authority": "absent"}, "No such file"),
        ("lab", {"server": "https://127.0.0.1", "proxy-url": "http://127.0.0.1"}, "not supported"),
    ],
)
def test_an_unusable_kubeconfig_is_a_usage_error(tmp_path, context, cluster, cause):
    with pytest.raises(UsageError, match=cause):
        read_kubeconfig(write_kubeconfig(tmp_path, cluster, {}), context)
