"""The steps of a pass over a pool and over a sandbox. A step that fails does not stop the later ones."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..runtime.concurrency import run_all
from ..runtime.objects import Key
from .direct import DirectPods
from .grants import Granter
from .identity import IdentityLabels
from .ledger import PodLedger
from .objects import Pool
from .releases import Releaser
from .scaler import Scaler
from .status import BatchSandboxStatus, PoolStatus

PoolStep = Callable[[Pool], Awaitable[None]]

REST_SECONDS_PER_OBJECT = 0.00005


@dataclass
class PoolReconciler:
    ledger: PodLedger
    releaser: Releaser
    granter: Granter
    labels: IdentityLabels
    scaler: Scaler
    status: PoolStatus

    async def reconcile(self, key: Key) -> None:
        # Releases need no pool: a sandbox must be deletable after its pool is gone.
        steps = [self.releaser.release(key), *(self.with_pool(key, step) for step in self.steps())]
        await run_all(steps, at_once=1)
        await self.rest(key)

    def steps(self) -> list[PoolStep]:
        return [self.granter.grant, self.labels.sweep, self.scaler.scale, self.status.report]

    async def with_pool(self, key: Key, step: PoolStep) -> None:
        pool = self.ledger.pools.get(key)
        if pool and not pool.terminating:
            await step(pool)

    async def rest(self, key: Key) -> None:
        """Sleeps after a pass, in proportion to the pool's size.

        A pass reads the whole pool, so gathering events for as long keeps the cost of each event constant.
        """
        objects = len(self.ledger.pods_under(key)) + len(self.ledger.borrowers(key))
        await asyncio.sleep(objects * REST_SECONDS_PER_OBJECT)


@dataclass
class BatchSandboxReconciler:
    ledger: PodLedger
    direct: DirectPods
    status: BatchSandboxStatus

    async def reconcile(self, key: Key) -> None:
        if sandbox := self.ledger.sandboxes.get(key):
            await run_all([self.direct.sync(sandbox), self.status.report(key)], at_once=1)
