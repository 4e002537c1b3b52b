"""Feeds a cache by list and watch, through any number of broken watches."""

import asyncio
import logging
from typing import Generic

from .api import Api
from .cache import Cache, T
from .errors import ApiError
from .objects import Json
from .ratelimit import backoff

log = logging.getLogger(__name__)


class Informer(Generic[T]):
    def __init__(self, api: Api, kind: type[T], cache: Cache[T]) -> None:
        self.api = api
        self.kind = kind
        self.cache = cache
        self.synced = asyncio.Event()

    async def run(self) -> None:
        must_list, failures = True, 0
        while True:
            position = self.cache.position
            try:
                if must_list:
                    await self.relist()
                    must_list = False
                await self.watch()
                failures = 0
            except ApiError as error:
                log.info("watch of %s broke: %s", self.kind.resource.plural, error)
                must_list = must_list or self.lost_position(error)
                failures = failures + 1 if self.cache.position == position else 0
            await asyncio.sleep(backoff(failures, first=0.05, longest=1.0))

    async def relist(self) -> None:
        reply = await self.api.list(self.kind.resource)
        self.cache.listed(map(self.kind, reply["items"] or []), int(reply["metadata"]["resourceVersion"]))
        self.synced.set()

    async def watch(self) -> None:
        await self.api.watch(self.kind.resource, self.cache.position, self.handle)

    def handle(self, event: str, raw: Json) -> None:
        if event == "BOOKMARK":
            self.cache.position = int(raw["metadata"]["resourceVersion"])
        else:
            self.cache.watched(self.kind(raw), deleted=event == "DELETED")

    def lost_position(self, error: ApiError) -> bool:
        return error.status == 410
