"""Replaces a poolRef of "*" with the name of a pool. Until one fits and has room, the sandbox waits."""

import asyncio
import logging
from dataclasses import dataclass, field

from ..runtime.events import EventRecorder
from ..runtime.objects import Key
from ..runtime.store import Store
from . import keys
from .choice_profile import CONFIG_MAP, Profile, parse_profile
from .fit import Fit
from .ledger import PodLedger
from .objects import BatchSandbox, ConfigMap, Pool
from .slots import Slots

log = logging.getLogger(__name__)


@dataclass
class PoolChooser:
    ledger: PodLedger
    slots: Slots
    fit: Fit
    config_maps: Store[ConfigMap]
    events: EventRecorder
    # Each choice takes room, which the next must see.
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    _warned: dict[Key, tuple[str, int]] = field(default_factory=dict)

    async def reconcile(self, key: Key) -> None:
        async with self._turn, self.ledger.sandboxes.editing(key) as sandbox:
            if sandbox is None or not self.is_undecided(sandbox):
                self._warned.pop(key, None)
            elif pool := self.choose(sandbox):
                await self.ledger.sandboxes.patch(sandbox, {"spec": {"poolRef": pool.name}})
                log.info("%s: chose pool %s", sandbox, pool.name)
                self.events.record(sandbox, "PoolAssigned", f"Chose pool {pool.name}")
            else:
                self.warn(sandbox)

    def is_undecided(self, sandbox: BatchSandbox) -> bool:
        return sandbox.spec.get("poolRef") == keys.ANY_POOL and not sandbox.ending

    def warn(self, sandbox: BatchSandbox) -> None:
        """Records an Event that no pool fits: once for each spec, since every pool change brings a retry."""
        if self._warned.get(sandbox.key) != (sandbox.uid, sandbox.generation):
            self._warned[sandbox.key] = sandbox.uid, sandbox.generation
            self.events.record(sandbox, "FailedPoolAssign", "No pool fits and has room", warning=True)

    def profile(self, sandbox: BatchSandbox) -> Profile:
        config_map = self.config_maps.get(sandbox.beside(CONFIG_MAP))
        return parse_profile(config_map.data.get("profiles") if config_map else None)

    def choose(self, sandbox: BatchSandbox) -> Pool | None:
        profile = self.profile(sandbox)
        pools = [pool for pool in self.candidates(sandbox) if self.fit.fits(sandbox, pool, profile)]
        if "capacity" in profile.filters:
            pools = [pool for pool in pools if self.room(pool) >= sandbox.replicas]
        return min(pools, key=lambda pool: (profile.load_weight * self.load(pool), pool.name), default=None)

    def candidates(self, sandbox: BatchSandbox) -> list[Pool]:
        return [pool for pool in self.ledger.pools_in(sandbox.namespace) if self.can_serve(pool)]

    def can_serve(self, pool: Pool) -> bool:
        return not pool.terminating and bool(pool.spec.get("template"))

    def room(self, pool: Pool) -> int:
        """How many more pods the pool could grant, if it grew to poolMax."""
        return int(pool.spec["capacitySpec"]["poolMax"]) - sum(
            map(self.taken, self.ledger.borrowers(pool.key))
        )

    def taken(self, borrower: BatchSandbox) -> int:
        return len(borrower.allocation.held) + self.slots.demand(borrower)

    def load(self, pool: Pool) -> float:
        """The share of the pool's pods that are held. An empty pool counts as full."""
        pods = [pod for pod in self.ledger.owned_by(pool) if not pod.terminating]
        return sum(bool(self.ledger.holders(pod)) for pod in pods) / len(pods) if pods else 1.0
