"""Leader election on a Lease, so that only one of several replicas works."""

import asyncio
import logging
import math
import secrets
import socket
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from .api import Api
from .errors import ApiError, LeaseLost
from .objects import Json, Key, Resource

LEASES = Resource("coordination.k8s.io/v1", "leases", "Lease")

log = logging.getLogger(__name__)


class Elector:
    """Competes for the Lease. Replicas share no clock, so each times it from the last change that it saw."""

    def __init__(self, api: Api, namespace: str, duration: float) -> None:
        self.api = api
        self.key = Key(namespace, "sandbox-reference-controller")
        self.duration = math.ceil(duration)
        self.period = self.duration / 8
        self.identity = f"{socket.gethostname()}_{secrets.token_hex(8)}"
        self.seen_version, self.seen_at = "", 0.0
        self.sure_until = 0.0
        """Before this moment, no other replica may take the Lease."""

    async def lead(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Does the work while this replica holds the Lease. Cancel it to step down."""
        await self.acquire()
        tasks = [asyncio.create_task(work()), asyncio.create_task(self.keep())]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            await self.api.drain()
            await self.release()
            raise
        done.pop().result()

    async def acquire(self) -> None:
        while not await self.try_to_hold():
            await asyncio.sleep(self.period)
        log.info("leading, as %s", self.identity)

    async def keep(self) -> None:
        """Renews the Lease without end.

        Raises LeaseLost a little before a standby may take over, even while a request hangs.
        """
        with suppress(TimeoutError):
            while True:
                async with asyncio.timeout(self.sure_until - self.period - time.monotonic()):
                    await asyncio.sleep(self.period)
                    await self.try_to_hold()
        raise LeaseLost("the Lease was not renewed in time")

    async def release(self) -> None:
        with suppress(ApiError):
            lease = await self.api.get(LEASES, self.key)
            if lease and self.is_ours(lease):
                await self.write(lease, {"holderIdentity": ""})

    async def try_to_hold(self) -> bool:
        began = time.monotonic()
        try:
            lease = await self.api.get(LEASES, self.key)
            if lease and not (self.is_ours(lease) or self.is_free(lease)):
                return False
            now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
            spec = {"holderIdentity": self.identity, "leaseDurationSeconds": self.duration, "renewTime": now}
            await self.write(lease, spec)
        except ApiError as error:
            log.info("cannot hold the Lease: %s", error)
            return False
        self.sure_until = began + self.duration
        self.limit_writes()
        return True

    def limit_writes(self) -> None:
        """A process that thaws runs its work for a moment before `keep` can end it."""
        self.api.writes_until = self.sure_until

    def is_ours(self, lease: Json) -> bool:
        return bool(lease["spec"].get("holderIdentity") == self.identity)

    def is_free(self, lease: Json) -> bool:
        if (version := lease["metadata"]["resourceVersion"]) != self.seen_version:
            self.seen_version, self.seen_at = version, time.monotonic()
        return not lease["spec"].get("holderIdentity") or self.has_run_out(lease)

    def has_run_out(self, lease: Json) -> bool:
        return bool(time.monotonic() - self.seen_at > lease["spec"].get("leaseDurationSeconds", 0))

    async def write(self, lease: Json | None, spec: Json) -> None:
        """Creates the Lease, or patches the version that was read.

        Of two replicas that try, one is refused.
        """
        if lease:
            unchanged = {"resourceVersion": lease["metadata"]["resourceVersion"]}
            await self.api.patch(LEASES, self.key, {"metadata": unchanged, "spec": spec})
        else:
            await self.api.create(LEASES, {"metadata": self.key._asdict(), "spec": spec})
