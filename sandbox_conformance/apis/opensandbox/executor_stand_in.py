"""Plays the task executor of every pod, each on the pod's own address. Nothing is run.

An address stays open after its pod has gone, so that a call to it is seen.
"""

import asyncio
import contextlib
import enum
import logging
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from ipaddress import ip_address

import orjson
from aiohttp import web

from ...cluster.following import follow
from ...errors import SuiteError
from ...kube import objects
from ...kube.client import Client
from ...kube.resources import PODS
from ...kube.transport import JSON, Obj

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


@dataclass
class Run:
    """One start of one task."""

    name: str
    process: Obj
    pod: Obj
    exit_code: int | None = None
    started: float = field(default_factory=time.monotonic)
    told_to_stop: float | None = None
    """When it first was."""
    removed: bool = False

    @property
    def running(self) -> bool:
        return self.exit_code is None and not self.told_to_stop and not self.removed

    def report(self) -> Obj:
        now = objects.timestamp()
        error = {"message": f"exit status {self.exit_code}"} if self.exit_code else {}
        ended = {"terminated": {"exitCode": self.exit_code, "finishedAt": now, **error}}
        status = {"running": {"startedAt": now}} if self.exit_code is None else ended
        stopping = {"deletionTimestamp": now} if self.told_to_stop else {}
        return {"name": self.name, "process": self.process, "processStatus": status, **stopping}


class ExecutorStandIn:
    """The lists only grow, and any thread may read them."""

    def __init__(self, port: int = PORT) -> None:
        self.calls: list[TaskCall] = []
        self.runs: list[Run] = []
        self.silence: NoAnswer | None = None
        self.calls_to_drop = 0
        self.hook_seconds = 0
        self.slow_to_stop = False
        self._port = port
        self._pods: dict[str, Obj] = {}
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
        for run in self.runs:
            run.removed = run.removed or bool(run.told_to_stop)

    def lose_tasks(self) -> None:
        for run in self.runs:
            run.removed = True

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
        if (request.method, request.path) == ("POST", "/setTasks"):
            if refusal := await self._set_tasks(pod, body):
                return refusal
        elif (request.method, request.path) != ("GET", "/getTasks"):
            return web.Response(status=404)
        return web.Response(
            body=orjson.dumps([run.report() for run in self._runs_on(pod)]), content_type=JSON
        )

    async def _set_tasks(self, pod: Obj, body: bytes) -> web.Response | None:
        try:
            wanted = {task["name"]: dict(task.get("process") or {}) for task in orjson.loads(body)}
        except (ValueError, KeyError, TypeError):
            return web.Response(status=400, text="the body is no list of tasks")
        has_hook = any(objects.dig(process, "lifecycle", "preStart") for process in wanted.values())
        if has_hook and self.hook_seconds and not self._runs_on(pod):
            await asyncio.sleep(self.hook_seconds)
        for run in self._runs_on(pod):
            if run.name not in wanted:
                run.told_to_stop = run.told_to_stop or time.monotonic()
                run.removed = not self.slow_to_stop
        for name, process in wanted.items():
            present = self._runs_on(pod)
            if not present:
                self.runs.append(Run(name, process, pod))
            elif present[0].name != name:
                return web.Response(status=500, text="an executor runs one task at a time")
        return None

    def _runs_on(self, pod: Obj) -> list[Run]:
        return [run for run in self.runs if objects.uid(run.pod) == objects.uid(pod) and not run.removed]
