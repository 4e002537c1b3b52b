"""A stand-in for one pod's task executor, which answers as upstream's does at 415259e5. Nothing is run."""

import asyncio
import time
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Protocol

from ...kube import objects
from ...kube.transport import Obj
from .executor_bodies import read_task, read_tasks

# The least that upstream's takes over a running task: one tick signals it, and the next finds it gone.
STOP_SECONDS = 0.5
_KILLED = 137

Reply = tuple[HTTPStatus, Obj | list[Obj] | None]


@dataclass
class Run:
    """One start of one task."""

    name: str
    process: Obj
    pod: Obj
    started: float = field(default_factory=time.monotonic)
    started_at: str | None = field(default_factory=objects.timestamp)
    ending: Obj | None = None
    told_to_stop: float | None = None
    """When the task was first told to stop."""
    removed: bool = False

    @property
    def running(self) -> bool:
        return self.ending is None and not self.told_to_stop and not self.removed

    def exit(self, code: int) -> None:
        """Ends the task with that exit code."""
        # An ordinary exit has no message. A kill has, since it takes the executor's wrapper with it.
        if code == _KILLED:
            self._end(code, reason="ProcessCrashed", message="the task was killed, and left no exit code")
        else:
            self._end(code, reason="Failed" if code else "Succeeded")

    def fail_to_start(self, reason: str, message: str) -> None:
        self.started_at = None
        self._end(1, reason=reason, message=message)

    def remove(self) -> None:
        self.removed = True

    def report(self) -> Obj:
        """The task as the executor's API shows it. Nothing there tells that a task is stopping."""
        if not self.process:
            return {"name": self.name}
        status = {"terminated": self.ending} if self.ending else {"running": {"startedAt": self.started_at}}
        return {"name": self.name, "process": self.process, "processStatus": status}

    def _end(self, code: int, **why: str) -> None:
        times = {"startedAt": self.started_at, "finishedAt": objects.timestamp()}
        self.ending = {"exitCode": code, **why, **times}


class Surroundings(Protocol):
    """What the executors of a scenario share."""

    runs: list[Run]
    hook_seconds: int
    slow_to_stop: bool


class Refused(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        self.status, self.message = status, message


class Executor:
    def __init__(self, pod: Obj, scene: Surroundings) -> None:
        self.pod = pod
        self._scene = scene
        self._tasks: list[Run] = []
        # Upstream's holds one lock through a preStart hook, so even a read waits for it.
        self._lock = asyncio.Lock()

    @property
    def listed(self) -> dict[str, Run]:
        """The tasks that the executor lists, by name. Unlike the scene's runs, they include failed starts."""
        return {run.name: run for run in self._tasks if not run.removed}

    async def answer(self, method: str, path: str, body: bytes) -> Reply:
        try:
            return await self._route("GET" if method == "HEAD" else method, path, body)
        except ValueError as error:
            return _error(HTTPStatus.BAD_REQUEST, str(error))
        except Refused as refusal:
            return _error(refusal.status, refusal.message)

    async def _route(self, method: str, path: str, body: bytes) -> Reply:
        match method, path.split("/")[1:]:
            case "GET", ["health"]:
                return HTTPStatus.OK, {"status": "healthy"}
            case "GET", ["getTasks"]:
                async with self._lock:
                    return HTTPStatus.OK, self._reports()
            case "POST", ["setTasks"]:
                return HTTPStatus.OK, await self._set(read_tasks(body))
            case "POST", ["tasks"]:
                return HTTPStatus.CREATED, await self._create(*read_task(body))
            case "GET", ["tasks", name] if name:
                return HTTPStatus.OK, await self._get(name)
            case "DELETE", ["tasks", name] if name:
                await self._delete(name)
                return HTTPStatus.NO_CONTENT, None
            case _, ["health" | "getTasks" | "setTasks" | "tasks"]:
                return HTTPStatus.METHOD_NOT_ALLOWED, None
            case _, ["tasks", name] if name:
                return HTTPStatus.METHOD_NOT_ALLOWED, None
        return HTTPStatus.NOT_FOUND, None

    def _reports(self) -> list[Obj]:
        return [run.report() for run in self.listed.values()]

    async def _set(self, wanted: dict[str, Obj]) -> list[Obj]:
        async with self._lock:
            for name, run in self.listed.items():
                if name not in wanted:
                    self._stop(run)
            for name, process in wanted.items():
                if name not in self.listed:
                    await self._start(name, process)
            return self._reports()

    async def _create(self, name: str, process: Obj) -> Obj:
        async with self._lock:
            if name in self.listed:
                raise Refused(HTTPStatus.INTERNAL_SERVER_ERROR, f"there is a task {name} already")
            return (await self._start(name, process)).report()

    async def _get(self, name: str) -> Obj:
        async with self._lock:
            if name not in self.listed:
                raise Refused(HTTPStatus.NOT_FOUND, f"there is no task {name}")
            return self.listed[name].report()

    async def _delete(self, name: str) -> None:
        async with self._lock:
            if name in self.listed:
                self._stop(self.listed[name])

    async def _start(self, name: str, process: Obj) -> Run:
        if any(run.running for run in self._tasks):
            raise Refused(HTTPStatus.INTERNAL_SERVER_ERROR, "an executor runs one task at a time")
        run = Run(name, process, self.pod)
        self._tasks.append(run)
        if objects.dig(process, "lifecycle", "preStart") and self._scene.hook_seconds:
            try:
                await asyncio.sleep(self._scene.hook_seconds)
            except asyncio.CancelledError:
                run.fail_to_start("PreStartHookFailed", "the caller hung up during the preStart hook")
                raise
            run.started, run.started_at = time.monotonic(), objects.timestamp()
        if not (process.get("command") or process.get("args")):
            run.fail_to_start("StartFailed", "the task has no command")
            raise Refused(HTTPStatus.INTERNAL_SERVER_ERROR, f"task {name} has no command")
        self._scene.runs.append(run)
        return run

    def _stop(self, run: Run) -> None:
        if not run.told_to_stop:
            run.told_to_stop = time.monotonic()
            if not self._scene.slow_to_stop:
                asyncio.get_running_loop().call_later(STOP_SECONDS, run.remove)


def _error(status: HTTPStatus, message: str) -> Reply:
    return status, {"code": status.phrase, "message": message}
