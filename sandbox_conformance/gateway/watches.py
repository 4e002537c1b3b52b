"""The controller's open watches, which can be held back, cut or expired."""

import asyncio
import contextlib
import re
import time
from collections.abc import AsyncGenerator, Callable
from dataclasses import replace

import orjson

from ..kube.resources import Resource, Target
from ..kube.transport import ApiError, Request
from .compaction import Compaction
from .faults import Fault

EXPIRED = ApiError(410, "Expired", "too old resource version: injected by sandbox-conformance")
_EXPIRED_EVENT = orjson.dumps({"type": "ERROR", "object": EXPIRED.status()}) + b"\n"
# With this much undelivered, a watch that lags is closed, as the API server does. The client resumes it.
_MAX_BACKLOG_BYTES = 64 * 2**20


def as_plain_watch(request: Request) -> Request:
    """Rewrites a watch of the old form, `/api/v1/watch/pods`, so that it meets the same checks.

    The server still takes that form.
    """
    old = re.fullmatch("(/api/[^/]+|/apis/[^/]+/[^/]+)/watch(/.+)", request.path)
    target = Target.parse(old[1] + old[2]) if old and request.method == "GET" else None
    if target is None or target.subresource:
        return request
    named = {"fieldSelector": f"metadata.name={target.name}"} if target.name else {}
    path = replace(target, name="").path
    return replace(request, path=path, query={**request.query, **named, "watch": "true"})


async def expired_watch() -> AsyncGenerator[bytes, None]:
    yield _EXPIRED_EVENT


class _Watch:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.backlog = bytearray()
        self.stirred = asyncio.Event()
        self.ended = False
        self.expired = False

    def end(self) -> None:
        self.ended = True
        self.stirred.set()


class Watches:
    def __init__(self) -> None:
        self._open: set[_Watch] = set()
        self._holds: list[tuple[Resource, Fault]] = []
        self.compaction = Compaction()
        self.last_delivery = 0.0

    def __len__(self) -> int:
        return len(self._open)

    def is_open(self, resource: Resource) -> bool:
        return any(watch.target.is_a(resource) for watch in list(self._open))

    def hold(self, resource: Resource, fault: Fault) -> None:
        """Holds back a kind's watch events until the fault is lifted and `stir` is called."""
        self._holds.append((resource, fault))

    def stir(self) -> None:
        for watch in self._open:
            watch.stirred.set()

    def cut(self, resource: Resource, fault: Fault, *, expire: bool) -> None:
        """Ends a kind's open watches, and drops their undelivered events.

        An expired watch cannot be resumed, so the client must list again.
        """
        if expire:
            self.compaction.expire(resource, fault)
        for watch in self._open:
            if watch.target.is_a(resource):
                fault.fire()
                watch.backlog.clear()
                watch.expired = expire
                watch.end()

    async def relay(
        self, target: Target, source: AsyncGenerator[bytes, None], shows: Callable[[bytes], bool] | None
    ) -> AsyncGenerator[bytes, None]:
        watch = _Watch(target)
        self._open.add(watch)
        pump = asyncio.create_task(self._pump(watch, source, shows))
        try:
            while True:
                watch.stirred.clear()
                if watch.backlog and not self._held(watch):
                    lines = bytes(watch.backlog)
                    watch.backlog.clear()
                    if target.plural not in ("events", "leases", "nodes", "namespaces"):
                        self.last_delivery = time.monotonic()
                    yield lines
                elif watch.ended and not watch.backlog:
                    break
                else:
                    await watch.stirred.wait()
            if watch.expired:
                yield _EXPIRED_EVENT
        finally:
            self._open.discard(watch)
            pump.cancel()

    def _held(self, watch: _Watch) -> bool:
        holds = [fault for resource, fault in self._holds if fault.armed and watch.target.is_a(resource)]
        for fault in holds:
            if not fault.fired:
                fault.fire()
        return bool(holds)

    def _is_too_far_behind(self, watch: _Watch) -> bool:
        return bool(watch.backlog) and sum(len(each.backlog) for each in self._open) > _MAX_BACKLOG_BYTES

    async def _pump(
        self, watch: _Watch, source: AsyncGenerator[bytes, None], shows: Callable[[bytes], bool] | None
    ) -> None:
        try:
            async with contextlib.aclosing(source):
                async for line in source:
                    if watch.ended or self._is_too_far_behind(watch):
                        break
                    if shows is None or shows(line):
                        watch.backlog += line
                        watch.stirred.set()
        except ConnectionError:
            pass  # The controller resumes; if the cluster is gone, the history says so.
        finally:
            watch.end()
