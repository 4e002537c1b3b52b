"""Bugs that harm what others have put on a sandbox."""

from typing_extensions import override

from ...kruise_agents import keys
from ...kruise_agents.objects import PhasedSandbox
from ...kruise_agents.sandboxes import PhaseReconciler
from ...kruise_agents.taking import Taker
from ...runtime.objects import Json
from ..registry import mutant


@mutant("claiming-drops-every-owner", caught_by=["ka-strangers-marks"])
class ClaimingDropsEveryOwner(Taker):
    """A claim empties the owner references, where it should take out only the set's."""

    @override
    def other_owners(self, member: PhasedSandbox) -> list[Json]:
        return []


@mutant("pause-replaces-the-finalizers", caught_by=["ka-strangers-finalizer"])
class PauseReplacesTheFinalizers(PhaseReconciler):
    """A pause adds a finalizer by writing the whole list, with no resourceVersion."""

    @override
    async def begin_pause(self, sandbox: PhasedSandbox) -> None:
        patch = {"metadata": {"finalizers": [*sandbox.finalizers, keys.FINALIZER]}}
        store = self.ledger.sandboxes
        await super().begin_pause(store.record(await store.api.patch(sandbox.resource, sandbox.key, patch)))
