"""Serves a Transport over HTTPS on loopback, behind a token."""

import asyncio
import base64
import contextlib
import functools
import hmac
import logging
import os
import secrets
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from dataclasses import dataclass, field
from pathlib import Path

import orjson
import trustme
from aiohttp import web

from .transport import JSON, ApiError, Request, Response, Transport

# Above the API server's own limit, so that an oversized body gets the API server's answer.
_MAX_BODY_BYTES = 16 * 2**20
_EXEC_PROTOCOLS = ("v5.channel.k8s.io", "v4.channel.k8s.io")


@dataclass
class Endpoint:
    url: str
    ca_pem: bytes = field(repr=False)
    token: str = field(repr=False)
    _hang_up: Callable[[], object] = field(default=lambda: None, repr=False)

    def change_token(self) -> None:
        """Replaces the token and drops every connection, even open watches. Safe from any thread."""
        self.token = secrets.token_hex(16)
        self._hang_up()

    def write_kubeconfig(self, path: Path, namespace: str = "default") -> None:
        """Atomically writes a kubeconfig for this endpoint, which only the file's owner can read."""
        name = "sandbox-conformance"
        cluster = {"server": self.url, "certificate-authority-data": base64.b64encode(self.ca_pem).decode()}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": name, "user": {"token": self.token}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name, "namespace": namespace}}],
        }
        draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(orjson.dumps(config, option=orjson.OPT_INDENT_2))
        draft.replace(path)


@functools.cache
def _tls() -> tuple[ssl.SSLContext, bytes]:
    authority = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "localhost").configure_cert(context)
    return context, authority.cert_pem.bytes()


@contextlib.asynccontextmanager
async def listen(transport: Transport) -> AsyncIterator[Endpoint]:
    """Serves `transport` on a free loopback port, and yields its endpoint.

    If the transport raises ConnectionError, the client's connection is dropped with no reply.
    """
    context, ca_pem = _tls()
    loop = asyncio.get_running_loop()
    endpoint = Endpoint("", ca_pem, secrets.token_hex(16), lambda: loop.call_soon_threadsafe(hang_up))
    handlers: set[asyncio.Task[object]] = set()

    def hang_up() -> None:
        for connection in server.connections:
            if connection.transport:
                connection.transport.abort()

    def is_admitted(http: web.BaseRequest) -> bool:
        offered = http.headers.get("Authorization", "").removeprefix("Bearer ").removeprefix("bearer ")
        return hmac.compare_digest(offered.encode(errors="replace"), endpoint.token.encode())

    async def handle(http: web.BaseRequest) -> web.StreamResponse:
        if task := asyncio.current_task():
            handlers.add(task)
            task.add_done_callback(handlers.discard)
        if not is_admitted(http):
            return await _reply(http, ApiError(401, "Unauthorized", "Unauthorized").response())
        try:
            body = await http.clone(client_max_size=_MAX_BODY_BYTES).read() if http.can_read_body else b""
            if not is_admitted(http):  # the token changed while the body was on its way
                raise ConnectionResetError
            # A repeated parameter, such as exec's `command`, is joined with spaces.
            query = {key: " ".join(http.query.getall(key)) for key in http.query}
            content_type = http.headers.get("Content-Type", JSON).partition(";")[0].strip()
            accept = http.headers.get("Accept", JSON)
            request = Request(http.method, http.path, query, body, content_type, accept)
            return await _reply(http, await transport.send(request))
        except ConnectionError:
            if http.transport:
                http.transport.abort()
            return web.Response(status=500)

    server = web.Server(
        handle, handler_cancellation=True, access_log=None, logger=logging.getLogger(__name__)
    )
    runner = web.ServerRunner(server, shutdown_timeout=0.001)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=context, backlog=1024).start()
        endpoint.url = f"https://127.0.0.1:{runner.addresses[0][1]}"
        yield endpoint
    finally:
        hang_up()
        if handlers:  # aiohttp logs a traceback for one that ends just as its own wait does
            await asyncio.wait(handlers, timeout=1)
        await runner.cleanup()


async def _reply(http: web.BaseRequest, response: Response) -> web.StreamResponse:
    wants_socket = http.headers.get("Upgrade", "").lower() == "websocket"
    if wants_socket and response.frames is not None:
        return await _reply_in_frames(http, response.frames)
    headers = {"Content-Type": response.content_type, **response.headers}
    if response.stream is None:
        return web.Response(status=response.status, body=response.body, headers=headers)
    async with contextlib.aclosing(response.stream) as lines:
        if wants_socket:
            return await _watch_over_socket(http, lines)
        reply = web.StreamResponse(status=response.status, headers=headers)
        await reply.prepare(http)
        async for line in lines:
            await reply.write(line)
    return reply


async def _watch_over_socket(http: web.BaseRequest, lines: AsyncGenerator[bytes, None]) -> web.StreamResponse:
    if "Origin" not in http.headers:  # kube-apiserver's WebSocket library insists on one
        return web.Response(status=403, text="a watch over WebSocket needs an Origin header")
    socket = web.WebSocketResponse(compress=False)
    await socket.prepare(http)

    async def send_events() -> None:
        async for chunk in lines:
            for event in chunk.splitlines(keepends=True):  # the gateway sends what has piled up at once
                await socket.send_str(event.decode())

    async def await_goodbye() -> None:
        async for _ in socket:  # reading is also what answers pings
            pass

    tasks = [asyncio.create_task(send_events()), asyncio.create_task(await_goodbye())]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in ended:
        task.result()  # a broken stream drops the connection
    await socket.close()
    return socket


async def _reply_in_frames(http: web.BaseRequest, frames: tuple[bytes, ...]) -> web.StreamResponse:
    socket = web.WebSocketResponse(protocols=_EXEC_PROTOCOLS)
    await socket.prepare(http)
    for frame in frames:
        await socket.send_bytes(frame)
    await socket.close()
    return socket
