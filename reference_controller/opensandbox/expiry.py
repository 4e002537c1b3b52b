"""Deletes a sandbox at its expireTime. It has its own queue, so that no other failure can delay it."""

import logging
import time
from dataclasses import dataclass

from ..runtime.objects import Key
from ..runtime.store import Store
from .objects import BatchSandbox

log = logging.getLogger(__name__)


@dataclass
class Expiry:
    sandboxes: Store[BatchSandbox]

    async def reconcile(self, key: Key) -> float | None:
        sandbox = self.sandboxes.get(key)
        if sandbox is None or sandbox.terminating or (deadline := self.deadline(sandbox)) is None:
            return None
        if (remaining := deadline - time.time()) > 0:
            return remaining
        await self.expire(sandbox)
        log.info("%s: expired", sandbox)
        return None

    def deadline(self, sandbox: BatchSandbox) -> float | None:
        return sandbox.expires_at

    async def expire(self, sandbox: BatchSandbox) -> None:
        # The time may have been moved in a version that the watch has yet to bring.
        await self.sandboxes.delete(sandbox, if_unchanged=True)
