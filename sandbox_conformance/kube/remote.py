"""A real API server, reached over HTTP, as a Transport."""

import contextlib
import ssl
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass, field
from urllib.parse import quote

import aiohttp

from .transport import JSON, Request, Response, Transport
from .urls import without_credentials

_PASSED_HEADERS = ("Retry-After", "Warning")
# Above the API server's own limit of 60 s, so that a slow request gets the API server's answer.
_REPLY_TIMEOUT = aiohttp.ClientTimeout(total=90, sock_connect=15)
_WATCH_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=15)


@dataclass(frozen=True)
class Server:
    url: str
    tls: ssl.SSLContext | None = None
    tls_name: str | None = None
    token: str = field(default="", repr=False)

    def __str__(self) -> str:
        return without_credentials(self.url)


@contextlib.asynccontextmanager
async def dial(server: Server) -> AsyncIterator[Transport]:
    headers = {"User-Agent": "sandbox-conformance", "Accept-Encoding": "identity"}
    if server.token:
        headers["Authorization"] = f"Bearer {server.token}"
    # Each watch holds a connection, so any limit on them would end in a deadlock.
    connector = aiohttp.TCPConnector(limit=0, ssl=server.tls or True)
    async with aiohttp.ClientSession(
        connector=connector, headers=headers, cookie_jar=aiohttp.DummyCookieJar(), trust_env=False
    ) as session:
        yield _Remote(server, session)


class _Remote:
    def __init__(self, server: Server, session: aiohttp.ClientSession) -> None:
        self._server = server
        self._session = session

    async def send(self, request: Request) -> Response:
        if self._session.closed:
            raise ConnectionError(f"the connection to {self._server} is closed")
        watch = request.method == "GET" and request.query.get("watch", "0").lower() not in ("0", "false")
        try:
            reply = await self._session.request(
                request.method,
                self._server.url.rstrip("/") + quote(request.path, safe="/:@"),
                params=request.query,
                data=request.body or None,
                headers={"Content-Type": request.content_type, "Accept": _textual(request.accept)},
                allow_redirects=False,
                server_hostname=self._server.tls_name,
                timeout=_WATCH_TIMEOUT if watch else _REPLY_TIMEOUT,
            )
            content_type = reply.headers.get("Content-Type", JSON)
            headers = {h: ", ".join(reply.headers.getall(h)) for h in _PASSED_HEADERS if h in reply.headers}
            if not watch or reply.status != 200:
                async with reply:
                    return Response(reply.status, await reply.read(), content_type, headers)
        except (aiohttp.ClientError, OSError) as error:
            raise ConnectionError(f"no reply from {self._server}: {_describe(error)}") from error
        stream = _lines(reply)
        await anext(stream)
        return Response(reply.status, b"", content_type, headers, stream)


async def _lines(reply: aiohttp.ClientResponse) -> AsyncGenerator[bytes, None]:
    """Yields the lines of a watch's reply, after one empty item."""
    # `send` takes the empty item: closing a generator that never began skips `finally`.
    try:
        yield b""
        unfinished: list[bytes] = []
        async for chunk in reply.content.iter_any():
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                line = b"".join((*unfinished, end, b"\n"))
                unfinished.clear()
                yield line
            unfinished.append(rest)
        if any(unfinished):
            raise ConnectionError("it ended in the middle of an event")
    except (aiohttp.ClientError, OSError) as error:
        raise ConnectionError(f"the watch of {reply.url.path} broke: {_describe(error)}") from error
    finally:
        reply.close()


def _textual(accept: str) -> str:
    """An Accept header without the binary encodings: a Transport's replies are JSON, its watches lines."""
    binary = ("application/vnd.kubernetes.protobuf", "application/cbor")
    return ",".join(offer for offer in accept.split(",") if not offer.strip().startswith(binary)) or JSON


def _describe(error: Exception) -> str:
    return str(error) or type(error).__name__
