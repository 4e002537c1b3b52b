"""Reconciles a sandbox: its pod, Service, volumes, status and expiry."""

import logging
import time
from dataclasses import dataclass

from ..runtime.errors import ApiError
from ..runtime.events import EventRecorder
from ..runtime.objects import Key
from .conditions import Blocked
from .ledger import OwnerLedger
from .objects import Sandbox
from .pods import Pods
from .sandbox_status import SandboxStatus
from .services import Services
from .volumes import Volumes

log = logging.getLogger(__name__)


@dataclass
class SandboxReconciler:
    ledger: OwnerLedger
    volumes: Volumes
    pods: Pods
    services: Services
    status: SandboxStatus
    events: EventRecorder

    async def reconcile(self, key: Key) -> float | None:
        sandbox = self.ledger.sandboxes.get(key)
        if sandbox is None:
            return None
        deadline = self.deadline(sandbox)
        if deadline is not None and deadline <= time.time():
            await self.expire(sandbox)
            return None
        await self.run(sandbox)
        return None if deadline is None else deadline - time.time()

    def deadline(self, sandbox: Sandbox) -> float | None:
        return sandbox.shutdown_at

    async def run(self, sandbox: Sandbox) -> None:
        try:
            if not sandbox.terminating:
                await self.provide(sandbox)
        except Blocked as blocked:
            self.warn(sandbox, blocked)
            await self.status.report(sandbox, blocked)
        except ApiError:
            # A failed write must not freeze the status.
            await self.status.report(sandbox, None)
            raise
        else:
            await self.status.report(sandbox, None)

    def warn(self, sandbox: Sandbox, blocked: Blocked) -> None:
        if sandbox.condition("Ready").get("reason") != blocked.reason:
            self.events.record(sandbox, blocked.reason, str(blocked), warning=True)

    async def provide(self, sandbox: Sandbox) -> None:
        if sandbox.suspended:
            await self.suspend(sandbox)
        else:
            await self.volumes.sync(sandbox)
            await self.pods.sync(sandbox)
        await self.services.sync(sandbox)

    async def suspend(self, sandbox: Sandbox) -> None:
        await self.pods.stop(sandbox)
        await self.volumes.sync(sandbox)

    async def expire(self, sandbox: Sandbox) -> None:
        """Reports the sandbox as expired, and in the next pass shuts it down.

        Clients are told first, and that write brings the next pass.
        """
        await self.status.report_expired(sandbox)
        if self.ledger.sandboxes.get(sandbox.key) is not sandbox or sandbox.terminating:
            return
        await self.shut_down(sandbox)
        if self.deletes_on_expiry(sandbox):
            await self.ledger.sandboxes.delete(sandbox, if_unchanged=True)
            log.info("%s: expired and deleted", sandbox)

    async def shut_down(self, sandbox: Sandbox) -> None:
        await self.pods.stop(sandbox)
        await self.services.remove(sandbox)

    def deletes_on_expiry(self, sandbox: Sandbox) -> bool:
        return sandbox.spec.get("shutdownPolicy") == "Delete"
