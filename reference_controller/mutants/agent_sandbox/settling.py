"""Bugs that report too soon, leave something behind, or stop short of the goal."""

from functools import cached_property

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.binding import Binder
from ...agent_sandbox.blueprints import Blueprints
from ...agent_sandbox.children import Children
from ...agent_sandbox.claims import ClaimReconciler
from ...agent_sandbox.objects import Claim, Sandbox, SandboxPod, Template, WarmPool
from ...agent_sandbox.pools import WarmPoolReconciler
from ...agent_sandbox.sandbox_status import SandboxStatus
from ...runtime.cache import T
from ...runtime.objects import Json, Key, KubeObject
from ...runtime.store import Store
from ..registry import mutant
from ..retries import DropsServerErrors


@mutant("an-address-means-ready", caught_by=["as-ready-waits-for-pod"])
class AnAddressMeansReady(SandboxStatus):
    """A sandbox is Ready as soon as its pod has an address."""

    @override
    def serves(self, pod: SandboxPod) -> bool:
        return bool(pod.ips)


@mutant("policy-has-no-owner", caught_by=["as-nothing-leaked"])
class PolicyHasNoOwner(Children):
    """A network policy gets no owner reference, so it outlives its template."""

    @override
    def owner_references(self, owner: KubeObject, store: Store[T]) -> list[Json]:
        return [] if isinstance(owner, Template) else super().owner_references(owner, store)

    @override
    def owns(self, owner: KubeObject, child: KubeObject) -> bool:
        return isinstance(owner, Template) or super().owns(owner, child)


@mutant("adopted-sandbox-keeps-pool-label", caught_by=["as-claim-warm"])
class AdoptedSandboxKeepsPoolLabel(Blueprints):
    """Adoption takes the pool's label off the pod, but not off the sandbox."""

    @override
    def adoption(self, claim: Claim, template: Template, member: Sandbox) -> Json:
        patch = super().adoption(claim, template, member)
        del patch["metadata"]["labels"][keys.POOL_HASH]
        return patch


@mutant("cold-sandbox-lacks-claim-uid", caught_by=["as-claim-cold"])
class ColdSandboxLacksClaimUid(Blueprints):
    """Only an adopted sandbox is labelled with its claim's UID."""

    @override
    def cold(self, claim: Claim, template: Template) -> Json:
        manifest = super().cold(claim, template)
        del manifest["metadata"]["labels"][keys.CLAIM_UID]
        return manifest

    @override
    def relabelling(self, claim: Claim, sandbox: Sandbox) -> Json:
        return super().relabelling(claim, sandbox) if keys.CLAIM_UID in sandbox.labels else {}


@mutant("adoption-lock-is-never-freed", caught_by=["as-race"])
class AdoptionLockIsNeverFreed(Binder):
    """The first claim on a pool takes its lock for good, so every later one starts cold."""

    @cached_property
    def _lock_holders(self) -> dict[Key, str]:
        return {}

    @override
    def may_start_warm(self, claim: Claim) -> bool:
        has_lock = self._lock_holders.setdefault(claim.pool_key, claim.uid) == claim.uid
        return has_lock and super().may_start_warm(claim)


@mutant("expired-claim-takes-a-member", caught_by=["as-claim-expired-at-birth"])
class ExpiredClaimTakesAMember(ClaimReconciler):
    """Expiry shows in a claim's status, and the claim is given a sandbox all the same."""

    @override
    async def expire(self, claim: Claim) -> None:
        await self.status.report_expired(claim)
        await self.provide(claim)


@mutant("pool-omits-its-generation", caught_by=["as-pool-status"])
class PoolOmitsItsGeneration(WarmPoolReconciler):
    """A pool's status does not say which generation it is of."""

    @override
    def status(self, pool: WarmPool) -> Json:
        return {key: value for key, value in super().status(pool).items() if key != "observedGeneration"}


@mutant("gives-up-on-server-errors", caught_by=["as-lag-retry-limit"])
class GivesUpOnServerErrors(DropsServerErrors):
    pass


@mutant("keeps-stuck-members", caught_by=["as-stuck-unschedulable"])
class KeepsStuckMembers(WarmPoolReconciler):
    """A member that never becomes ready keeps its place for good."""

    @override
    def gives_up_at(self, member: Sandbox) -> float | None:
        return None


@mutant("jitter-shortens-grace", caught_by=["as-stuck-unschedulable"])
class JitterShortensGrace(WarmPoolReconciler):
    """An unready member is replaced half a grace period early: the jitter is subtracted, not added."""

    @override
    def gives_up_at(self, member: Sandbox) -> float | None:
        deadline = super().gives_up_at(member)
        return deadline and deadline - self.grace_seconds / 2
