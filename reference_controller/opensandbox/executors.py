"""Calls the task executor in a pod, at the address in the pod's status and nowhere else."""

import asyncio
import http.client
import ipaddress
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from ..runtime.objects import Json
from .objects import Pod

PORT = 5758
CALL_SECONDS = 3.0
CALLS_AT_ONCE = 64
MAX_REPLY_BYTES = 2**20


class NoAnswer(Exception):
    """The executor cannot be reached, or its reply is no list of tasks."""


class Executors:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(CALLS_AT_ONCE)

    async def get_tasks(self, pod: Pod) -> list[Json]:
        return await self.call(pod, "GET", "/getTasks", None)

    async def set_tasks(self, pod: Pod, tasks: list[Json]) -> list[Json]:
        """Stops any other task. One that is still stopping is in the reply."""
        return await self.call(pod, "POST", "/setTasks", json.dumps(tasks))

    def address(self, pod: Pod) -> str:
        return pod.ip

    async def call(self, pod: Pod, method: str, path: str, body: str | None) -> list[Json]:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, _request, self.address(pod), method, path, body)


def state_of(task: Json) -> str:
    match task.get("processStatus"):
        case {"running": dict()}:
            return "Running"
        case {"terminated": {"exitCode": code}}:
            return "Succeed" if code == 0 else "Failed"
    return "Unknown"


def _request(address: str, method: str, path: str, body: str | None) -> list[Json]:
    try:
        host = str(ipaddress.ip_address(address))
        with closing(http.client.HTTPConnection(host, PORT, timeout=CALL_SECONDS)) as connection:
            connection.request(method, path, body, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            if reply.status != 200:
                raise NoAnswer(f"{path} answered {reply.status}")
            return [dict(task) for task in json.loads(reply.read(MAX_REPLY_BYTES)) or []]
    except (OSError, http.client.HTTPException, ValueError, TypeError, RecursionError) as error:
        raise NoAnswer(f"{path}: {error}") from error
