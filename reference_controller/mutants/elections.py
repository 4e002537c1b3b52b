"""Bugs in leader election, which the APIs share. Each API declares them as mutants of its own."""

import asyncio
import time
from contextlib import suppress
from typing import ClassVar

from typing_extensions import override

from ..runtime.api import Api
from ..runtime.election import Elector
from ..runtime.errors import ApiError, LeaseLost
from ..runtime.objects import Json, KubeObject

_MARK = "sandbox-conformance/seen"


async def _mark_pools(api: Api, kind: type[KubeObject]) -> None:
    with suppress(ApiError):
        for pool in map(kind, (await api.list(kind.resource))["items"] or []):
            if _MARK not in pool.annotations:
                await api.patch(pool.resource, pool.key, {"metadata": {"annotations": {_MARK: "true"}}})


class MarksWhileWaiting(Elector):
    """The standby writes too: it runs a task that marks each pool as seen."""

    _POOL: ClassVar[type[KubeObject]]

    @override
    async def try_to_hold(self) -> bool:
        if not self.sure_until:
            await _mark_pools(self.api, self._POOL)
        return await super().try_to_hold()


class IgnoresRenewals(Elector):
    """A standby times the Lease from when it first saw it, so it takes one that is being renewed."""

    @override
    def is_free(self, lease: Json) -> bool:
        self.seen_at = self.seen_at or time.monotonic()
        return not lease["spec"].get("holderIdentity") or self.has_run_out(lease)

    @override
    async def write(self, lease: Json | None, spec: Json) -> None:
        self.seen_at = 0
        await super().write(lease, spec)


class WaitsHalf(Elector):
    """A standby waits for only half of the Lease's duration."""

    @override
    def has_run_out(self, lease: Json) -> bool:
        return time.monotonic() - self.seen_at > self.duration / 2


class WaitsForRelease(Elector):
    """A Lease is taken only once its holder has given it up, which a dead one never does."""

    @override
    def has_run_out(self, lease: Json) -> bool:
        return False


class _WritesWithoutLimit(Elector):
    @override
    def limit_writes(self) -> None:
        pass


class LeadsOn(_WritesWithoutLimit):
    """A leader that has lost the Lease says so, and works on."""

    @override
    async def keep(self) -> None:
        with suppress(LeaseLost):
            await super().keep()
        await asyncio.Event().wait()


class RenewsAnyLease(_WritesWithoutLimit):
    """A leader renews its Lease whoever holds it by now, and never gives up."""

    @override
    def is_ours(self, lease: Json) -> bool:
        return super().is_ours(lease) or 0 < self.sure_until < time.monotonic()

    @override
    async def keep(self) -> None:
        while True:
            await asyncio.sleep(self.period)
            await self.try_to_hold()


class MarksAtStart(Elector):
    """At its start, each replica marks the pools that exist as migrated."""

    _POOL: ClassVar[type[KubeObject]]

    @override
    async def acquire(self) -> None:
        await _mark_pools(self.api, self._POOL)
        await super().acquire()


class NeverReleases(Elector):
    """A leader that is shut down leaves its Lease to run out."""

    @override
    async def release(self) -> None:
        pass
