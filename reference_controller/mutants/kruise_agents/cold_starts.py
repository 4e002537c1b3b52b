"""Bugs in starting a sandbox for a claim, and in giving one up."""

from typing import ClassVar

from typing_extensions import override

from ...kruise_agents import keys
from ...kruise_agents.claims import SetClaimReconciler
from ...kruise_agents.cold_starts import ColdStarts
from ...kruise_agents.objects import PhasedSandbox, SandboxSet, SetClaim
from ...kruise_agents.taking import Taker
from ...runtime.objects import Json
from ..registry import mutant


@mutant("cold-start-counts-at-once", caught_by=["ka-cold-start"])
class ColdStartCountsAtOnce(ColdStarts):
    """A claim completes as soon as its sandbox exists."""

    @override
    def is_starting(self, sandbox: PhasedSandbox) -> bool:
        return False


@mutant("restart-forgets-cold-starts", caught_by=["ka-cold-restart"])
class RestartForgetsColdStarts(ColdStarts):
    """Only the process that began a cold start waits for it."""

    _begun: ClassVar[set[str]] = set()

    @override
    def terms(self, claim: SetClaim) -> str:
        self._begun.add(claim.uid)
        return super().terms(claim)

    @override
    def is_starting(self, sandbox: PhasedSandbox) -> bool:
        return super().is_starting(sandbox) and sandbox.claim_uid in self._begun


@mutant("failed-start-is-always-kept", caught_by=["ka-cold-fails"])
class FailedStartIsAlwaysKept(ColdStarts):
    """A failed cold start is reserved, asked or not."""

    @override
    def keeps(self, sandbox: PhasedSandbox) -> bool:
        return True


@mutant("failed-start-is-never-kept", caught_by=["ka-cold-reserved"])
class FailedStartIsNeverKept(ColdStarts):
    """A failed cold start is deleted, though the claim asks to keep it."""

    @override
    def keeps(self, sandbox: PhasedSandbox) -> bool:
        return False


@mutant("only-its-claim-gives-a-start-up", caught_by=["ka-cold-claim-deleted"])
class OnlyItsClaimGivesAStartUp(ColdStarts):
    """A cold start whose claim is deleted waits for ever."""

    @override
    def is_decided(self, sandbox: PhasedSandbox) -> bool:
        claim = self.ledger.claims.get(sandbox.beside(sandbox.labels.get(keys.CLAIM_NAME, "")))
        return claim is not None and super().is_decided(sandbox)


@mutant("cold-start-lacks-the-claims-marks", caught_by=["ka-cold-marks"])
class ColdStartLacksTheClaimsMarks(Taker):
    """A cold start's pod is the set's, with nothing of the claim."""

    @override
    def cold(self, claim: SetClaim, pool: SandboxSet) -> Json:
        return super().cold(claim, pool) | {"spec": self.blueprints.member(pool)["spec"]}


@mutant("unready-start-counts-as-dead", caught_by=["ka-cold-restart-unready"])
class UnreadyStartCountsAsDead(SetClaimReconciler):
    """A cold start that runs and is not Ready counts only in the process that saw it Pending."""

    _seen: ClassVar[set[str]] = set()

    @override
    def starting(self, claim: SetClaim) -> list[PhasedSandbox]:
        starts = super().starting(claim)
        self._seen.update(each.uid for each in starts if each.phase != "Running")
        return [each for each in starts if each.uid in self._seen]


@mutant("start-is-counted-by-name", caught_by=["ka-cold-namesake"])
class StartIsCountedByName(ColdStarts):
    """A cold start that is accepted adds to the count of whichever claim has that name by then."""

    @override
    async def settle(self, sandbox: PhasedSandbox) -> None:
        claim = self.ledger.claims.get(sandbox.beside(sandbox.labels[keys.CLAIM_NAME]))
        if claim and sandbox.ready:
            count = claim.status.get("claimedReplicas", 0) + 1
            await self.ledger.claims.set_status(claim, {"claimedReplicas": count})
        await super().settle(sandbox)


@mutant("running-start-counts", caught_by=["ka-cold-unready"])
class RunningStartCounts(ColdStarts):
    """A cold start counts once it runs, Ready or not."""

    @override
    def is_starting(self, sandbox: PhasedSandbox) -> bool:
        return super().is_starting(sandbox) and sandbox.phase != "Running"
