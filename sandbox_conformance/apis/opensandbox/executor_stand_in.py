"""Serves a task executor on each pod's own address, logs the calls, and disturbs them.

An address stays open after its pod has gone, so that a call to it is seen.
"""

import asyncio
import contextlib
import enum
import logging
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from ipaddress import ip_address

import orjson
from aiohttp import web

from ...cluster.following import follow
from ...errors import SuiteError
from ...kube import objects
from ...kube.client import Client
from ...kube.resources import PODS
from ...kube.transport import JSON, Obj
from .executor import Executor, Run

PORT = 5758


class NoAnswer(enum.Enum):
    DROP = enum.auto()
    HANG = enum.auto()
    ERROR = enum.auto()


@dataclass(frozen=True)
class TaskCall:
    at: float
    pod: Obj
    text: str


class ExecutorStandIn:
    """The task executors of a scenario's pods. `calls` and `runs` only grow; any thread may read them."""

    def __init__(self, port: int = PORT) -> None:
        self.calls: list[TaskCall] = []
        self.runs: list[Run] = []
        self.silence: NoAnswer | None = None
        self.calls_to_drop = 0
        self.hook_seconds = 0
        self.slow_to_stop = False
        self._port = port
        self._pods: dict[str, Obj] = {}
        self._executors: dict[str, Executor] = {}
        self._listeners: list[asyncio.Server] = []
        self._following: asyncio.Task[None] | None = None

    @contextlib.asynccontextmanager
    async def serving(self, client: Client, namespace: str) -> AsyncIterator["ExecutorStandIn"]:
        # A caller that hangs up takes its call with it, and so the hook that the call was running.
        server = web.Server(
            self._handle, access_log=None, logger=logging.getLogger(__name__), handler_cancellation=True
        )
        listing = await client.list(PODS, namespace)
        for pod in listing["items"]:
            await self._listen(server, pod)

        async def follow_pods() -> None:
            async for pod, _ in follow(client, PODS, namespace, listing):
                await self._listen(server, pod)

        self._following = asyncio.create_task(follow_pods())
        try:
            yield self
        finally:
            self._following.cancel()
            for listener in self._listeners:
                listener.close()
            await server.shutdown(0.001)

    def check(self) -> None:
        """Raises if some pod may lack its executor, which is no fault of the controller."""
        if self._following and self._following.done() and not self._following.cancelled():
            raise SuiteError(f"the stand-in task executor broke: {self._following.exception()}")

    def calls_to(self, pod: Obj) -> list[TaskCall]:
        return [call for call in self.calls if objects.uid(call.pod) == objects.uid(pod)]

    def finish_stopping(self) -> None:
        self.slow_to_stop = False
        for run in self._listed():
            if run.told_to_stop:
                run.remove()

    def lose_tasks(self) -> None:
        for run in self._listed():
            run.remove()

    def _listed(self) -> list[Run]:
        return [run for executor in self._executors.values() for run in executor.listed.values()]

    async def _listen(self, server: web.Server, pod: Obj) -> None:
        if not (address := objects.dig(pod, "status", "podIP")):
            return
        if address not in self._pods:
            if not ip_address(address).is_loopback:
                raise SuiteError(f"pod {objects.name(pod)} has the address {address}, which is not loopback")
            self._pods[address] = pod
            loop = asyncio.get_running_loop()
            self._listeners.append(await loop.create_server(server, address, self._port))
        self._pods[address] = pod

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        at, pod = time.monotonic(), self._pods[request.get_extra_info("sockname")[0]]
        body = await request.read()
        shown = body[:100].decode(errors="ignore") + "..." * (len(body) > 100)
        text = f"{request.method} {request.path} {shown}".strip()
        self.calls.append(TaskCall(at, pod, text))
        if self.silence is NoAnswer.ERROR:
            return web.Response(status=500, text="the executor is out of order")
        if self.silence is NoAnswer.HANG:
            await asyncio.Event().wait()
        if self.silence or self.calls_to_drop:
            self.calls_to_drop = max(0, self.calls_to_drop - 1)
            if request.transport:
                request.transport.abort()
            return web.Response(status=503)
        executor = self._executors.setdefault(objects.uid(pod), Executor(pod, self))
        executor.pod = pod
        status, reply = await executor.answer(request.method, request.path, body)
        if reply is None:
            return web.Response(status=status, text=status.phrase if status >= 400 else None)
        return web.Response(status=status, body=orjson.dumps(reply), content_type=JSON)
