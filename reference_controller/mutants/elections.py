"""Bugs in leader election, which both APIs share. Each API declares them as mutants of its own."""

import asyncio
import time
from contextlib import suppress
from typing import ClassVar

from typing_extensions import override

from ..runtime.election import Elector
from ..runtime.errors import ApiError, LeaseLost
from ..runtime.objects import Json, KubeObject


class StandbyWrites(Elector):
    """A task that marks each pool as seen runs in every replica, and not only in the leader."""

    _POOL: ClassVar[type[KubeObject]]

    @override
    async def try_to_hold(self) -> bool:
        with suppress(ApiError):
            for pool in map(self._POOL, (await self.api.list(self._POOL.resource))["items"] or []):
                if "sandbox-conformance/seen" not in pool.annotations and not self.sure_until:
                    mark = {"metadata": {"annotations": {"sandbox-conformance/seen": "true"}}}
                    await self.api.patch(pool.resource, pool.key, mark)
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


class TakesOverEarly(Elector):
    """A standby waits for only half of the Lease's duration."""

    @override
    def has_run_out(self, lease: Json) -> bool:
        return time.monotonic() - self.seen_at > self.duration / 2


class WaitsForRelease(Elector):
    """A Lease is taken only once its holder has given it up, which a dead one never does."""

    @override
    def has_run_out(self, lease: Json) -> bool:
        return False


class LeadsOn(Elector):
    """A leader that has lost the Lease says so, and works on."""

    @override
    async def keep(self) -> None:
        with suppress(LeaseLost):
            await super().keep()
        await asyncio.Event().wait()


class KeepsLeaseOnShutdown(Elector):
    """A leader that is shut down leaves its Lease to run out."""

    @override
    async def release(self) -> None:
        pass
