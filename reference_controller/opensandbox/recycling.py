"""Makes a returned pod safe to forget about, by its pool's strategy."""

import logging
from dataclasses import dataclass

from .identity import IdentityLabels
from .ledger import Ledger
from .objects import Pod, Pool

log = logging.getLogger(__name__)


@dataclass
class Recycler:
    ledger: Ledger
    labels: IdentityLabels

    async def recycle(self, pool: Pool | None, pod: Pod) -> None:
        """Safe to repeat, since a crash may come before the release is recorded."""
        if self.is_reusable(pool, pod):
            await self.labels.remove(pod)
        elif not pod.terminating:
            await self.ledger.pods.delete(pod)
            log.info("%s: deleted after use", pod)
        self.ledger.note_recycled(pod)

    def is_reusable(self, pool: Pool | None, pod: Pod) -> bool:
        if pool is None or pool.uid != pod.owner_uid or pod.dead:
            return False
        return pool.recycle_strategy == "Noop"
