"""Reconciles a pool. A step that fails does not stop the later ones, so the status never freezes."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..runtime.concurrency import fill_in_batches, run_all
from ..runtime.documents import compact, difference, seconds
from ..runtime.errors import Stale
from ..runtime.names import Names
from ..runtime.objects import Json, Key
from . import keys
from .blueprints import Blueprints
from .ledger import OwnerLedger
from .objects import Sandbox, Template, WarmPool, controlled_by, controller_of
from .progress import Progress

RECHECK_SECONDS = 0.2
REST_SECONDS_PER_MEMBER = 0.0001
WAITS_FOR_A_NODE = ("Unschedulable", "SchedulingGated")

log = logging.getLogger(__name__)


@dataclass
class WarmPoolReconciler:
    ledger: OwnerLedger
    blueprints: Blueprints
    names: Names
    grace_seconds: float
    progress: Progress

    async def reconcile(self, key: Key) -> float | None:
        pool = self.ledger.pools.get(key)
        if pool is None or pool.terminating:
            self.progress.forget(key)
            return None
        await run_all((step(pool) for step in self.steps()), at_once=1)
        # A pass reads the whole pool, so gathering events for as long keeps the cost of each event constant.
        await asyncio.sleep(len(self.ledger.members(pool)) * REST_SECONDS_PER_MEMBER)
        return self.next_pass(pool)

    def next_pass(self, pool: WarmPool) -> float | None:
        if len(self.living(pool)) > pool.replicas:
            # A member was spared because a claim is adopting it. If that fails, no event will say so.
            return RECHECK_SECONDS
        warnings = [each for each in self.patience_ends(pool) if each > time.time()]
        deadlines = [*filter(None, map(self.gives_up_at, self.living(pool))), *warnings]
        can_replace = self.template(pool) is not None
        return min((each - time.time() for each in deadlines if can_replace), default=None)

    def steps(self) -> list[Callable[[WarmPool], Awaitable[None]]]:
        return [self.take_in_strays, self.retire_unfit, self.shrink, self.fill, self.report, self.explain]

    def template(self, pool: WarmPool) -> Template | None:
        return self.ledger.templates.get(pool.template_key)

    def living(self, pool: WarmPool) -> list[Sandbox]:
        return [each for each in self.ledger.members(pool) if not each.terminating]

    async def take_in_strays(self, pool: WarmPool) -> None:
        template = self.template(pool)
        if template is None or not (strays := self.strays(pool)):
            return
        await self.confirm(pool, template)
        for stray in strays:
            if self.blueprints.is_stale(stray, template):
                await self.retire(stray, "a stray of another template")
            else:
                owners = controlled_by(pool, stray)
                await self.ledger.sandboxes.patch(stray, {"metadata": {"ownerReferences": owners}})

    def strays(self, pool: WarmPool) -> list[Sandbox]:
        """Ownerless sandboxes with the pool's label. One that has served a claim never returns."""
        return [
            each
            for each in self.ledger.labelled_for(pool)
            if not controller_of(each) and not each.terminating and keys.CLAIM_UID not in each.labels
        ]

    async def retire_unfit(self, pool: WarmPool) -> None:
        template = self.template(pool)
        if template and (
            unfit := [each for each in self.living(pool) if self.is_unfit(each, pool, template)]
        ):
            await self.confirm(pool, template)
            await run_all(self.retire(each, "stale or stuck") for each in unfit)

    def is_unfit(self, member: Sandbox, pool: WarmPool, template: Template) -> bool:
        deadline = self.gives_up_at(member)
        stuck = deadline is not None and deadline <= time.time()
        return stuck or (pool.recreates and self.blueprints.is_stale(member, template))

    def gives_up_at(self, member: Sandbox) -> float | None:
        if member.ready or self.waits_for_a_node(member):
            return None
        # Time spent waiting for a node does not count.
        placed = member.condition("PodScheduled").get("lastTransitionTime")
        return (seconds(placed or member.created) or 0) + self.grace_seconds

    def waits_for_a_node(self, member: Sandbox) -> bool:
        """Whether the member's pod cannot be scheduled yet.

        Such a member is not replaced: a new one would wait too, and at the back of the line.
        """
        return member.condition("PodScheduled").get("reason") in WAITS_FOR_A_NODE

    async def shrink(self, pool: WarmPool) -> None:
        if self.surplus(pool):
            await self.ledger.pools.confirm(pool)
            await run_all(self.retire(each, "surplus") for each in self.surplus(pool))

    def surplus(self, pool: WarmPool) -> list[Sandbox]:
        staying = [each for each in self.living(pool) if each.key not in self.ledger.picked]
        return sorted(staying, key=self.keeping_order)[pool.replicas :]

    def keeping_order(self, member: Sandbox) -> tuple[object, ...]:
        return not member.ready, member.created, member.name

    async def retire(self, member: Sandbox, why: str) -> None:
        async with self.ledger.sandboxes.editing(member.key) as newest:
            if newest is not member:
                raise Stale
            # A claim may have adopted it since.
            await self.ledger.sandboxes.delete(member, if_unchanged=True)
        log.info("%s: deleted, as %s", member, why)

    async def fill(self, pool: WarmPool) -> None:
        await fill_in_batches(pool, lambda most: self.create_some(pool, most))

    async def create_some(self, pool: WarmPool, most: int) -> bool:
        template, lacking = self.template(pool), self.shortfall(pool)
        if template is None or lacking <= 0:
            return False
        await self.confirm(pool, template)
        await run_all(self.create(pool, template) for _ in range(min(most, lacking)))
        return True

    def shortfall(self, pool: WarmPool) -> int:
        return pool.replicas - len(self.ledger.members(pool))

    async def create(self, pool: WarmPool, template: Template) -> None:
        manifest = self.blueprints.member(pool, template, self.names.generated(pool.name))
        log.info("%s: created %s", pool, await self.ledger.sandboxes.create(manifest))

    async def confirm(self, pool: WarmPool, template: Template) -> None:
        await self.ledger.pools.confirm(pool)
        await self.ledger.templates.confirm(template)

    async def report(self, pool: WarmPool) -> None:
        if self.ledger.pools.get(pool.key) is pool and (
            changes := difference(pool.status, self.status(pool))
        ):
            await self.ledger.pools.patch(pool, {"status": changes}, "status")

    async def explain(self, pool: WarmPool) -> None:
        self.progress.tell(pool, self.obstacle(pool))

    def obstacle(self, pool: WarmPool) -> str | None:
        if self.shortfall(pool) > 0 and self.template(pool) is None:
            return f"The template {pool.template_key.name} does not exist"
        if any(each <= time.time() for each in self.patience_ends(pool)):
            return "Members are still waiting for a node"
        return None

    def patience_ends(self, pool: WarmPool) -> list[float]:
        waiting = filter(self.waits_for_a_node, self.living(pool))
        return [(seconds(each.created) or 0) + self.grace_seconds for each in waiting]

    def status(self, pool: WarmPool) -> Json:
        members = self.living(pool)
        return compact(
            {
                "replicas": len(members),
                "readyReplicas": sum(each.ready for each in members),
                "selector": f"{keys.POOL_HASH}={keys.name_hash(pool.name)}",
                "observedGeneration": pool.generation,
            }
        )
