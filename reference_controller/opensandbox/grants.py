"""Hands a pool's available pods to the sandboxes that wait.

Only the pool's own pass grants its pods, and a grant is in the cache before the next pass begins. That
is why no pod gets two holders.
"""

import logging
from collections import deque
from dataclasses import dataclass

from ..runtime.concurrency import run_all
from ..runtime.errors import Stale
from ..runtime.events import EventRecorder
from ..runtime.objects import Key
from . import keys
from .identity import IdentityLabels
from .ledger import PodLedger
from .objects import BatchSandbox, Pod, Pool
from .slots import Slots

log = logging.getLogger(__name__)


@dataclass
class Granter:
    ledger: PodLedger
    slots: Slots
    labels: IdentityLabels
    events: EventRecorder

    async def grant(self, pool: Pool) -> None:
        if waiting := self.slots.waiting(pool.key):
            supply = deque(self.supply(pool))
            await run_all(self.serve(pool, sandbox.key, supply) for sandbox in waiting)

    def supply(self, pool: Pool) -> list[Pod]:
        pods = filter(self.is_grantable, self.ledger.owned_by(pool))
        return sorted(pods, key=lambda pod: (pod.revision != pool.revision, pod.created, pod.name))

    def is_grantable(self, pod: Pod) -> bool:
        return self.ledger.is_available(pod)

    async def serve(self, pool: Pool, key: Key, supply: deque[Pod]) -> None:
        if not supply:
            return
        async with self.ledger.sandboxes.editing(key) as sandbox:
            if sandbox and sandbox.pool_key == pool.key and (pods := self.take(sandbox, supply)):
                await self.deliver(pool, sandbox, pods)

    def take(self, sandbox: BatchSandbox, supply: deque[Pod]) -> list[Pod]:
        demand = self.slots.demand(sandbox)
        taken: list[Pod] = []
        declined: list[Pod] = []
        while supply and len(taken) < demand:
            if pod := self.if_still_grantable(supply.popleft()):
                (taken if self.slots.accepts(sandbox, pod.name) else declined).append(pod)
        supply.extend(declined)
        return taken

    def if_still_grantable(self, pod: Pod) -> Pod | None:
        current = self.ledger.pods.get(pod.key)
        return current if current and self.is_grantable(current) else None

    async def deliver(self, pool: Pool, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        try:
            await self.prepare(pool, sandbox, pods)
            await self.publish(sandbox, pods)
        except Exception:
            await self.labels.roll_back(pods)
            raise

    async def prepare(self, pool: Pool, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        await self.labels.apply(pool, sandbox, pods)
        if not all(map(self.if_still_grantable, pods)):
            raise Stale

    async def publish(self, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        names = [pod.name for pod in pods]
        metadata = {
            "annotations": sandbox.allocation.after_grant(names),
            "finalizers": self.finalizers(sandbox),
        }
        await self.ledger.sandboxes.patch(sandbox, {"metadata": metadata})
        log.info("%s: granted %s", sandbox, ", ".join(names))
        self.events.record(sandbox, "Scheduled", f"Granted {', '.join(names)}")

    def finalizers(self, sandbox: BatchSandbox) -> list[str]:
        return list(dict.fromkeys([*sandbox.finalizers, keys.POOL_FINALIZER]))
