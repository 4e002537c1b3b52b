"""Choices that are left to chance, or to an order that has nothing to do with the rule."""

import random

from typing_extensions import override

from ...agent_sandbox.objects import Sandbox, Template, WarmPool
from ...agent_sandbox.pools import WarmPoolReconciler
from ...agent_sandbox.selection import Selection
from ...runtime.documents import seconds
from ..registry import mutant

_READINESS = ["as-select-ready", "as-least-ready"]
_SCHEDULING = ["as-least-scheduled", "as-most-unready"]
_NODES = [
    "as-least-node",
    "as-least-spread",
    "as-least-idle-is-no-load",
    "as-least-other-namespace",
    "as-most-node",
    "as-most-other-pool",
]


class Indiscriminate(Selection):
    @override
    def has_address(self, member: Sandbox) -> bool:
        return True

    @override
    def is_dead(self, member: Sandbox) -> bool:
        return member.terminating


@mutant(
    "picks-member-by-chance",
    caught_by=[*_READINESS, *_SCHEDULING, *_NODES, "as-select-once-ready", "as-least-oldest"],
)
class PicksMemberByChance(Indiscriminate):
    """A claim gets any member."""

    @override
    def rank(self, member: Sandbox, node_cost: int) -> tuple[object, ...]:
        return (random.random(),)


@mutant("picks-node-by-chance", caught_by=[*_READINESS, *_SCHEDULING, *_NODES])
class PicksNodeByChance(Indiscriminate):
    """A claim gets the best member of any one node, as if by the order of a Go map."""

    @override
    def on_offer(self, pool: WarmPool, template: Template) -> list[Sandbox]:
        members = super().on_offer(pool, template)
        node = random.choice(list({each.node for each in members})) if members else None
        return [each for each in members if each.node == node]


@mutant("picks-oldest-member", caught_by=[*_READINESS, *_SCHEDULING, *_NODES, "as-select-once-ready"])
class PicksOldestMember(Indiscriminate):
    """A claim gets the oldest member, whatever its state and its node."""

    @override
    def rank(self, member: Sandbox, node_cost: int) -> tuple[object, ...]:
        return (member.created,)


@mutant(
    "picks-newest-member",
    caught_by=[*_READINESS, "as-most-unready", *_NODES, "as-select-once-ready", "as-least-oldest"],
)
class PicksNewestMember(Indiscriminate):
    """A claim gets the newest member that is on a node."""

    @override
    def rank(self, member: Sandbox, node_cost: int) -> tuple[object, ...]:
        return not member.node, -(seconds(member.created) or 0)


@mutant("gives-up-members-by-chance", caught_by=["as-pool-shrink-unready", "as-pool-shrink-newest"])
class GivesUpMembersByChance(WarmPoolReconciler):
    """A shrinking pool gives up its members in the order of their UIDs."""

    @override
    def keeping_order(self, member: Sandbox) -> tuple[object, ...]:
        return (member.uid,)
