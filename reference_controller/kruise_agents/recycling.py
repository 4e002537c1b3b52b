"""Returns a sandbox that was given back to its set.

It is claimable only in the phase Running, which is written last: by then the sandbox and its pod have lost
all marks of the last claim.
"""

import logging
from dataclasses import dataclass

from ..runtime.documents import entries
from ..runtime.objects import Json, condition
from .blueprints import MemberBlueprints
from .ledger import Ledger
from .objects import PhasedSandbox, SandboxSet, section
from .pods import PodKeeper
from .sandbox_status import PhaseStatus

log = logging.getLogger(__name__)


@dataclass
class SandboxRecycler:
    ledger: Ledger
    blueprints: MemberBlueprints
    pods: PodKeeper
    status: PhaseStatus

    def is_asked(self, sandbox: PhasedSandbox) -> bool:
        return sandbox.given_back and not sandbox.set_owner

    def objection(self, sandbox: PhasedSandbox) -> str | None:
        if sandbox.paused:
            return "it is paused"
        volumes = entries(section(sandbox.spec, "template", "spec"), "volumes")
        has_data = sandbox.volume_templates or any("persistentVolumeClaim" in each for each in volumes)
        return "its volumes hold the last user's data" if has_data else None

    def accepts(self, sandbox: PhasedSandbox) -> bool:
        return self.is_asked(sandbox) and not self.objection(sandbox)

    def refusals(self, sandbox: PhasedSandbox) -> list[Json]:
        why = self.objection(sandbox) if self.is_asked(sandbox) else None
        return [condition("Recycling", False, "RecyclingRejected", why)] if why else []

    async def recycle(self, sandbox: PhasedSandbox) -> None:
        if not self.accepts(sandbox):
            await self.finish(sandbox)
        elif (pool := self.ledger.home_of(sandbox)) and self.fits(sandbox, pool):
            await self.ledger.sets.confirm(pool)
            await self.ledger.sandboxes.patch(sandbox, self.blueprints.returning(sandbox, pool))
        else:
            await self.ledger.sandboxes.delete(sandbox, if_unchanged=True)
            log.info("%s: deleted, as it is of no use to its set", sandbox)

    def fits(self, sandbox: PhasedSandbox, pool: SandboxSet) -> bool:
        return self.blueprints.is_current(sandbox, self.blueprints.revision(pool))

    async def finish(self, sandbox: PhasedSandbox) -> None:
        """Either the set has the sandbox back, or its user has withdrawn the request or paused it."""
        if pod := self.ledger.pod_of(sandbox):
            await self.pods.update(sandbox, pod)
        is_back = sandbox.set_owner is not None
        outcome = condition("Recycling", is_back, "RecyclingSucceeded" if is_back else "RecyclingFailed")
        times = sandbox.status.get("recycledCount", 0) + is_back
        await self.status.write(sandbox, "Running", outcome, recycledCount=times)
