"""Reconciles a set. A step that fails does not stop the later ones, so the status never freezes.

A member is deleted only if it is still the version that was looked at, so none needs a lock first.
"""

import asyncio
import logging
from collections.abc import Iterable
from dataclasses import dataclass

from ..runtime.concurrency import fill_in_batches, run_all
from ..runtime.objects import Json, Key
from . import keys
from .blueprints import MemberBlueprints
from .ledger import Ledger
from .objects import PhasedSandbox, SandboxSet

RECHECK_SECONDS = 0.2
REST_SECONDS_PER_MEMBER = 0.0001

log = logging.getLogger(__name__)


@dataclass
class SetReconciler:
    ledger: Ledger
    blueprints: MemberBlueprints

    async def reconcile(self, key: Key) -> float | None:
        pool = self.ledger.sets.get(key)
        if pool is None or pool.terminating:
            return None
        steps = (self.clear_dead, self.shrink, self.roll, self.fill, self.report)
        await run_all((step(pool) for step in steps), at_once=1)
        # A pass reads the whole set, so gathering events for as long keeps the cost of each event constant.
        await asyncio.sleep(len(self.members(pool)) * REST_SECONDS_PER_MEMBER)
        # A member is spared while a claim is taking it. If that fails, no event will say so.
        return RECHECK_SECONDS if any(each.key in self.ledger.picked for each in self.members(pool)) else None

    def members(self, pool: SandboxSet) -> list[PhasedSandbox]:
        return self.ledger.members(pool)

    def unpicked(self, pool: SandboxSet) -> list[PhasedSandbox]:
        return [each for each in self.members(pool) if each.key not in self.ledger.picked]

    def is_dead(self, member: PhasedSandbox) -> bool:
        """Whether no claim will ever take it. Upstream's controller locks one that it is about to delete."""
        return member.finished or member.paused or bool(member.annotations.get(keys.LOCK))

    async def clear_dead(self, pool: SandboxSet) -> None:
        await self.retire(pool, filter(self.is_dead, self.members(pool)), "dead")

    async def shrink(self, pool: SandboxSet) -> None:
        members, revision = self.unpicked(pool), self.blueprints.revision(pool)
        if len(members) > pool.replicas:
            members.sort(key=lambda each: self.worth(each, revision))
            await self.retire(pool, members[: len(members) - pool.replicas], "surplus")

    def worth(self, member: PhasedSandbox, revision: str) -> tuple[object, ...]:
        has_started = member.phase not in ("", "Pending")
        is_fresh = not member.status.get("recycledCount") and member.phase != "Recycling"
        is_current = self.blueprints.is_current(member, revision)
        return is_current, has_started, member.available, is_fresh, member.created, member.name

    async def roll(self, pool: SandboxSet) -> None:
        if self.ledger.template_of(pool):
            await self.retire(pool, self.outdated(pool), "outdated")

    def outdated(self, pool: SandboxSet) -> list[PhasedSandbox]:
        """The old members that may go now: all that are not available, and of the rest as many as allowed."""
        members, revision = self.unpicked(pool), self.blueprints.revision(pool)
        old = [each for each in members if not self.blueprints.is_current(each, revision)]
        in_service = sorted((each for each in old if each.available), key=lambda each: each.created)
        missing = pool.replicas - sum(each.available for each in members)
        allowed = max(self.rollout_budget(pool) - missing, 0)
        return [each for each in old if not each.available] + in_service[:allowed]

    def rollout_budget(self, pool: SandboxSet) -> int:
        return pool.budget("updateStrategy", default="20%")

    async def retire(self, pool: SandboxSet, members: Iterable[PhasedSandbox], why: str) -> None:
        if doomed := list(members):
            await self.ledger.sets.confirm(pool)
            await run_all(self.delete(each, why) for each in doomed)

    async def delete(self, member: PhasedSandbox, why: str) -> None:
        await self.ledger.sandboxes.delete(member, if_unchanged=True)
        log.info("%s: deleted, as %s", member, why)

    async def fill(self, pool: SandboxSet) -> None:
        await fill_in_batches(pool, lambda most: self.create_some(pool, most))

    async def create_some(self, pool: SandboxSet, most: int) -> bool:
        if not self.ledger.template_of(pool) or (lacking := self.shortfall(pool)) <= 0:
            return False
        await self.ledger.sets.confirm(pool)
        await run_all(self.create(pool) for _ in range(min(most, lacking)))
        return True

    def shortfall(self, pool: SandboxSet) -> int:
        members = self.members(pool)
        room = pool.budget("scaleStrategy", default="100%") - sum(not each.available for each in members)
        return min(pool.replicas - len(members), room)

    async def create(self, pool: SandboxSet) -> None:
        log.info("%s: created %s", pool, await self.ledger.sandboxes.create(self.blueprints.member(pool)))

    async def report(self, pool: SandboxSet) -> None:
        if self.ledger.sets.get(pool.key) is pool:
            await self.ledger.sets.set_status(pool, self.status(pool))

    def status(self, pool: SandboxSet) -> Json:
        members, revision = self.members(pool), self.blueprints.revision(pool)
        updated = [each for each in members if self.blueprints.is_current(each, revision)]
        return {
            "observedGeneration": pool.generation,
            "replicas": len(members),
            "availableReplicas": sum(each.available for each in members),
            "updatedReplicas": len(updated),
            "updatedAvailableReplicas": sum(each.available for each in updated),
            "updateRevision": revision,
            "selector": f"{keys.CLAIMED}=false,{keys.POOL}={self.ledger.names.label_value(pool.name)}",
        }
