"""Bugs in the order of the candidates."""

from functools import cached_property

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.objects import Sandbox, WarmPool, controller_of
from ...agent_sandbox.selection import LeastLoaded, MostWarm, Selection
from ...runtime.cache import Index
from ..registry import mutant


@mutant("load-outranks-readiness", caught_by=["as-least-ready"])
class LoadOutranksReadiness(Selection):
    """An unready member on a quiet node beats a ready one on a busy node."""

    @override
    def rank(self, member: Sandbox, node_cost: int) -> tuple[object, ...]:
        return node_cost, *super().rank(member, node_cost)


@mutant("no-node-means-no-load", caught_by=["as-least-scheduled"])
class NoNodeMeansNoLoad(Selection):
    """An unscheduled member competes as if it were on an empty node."""

    @override
    def has_address(self, member: Sandbox) -> bool:
        return True

    @override
    def rank(self, member: Sandbox, node_cost: int) -> tuple[object, ...]:
        return not self.is_ready(member), node_cost, member.created


@mutant("longest-ready-first", caught_by=["as-least-oldest"])
class LongestReadyFirst(Selection):
    """Among equals, the member that turned ready first wins, and not the oldest."""

    @override
    def rank(self, member: Sandbox, node_cost: int) -> tuple[object, ...]:
        since = member.condition("Ready").get("lastTransitionTime", "")
        return not self.is_ready(member), node_cost, since


@mutant("claimed-sandboxes-are-no-load", caught_by=["as-least-node.claim"])
class ClaimedSandboxesAreNoLoad(LeastLoaded):
    """Only sandboxes without an owner count towards a node's load."""

    @override
    def load(self, namespace: str, node: str) -> int:
        return sum(not controller_of(each) for each in self.ledger.in_use_on(namespace, node))


@mutant("standalone-sandboxes-are-no-load", caught_by=["as-least-node.sandbox"])
class StandaloneSandboxesAreNoLoad(LeastLoaded):
    """Only claimed sandboxes count towards a node's load."""

    @override
    def load(self, namespace: str, node: str) -> int:
        return sum(bool(each.claim_owner) for each in self.ledger.in_use_on(namespace, node))


@mutant("adopted-sandboxes-are-no-load", caught_by=["as-least-spread"])
class AdoptedSandboxesAreNoLoad(LeastLoaded):
    """A sandbox that started warm is still taken for a member, so claims pile up on one node."""

    @override
    def load(self, namespace: str, node: str) -> int:
        in_use = self.ledger.in_use_on(namespace, node)
        return sum(each.labels.get(keys.LAUNCH_TYPE) != "warm" for each in in_use)


@mutant("idle-members-are-load", caught_by=["as-least-idle-is-no-load"])
class IdleMembersAreLoad(LeastLoaded):
    """Every sandbox on a node counts towards its load, in a pool or not."""

    @cached_property
    def _by_node(self) -> Index[Sandbox]:
        return self.ledger.sandboxes.cache.index(lambda each: [(each.namespace, each.node)])

    @override
    def load(self, namespace: str, node: str) -> int:
        return len(self._by_node((namespace, node)))


@mutant("load-spans-namespaces", caught_by=["as-least-other-namespace"])
class LoadSpansNamespaces(LeastLoaded):
    """Sandboxes of other namespaces count towards a node's load."""

    @cached_property
    def _by_node(self) -> Index[Sandbox]:
        return self.ledger.sandboxes.cache.index(lambda each: [] if each.pool_owner else [each.node])

    @override
    def load(self, namespace: str, node: str) -> int:
        return len(self._by_node(node))


@mutant("fewest-members-first", caught_by=["as-most-node"])
class FewestMembersFirst(MostWarm):
    """The comparison is reversed, so the pool gathers on one node."""

    @override
    def costs(self, pool: WarmPool, candidates: list[Sandbox]) -> dict[str, int]:
        return {node: -cost for node, cost in super().costs(pool, candidates).items()}


@mutant("warmth-spans-pools", caught_by=["as-most-other-pool"])
class WarmthSpansPools(MostWarm):
    """Members of other pools count towards a node."""

    @override
    def costs(self, pool: WarmPool, candidates: list[Sandbox]) -> dict[str, int]:
        pools = self.ledger.pools_using(pool.template_key)
        return super().costs(pool, [member for each in pools for member in self.ledger.members(each)])


@mutant("counts-members-once", caught_by=["as-most-node"])
class CountsMembersOnce(MostWarm):
    """The nodes are ranked for the first claim, and that ranking serves all later ones."""

    _first: dict[str, int] | None = None

    @override
    def costs(self, pool: WarmPool, candidates: list[Sandbox]) -> dict[str, int]:
        self._first = super().costs(pool, candidates) | (self._first or {})
        return self._first
