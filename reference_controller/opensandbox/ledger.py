"""Who owns and who holds which pod, looked up in the caches. Labels play no part."""

from ..runtime.objects import Key, KubeObject
from ..runtime.store import Store
from .objects import BatchSandbox, Pod, Pool


class PodLedger:
    def __init__(self, pools: Store[Pool], sandboxes: Store[BatchSandbox], pods: Store[Pod]) -> None:
        self.pools = pools
        self.sandboxes = sandboxes
        self.pods = pods
        self.pools_in = pools.cache.index(lambda pool: [pool.namespace])
        self._pods_by_owner = pods.cache.index(lambda pod: filter(None, [pod.owner_uid]))
        self.pods_of_job = pods.cache.index(lambda pod: filter(None, [pod.job_uid]))
        self._pods_by_pool = pods.cache.index(lambda pod: filter(None, [pod.pool_key]))
        self._sandboxes_by_pool = sandboxes.cache.index(lambda sandbox: filter(None, [sandbox.pool_key]))
        self._sandboxes_by_pod = sandboxes.cache.index(self.claims)
        # A second guard behind the finalizer, for a holder that is removed by force.
        self._used: set[Key] = set()
        sandboxes.cache.subscribe(self._note_use)
        pods.cache.subscribe(self._note_removal)

    def claims(self, sandbox: BatchSandbox) -> list[Key]:
        return [sandbox.beside(each) for each in sandbox.allocation.held or sandbox.allocation.traces]

    def owned_by(self, owner: KubeObject) -> list[Pod]:
        return [pod for pod in self._pods_by_owner(owner.uid) if pod.namespace == owner.namespace]

    def pods_under(self, pool: Key) -> list[Pod]:
        """The pods of this pool, and of deleted pools that had its name."""
        return self._pods_by_pool(pool)

    def borrowers(self, pool: Key) -> list[BatchSandbox]:
        return self._sandboxes_by_pool(pool)

    def holders(self, pod: Pod) -> list[BatchSandbox]:
        """The sandboxes that hold the pod: at most one, unless a client has tampered with a record."""
        return self._sandboxes_by_pod(pod.key) or self._sandboxes_by_pod((pod.namespace, pod.ip))

    def pod(self, sandbox: BatchSandbox, name: str) -> Pod | None:
        return self.pods.get(sandbox.beside(name))

    def living_pods(self, sandbox: BatchSandbox) -> list[Pod]:
        """The living pods that serve the sandbox, whether it is pooled or direct."""
        borrowed = filter(None, (self.pod(sandbox, name) for name in sandbox.allocation.serving))
        return [pod for pod in (borrowed if sandbox.pooled else self.owned_by(sandbox)) if not pod.dead]

    def is_used(self, pod: Pod) -> bool:
        return pod.key in self._used or pod.restarting

    def is_idle(self, pod: Pod) -> bool:
        return not self.is_used(pod) and not self.holders(pod)

    def is_abandoned(self, pod: Pod) -> bool:
        """Whether the pod's holder went away without giving it back."""
        return self.is_used(pod) and not pod.terminating and not self.holders(pod)

    def is_available(self, pod: Pod) -> bool:
        return pod.ready and not pod.evicted and self.is_idle(pod)

    def note_recycled(self, pod: Pod) -> None:
        self._used.discard(pod.key)

    def _note_use(self, old: BatchSandbox | None, new: BatchSandbox | None) -> None:
        if new:
            granted = set(new.allocation.held).difference(old.allocation.held if old else [])
            self._used.update(pod.key for name in granted if (pod := self.pod(new, name)) and pod.pool_key)

    def _note_removal(self, old: Pod | None, new: Pod | None) -> None:
        if old and not new:
            self._used.discard(old.key)
