"""Bugs that stop short of the goal, or do not stop at it."""

import asyncio

from typing_extensions import override

from ...opensandbox.direct import DirectPods
from ...opensandbox.objects import BatchSandbox, Pod, Pool
from ...opensandbox.releases import Releaser
from ...opensandbox.slots import Slots
from ...opensandbox.status import PoolStatus
from ...opensandbox.task_record import Task
from ...opensandbox.tasks import TaskRunner
from ...opensandbox.wakeups import MainWakeups
from ...runtime.objects import Key
from ..registry import mutant
from ..retries import DropsServerErrors

RESYNC_SECONDS = 2.0


@mutant("served-sandbox-blocks-the-line", caught_by=["grant-competing-sandboxes", "grant-overlap"])
class ServedSandboxBlocksTheLine(Slots):
    """The oldest sandbox stays at the head of the line when it has all its pods, and blocks the rest."""

    @override
    def waiting(self, pool: Key) -> list[BatchSandbox]:
        line = sorted(self.ledger.borrowers(pool), key=lambda sandbox: (sandbox.created, sandbox.name))
        return list(filter(self.demand, line[:1]))


@mutant("waits-for-other-finalizers", caught_by=["delete-keeps-foreign-finalizer"])
class WaitsForOtherFinalizers(Releaser):
    """The pool's finalizer is removed only once it is the sandbox's last finalizer."""

    @override
    def may_let_go(self, sandbox: BatchSandbox, released: list[str]) -> bool:
        return len(sandbox.finalizers) == 1 and super().may_let_go(sandbox, released)


@mutant("running-direct-sandbox-never-grows", caught_by=["settles-after-edits"])
class RunningDirectSandboxNeverGrows(DirectPods):
    """A direct sandbox that has a pod counts as set up, whatever its replica count."""

    @override
    async def fill(self, sandbox: BatchSandbox, present: set[int | None]) -> None:
        if not present:
            await super().fill(sandbox, present)


class Resyncs(MainWakeups):
    @override
    def pool_changed(self, old: Pool | None, new: Pool | None) -> None:
        super().pool_changed(old, new)
        if new and not old:
            self._resync(new.key)

    def _resync(self, pool: Key) -> None:
        self.pools.add(pool)
        asyncio.get_running_loop().call_later(RESYNC_SECONDS, self._resync, pool)


@mutant("resync-rewrites-status", caught_by=["quiet-at-rest"], also=[Resyncs])
class ResyncRewritesStatus(PoolStatus):
    """Every resync writes the pool's status, changed or not."""

    @override
    async def report(self, pool: Pool) -> None:
        await self.ledger.pools.patch(pool, {"status": self.status(pool)}, "status")


@mutant("server-error-is-final", caught_by=["lag-retry-limit"])
class ServerErrorIsFinal(DropsServerErrors):
    pass


@mutant("leaves-tasks-running", caught_by=["tasks-stop-on-deletion"])
class LeavesTasksRunning(TaskRunner):
    """A task is struck from the record, and its executor is not told."""

    @override
    async def stop(self, pod: Pod) -> bool:
        return True


@mutant("reruns-finished-tasks", caught_by=["tasks-retain"])
class RerunsFinishedTasks(TaskRunner):
    """A finished task is cleared from its executor, and then sent again because the executor lacks it."""

    @override
    async def advance(self, sandbox: BatchSandbox, index: int, task: Task) -> Task:
        if task.finished and (pod := self.pod(sandbox, task.pod)):
            await self.stop(pod)
            await self.run(sandbox, index, pod)
        return await super().advance(sandbox, index, task)
