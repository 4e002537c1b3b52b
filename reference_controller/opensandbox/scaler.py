"""Creates and deletes a pool's idle pods."""

import logging
from dataclasses import dataclass

from ..runtime.concurrency import run_all
from ..runtime.errors import ApiError
from ..runtime.events import EventRecorder
from ..runtime.names import Names
from ..runtime.objects import Json
from ..runtime.podmaker import PodMaker
from . import keys
from .ledger import PodLedger
from .objects import BatchSandbox, Pod, Pool
from .sizing import Census, Sizing, SizingPlan
from .slots import Slots

log = logging.getLogger(__name__)


@dataclass
class Scaler:
    ledger: PodLedger
    slots: Slots
    sizing: Sizing
    maker: PodMaker
    names: Names
    events: EventRecorder

    async def scale(self, pool: Pool) -> None:
        census, unfit = self.survey(pool)
        plan = self.sizing.plan(pool, census)
        if not unfit and not any(plan):
            return
        await self.ledger.pools.confirm(pool)
        deletions = [self.delete(pool, pod, why) for pod, why in unfit.items()]
        deletions += [self.delete(pool, pod, "surplus") for pod in plan.surplus]
        await run_all([self.create(pool, plan.create), self.roll(pool, plan), *deletions])

    def survey(self, pool: Pool) -> tuple[Census, dict[Pod, str]]:
        """Counts the pool's pods, and sets aside the idle ones that must go, with the reason."""
        pods = self.ledger.owned_by(pool)
        waiting = self.slots.waiting(pool.key)
        busy, idle, unfit = [], [], {}
        for pod in pods:
            if pod.terminating:
                continue
            if not self.is_idle(pod):
                if not pod.dead:
                    busy.append(pod)
            elif why := self.why_unfit(pod, waiting):
                unfit[pod] = why
            else:
                idle.append(pod)
        terminating = sum(pod.terminating for pod in pods)
        return Census(busy, idle, terminating, len(pods), sum(map(self.slots.demand, waiting))), unfit

    def is_idle(self, pod: Pod) -> bool:
        return self.ledger.is_idle(pod)

    def why_unfit(self, pod: Pod, waiting: list[BatchSandbox]) -> str | None:
        if pod.dead:
            return "dead"
        if pod.evicted:
            return "evicted"
        if waiting and not any(self.slots.accepts(sandbox, pod.name) for sandbox in waiting):
            return "unwanted"  # It would stand in for a pod that they could use.
        return None

    async def roll(self, pool: Pool, plan: SizingPlan) -> None:
        await run_all(self.delete(pool, pod, "outdated") for pod in plan.outdated)
        await self.create(pool, plan.replacements)

    async def create(self, pool: Pool, count: int) -> None:
        # One goes ahead, so that a bad template or an outage costs one request.
        if count and await self.create_one(pool):
            await run_all(self.create_one(pool) for _ in range(count - 1))

    async def create_one(self, pool: Pool) -> bool:
        name = self.names.generated(pool.name)
        return await self.maker.create(pool, name, self.labels(pool), pool.spec.get("template"))

    def labels(self, pool: Pool) -> Json:
        return {
            keys.POOL_NAME: self.names.label_value(pool.name),
            keys.POOL_REVISION: pool.revision,
            # From a template, these would claim a holder or evict each new pod.
            keys.SANDBOX_NAME: None,
            keys.EVICT: None,
        }

    async def delete(self, pool: Pool, pod: Pod, why: str) -> None:
        try:
            await self.ledger.pods.delete(pod)
        except ApiError as error:
            self.events.record(pool, "FailedDelete", f"Cannot delete pod {pod.name}: {error}", warning=True)
            raise
        log.info("%s: deleted %s pod %s", pool, why, pod.name)
        if why == "evicted":
            self.events.record(pool, "PodEvicted", f"Evicted pod {pod.name}")
