"""Bugs by which one malformed object harms the others."""

import json
from typing import Any

from typing_extensions import override

from ...opensandbox import keys
from ...opensandbox.grants import Granter
from ...opensandbox.identity import IdentityLabels
from ...opensandbox.ledger import PodLedger
from ...opensandbox.objects import Pod, Pool
from ...opensandbox.scaler import Scaler
from ...opensandbox.slots import Slots
from ...runtime.cache import Cache
from ...runtime.events import EventRecorder
from ...runtime.objects import KubeObject
from ..registry import mutant


@mutant("bad-request-freezes-pool", caught_by=["bad-release-request"])
class BadRequestFreezesPool(Scaler):
    """An unreadable alloc-release ends the pool's pass before it scales."""

    @override
    async def scale(self, pool: Pool) -> None:
        for sandbox in self.ledger.borrowers(pool.key):
            json.loads(sandbox.annotations.get(keys.ALLOC_RELEASE, "{}"))
        await super().scale(pool)


@mutant("bad-record-blocks-all-grants", caught_by=["bad-record-at-start"])
class BadRecordBlocksAllGrants(Granter):
    """While any sandbox has an unreadable record, no pool grants anything."""

    @override
    def __init__(
        self, ledger: PodLedger, slots: Slots, labels: IdentityLabels, events: EventRecorder
    ) -> None:
        super().__init__(ledger, slots, labels, events)
        self.by_readability = ledger.sandboxes.cache.index(lambda sandbox: [sandbox.allocation.readable])

    @override
    async def grant(self, pool: Pool) -> None:
        if not self.by_readability(False):
            await super().grant(pool)


@mutant("bad-template-stalls-watch", caught_by=["bad-template"])
class BadTemplateStallsWatch(Cache[KubeObject]):
    """An object that cannot be decoded into a typed one stops the watch of its whole kind."""

    _stalled = False

    @override
    def watched(self, obj: KubeObject, *, deleted: bool = False) -> None:
        containers = obj.spec.get("template", {}).get("spec", {}).get("containers", [])
        self._stalled |= not isinstance(containers, list)
        if not self._stalled:
            super().watched(obj, deleted=deleted)


@mutant("bad-record-empties-ledger", caught_by=["bad-record-keeps-grants"])
class BadRecordEmptiesLedger(PodLedger):
    """One unreadable record ends the recovery, and the controller goes on as if no pod were held."""

    @override
    def __init__(self, *stores: Any) -> None:
        super().__init__(*stores)
        self._by_readability = self.sandboxes.cache.index(lambda sandbox: [sandbox.allocation.readable])

    @override
    def is_idle(self, pod: Pod) -> bool:
        return bool(self._by_readability(False)) or super().is_idle(pod)
