"""The label that names a pool pod's holder, in pools that opt in."""

import asyncio
import logging
from collections.abc import Iterable

from ..runtime.concurrency import run_all
from ..runtime.names import Names
from . import keys
from .ledger import PodLedger
from .objects import BatchSandbox, Pod, Pool

log = logging.getLogger(__name__)


class IdentityLabels:
    WRITES_IN_FLIGHT = 16

    def __init__(self, ledger: PodLedger, names: Names) -> None:
        self.ledger = ledger
        self.names = names
        self._writes = asyncio.Semaphore(self.WRITES_IN_FLIGHT)

    def value(self, sandbox: BatchSandbox) -> str:
        return self.names.label_value(sandbox.name)

    async def apply(self, pool: Pool, sandbox: BatchSandbox, pods: Iterable[Pod]) -> None:
        if pool.wants_identity_labels:
            await self.set_all((pod, self.value(sandbox)) for pod in pods)

    async def roll_back(self, pods: Iterable[Pod]) -> None:
        """Removes the labels of a failed grant.

        If only its reply was lost, the pods are held and keep them.
        """
        current = filter(None, (self.ledger.pods.get(pod.key) for pod in pods))
        await self.set_all((pod, None) for pod in current if self.ledger.is_idle(pod))

    async def remove(self, pod: Pod) -> None:
        await self.set_all([(pod, None)])

    async def sweep(self, pool: Pool) -> None:
        """Corrects the labels that a crash, a failed rollback or a late opt-in left wrong."""
        living = (pod for pod in self.ledger.owned_by(pool) if not pod.dead)
        await self.set_all((pod, self.rightful(pool, pod)) for pod in living)

    def rightful(self, pool: Pool, pod: Pod) -> str | None:
        holders = self.ledger.holders(pod)
        if not holders:
            return None
        holder = holders[0]
        if pool.wants_identity_labels and not holder.terminating and pod.name in holder.allocation.serving:
            return self.value(holder)
        return pod.labels.get(keys.SANDBOX_NAME)

    async def set_all(self, wanted: Iterable[tuple[Pod, str | None]]) -> None:
        writes = (self.write(pod, value) for pod, value in wanted if self.differs(pod, value))
        await run_all(writes, at_once=self.WRITES_IN_FLIGHT)

    def differs(self, pod: Pod, value: str | None) -> bool:
        return pod.labels.get(keys.SANDBOX_NAME) != value

    async def write(self, pod: Pod, value: str | None) -> None:
        async with self._writes:
            await self.ledger.pods.patch(pod, {"metadata": {"labels": {keys.SANDBOX_NAME: value}}})
        log.info("%s: %s", pod, f"labelled for {value}" if value else "unlabelled")
