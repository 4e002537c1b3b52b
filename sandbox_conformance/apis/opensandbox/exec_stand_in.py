"""Answers pods/exec in the kubelet's place. Nothing is run: any command restarts its container."""

import asyncio
import dataclasses
from collections import Counter
from dataclasses import dataclass

import orjson

from ...cluster.pods import PodControl
from ...kube import objects
from ...kube.client import Client
from ...kube.resources import PODS, Target
from ...kube.transport import ApiError, Obj, Request, Response

_STATUS_CHANNEL = b"\x03"
_ANSWER = dataclasses.replace(
    ApiError(
        400, "BadRequest", "sandbox-conformance took the command, but streams only WebSocket"
    ).response(),
    frames=(_STATUS_CHANNEL + orjson.dumps({"metadata": {}, "status": "Success"}),),
)


@dataclass(frozen=True)
class Exec:
    pod: Obj
    container: str
    command: str


class ExecStandIn:
    def __init__(self, client: Client, pods: PodControl) -> None:
        self._client = client
        self._pods = pods
        self._postponed: list[Exec] = []
        self.log: list[Exec] = []
        self.slow: set[str] = set()
        """Names of containers that restart only when `finish` is called."""
        self.ignored: float = 0
        """How many commands each container ignores."""

    async def answer(self, request: Request, target: Target) -> Response:
        pod = await self._client.get(PODS, target.namespace, target.name)
        call = Exec(pod, _container(pod, request), request.query.get("command", ""))
        self.log.append(call)
        counts = Counter((objects.uid(each.pod), each.container) for each in self.log)
        if counts[objects.uid(pod), call.container] > self.ignored:
            if call.container in self.slow:
                self._postponed.append(call)
            else:
                # The command takes effect even if its sender hangs up.
                await asyncio.shield(self._restart(call))
        return _ANSWER

    async def finish(self) -> None:
        self.slow.clear()
        while self._postponed:
            await self._restart(self._postponed.pop())

    async def _restart(self, call: Exec) -> None:
        await self._pods.restart_containers(call.pod, [call.container])


def _container(pod: Obj, request: Request) -> str:
    """The container that an exec is for. Raises ApiError where an API server or a kubelet would refuse."""
    names = [each["name"] for each in pod["spec"]["containers"]]
    name = request.query.get("container") or (names[0] if len(names) == 1 else "")
    if name not in names:
        raise ApiError(400, "BadRequest", f"container {name!r} is not valid for pod {objects.name(pod)}")
    if not request.query.get("command"):
        raise ApiError(400, "BadRequest", "you must specify at least one command for the container")
    if objects.dig(pod, "status", "phase") != "Running":
        raise ApiError(400, "BadRequest", f"pod {objects.name(pod)} is not running")
    return str(name)
