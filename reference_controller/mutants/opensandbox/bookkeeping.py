"""Bugs of a pool that keeps books of its own beside the sandboxes' records."""

import contextlib
import json
from collections import Counter, defaultdict
from typing import ClassVar

from typing_extensions import override

from ...opensandbox.grants import Granter
from ...opensandbox.identity import IdentityLabels
from ...opensandbox.ledger import PodLedger
from ...opensandbox.objects import BatchSandbox, Pod, Pool
from ...opensandbox.scaler import Scaler
from ...opensandbox.slots import Slots
from ...opensandbox.status import PoolStatus
from ...runtime.errors import ApiError, Stale
from ...runtime.events import EventRecorder
from ...runtime.objects import Json
from ..registry import mutant

LEDGER = "example.com/ledger"


@mutant("ledger-ignores-namespaces", caught_by=["grant-per-namespace"])
class LedgerIgnoresNamespaces(PoolStatus):
    """Grants are counted by the pool's name alone, so namesakes in two namespaces share one count."""

    @override
    def __init__(self, ledger: PodLedger) -> None:
        super().__init__(ledger)
        self.pods_by_pool_name = ledger.pods.cache.index(lambda pod: (pod.pool_key or ())[1:])

    @override
    def status(self, pool: Pool) -> Json:
        held = sum(bool(self.ledger.holders(pod)) for pod in self.pods_by_pool_name(pool.name))
        return super().status(pool) | {"allocated": held}


@mutant("ledger-outlives-pool", caught_by=["recreated-pool-starts-empty"])
class LedgerOutlivesPool(PoolStatus):
    """A pool that is created again inherits the grants of its deleted namesake."""

    @override
    def __init__(self, ledger: PodLedger) -> None:
        super().__init__(ledger)
        self.held: dict[str, Counter[str]] = defaultdict(Counter)

    @override
    def status(self, pool: Pool) -> Json:
        status = super().status(pool)
        self.held[pool.name][pool.uid] = status["allocated"]
        return status | {"allocated": self.held[pool.name].total()}


@mutant("ledger-on-the-pool", caught_by=["pool-object-stays-small", "grant-while-pool-unwritable"])
class LedgerOnThePool(Granter):
    """Who holds what is an annotation of the pool, which is written after the grant."""

    @override
    def __init__(
        self, ledger: PodLedger, slots: Slots, labels: IdentityLabels, events: EventRecorder
    ) -> None:
        super().__init__(ledger, slots, labels, events)
        self.unrecorded: set[str] = set()

    @override
    def is_grantable(self, pod: Pod) -> bool:
        return (pod.name in self.unrecorded and len(self.ledger.holders(pod)) < 2) or super().is_grantable(
            pod
        )

    @override
    async def deliver(self, pool: Pool, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        await super().deliver(pool, sandbox, pods)
        entries = {pod.name: sandbox.name for pod in pods}
        self.unrecorded.update(entries)
        with contextlib.suppress(ApiError, Stale):
            await self.ledger.pools.patch(pool, {"metadata": {"annotations": {LEDGER: json.dumps(entries)}}})
            self.unrecorded.difference_update(entries)


@mutant(
    "waits-for-unseen-pod", caught_by=["unseen-pool-pod", "unseen-pool-pod-then-edit", "recreated-pool-fills"]
)
class WaitsForUnseenPod(Scaler):
    """A pool creates nothing more until its cache holds every pod that was created under its name."""

    _created: ClassVar[Counter[str]] = Counter()

    @override
    async def create(self, pool: Pool, count: int) -> None:
        if self._created[pool.name] <= len(self.ledger.owned_by(pool)):
            await super().create(pool, count)
            self._created[pool.name] += count
