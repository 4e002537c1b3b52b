"""Builds the stores and queues that an API asks for, and keeps their background tasks running."""

import asyncio
from dataclasses import dataclass

from .api import Api
from .cache import Cache, T
from .events import EventRecorder
from .informer import Informer
from .parts import Parts
from .queue import Reconcile, WorkQueue
from .ratelimit import RetryLimiter
from .store import Store


@dataclass(frozen=True)
class Settings:
    """Matters of policy that the command line decides."""

    select: str = "least-loaded"
    member_grace: float = 300.0


class Manager:
    def __init__(self, api: Api, parts: Parts, settings: Settings, tasks: asyncio.TaskGroup) -> None:
        self.api = api
        self.parts = parts
        self.settings = settings
        self.events = parts(EventRecorder)(api)
        self._tasks = tasks
        tasks.create_task(self.events.run())

    async def store(self, kind: type[T]) -> Store[T]:
        """Starts to watch `kind` in all namespaces, and returns once the cache is full."""
        kind = self.parts(kind)
        cache: Cache[T] = self.parts(Cache)()
        informer = self.parts(Informer)(self.api, kind, cache)
        self._tasks.create_task(informer.run())
        await informer.synced.wait()
        return self.parts(Store)(self.api, kind, cache)

    def queue(self, name: str, reconcile: Reconcile) -> WorkQueue:
        return self.parts(WorkQueue)(name, reconcile, self.parts(RetryLimiter)())
