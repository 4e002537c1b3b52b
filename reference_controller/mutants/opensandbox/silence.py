"""Bugs in what is made of an executor's silence."""

from typing_extensions import override

from ...opensandbox.executors import Executors
from ...opensandbox.objects import BatchSandbox, Pod
from ...opensandbox.task_record import Task
from ...opensandbox.tasks import TaskRunner
from ...runtime.objects import Json
from ..registry import mutant


@mutant("silence-ends-running-task", caught_by=["silent-executor-keeps-task"])
class SilenceEndsRunningTask(TaskRunner):
    """A running task counts as failed once a call to its executor fails."""

    @override
    async def advance(self, sandbox: BatchSandbox, index: int, task: Task) -> Task:
        after = await super().advance(sandbox, index, task)
        return Task(task.pod, "Failed") if (task.state, after.state) == ("Running", "Unknown") else after


@mutant("silent-executor-passes-for-idle", caught_by=["silent-executors-at-restart"])
class SilentExecutorPassesForIdle(TaskRunner):
    """An executor that did not answer is taken to be free, so its task is stopped and sent again."""

    @override
    async def run(self, sandbox: BatchSandbox, index: int, pod: Pod) -> Task:
        if sandbox.tasks[index].state == "Unknown":
            await self.executors.set_tasks(pod, [])
        return await super().run(sandbox, index, pod)


@mutant("one-lost-call-counts-as-stopped", caught_by=["silent-executor-at-deletion"])
class OneLostCallCountsAsStopped(TaskRunner):
    """A task counts as stopped as soon as one call to stop it is lost."""

    @override
    def patience(self) -> float:
        return 0


@mutant("calls-have-no-time-limit", caught_by=["hanging-executor-at-deletion"])
class CallsHaveNoTimeLimit(Executors):
    """A call to an executor waits for its reply for ever."""

    @override
    async def call(
        self, pod: Pod, method: str, path: str, body: str | None, extra_seconds: float = 0
    ) -> list[Json]:
        return await super().call(pod, method, path, body, 3600)


@mutant("sends-task-once", caught_by=["executor-loses-tasks"])
class SendsTaskOnce(TaskRunner):
    """A task that its executor has lost is never sent again."""

    @override
    async def run(self, sandbox: BatchSandbox, index: int, pod: Pod) -> Task:
        if sandbox.tasks[index].state == "Running" and not await self.executors.get_tasks(pod):
            return sandbox.tasks[index]
        return await super().run(sandbox, index, pod)
