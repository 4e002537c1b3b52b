"""The pods of a sandbox that has no pool: one for each index below `replicas`."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..runtime.concurrency import run_all
from ..runtime.names import Names
from ..runtime.objects import Json
from ..runtime.podmaker import PodMaker
from . import keys
from .ledger import PodLedger
from .objects import BatchSandbox, Pod
from .pause_record import PAUSED

log = logging.getLogger(__name__)


@dataclass
class DirectPods:
    ledger: PodLedger
    maker: PodMaker
    names: Names

    async def sync(self, sandbox: BatchSandbox) -> None:
        if sandbox.ending:
            return
        pods = self.ledger.owned_by(sandbox)
        if surplus := self.surplus(sandbox, pods):
            await self.ledger.sandboxes.confirm(sandbox)
            await run_all(self.delete(sandbox, pod) for pod in surplus)
        else:
            await self.fill(sandbox, {pod.index for pod in pods})

    def wanted(self, sandbox: BatchSandbox) -> int:
        return 0 if sandbox.pooled or sandbox.pause.stage == PAUSED else sandbox.replicas

    def surplus(self, sandbox: BatchSandbox, pods: list[Pod]) -> list[Pod]:
        wanted = self.wanted(sandbox)
        return [pod for pod in pods if pod.index is not None and pod.index >= wanted and not pod.terminating]

    async def fill(self, sandbox: BatchSandbox, present: set[int | None]) -> None:
        confirmed = False
        for index in range(self.wanted(sandbox)):
            # A pod in the way, such as a deleted namesake's, wakes the sandbox when it goes.
            if index in present or self.ledger.pod(sandbox, self.pod_name(sandbox, index)):
                continue
            if not confirmed or self.ledger.sandboxes.get(sandbox.key) is not sandbox:
                await self.ledger.sandboxes.confirm(sandbox)
                confirmed = True
            if not await self.create(sandbox, index):
                return

    async def create(self, sandbox: BatchSandbox, index: int) -> bool:
        name, labels = self.pod_name(sandbox, index), self.labels(sandbox, index)
        template = sandbox.spec.get("template")
        return await self.maker.create(sandbox, name, labels, template, self.patches(sandbox, index))

    def pod_name(self, sandbox: BatchSandbox, index: int) -> str:
        return self.names.indexed(sandbox.name, index)

    def labels(self, sandbox: BatchSandbox, index: int) -> Json:
        return {keys.SANDBOX_NAME: self.names.label_value(sandbox.name), keys.POD_INDEX: str(index)}

    def patches(self, sandbox: BatchSandbox, index: int) -> Iterator[Any]:
        shards = sandbox.spec.get("shardPatches") or []
        if not isinstance(shards, list):
            raise ValueError("shardPatches is not a list")
        if index < len(shards) and shards[index] is not None:
            yield shards[index]

    async def delete(self, sandbox: BatchSandbox, pod: Pod) -> None:
        await self.ledger.pods.delete(pod)
        log.info("%s: deleted surplus pod %s", sandbox, pod.name)
