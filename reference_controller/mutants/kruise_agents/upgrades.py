"""Bugs that show only when another build has gone before. A restart of the same build hides them."""

from typing_extensions import override

from ...kruise_agents.blueprints import MemberBlueprints
from ...kruise_agents.objects import OwnedPod, PhasedSandbox, SandboxSet, digest
from ...kruise_agents.pods import PodKeeper
from ...kruise_agents.sandboxes import PhaseReconciler
from ...kruise_agents.taking import Taker
from ...runtime.objects import Json
from ..registry import mutant

FORMAT = "sandbox-conformance/format"


@mutant(
    "rehash-replaces-every-member",
    caught_by=[
        "ka-upgrade-at-rest",
        "ka-upgrade-during-fill",
        "ka-upgrade-during-grant",
        "ka-downgrade-at-rest",
        "ka-downgrade-during-grant",
    ],
)
class RehashReplacesEveryMember(MemberBlueprints):
    """The same template hashes to another revision than before, so every member counts as outdated."""

    @override
    def revision(self, pool: SandboxSet) -> str:
        return digest(self.ledger.template_of(pool))


@mutant(
    "takes-only-rehashed-members",
    caught_by=["ka-upgrade-grants-old-spares"],
    also=[RehashReplacesEveryMember],
)
class TakesOnlyRehashedMembers(Taker):
    """Members with the other build's hash are never offered, so claims start cold beside a full set."""

    @override
    def candidates(self, pool: SandboxSet) -> list[PhasedSandbox]:
        revision = self.blueprints.revision(pool)
        return [each for each in super().candidates(pool) if self.blueprints.is_current(each, revision)]


class Stamps(PodKeeper):
    @override
    def marks(self, sandbox: PhasedSandbox, template: Json) -> Json:
        marks = super().marks(sandbox, template)
        marks["labels"][FORMAT] = "2"
        return marks


@mutant("edits-only-stamped-pods", caught_by=["ka-upgrade-edit"])
class EditsOnlyStampedPods(Stamps):
    """A pod without a label that is new in this build is never edited."""

    @override
    async def update(self, sandbox: PhasedSandbox, pod: OwnedPod) -> None:
        if FORMAT in pod.labels:
            await super().update(sandbox, pod)


@mutant(
    "finalizes-only-stamped-sandboxes",
    caught_by=["ka-upgrade-then-delete", "ka-downgrade-then-delete"],
    also=[Stamps],
)
class FinalizesOnlyStampedSandboxes(PhaseReconciler):
    """Every sandbox gets a new finalizer, which is removed only if this build has written to its pod."""

    @override
    async def serve(self, sandbox: PhasedSandbox, pod: OwnedPod) -> None:
        if FORMAT in sandbox.finalizers:
            await super().serve(sandbox, pod)
        else:
            await self.ledger.sandboxes.patch(sandbox, {"metadata": {"finalizers": [FORMAT]}})

    @override
    async def let_go(self, sandbox: PhasedSandbox) -> None:
        if (pod := self.ledger.pod_of(sandbox)) and FORMAT in pod.labels:
            await self.ledger.sandboxes.patch(sandbox, {"metadata": {"finalizers": []}})


@mutant("ka-renames-volumes", caught_by=["ka-upgrade-paused"])
class KruiseRenamesVolumes(PodKeeper):
    """Volume claims have names of a new form, so a resumed sandbox gets a new and empty one."""

    @override
    def volume_name(self, sandbox: PhasedSandbox, template: Json) -> str:
        return f"{super().volume_name(sandbox, template)}-0"
