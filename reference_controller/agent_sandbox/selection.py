"""Which member of a pool a claim gets."""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from typing import ClassVar

from .blueprints import Blueprints
from .ledger import OwnerLedger
from .objects import Sandbox, Template, WarmPool

LARGE_POOL = 200


@dataclass
class NodeRule(ABC):
    ledger: OwnerLedger
    counts_candidates: ClassVar[bool] = False

    @abstractmethod
    def costs(self, pool: WarmPool, candidates: list[Sandbox]) -> dict[str, int]:
        """A cost for each candidate's node. The lowest wins."""


class LeastLoaded(NodeRule):
    """Prefers the node with the fewest sandboxes in use, counting those that are being adopted."""

    def costs(self, pool: WarmPool, candidates: list[Sandbox]) -> dict[str, int]:
        return {node: self.load(pool.namespace, node) for node in {each.node for each in candidates}}

    def load(self, namespace: str, node: str) -> int:
        picked = filter(None, map(self.ledger.sandboxes.get, self.ledger.picked))
        arriving = sum(
            each.node == node and each.namespace == namespace for each in picked if each.pool_owner
        )
        return self.ledger.count_in_use_on(namespace, node) + arriving


class MostWarm(NodeRule):
    """Prefers the node with the most members left in this pool."""

    counts_candidates = True

    def costs(self, pool: WarmPool, candidates: list[Sandbox]) -> dict[str, int]:
        return {node: -count for node, count in Counter(each.node for each in candidates).items()}


NODE_RULES: dict[str, type[NodeRule]] = {"least-loaded": LeastLoaded, "most-warm": MostWarm}


@dataclass
class Selection:
    ledger: OwnerLedger
    blueprints: Blueprints
    node_rule: NodeRule

    def choose(self, pool: WarmPool, template: Template, reserved: str | None) -> Sandbox | None:
        candidates = [] if reserved else self.shortlist(pool, template)
        candidates = candidates or [each for each in self.on_offer(pool, template) if self.has_address(each)]
        if resumed := next((each for each in candidates if each.name == reserved), None):
            return resumed
        costs = self.node_rule.costs(pool, candidates)
        return min(candidates, key=lambda each: self.rank(each, costs[each.node]), default=None)

    def shortlist(self, pool: WarmPool, template: Template) -> list[Sandbox]:
        """In a large pool, the oldest ready member of each node: no other can rank first. Else nothing."""

        def is_choice(member: Sandbox) -> bool:
            is_free = member.key not in self.ledger.picked and self.is_fit(member, pool, template)
            return is_free and self.has_address(member) and self.is_ready(member)

        ready = self.ledger.ready_members
        if self.node_rule.counts_candidates or ready.count(pool) < LARGE_POOL:
            return []
        return list(filter(None, (next(filter(is_choice, line), None) for line in ready.by_node(pool))))

    def rank(self, member: Sandbox, node_cost: int) -> tuple[object, ...]:
        return not self.is_ready(member), not member.node, node_cost, member.created, member.name

    def on_offer(self, pool: WarmPool, template: Template) -> list[Sandbox]:
        """The members that a claim may have, now or once they have started."""
        return [
            each
            for each in self.members(pool)
            if each.key not in self.ledger.picked and self.is_fit(each, pool, template)
        ]

    def members(self, pool: WarmPool) -> list[Sandbox]:
        return self.ledger.members(pool)

    def is_fit(self, member: Sandbox, pool: WarmPool, template: Template) -> bool:
        return not self.is_dead(member) and not self.is_outdated(member, pool, template)

    def is_dead(self, member: Sandbox) -> bool:
        # The member's own status may not show the end of its pod yet.
        pod = self.ledger.pod_of(member)
        return member.terminating or member.suspended or bool(pod and pod.dead)

    def is_outdated(self, member: Sandbox, pool: WarmPool, template: Template) -> bool:
        return pool.recreates and self.blueprints.is_stale(member, template)

    def has_address(self, member: Sandbox) -> bool:
        pod = self.ledger.pod_of(member)
        return bool(member.ips and pod and pod.ips)

    def is_ready(self, member: Sandbox) -> bool:
        pod = self.ledger.pod_of(member)
        return member.ready and bool(pod and pod.ready)
