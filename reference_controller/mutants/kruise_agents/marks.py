"""Bugs in the labels that a claim gives, and that recycling takes back."""

from functools import cached_property

from typing_extensions import override

from ...kruise_agents import keys
from ...kruise_agents.blueprints import MemberBlueprints
from ...kruise_agents.objects import PhasedSandbox, SandboxSet, SetClaim, section
from ...kruise_agents.pods import PodKeeper
from ...kruise_agents.recycling import SandboxRecycler
from ...kruise_agents.taking import Taker
from ...kruise_agents.wakeups import StockWakeups
from ...runtime.names import Names
from ...runtime.objects import Json
from ..registry import mutant


@mutant("labels-stop-at-the-sandbox", caught_by=["ka-labels-warm", "ka-labels-refused"])
class LabelsStopAtTheSandbox(MemberBlueprints):
    """A claim's labels are not put in the sandbox's pod template."""

    @override
    def claiming(self, claim: SetClaim, owners: list[Json]) -> Json:
        return {"metadata": super().claiming(claim, owners)["metadata"], "spec": {}}


@mutant("labels-before-claiming", caught_by=["ka-labels-not-claimed"])
class LabelsBeforeClaiming(Taker):
    """A member is labelled in a write of its own, which is not undone if the claiming write fails."""

    @override
    async def hand_over(self, claim: SetClaim, member: PhasedSandbox) -> None:
        labelled = await self.ledger.sandboxes.patch(
            member, {"metadata": {"labels": claim.spec.get("labels")}}
        )
        await super().hand_over(claim, labelled)


@mutant("claim-may-set-any-label", caught_by=["ka-labels-reserved"])
class ClaimMaySetAnyLabel(MemberBlueprints):
    """A claim's labels overwrite the controller's own."""

    @override
    def asked(self, claim: SetClaim, part: str) -> Json:
        return section(claim.spec, part)


@mutant("names-go-whole-into-labels", caught_by=["ka-long-set", "ka-long-claim"])
class NamesGoWholeIntoLabels(Names):
    """A name is a label value, however long."""

    @override
    def label_value(self, name: str) -> str:
        return name


@mutant("shortens-a-name-that-fits", caught_by=["ka-name-63"])
class ShortensANameThatFits(Names):
    """A label value has at most 62 characters."""

    @override
    def label_value(self, name: str) -> str:
        return self.fit(name, 62)


@mutant("pod-is-labelled-with-its-name", caught_by=["ka-long-sandbox"])
class PodIsLabelledWithItsName(PodKeeper):
    """The pod gets its sandbox's whole name as a label."""

    @override
    def marks(self, sandbox: PhasedSandbox, template: Json) -> Json:
        marks = super().marks(sandbox, template)
        marks["labels"][f"{keys.PREFIX}sandbox-name"] = sandbox.name
        return marks


@mutant("recycling-keeps-the-claims-labels", caught_by=["ka-recycle"])
class RecyclingKeepsTheClaimsLabels(MemberBlueprints):
    """Only the controller's own keys are taken off."""

    @override
    def claimed_keys(self, sandbox: PhasedSandbox, part: str) -> list[str]:
        return []


@mutant("given-back-means-deleted", caught_by=["ka-recycle"])
class GivenBackMeansDeleted(SandboxRecycler):
    """No sandbox is ever found fit for its set."""

    @override
    def fits(self, sandbox: PhasedSandbox, pool: SandboxSet) -> bool:
        return False


@mutant("return-wakes-no-set", caught_by=["ka-recycle-surplus"])
class ReturnWakesNoSet(StockWakeups):
    """A set does not hear of a sandbox that comes back."""

    @override
    def wake_set(self, sandbox: PhasedSandbox) -> None:
        if not sandbox.condition("Recycling"):
            super().wake_set(sandbox)


class RecyclesAgain(SandboxRecycler):
    @override
    def is_asked(self, sandbox: PhasedSandbox) -> bool:
        return super().is_asked(sandbox) or (sandbox.phase == "Recycling" and not sandbox.set_owner)


@mutant("claims-a-sandbox-in-recycling", caught_by=["ka-recycle-interrupted"], also=[RecyclesAgain])
class ClaimsASandboxInRecycling(PhasedSandbox):
    """A sandbox can be claimed before its recycling is recorded, and is then reset a second time."""

    @cached_property
    @override
    def ready(self) -> bool:
        return self.phase == "Recycling" or (self.phase == "Running" and self.is_true("Ready"))


@mutant("recycles-outdated-sandboxes", caught_by=["ka-recycle-outdated"])
class RecyclesOutdatedSandboxes(SandboxRecycler):
    """A sandbox returns to its set whatever its revision."""

    @override
    def fits(self, sandbox: PhasedSandbox, pool: SandboxSet) -> bool:
        return True


@mutant("recycles-volumes", caught_by=["ka-recycle-volume", "ka-recycle-paused"])
class RecyclesVolumes(SandboxRecycler):
    """Nothing is refused, so a volume goes to the next user with its data."""

    @override
    def objection(self, sandbox: PhasedSandbox) -> str | None:
        return None


@mutant("recycles-without-leave", caught_by=["ka-recycle-not-enabled"])
class RecyclesWithoutLeave(PhasedSandbox):
    """The request alone recycles a sandbox."""

    @property
    @override
    def given_back(self) -> bool:
        return self.annotations.get(keys.RECYCLE) == "true"
