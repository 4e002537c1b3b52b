"""Bugs that show only with a late or broken watch, a lost reply or a restart."""

import math
import time

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.binding import Binder
from ...agent_sandbox.children import Children
from ...agent_sandbox.claim_status import ClaimStatus
from ...agent_sandbox.claims import ClaimReconciler
from ...agent_sandbox.objects import Claim, Sandbox, SandboxPod, Template, WarmPool
from ...agent_sandbox.pods import Pods
from ...agent_sandbox.pools import WarmPoolReconciler
from ...runtime.cache import T
from ...runtime.documents import difference
from ...runtime.errors import ApiError
from ...runtime.informer import Informer
from ...runtime.names import Names
from ...runtime.objects import Json, Key, KubeObject
from ...runtime.store import Store
from ..registry import mutant


@mutant("skips-the-gap-in-a-watch", caught_by=["as-watch-expired", "as-watch-expired-in-pool"])
class SkipsTheGapInAWatch(Informer[KubeObject]):
    """A new list adds and updates objects, but drops none that were deleted meanwhile."""

    @override
    async def relist(self) -> None:
        reply = await self.api.list(self.kind.resource)
        for raw in reply["items"] or []:
            self.cache.watched(self.kind(raw))
        self.cache.position = int(reply["metadata"]["resourceVersion"])
        self.synced.set()


class ClaimsComeByWatchOnly(Store[KubeObject]):
    @override
    def record(self, reply: Json) -> KubeObject:
        return self.kind(reply) if self.kind is Claim else super().record(reply)

    @override
    async def find_outcome(self, key: Key) -> None:
        if self.kind is not Claim:
            await super().find_outcome(key)


class OnlyTheClaimNamesItsSandbox(ClaimReconciler):
    @override
    async def provide(self, claim: Claim) -> float | None:
        if claim.reservation or claim.status.get("sandbox"):
            return await super().provide(claim)
        return await self.binder.bind(claim)


@mutant(
    "cold-start-takes-no-lock",
    caught_by=["as-stale-claim"],
    also=[ClaimsComeByWatchOnly, OnlyTheClaimNamesItsSandbox],
)
class ColdStartTakesNoLock(Binder):
    """A cold start trusts an old version of the claim, so one that has adopted gets a second sandbox."""

    @override
    async def reserve(self, claim: Claim, name: str | None) -> Claim:
        return await super().reserve(claim, name) if name else claim


@mutant("adoption-is-unguarded", caught_by=["as-stale-sandboxes", "as-failover-late-adoption"])
class AdoptionIsUnguarded(Binder):
    """Adoption names no resourceVersion and trusts the watch, so a late one lets a claim take another's."""

    @override
    async def hand_over(self, claim: Claim, template: Template, member: Sandbox) -> None:
        patch = self.blueprints.adoption(claim, template, member)
        await self.ledger.sandboxes.api.patch(member.resource, member.key, patch)


@mutant(
    "scale-down-is-unguarded",
    caught_by=["as-stale-scale-down", "as-failover-late-delete"],
    also=[AdoptionIsUnguarded],
)
class ScaleDownIsUnguarded(WarmPoolReconciler):
    """A surplus member is deleted without a precondition, though a claim may have it by now."""

    @override
    def surplus(self, pool: WarmPool) -> list[Sandbox]:
        return sorted(self.living(pool), key=self.keeping_order)[pool.replicas :]

    @override
    async def retire(self, member: Sandbox, why: str) -> None:
        await self.ledger.sandboxes.delete(member)


@mutant("claim-status-is-unguarded", caught_by=["as-stale-status"])
class ClaimStatusIsUnguarded(ClaimStatus):
    """A status that was computed from an old version of the claim lands on the newest."""

    @override
    async def write(self, claim: Claim, status: Json) -> bool:
        claims = self.ledger.claims
        if changes := difference(claim.status, status):
            claims.record(await claims.api.patch(claim.resource, claim.key, {"status": changes}, "status"))
        return bool(changes)


@mutant("lost-reply-makes-second-pod", caught_by=["as-lost-reply-pod"])
class LostReplyMakesSecondPod(Children):
    """A create without a reply is sent again under a new name."""

    @override
    async def create(self, store: Store[T], owner: KubeObject, manifest: Json) -> T:
        try:
            return await super().create(store, owner, manifest)
        except ApiError as error:
            if error.status is not None:
                raise
        metadata = manifest["metadata"] | {"name": Names().generated(owner.name)}
        return await super().create(store, owner, manifest | {"metadata": metadata})


class BindsIfTheNamedSandboxIsGone(ClaimReconciler):
    @override
    async def provide(self, claim: Claim) -> float | None:
        named = (claim.status.get("sandbox") or {}).get("name")
        if named and not self.ledger.sandboxes.get(claim.beside(named)):
            return await self.binder.bind(claim)
        return await super().provide(claim)


@mutant(
    "reservation-is-unguarded",
    caught_by=["as-stale-lost-sandbox"],
    also=[ClaimsComeByWatchOnly, BindsIfTheNamedSandboxIsGone],
)
class ReservationIsUnguarded(Binder):
    """A cached claim that names a lost sandbox overwrites the newer reservation, and adopts again."""

    @override
    async def reserve(self, claim: Claim, name: str | None) -> Claim:
        patch = {"metadata": {"annotations": {keys.RESERVATION: name}}}
        await self.ledger.claims.api.patch(claim.resource, claim.key, patch)
        return claim


@mutant("expiry-looks-once", caught_by=["as-stale-expiry"], also=[AdoptionIsUnguarded])
class ExpiryLooksOnce(ClaimReconciler):
    """An expired claim gives up only what the cache shows as its own at that moment."""

    _ended: frozenset[str] = frozenset()

    @override
    async def release(self, claim: Claim, sandboxes: list[Sandbox]) -> None:
        if claim.uid not in self._ended:
            await super().release(claim, sandboxes)
        if (self.deadline(claim) or math.inf) <= time.time():
            self._ended |= {claim.uid}


@mutant("restart-replaces-pods", caught_by=["as-restart", "as-failover-killed"])
class RestartReplacesPods(Pods):
    """Only memory says which pod a claimed sandbox has, so after a restart it gets a new one."""

    _started: frozenset[str] = frozenset()

    @override
    async def start(self, sandbox: Sandbox) -> SandboxPod:
        self._started |= {sandbox.uid}
        return await super().start(sandbox)

    @override
    async def sync(self, sandbox: Sandbox) -> None:
        if sandbox.claim_owner and sandbox.uid not in self._started:
            await self.stop(sandbox)
        await super().sync(sandbox)
