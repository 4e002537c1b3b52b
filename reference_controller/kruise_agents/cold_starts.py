"""Sees a cold start through: it is accepted once it is Ready, and given up if it fails or is overdue.

The terms stand on the sandbox itself. So a restart cannot take it for a warm one, and the claim's deletion
cannot strand it.
"""

import logging
import math
import time
from contextlib import suppress
from dataclasses import dataclass

from . import keys
from .ledger import Ledger
from .objects import PhasedSandbox, SetClaim

log = logging.getLogger(__name__)


@dataclass
class ColdStarts:
    ledger: Ledger

    def terms(self, claim: SetClaim) -> str:
        """What becomes of a start that fails, and the Unix time at which it has."""
        fate = "keep" if claim.spec.get("reserveFailedSandbox") else "delete"
        return f"{fate} {time.time() + claim.duration('waitReadyTimeout'):.1f}"

    def is_starting(self, sandbox: PhasedSandbox) -> bool:
        return keys.STARTING in sandbox.annotations and keys.RESERVED not in sandbox.labels

    def gives_up_at(self, sandbox: PhasedSandbox) -> float:
        if self.is_starting(sandbox):
            with suppress(ValueError):
                return float(sandbox.annotations[keys.STARTING].partition(" ")[2])
        return math.inf

    def is_decided(self, sandbox: PhasedSandbox) -> bool:
        is_over = sandbox.ready or sandbox.finished or self.gives_up_at(sandbox) <= time.time()
        return self.is_starting(sandbox) and is_over

    def keeps(self, sandbox: PhasedSandbox) -> bool:
        return sandbox.annotations[keys.STARTING].startswith("keep")

    async def settle(self, sandbox: PhasedSandbox) -> None:
        if sandbox.ready:
            await self.ledger.sandboxes.patch(sandbox, {"metadata": {"annotations": {keys.STARTING: None}}})
        elif self.keeps(sandbox):
            await self.ledger.sandboxes.patch(sandbox, {"metadata": {"labels": {keys.RESERVED: "true"}}})
        else:
            await self.ledger.sandboxes.delete(sandbox, if_unchanged=True)
            log.info("%s: deleted, as it did not start", sandbox)
