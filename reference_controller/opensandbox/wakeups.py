"""Which change wakes which reconciler. Nothing polls the API server, so every dependency has a line here."""

from collections.abc import Callable
from dataclasses import dataclass

from ..runtime.objects import KubeObject
from ..runtime.queue import WorkQueue
from ..runtime.store import Store
from . import keys
from .ledger import PodLedger
from .objects import BatchSandbox, CommitJob, ConfigMap, Pod, Pool, Snapshot

RECORDS = (keys.ALLOC_STATUS, keys.ALLOC_RELEASE, keys.ALLOC_RELEASED, keys.GIVING_BACK)


@dataclass
class MainWakeups:
    ledger: PodLedger
    pools: WorkQueue
    sandboxes: WorkQueue
    expiries: WorkQueue

    def subscribe(self) -> None:
        self.ledger.pools.cache.subscribe(self.pool_changed)
        self.ledger.sandboxes.cache.subscribe(self.sandbox_changed)
        self.ledger.pods.cache.subscribe(self.pod_changed)

    def pool_changed(self, old: Pool | None, new: Pool | None) -> None:
        for pool in filter(None, (old, new)):
            self.pools.add(pool.key)

    def sandbox_changed(self, old: BatchSandbox | None, new: BatchSandbox | None) -> None:
        concerns_pools = not old or not new or self.seen_by_pool(old) != self.seen_by_pool(new)
        for sandbox in filter(None, (old, new)):
            self.sandboxes.add(sandbox.key)
            if sandbox.expires_at is not None:
                self.expiries.add(sandbox.key)
            if concerns_pools:
                self.wake_lenders(sandbox)

    def seen_by_pool(self, sandbox: BatchSandbox) -> object:
        records = [*(sandbox.annotations.get(key) for key in RECORDS), sandbox.occupied]
        return sandbox.uid, sandbox.generation, sandbox.terminating, sandbox.finalizers, records

    def wake_lenders(self, sandbox: BatchSandbox) -> None:
        pods = filter(None, (self.ledger.pod(sandbox, name) for name in sandbox.allocation.held))
        for key in filter(None, {sandbox.pool_key, *(pod.pool_key for pod in pods)}):
            self.pools.add(key)

    def pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        for pod in filter(None, (old, new)):
            self.wake_pool(pod)
            self.wake_holders(pod)
            self.wake_owning_sandbox(pod)
        if old and not new:
            self.wake_heir(old)

    def wake_pool(self, pod: Pod) -> None:
        if pod.pool_key:
            self.pools.add(pod.pool_key)

    def wake_holders(self, pod: Pod) -> None:
        for holder in self.ledger.holders(pod):
            self.sandboxes.add(holder.key)
            if holder.pool_key and holder.pool_key != pod.pool_key:
                self.pools.add(holder.pool_key)

    def wake_owning_sandbox(self, pod: Pod) -> None:
        if pod.sandbox_key:
            self.sandboxes.add(pod.sandbox_key)

    def wake_heir(self, pod: Pod) -> None:
        """Wakes the sandbox that may be waiting for this deleted pod's name to come free."""
        if heir := self.ledger.sandboxes.get(pod.beside(pod.name.rpartition("-")[0])):
            self.sandboxes.add(heir.key)


@dataclass
class SideWakeups:
    """Wakeups for work that few objects ask for. Each sort has its own queue, and holds up nothing else."""

    ledger: PodLedger

    def restarts(self, queue: WorkQueue) -> None:
        def pod_changed(old: Pod | None, new: Pod | None) -> None:
            if new and new.restarting:
                queue.add(new.key)

        self.ledger.pods.cache.subscribe(pod_changed)

    def choices(self, queue: WorkQueue, config_maps: Store[ConfigMap]) -> None:
        def neighbour_changed(old: KubeObject | None, new: KubeObject | None) -> None:
            for neighbour in filter(None, [new or old]):
                for sandbox in self.ledger.borrowers(neighbour.beside(keys.ANY_POOL)):
                    queue.add(sandbox.key)

        def sandbox_changed(old: BatchSandbox | None, new: BatchSandbox | None) -> None:
            for sandbox in filter(None, (old, new)):
                if sandbox.spec.get("poolRef") == keys.ANY_POOL:
                    queue.add(sandbox.key)
                elif sandbox is old and sandbox.pooled:
                    neighbour_changed(old, new)  # It may have made room.

        self.ledger.pools.cache.subscribe(neighbour_changed)
        self.ledger.sandboxes.cache.subscribe(sandbox_changed)
        config_maps.cache.subscribe(neighbour_changed)

    def tasks(self, queue: WorkQueue) -> None:
        def concerns(sandbox: BatchSandbox) -> bool:
            return sandbox.has_task_template or keys.TASK_FINALIZER in sandbox.finalizers

        self.follow(queue, concerns)

    def pauses(self, queue: WorkQueue, snapshots: Store[Snapshot]) -> None:
        def snapshot_changed(old: Snapshot | None, new: Snapshot | None) -> None:
            for snapshot in filter(None, [new or old]):
                queue.add(snapshot.beside(snapshot.spec.get("sandboxName", "")))

        snapshots.cache.subscribe(snapshot_changed)
        self.follow(queue, lambda sandbox: "pause" in sandbox.spec or keys.PAUSE in sandbox.annotations)

    def snapshots(self, queue: WorkQueue, snapshots: Store[Snapshot], jobs: Store[CommitJob]) -> None:
        def snapshot_changed(old: Snapshot | None, new: Snapshot | None) -> None:
            if new:
                queue.add(new.key)

        def job_changed(old: CommitJob | None, new: CommitJob | None) -> None:
            for job in filter(None, [new or old]):
                if owner := job.controller(Snapshot.resource):
                    queue.add(job.beside(owner["name"]))

        snapshots.cache.subscribe(snapshot_changed)
        jobs.cache.subscribe(job_changed)

    def follow(self, queue: WorkQueue, concerns: Callable[[BatchSandbox], bool]) -> None:
        """Wakes a sandbox that `concerns` picks whenever it or one of its pods changes."""

        def sandbox_changed(old: BatchSandbox | None, new: BatchSandbox | None) -> None:
            if new and concerns(new):
                queue.add(new.key)

        def pod_changed(old: Pod | None, new: Pod | None) -> None:
            for pod in filter(None, [new or old]):
                owner = self.ledger.sandboxes.get(pod.sandbox_key) if pod.sandbox_key else None
                for sandbox in [owner, *self.ledger.holders(pod)]:
                    sandbox_changed(None, sandbox)

        self.ledger.sandboxes.cache.subscribe(sandbox_changed)
        self.ledger.pods.cache.subscribe(pod_changed)
