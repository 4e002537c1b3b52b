"""Runs one task for each replica of a sandbox that has a task template.

A pod is on record before it is first called, and stays there until its task is gone. No pod on record is
recycled, so no call reaches a pod that has moved on. A result is on record before its task is stopped, so
no task that finished runs again.
"""

import asyncio
import logging
import time
from dataclasses import dataclass

from ..runtime.concurrency import run_all
from ..runtime.events import EventRecorder
from ..runtime.objects import Json, Key
from . import keys
from .executors import Executors, NoAnswer, as_reported
from .ledger import PodLedger
from .objects import BatchSandbox, Pod
from .pause_record import PAUSED, PAUSING
from .task_record import Task, format_tasks
from .task_specs import TaskSpecs

POLL_SECONDS = 0.5
RETRY_SECONDS = 0.2
SILENCE_SECONDS = 3.0

log = logging.getLogger(__name__)


@dataclass
class TaskRunner:
    ledger: PodLedger
    specs: TaskSpecs
    executors: Executors
    events: EventRecorder

    async def reconcile(self, key: Key) -> float | None:
        async with self.ledger.sandboxes.editing(key) as current:
            if current is None:
                return None
            sandbox = await self.record(current, self.bind(current))
        tasks = dict(sandbox.tasks)

        async def advance(index: int) -> None:
            tasks[index] = await self.advance(sandbox, index, tasks[index])

        await run_all(advance(index) for index, task in sandbox.tasks.items() if task.pod)
        async with self.ledger.sandboxes.editing(key) as current:
            if current is None or current.uid != sandbox.uid:
                return None
            # An executor has no watch.
            return POLL_SECONDS if (await self.record(current, tasks)).occupied else None

    def count(self, sandbox: BatchSandbox) -> int:
        return sandbox.replicas if sandbox.has_task_template else 0

    def may_run(self, sandbox: BatchSandbox) -> bool:
        return not sandbox.terminating and sandbox.pause.stage not in (PAUSING, PAUSED)

    def bind(self, sandbox: BatchSandbox) -> dict[int, Task]:
        """The sandbox's task record, with a pod assigned to each waiting task that can have one."""
        tasks = dict(sandbox.tasks)
        if self.may_run(sandbox):
            waiting = [index for index in range(self.count(sandbox)) if self.is_waiting(sandbox, index)]
            tasks |= {index: Task(pod.name) for index, pod in self.match(sandbox, waiting).items()}
        return tasks

    def is_waiting(self, sandbox: BatchSandbox, index: int) -> bool:
        return sandbox.tasks.get(index, Task()) == Task()

    def match(self, sandbox: BatchSandbox, waiting: list[int]) -> dict[int, Pod]:
        free = self.free_pods(sandbox) if waiting else []
        if sandbox.pooled:
            return dict(zip(waiting, free, strict=False))
        by_index = {pod.index: pod for pod in free}
        return {index: by_index[index] for index in waiting if index in by_index}

    def free_pods(self, sandbox: BatchSandbox) -> list[Pod]:
        names = (pod.name for pod in self.ledger.living_pods(sandbox))
        return [pod for name in names if name not in sandbox.occupied and (pod := self.pod(sandbox, name))]

    def pod(self, sandbox: BatchSandbox, name: str) -> Pod | None:
        """The pod of that name as it is now, if it may be called."""
        pod = self.ledger.pod(sandbox, name)
        if pod is None or pod.dead or not pod.ip:
            return None
        ours = pod.owner_uid == sandbox.uid or [each.uid for each in self.ledger.holders(pod)] == [
            sandbox.uid
        ]
        return pod if ours else None

    async def advance(self, sandbox: BatchSandbox, index: int, task: Task) -> Task:
        pod = self.pod(sandbox, task.pod)
        if pod is None:
            return task.unbound()
        if self.must_stop(sandbox, index, pod):
            return task.unbound() if await self.stop(pod) else task
        if task.finished:
            return task
        try:
            return await self.run(sandbox, index, pod)
        except NoAnswer as error:
            log.info("%s: task %d: %s", sandbox, index, error)
            return Task(pod.name, "Unknown")
        except ValueError as error:
            self.events.record(sandbox, "InvalidTask", f"Cannot run task {index}: {error}", warning=True)
            return Task(pod.name, "Failed")

    def must_stop(self, sandbox: BatchSandbox, index: int, pod: Pod) -> bool:
        leaving = pod.pool_key is not None and pod.name not in sandbox.allocation.serving
        done = sandbox.tasks[index].finished and self.releases(sandbox)
        return leaving or done or index >= self.count(sandbox) or not self.may_run(sandbox)

    def releases(self, sandbox: BatchSandbox) -> bool:
        return sandbox.spec.get("taskResourcePolicyWhenCompleted") == "Release"

    async def run(self, sandbox: BatchSandbox, index: int, pod: Pod) -> Task:
        """Starts the task unless the executor has it."""
        name = self.specs.name(sandbox, index)
        tasks = await self.executors.get_tasks(pod)
        if not any(each.get("name") == name for each in tasks):
            tasks = await self.executors.set_tasks(pod, [self.specs.task(sandbox, index)])
            log.info("%s: started task %d on %s", sandbox, index, pod.name)
        return as_reported(pod, next((each for each in tasks if each.get("name") == name), {}))

    async def stop(self, pod: Pod) -> bool:
        """Tells the pod's executor to stop its task, and returns whether the task is gone.

        A task counts as gone if the executor stays silent, or it could block deletion for ever.
        """
        give_up_at = time.monotonic() + self.patience()
        while True:
            try:
                return not await self.executors.set_tasks(pod, [])
            except NoAnswer as error:
                if time.monotonic() >= give_up_at:
                    log.info("%s: its task counts as stopped: %s", pod, error)
                    return True
            await asyncio.sleep(RETRY_SECONDS)
            if (current := self.ledger.pods.get(pod.key)) is None or current.dead or current.uid != pod.uid:
                return True

    def patience(self) -> float:
        """Seconds to retry a stop, so that one lost call leaves no task running for the pod's next holder."""
        return SILENCE_SECONDS

    async def record(self, sandbox: BatchSandbox, tasks: dict[int, Task]) -> BatchSandbox:
        tasks = {index: task for index, task in tasks.items() if self.is_worth_keeping(sandbox, index, task)}
        finalizers = self.finalizers(sandbox, tasks)
        returned = self.to_return(sandbox, tasks)
        if tasks == sandbox.tasks and finalizers == sandbox.finalizers and not returned:
            return sandbox
        annotations: Json = {keys.TASKS: format_tasks(tasks)}
        if returned:
            annotations |= sandbox.allocation.after_request(returned)
        metadata = {"annotations": annotations, "finalizers": finalizers}
        return await self.ledger.sandboxes.patch(sandbox, {"metadata": metadata})

    def is_worth_keeping(self, sandbox: BatchSandbox, index: int, task: Task) -> bool:
        return bool(task.pod) or (task.finished and index < self.count(sandbox))

    def to_return(self, sandbox: BatchSandbox, tasks: dict[int, Task]) -> list[str]:
        """The pods of finished tasks, to give back through alloc-release, whose slots are not refilled."""
        finished = {task.pod for task in tasks.values() if task.finished and self.releases(sandbox)}
        return [name for name in sandbox.allocation.serving if name in finished]

    def finalizers(self, sandbox: BatchSandbox, tasks: dict[int, Task]) -> list[str]:
        if not any(task.pod for task in tasks.values()):
            return [each for each in sandbox.finalizers if each != keys.TASK_FINALIZER]
        if sandbox.terminating or keys.TASK_FINALIZER in sandbox.finalizers:
            return sandbox.finalizers
        return [*sandbox.finalizers, keys.TASK_FINALIZER]
