"""Bugs in which sandboxes count as a pool's members, and as fit to hand out."""

from functools import cached_property

from typing_extensions import override

from ...agent_sandbox.objects import Sandbox, WarmPool, controller_of
from ...agent_sandbox.selection import Selection
from ...runtime.cache import Index
from ...runtime.documents import entries
from ..registry import mutant


@mutant("ignores-readiness", caught_by=["as-select-ready"])
class IgnoresReadiness(Selection):
    """An unready member ranks with the ready ones."""

    @override
    def is_ready(self, member: Sandbox) -> bool:
        return True


@mutant("once-ready-always-ready", caught_by=["as-select-once-ready"])
class OnceReadyAlwaysReady(Selection):
    """A member is judged by whether it got an address, and not by what became of its pod."""

    @override
    def is_ready(self, member: Sandbox) -> bool:
        return bool(member.ips)

    @override
    def is_dead(self, member: Sandbox) -> bool:
        return member.terminating


@mutant("hands-out-terminating-members", caught_by=["as-select-terminating"])
class HandsOutTerminatingMembers(Selection):
    """A member that is being deleted can be claimed."""

    @override
    def is_dead(self, member: Sandbox) -> bool:
        return any(pod.dead for pod in self.ledger.pods_of(member))


@mutant("hands-out-failed-members", caught_by=["as-select-failed"])
class HandsOutFailedMembers(Selection):
    """A member whose pod has failed counts as merely unready."""

    @override
    def is_dead(self, member: Sandbox) -> bool:
        return member.terminating


@mutant("pools-of-a-template-share-members", caught_by=["as-select-other-pool"])
class PoolsOfATemplateShareMembers(Selection):
    """A claim takes a member of any pool with the same template."""

    @override
    def members(self, pool: WarmPool) -> list[Sandbox]:
        pools = self.ledger.pools_using(pool.template_key)
        return [member for each in pools for member in self.ledger.members(each)]


@mutant("pools-of-a-name-share-members", caught_by=["as-select-other-namespace"])
class PoolsOfANameShareMembers(Selection):
    """Members are found by the name of their pool, in any namespace."""

    @cached_property
    def _by_pool_name(self) -> Index[Sandbox]:
        return self.ledger.sandboxes.cache.index(lambda each: [(each.pool_owner or {}).get("name")])

    @override
    def members(self, pool: WarmPool) -> list[Sandbox]:
        return self._by_pool_name(pool.name)


@mutant("any-owner-reference-makes-a-member", caught_by=["as-select-impostor"])
class AnyOwnerReferenceMakesAMember(Selection):
    """A sandbox that merely refers to the pool is handed out."""

    @cached_property
    def _by_any_owner(self) -> Index[Sandbox]:
        return self.ledger.sandboxes.cache.index(
            lambda each: [owner["uid"] for owner in entries(each.metadata, "ownerReferences")]
        )

    @override
    def members(self, pool: WarmPool) -> list[Sandbox]:
        return [each for each in self._by_any_owner(pool.uid) if not each.claim_owner]


@mutant("a-label-makes-a-member", caught_by=["as-select-taken-over"])
class ALabelMakesAMember(Selection):
    """A sandbox with the pool's label is handed out, whoever owns it."""

    @override
    def members(self, pool: WarmPool) -> list[Sandbox]:
        return self.ledger.labelled_for(pool)


@mutant("matches-owners-by-version", caught_by=["as-claim-old-owner-version"])
class MatchesOwnersByVersion(Selection):
    """A member from before an upgrade is not recognised, so claims start cold beside a full pool."""

    @override
    def members(self, pool: WarmPool) -> list[Sandbox]:
        current = pool.resource.api_version
        return [each for each in super().members(pool) if controller_of(each)["apiVersion"] == current]


@mutant("hands-out-members-without-address", caught_by=["as-most-unready", "as-most-no-address"])
class HandsOutMembersWithoutAddress(Selection):
    """A member is handed out before its pod has an address."""

    @override
    def has_address(self, member: Sandbox) -> bool:
        return True
