"""Recycles a returned pod by its pool's strategy: deletes it, restarts it or reuses it as it is."""

import logging
from dataclasses import dataclass

from .identity import IdentityLabels
from .ledger import PodLedger
from .objects import Pod, Pool
from .restarts import Restarter

log = logging.getLogger(__name__)


@dataclass
class Recycler:
    ledger: PodLedger
    labels: IdentityLabels
    restarter: Restarter

    async def recycle(self, pool: Pool | None, pod: Pod) -> bool:
        """Recycles the pod, and returns whether that is finished.

        It is safe to repeat: a crash may come before the release is recorded.
        """
        if pool and self.is_reusable(pool, pod):
            if self.needs_restart(pool, pod) and not await self.restarter.see_through(pool, pod):
                return False
            await self.labels.remove(self.ledger.pods.get(pod.key) or pod)
        elif not pod.terminating:
            await self.ledger.pods.delete(pod)
            log.info("%s: deleted after use", pod)
        self.ledger.note_recycled(pod)
        return True

    def is_reusable(self, pool: Pool | None, pod: Pod) -> bool:
        if pool is None or pool.uid != pod.owner_uid or pod.dead:
            return False
        return pool.recycle_strategy in ("Noop", "Restart")

    def needs_restart(self, pool: Pool, pod: Pod) -> bool:
        return pool.recycle_strategy == "Restart" or pod.restarting
