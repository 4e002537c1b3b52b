"""One interface for everything that answers Kubernetes requests.

The fake API server, a real one over HTTPS and the gateway are each a Transport, so they stack freely, and
in-process callers skip the network.
"""

import contextlib
import re
from collections.abc import AsyncGenerator, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import orjson

Obj = dict[str, Any]
"""A Kubernetes object as parsed JSON."""

JSON = "application/json"
PROTOBUF = "application/vnd.kubernetes.protobuf"
MERGE_PATCH = "application/merge-patch+json"
JSON_PATCH = "application/json-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    path: str
    query: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    content_type: str = JSON
    accept: str = JSON


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    body: bytes = b""
    content_type: str = JSON
    headers: Mapping[str, str] = field(default_factory=dict)
    stream: AsyncGenerator[bytes, None] | None = None
    """A watch's events.

    From a server, each item is one JSON event and its newline. The receiver closes it.
    """
    frames: tuple[bytes, ...] | None = None
    """An exec's reply as WebSocket messages. A client that asks for no WebSocket gets `body` instead."""

    @property
    def ok(self) -> bool:
        return self.status < 300

    @property
    def unknown_fields(self) -> list[str]:
        """The field paths that the server dropped from a write, read from its Warning header."""
        return re.findall(r'unknown field \\"(.+?)\\""', self.headers.get("Warning", ""))

    def json(self) -> Any:
        return orjson.loads(self.body)


class Transport(Protocol):
    async def send(self, request: Request) -> Response:
        """Returns the reply whatever its status. Raises ConnectionError if there is none."""


class ApiError(Exception):
    """A refusal, as Kubernetes reports it in a Status object."""

    def __init__(self, code: int, reason: str, message: str, details: Obj | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.reason = reason
        self.message = message
        self.details = details

    @classmethod
    def from_response(cls, response: Response) -> "ApiError":
        try:
            status = response.json()
            return cls(response.status, status.get("reason", ""), status["message"], status.get("details"))
        except (ValueError, KeyError, AttributeError):
            return cls(response.status, "", response.body.decode(errors="replace"))

    def status(self) -> Obj:
        status = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure"}
        details = {"details": self.details} if self.details else {}
        return {**status, "message": self.message, "reason": self.reason, **details, "code": self.code}

    def response(self) -> Response:
        return Response(self.code, orjson.dumps(self.status()))


@contextlib.contextmanager
def tolerating(*codes: int) -> Iterator[None]:
    """Suppresses an ApiError with one of these status codes."""
    try:
        yield
    except ApiError as error:
        if error.code not in codes:
            raise
