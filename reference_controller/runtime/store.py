"""Reads and writes of one kind.

When a write returns or raises, the cache shows its outcome, however far behind the watch is. Each write
names the object or the version that it was decided on, so a stale decision is refused.
"""

import asyncio
import itertools
import logging
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from typing import Generic
from weakref import WeakValueDictionary

from .api import Api
from .cache import Cache, T
from .errors import ApiError, Stale
from .objects import Json, Key
from .ratelimit import backoff

log = logging.getLogger(__name__)


class Store(Generic[T]):
    def __init__(self, api: Api, kind: type[T], cache: Cache[T]) -> None:
        self.api = api
        self.kind = kind
        self.cache = cache
        self._locks: WeakValueDictionary[Key, asyncio.Lock] = WeakValueDictionary()

    def get(self, key: Key) -> T | None:
        return self.cache.get(key)

    @asynccontextmanager
    async def editing(self, key: Key) -> AsyncIterator[T | None]:
        """Yields the newest version to one editor at a time, so that our own writes do not conflict."""
        async with self._locks.setdefault(key, asyncio.Lock()):
            yield self.get(key)

    async def read_live(self, key: Key) -> T | None:
        known = self.get(key)
        if raw := await self.api.get(self.kind.resource, key):
            self.cache.learn(self.kind(raw))
        elif known:
            self.cache.forget(known)
        return self.get(key)

    async def confirm(self, obj: T) -> None:
        """Raises Stale unless `obj` is current. For writes to other objects, where no precondition helps."""
        if await self.read_live(obj.key) is not obj:
            raise Stale

    async def create(self, body: Json) -> T:
        """Creates an object.

        `body` must hold a name, so that the object can be found if the reply is lost.
        """
        key = Key(body["metadata"]["namespace"], body["metadata"]["name"])
        return self.record(await self.write(key, self.api.create(self.kind.resource, body)))

    async def patch(self, obj: T, changes: Json, subresource: str = "") -> T:
        metadata = {**changes.get("metadata", {}), "resourceVersion": str(obj.version)}
        request = self.api.patch(self.kind.resource, obj.key, {**changes, "metadata": metadata}, subresource)
        return self.record(await self.write(obj.key, request))

    async def set_status(self, obj: T, status: Json) -> bool:
        """Writes the given fields if any differs, and says whether it did. None removes a field."""
        if all(obj.status.get(field) == value for field, value in status.items()):
            return False
        await self.patch(obj, {"status": status}, "status")
        return True

    async def delete(self, obj: T, *, if_unchanged: bool = False, foreground: bool = False) -> None:
        preconditions = {"uid": obj.uid} | ({"resourceVersion": str(obj.version)} if if_unchanged else {})
        request = self.api.delete(self.kind.resource, obj.key, preconditions, foreground=foreground)
        try:
            reply = await self.write(obj.key, request)
        except ApiError as error:
            if error.status != 404:
                raise
        else:
            self.record_deletion(obj, reply)

    async def write(self, key: Key, request: Awaitable[Json]) -> Json:
        try:
            return await request
        except ApiError as error:
            if error.casts_doubt:
                await self.find_outcome(key)
            raise

    async def find_outcome(self, key: Key) -> None:
        """Reads an object back after a write of unknown outcome, and retries until that succeeds.

        The writer is held up meanwhile: it can decide nothing safely before that.
        """
        for failures in itertools.count(1):
            try:
                await self.read_live(key)
                return
            except ApiError as error:
                log.info("cannot read %s %s back: %s", self.kind.resource.kind, key, error)
                await asyncio.sleep(backoff(failures, first=0.1, longest=2.0))

    def record(self, reply: Json) -> T:
        obj = self.kind(reply)
        self.cache.learn(obj)
        if obj.terminating and not obj.finalizers and not obj.metadata.get("deletionGracePeriodSeconds"):
            self.cache.forget(obj)
        return obj

    def record_deletion(self, obj: T, reply: Json) -> None:
        if reply.get("metadata", {}).get("deletionTimestamp"):
            self.record(reply)
        else:
            self.cache.forget(obj)
