"""Calls the task executor in a pod, at the address in the pod's status and nowhere else."""

import asyncio
import http.client
import ipaddress
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

from ..runtime.objects import Json
from .objects import Pod
from .task_record import Task

PORT = 5758
CALL_SECONDS = 3.0
LONGEST_HOOK_SECONDS = 1800
CALLS_AT_ONCE = 64
MAX_REPLY_BYTES = 2**20
MAX_ERROR_LENGTH = 1024


class NoAnswer(Exception):
    """The executor cannot be reached, or its reply is no list of tasks."""


class Executors:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(CALLS_AT_ONCE)

    async def get_tasks(self, pod: Pod) -> list[Json]:
        return await self.call(pod, "GET", "/getTasks", None)

    async def set_tasks(self, pod: Pod, tasks: list[Json]) -> list[Json]:
        """Has the executor run these tasks and stop any other.

        The reply lists a task that is still stopping.
        """
        return await self.call(
            pod, "POST", "/setTasks", json.dumps(tasks), sum(map(self.hook_seconds, tasks))
        )

    def hook_seconds(self, task: Json) -> float:
        """The extra seconds to wait for a reply, since the executor runs the task's preStart hook first."""
        match task["process"].get("lifecycle"):
            case {"preStart": {"timeoutSeconds": int(seconds)}} if seconds > 0:
                return min(seconds, LONGEST_HOOK_SECONDS)
            case {"preStart": dict()}:
                return LONGEST_HOOK_SECONDS
        return 0

    def address(self, pod: Pod) -> str:
        return pod.ip

    async def call(
        self, pod: Pod, method: str, path: str, body: str | None, extra_seconds: float = 0
    ) -> list[Json]:
        request = partial(_request, self.address(pod), method, path, body, CALL_SECONDS + extra_seconds)
        return await asyncio.get_running_loop().run_in_executor(self._threads, request)


def as_reported(pod: Pod, report: Json) -> Task:
    match report.get("processStatus"):
        case {"running": dict()}:
            return Task(pod.name, "Running")
        case {"terminated": {"exitCode": 0}}:
            return Task(pod.name, "Succeed")
        case {"terminated": {"exitCode": _} as ending}:
            return Task(pod.name, "Failed", str(ending.get("message") or "")[:MAX_ERROR_LENGTH])
    return Task(pod.name, "Unknown")


def _request(address: str, method: str, path: str, body: str | None, seconds: float) -> list[Json]:
    try:
        host = str(ipaddress.ip_address(address))
        with closing(http.client.HTTPConnection(host, PORT, timeout=seconds)) as connection:
            connection.request(method, path, body, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            if reply.status != 200:
                raise NoAnswer(f"{path} answered {reply.status}")
            return [dict(task) for task in json.loads(reply.read(MAX_REPLY_BYTES)) or []]
    except (OSError, http.client.HTTPException, ValueError, TypeError, RecursionError) as error:
        raise NoAnswer(f"{path}: {error}") from error
