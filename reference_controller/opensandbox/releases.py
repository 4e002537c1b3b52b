"""Takes pods back from sandboxes.

The order survives a crash at any point: the reason to release is on record, then the pod is recycled,
then alloc-released names it. Only after that can it be granted again.
"""

import logging
from dataclasses import dataclass

from ..runtime.concurrency import run_all
from ..runtime.errors import Stale
from ..runtime.objects import Json, Key
from . import keys
from .ledger import PodLedger
from .objects import BatchSandbox, Pod, Pool
from .recycling import Recycler
from .slots import Slots

log = logging.getLogger(__name__)


@dataclass
class Releaser:
    ledger: PodLedger
    slots: Slots
    recycler: Recycler

    async def release(self, pool: Key) -> None:
        pods = self.ledger.pods_under(pool)
        holders = [holder for pod in pods for holder in self.ledger.holders(pod)]
        sandboxes = {sandbox.key: sandbox for sandbox in [*self.ledger.borrowers(pool), *holders]}
        settling = [self.settle(pool, key) for key, each in sandboxes.items() if self.has_work(pool, each)]
        await run_all([*settling, self.reclaim(pool, list(filter(self.ledger.is_abandoned, pods)))])

    def has_work(self, pool: Key, sandbox: BatchSandbox) -> bool:
        return bool(self.unwanted(pool, sandbox) or self.due(pool, sandbox) or self.may_let_go(sandbox, []))

    def unwanted(self, pool: Key, sandbox: BatchSandbox) -> list[str]:
        """Pods to give back for a reason that the next edit of the spec could erase."""
        if sandbox.terminating:
            return []
        moved_away = sandbox.pool_key != pool or not sandbox.pooled
        names = sandbox.allocation.serving if moved_away else self.slots.surplus(sandbox)
        return [name for name in names if self.is_in_charge(pool, sandbox, name)]

    def due(self, pool: Key, sandbox: BatchSandbox) -> list[str]:
        """Pods to recycle now."""
        staying = set() if sandbox.terminating else set(self.slots.living(sandbox))
        staying |= self.awaiting_task_stop(sandbox)
        leaving = (name for name in sandbox.allocation.held if name not in staying)
        return [name for name in leaving if self.is_in_charge(pool, sandbox, name)]

    def awaiting_task_stop(self, sandbox: BatchSandbox) -> set[str]:
        return sandbox.occupied

    def is_in_charge(self, pool: Key, sandbox: BatchSandbox, name: str) -> bool:
        """Whether this pool handles the pod's release.

        After an edit of poolRef, a pod still goes back by way of the pool that owns it.
        """
        pod = self.ledger.pod(sandbox, name)
        return pod is None or pod.pool_key in (pool, None)

    def may_let_go(self, sandbox: BatchSandbox, released: list[str]) -> bool:
        """Whether the finalizer has done its job, once `released` is on record."""
        leaving = sandbox.terminating or not sandbox.pooled
        guarded = keys.POOL_FINALIZER in sandbox.finalizers
        return leaving and guarded and set(released).issuperset(sandbox.allocation.held)

    async def settle(self, pool: Key, key: Key) -> None:
        async with self.ledger.sandboxes.editing(key) as sandbox:
            if sandbox is None:
                return
            if unwanted := self.unwanted(pool, sandbox):
                sandbox = await self.announce(sandbox, unwanted)
            if sandbox.allocation.traces and self.may_let_go(sandbox, []):
                pods = self.ledger.pods_under(pool)
                await self.reclaim(pool, [pod for pod in pods if self.ledger.holders(pod) == [sandbox]])
            await self.take_back(pool, sandbox, self.due(pool, sandbox))

    async def announce(self, sandbox: BatchSandbox, names: list[str]) -> BatchSandbox:
        log.info("%s: giving back %s", sandbox, ", ".join(names))
        annotations = sandbox.allocation.after_giving_back(names)
        return await self.ledger.sandboxes.patch(sandbox, {"metadata": {"annotations": annotations}})

    async def take_back(self, pool: Key, sandbox: BatchSandbox, names: list[str]) -> None:
        owner = await self.live_pool(pool) if names else None
        recycled: set[str] = set()

        async def recycle(name: str) -> None:
            if await self.recycle(owner, sandbox, name):
                recycled.add(name)

        try:
            await run_all(map(recycle, names))
        finally:
            await self.record(sandbox, [name for name in names if name in recycled])

    async def recycle(self, pool: Pool | None, sandbox: BatchSandbox, name: str) -> bool:
        """Recycles one of the sandbox's pods, and returns whether its release may be recorded."""
        pod = self.ledger.pod(sandbox, name)
        if pod is None:
            if await self.ledger.pods.read_live(sandbox.beside(name)):
                raise Stale
        elif self.may_touch(sandbox, pod):
            return await self.recycler.recycle(pool, pod)
        return True

    def may_touch(self, sandbox: BatchSandbox, pod: Pod) -> bool:
        """Whether this is a pool pod that no other sandbox holds.

        A record that was copied or forged must not cost anyone else a pod.
        """
        return pod.pool_key is not None and all(each.uid == sandbox.uid for each in self.ledger.holders(pod))

    async def record(self, sandbox: BatchSandbox, names: list[str]) -> None:
        metadata: Json = {}
        if names:
            metadata["annotations"] = sandbox.allocation.after_release(names)
        if self.may_let_go(sandbox, names):
            metadata["finalizers"] = self.remaining_finalizers(sandbox)
        if metadata:
            await self.ledger.sandboxes.patch(sandbox, {"metadata": metadata})
            ending = ", finalizer cleared" if "finalizers" in metadata else ""
            log.info("%s: released %s%s", sandbox, ", ".join(names) or "nothing", ending)

    def remaining_finalizers(self, sandbox: BatchSandbox) -> list[str]:
        return [each for each in sandbox.finalizers if each != keys.POOL_FINALIZER]

    async def reclaim(self, pool: Key, pods: list[Pod]) -> None:
        """Recycles used pods that have no record to update."""
        if pods:
            owner = await self.live_pool(pool)
            await run_all(self.recycler.recycle(owner, pod) for pod in pods)

    async def live_pool(self, pool: Key) -> Pool | None:
        """The pool, read live, since a cached Noop strategy may have become Delete.

        None if it has no pods, and so nothing to recycle.
        """
        return await self.ledger.pools.read_live(pool) if self.ledger.pods_under(pool) else None
