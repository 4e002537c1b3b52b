"""Records Kubernetes Events. They are only for people, so are sent in the background and may be dropped."""

import asyncio
import uuid
from contextlib import suppress

from .api import Api
from .errors import ApiError
from .objects import Json, KubeObject, Resource, timestamp

EVENTS = Resource("v1", "events", "Event")
BACKLOG = 16


class EventRecorder:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._backlog: asyncio.Queue[Json] = asyncio.Queue(BACKLOG)

    def record(self, subject: KubeObject, reason: str, message: str, *, warning: bool = False) -> None:
        now = timestamp()
        event = {
            "metadata": {"namespace": subject.namespace, "name": str(uuid.uuid4())},
            "involvedObject": {**subject.reference(), "namespace": subject.namespace},
            "type": "Warning" if warning else "Normal",
            "reason": reason,
            "message": message[:1024],
            "source": {"component": "sandbox-reference-controller"},
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        }
        with suppress(asyncio.QueueFull):
            self._backlog.put_nowait(event)

    async def run(self) -> None:
        while True:
            with suppress(ApiError):
                await self._api.create(EVENTS, await self._backlog.get())
