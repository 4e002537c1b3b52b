"""Replaces a poolRef of "*" with the name of a pool. Until one fits, the sandbox waits."""

import logging
from dataclasses import dataclass

from ..runtime.objects import Key
from . import keys
from .fit import Fit
from .ledger import PodLedger
from .objects import BatchSandbox, Pool

log = logging.getLogger(__name__)


@dataclass
class PoolChooser:
    ledger: PodLedger
    fit: Fit

    async def reconcile(self, key: Key) -> None:
        async with self.ledger.sandboxes.editing(key) as sandbox:
            if sandbox and self.is_undecided(sandbox) and (pool := self.choose(sandbox)):
                await self.ledger.sandboxes.patch(sandbox, {"spec": {"poolRef": pool.name}})
                log.info("%s: chose pool %s", sandbox, pool.name)

    def is_undecided(self, sandbox: BatchSandbox) -> bool:
        return sandbox.spec.get("poolRef") == keys.ANY_POOL and not sandbox.ending

    def choose(self, sandbox: BatchSandbox) -> Pool | None:
        fitting = (pool for pool in self.candidates(sandbox) if self.fit.fits(sandbox, pool))
        return min(fitting, key=lambda pool: (self.load(pool), pool.name), default=None)

    def candidates(self, sandbox: BatchSandbox) -> list[Pool]:
        return [pool for pool in self.ledger.pools_in(sandbox.namespace) if not pool.terminating]

    def load(self, pool: Pool) -> float:
        """The share of its pods that are held. An empty pool counts as full."""
        pods = [pod for pod in self.ledger.owned_by(pool) if not pod.terminating]
        return sum(bool(self.ledger.holders(pod)) for pod in pods) / len(pods) if pods else 1.0
