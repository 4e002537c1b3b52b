"""Bugs in running and stopping tasks."""

from typing import Any

from typing_extensions import override

from ...opensandbox.executors import Executors, NoAnswer
from ...opensandbox.objects import BatchSandbox, Pod
from ...opensandbox.releases import Releaser
from ...opensandbox.slots import Slots
from ...opensandbox.status import BatchSandboxStatus
from ...opensandbox.task_record import Task
from ...opensandbox.task_specs import TaskSpecs
from ...opensandbox.tasks import POLL_SECONDS, TaskRunner
from ...runtime.objects import Json, Key
from ..registry import mutant


@mutant("drops-task-environment", caught_by=["tasks-dispatch"])
class DropsTaskEnvironment(TaskSpecs):
    """A task is sent without the template's environment."""

    @override
    def task(self, sandbox: BatchSandbox, index: int) -> Json:
        task = super().task(sandbox, index)
        task["process"].pop("env", None)
        return task


@mutant("first-task-patch-for-all", caught_by=["tasks-shard-patches"])
class FirstTaskPatchForAll(TaskSpecs):
    """Every task gets the first shard's patch."""

    @override
    def patch(self, sandbox: BatchSandbox, index: int) -> Any:
        return super().patch(sandbox, 0)


@mutant("task-count-is-fixed", caught_by=["tasks-scale-up"])
class TaskCountIsFixed(TaskRunner):
    """The tasks are counted once, so an added replica gets none."""

    _first: int | None = None

    @override
    def count(self, sandbox: BatchSandbox) -> int:
        self._first = self._first or super().count(sandbox)
        return self._first


@mutant("silent-executor-fails-task", caught_by=["tasks-executor-late"])
class SilentExecutorFailsTask(TaskRunner):
    """A task fails for good if one call to its executor does."""

    @override
    async def run(self, sandbox: BatchSandbox, index: int, pod: Pod) -> Task:
        try:
            return await super().run(sandbox, index, pod)
        except NoAnswer:
            return Task(pod.name, "Failed")


@mutant("keeps-old-pod-address", caught_by=["tasks-pod-recreated", "tasks-scale-down-then-up"])
class KeepsOldPodAddress(Executors):
    """A pod's address is remembered by its name, so calls for a new pod go to the old one."""

    @override
    def __init__(self) -> None:
        super().__init__()
        self.known: dict[Key, str] = {}

    @override
    def address(self, pod: Pod) -> str:
        return self.known.setdefault(pod.key, pod.ip)


@mutant("failed-tasks-count-as-succeeded", caught_by=["tasks-counts"])
class FailedTasksCountAsSucceeded(BatchSandboxStatus):
    """Every task that has exited counts as a success."""

    @override
    def task_counts(self, sandbox: BatchSandbox) -> Json:
        counts = super().task_counts(sandbox)
        return counts | {"taskSucceed": counts["taskSucceed"] + counts["taskFailed"], "taskFailed": 0}


@mutant("retain-releases", caught_by=["tasks-retain"])
class RetainReleases(TaskRunner):
    """A finished task's pod goes back whatever the policy."""

    @override
    def releases(self, sandbox: BatchSandbox) -> bool:
        return True


@mutant("releases-only-after-success", caught_by=["tasks-release"])
class ReleasesOnlyAfterSuccess(TaskRunner):
    """Under Release, a failed task keeps its pod."""

    @override
    def to_return(self, sandbox: BatchSandbox, tasks: dict[int, Task]) -> list[str]:
        return super().to_return(sandbox, {i: task for i, task in tasks.items() if task.state == "Succeed"})


@mutant("refills-after-finished-task", caught_by=["tasks-release-not-refilled"])
class RefillsAfterFinishedTask(Slots):
    """A sandbox gets a fresh pod for each one that a finished task returned."""

    @override
    def given_up(self, sandbox: BatchSandbox) -> int:
        return 0


@mutant(
    "keeps-clearing-returned-pods", caught_by=["tasks-next-holder-undisturbed", "tasks-scale-down-pooled"]
)
class KeepsClearingReturnedPods(TaskRunner):
    """The order to stop is repeated to pods that have gone back to the pool."""

    @override
    async def reconcile(self, key: Key) -> float | None:
        await super().reconcile(key)
        if sandbox := self.ledger.sandboxes.get(key):
            for pod in filter(None, (self.ledger.pod(sandbox, name) for name in sandbox.allocation.released)):
                await self.stop(pod)
        return POLL_SECONDS


@mutant("restart-reruns-tasks", caught_by=["tasks-controller-restart"])
class RestartRerunsTasks(TaskRunner):
    """A new process clears each executor before it first uses it."""

    _cleared: frozenset[str] = frozenset()

    @override
    async def run(self, sandbox: BatchSandbox, index: int, pod: Pod) -> Task:
        if pod.uid not in self._cleared:
            self._cleared |= {pod.uid}
            await self.stop(pod)
        return await super().run(sandbox, index, pod)


@mutant("does-not-wait-for-task-stop", caught_by=["tasks-stop-on-deletion"])
class DoesNotWaitForTaskStop(TaskRunner):
    """A task counts as stopped as soon as it has been told to stop."""

    @override
    async def stop(self, pod: Pod) -> bool:
        await super().stop(pod)
        return True


@mutant("recycles-under-running-task", caught_by=["tasks-stop-before-reuse"])
class RecyclesUnderRunningTask(Releaser):
    """A pod is handed on while the last holder's task is still stopping."""

    @override
    def awaiting_task_stop(self, sandbox: BatchSandbox) -> set[str]:
        return set()


@mutant("waits-for-silent-executor", caught_by=["tasks-deletion-without-executor"])
class WaitsForSilentExecutor(TaskRunner):
    """A sandbox whose executor has died can never be deleted."""

    @override
    async def stop(self, pod: Pod) -> bool:
        return not await self.executors.set_tasks(pod, [])


@mutant("mistyped-patch-blocks-deletion", caught_by=["tasks-deletion-with-mistyped-patch"])
class MistypedPatchBlocksDeletion(TaskRunner):
    """A number among a patch's arguments ends each pass early, so the finalizer stays."""

    @override
    async def advance(self, sandbox: BatchSandbox, index: int, task: Task) -> Task:
        arguments = self.specs.patch(sandbox, index).get("spec", {}).get("process", {}).get("args", [])
        if not all(isinstance(each, str) for each in arguments):
            raise TypeError("an argument is no string")
        return await super().advance(sandbox, index, task)


@mutant("task-stays-on-first-pod", caught_by=["tasks-scale-down-only-started-pod"])
class TaskStaysOnFirstPod(TaskRunner):
    """A task takes the first pod that has an address, and keeps to it after that pod is scaled away."""

    _seen: tuple[Pod, ...] = ()

    @override
    def match(self, sandbox: BatchSandbox, waiting: list[int]) -> dict[int, Pod]:
        matched = dict(zip(waiting, self.free_pods(sandbox), strict=False))
        self._seen += tuple(matched.values())
        return matched

    @override
    def pod(self, sandbox: BatchSandbox, name: str) -> Pod | None:
        return next((pod for pod in self._seen if pod.name == name), None) or super().pod(sandbox, name)
