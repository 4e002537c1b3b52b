"""Bugs that show when claims race, or when an adoption is interrupted."""

from typing_extensions import override

from ...agent_sandbox.binding import Binder
from ...agent_sandbox.blueprints import Blueprints
from ...agent_sandbox.claims import ClaimReconciler
from ...agent_sandbox.conditions import Blocked
from ...agent_sandbox.ledger import OwnerLedger
from ...agent_sandbox.objects import Claim, Sandbox, Template, WarmPool
from ...agent_sandbox.selection import NodeRule, Selection
from ...runtime.errors import ApiError
from ..registry import mutant


@mutant("last-claim-wins", caught_by=["as-race", "as-grant-overlap"])
class LastClaimWins(Binder):
    """Claims that chose the same member each write themselves in as its owner."""

    @override
    async def adopt(self, claim: Claim, pool: WarmPool, template: Template, member: Sandbox) -> None:
        claim = await self.reserve(claim, member.name)
        async with self.ledger.sandboxes.editing(member.key) as newest:
            await self.hand_over(claim, template, newest or member)


@mutant("loser-keeps-reservation", caught_by=["as-race-lost"])
class LoserKeepsReservation(Binder):
    """A claim that lost its member goes on naming it after a cold start."""

    @override
    async def reserve(self, claim: Claim, name: str | None) -> Claim:
        return await super().reserve(claim, name or claim.reservation)


@mutant("failed-reservation-is-final", caught_by=["as-adoption-refused.reserve-a-member"])
class FailedReservationIsFinal(Binder):
    """A reservation that cannot be written is reported, and not tried again."""

    @override
    async def reserve(self, claim: Claim, name: str | None) -> Claim:
        try:
            return await super().reserve(claim, name)
        except ApiError as error:
            raise Blocked("AdoptionConflict", "The member could not be reserved") from error


@mutant("labels-member-before-owning-it", caught_by=["as-adoption-refused.adopt-a-member"])
class LabelsMemberBeforeOwningIt(Binder):
    """Identity and owner are two writes, so a member whose adoption fails keeps the claim's UID."""

    @override
    async def hand_over(self, claim: Claim, template: Template, member: Sandbox) -> None:
        labels = self.blueprints.identity(claim)
        labelled = await self.ledger.sandboxes.patch(member, {"metadata": {"labels": labels}})
        await super().hand_over(claim, template, labelled)


@mutant(
    "status-is-the-only-record",
    caught_by=["as-adoption-refused.update-claim-status", "as-adoption-crash.adopt-a-member"],
)
class StatusIsTheOnlyRecord(ClaimReconciler):
    """A claim whose status names no sandbox adopts one, though it may own one already."""

    @override
    async def provide(self, claim: Claim) -> float | None:
        return await (super().provide(claim) if claim.status.get("sandbox") else self.binder.bind(claim))


@mutant("reserved-means-adopted", caught_by=["as-adoption-crash.reserve-a-member"])
class ReservedMeansAdopted(Binder):
    """A claim with a reservation waits for an adoption that nobody is carrying out."""

    @override
    async def bind(self, claim: Claim) -> float | None:
        return None if claim.reservation else await super().bind(claim)


@mutant("failed-write-erases-binding", caught_by=["as-binding-refused-write"])
class FailedWriteErasesBinding(ClaimReconciler):
    """A pass that fails reports the claim as having no sandbox."""

    @override
    async def serve(self, claim: Claim) -> float | None:
        try:
            await self.provide(claim)
        except ApiError as error:
            blocked = Blocked("ReconcilerError", str(error))
            await self.status.write(claim, self.status.status(claim, None, blocked))
            raise
        return await super().serve(claim)


@mutant("restart-forgets-members", caught_by=["as-restart"])
class RestartForgetsMembers(Selection):
    """Members are offered only if this process saw them created, so claims start cold after a restart."""

    @override
    def __init__(self, ledger: OwnerLedger, blueprints: Blueprints, node_rule: NodeRule) -> None:
        super().__init__(ledger, blueprints, node_rule)
        self.started_at = ledger.sandboxes.cache.position

    @override
    def members(self, pool: WarmPool) -> list[Sandbox]:
        return [each for each in super().members(pool) if each.version > self.started_at]


@mutant("failed-adoption-starts-cold", caught_by=["as-lost-reply-adoption"])
class FailedAdoptionStartsCold(Binder):
    """An adoption without a reply is taken to have failed, and the claim starts cold as well."""

    @override
    async def hand_over(self, claim: Claim, template: Template, member: Sandbox) -> None:
        try:
            await super().hand_over(claim, template, member)
        except ApiError:
            await self.start_cold(claim, self.blueprints.cold(claim, template))
