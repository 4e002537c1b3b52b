"""Bugs in following a sandbox's task spec, and in passing it on."""

from typing import Any

from typing_extensions import override

from ...opensandbox.direct import DirectPods
from ...opensandbox.executors import Executors
from ...opensandbox.objects import BatchSandbox, Pod
from ...opensandbox.status import BatchSandboxStatus
from ...opensandbox.task_record import Task
from ...opensandbox.task_specs import TaskSpecs
from ...opensandbox.tasks import TaskRunner
from ...runtime.objects import Json
from ..registry import mutant


@mutant("drops-task-hooks", caught_by=["task-hooks-dispatch"])
class DropsTaskHooks(TaskSpecs):
    """A task is sent without its hooks."""

    @override
    def task(self, sandbox: BatchSandbox, index: int) -> Json:
        task = super().task(sandbox, index)
        task["process"].pop("lifecycle", None)
        return task


@mutant("hook-gets-no-time", caught_by=["task-hook-takes-long"])
class HookGetsNoTime(Executors):
    """A call is cut off after the usual time, though it runs a task's hook."""

    @override
    def hook_seconds(self, task: Json) -> float:
        return 0


@mutant("hides-task-error", caught_by=["task-error-reported"])
class HidesTaskError(BatchSandboxStatus):
    """The status does not say why a task failed."""

    @override
    def task_error(self, sandbox: BatchSandbox) -> str | None:
        return None


@mutant("task-timeout-from-patch-alone", caught_by=["task-template-added"])
class TaskTimeoutFromPatchAlone(TaskSpecs):
    """A task that has a patch loses the template's timeout."""

    @override
    def patch(self, sandbox: BatchSandbox, index: int) -> Any:
        patch = super().patch(sandbox, index)
        return {"spec": {"timeoutSeconds": None, **patch["spec"]}} if patch else patch


@mutant("task-timeout-from-template-alone", caught_by=["task-patch-sets-timeout"])
class TaskTimeoutFromTemplateAlone(TaskSpecs):
    """The timeout in a shard's patch is ignored."""

    @override
    def task(self, sandbox: BatchSandbox, index: int) -> Json:
        task = super().task(sandbox, index)
        task["process"]["timeoutSeconds"] = sandbox.spec["taskTemplate"]["spec"].get("timeoutSeconds")
        return task


@mutant("keeps-first-task-template", caught_by=["task-template-edited"])
class KeepsFirstTaskTemplate(TaskSpecs):
    """Later tasks are built from the template that the first one had."""

    _first: BatchSandbox | None = None

    @override
    def task(self, sandbox: BatchSandbox, index: int) -> Json:
        self._first = self._first or sandbox
        return super().task(self._first, index)


@mutant("keeps-first-task-policy", caught_by=["task-policy-edited"])
class KeepsFirstTaskPolicy(TaskRunner):
    """The policy is read once, when the first task starts."""

    _first: BatchSandbox | None = None

    @override
    def bind(self, sandbox: BatchSandbox) -> dict[int, Task]:
        self._first = self._first or sandbox
        return super().bind(sandbox)

    @override
    def releases(self, sandbox: BatchSandbox) -> bool:
        return super().releases(self._first or sandbox)


@mutant("task-finalizer-needs-template", caught_by=["task-template-removed"])
class TaskFinalizerNeedsTemplate(TaskRunner):
    """Nothing is recorded on a sandbox without a task template, so its finalizer stays."""

    @override
    async def record(self, sandbox: BatchSandbox, tasks: dict[int, Task]) -> BatchSandbox:
        return await super().record(sandbox, tasks) if sandbox.has_task_template else sandbox


@mutant("results-live-in-memory", caught_by=["tasks-restart-after-release"])
class ResultsLiveInMemory(TaskRunner):
    """A new process forgets the tasks that finished and gave up their pods."""

    _started: frozenset[int] = frozenset()

    @override
    async def run(self, sandbox: BatchSandbox, index: int, pod: Pod) -> Task:
        self._started |= {index}
        return await super().run(sandbox, index, pod)

    @override
    def is_waiting(self, sandbox: BatchSandbox, index: int) -> bool:
        is_forgotten = index not in self._started and not sandbox.tasks.get(index, Task()).pod
        return is_forgotten or super().is_waiting(sandbox, index)


@mutant("recreates-pods-while-deleted", caught_by=["delete-in-foreground", "tasks-foreground-deletion"])
class RecreatesPodsWhileDeleted(DirectPods):
    """A sandbox that is being deleted still gets its missing pods."""

    @override
    async def sync(self, sandbox: BatchSandbox) -> None:
        await self.fill(sandbox, {pod.index for pod in self.ledger.owned_by(sandbox)})
