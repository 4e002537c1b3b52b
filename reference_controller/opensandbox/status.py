"""What sandboxes and pools report about their pods."""

import json
import logging
from collections import Counter
from dataclasses import dataclass

from ..runtime.objects import Json, Key, timestamp
from . import keys
from .ledger import PodLedger
from .objects import BatchSandbox, Pod, Pool
from .pause_record import PAUSED, PAUSING, RESUMING
from .task_record import STATES, Task

FAILING_WAITS = ("CrashLoopBackOff", "ImagePullBackOff", "ErrImagePull", "CreateContainerConfigError")
PAUSE_CONDITIONS = {
    PAUSING: {"type": "Progressing", "reason": "PauseInProgress", "message": "Its pod is being saved"},
    PAUSED: {"type": "Paused", "reason": "Paused", "message": "Its pod is saved"},
    RESUMING: {"type": "Progressing", "reason": "ResumeInProgress", "message": "Its pod is starting"},
}

log = logging.getLogger(__name__)


@dataclass
class BatchSandboxStatus:
    ledger: PodLedger

    async def report(self, key: Key) -> None:
        async with self.ledger.sandboxes.editing(key) as sandbox:
            if sandbox is None or sandbox.terminating:
                return
            if not sandbox.allocation.readable:
                log.info("%s: its allocation is unreadable; leaving it as it is", sandbox)
                return
            pods = self.pods(sandbox)
            # Endpoints go first: a client that sees Succeed will read them.
            sandbox = await self.write_endpoints(sandbox, pods)
            if pods or sandbox.status or sandbox.replicas == 0:
                await self.write_status(sandbox, pods)

    def pods(self, sandbox: BatchSandbox) -> list[Pod]:
        if sandbox.pooled:
            return [pod for name in self.pool_pod_names(sandbox) if (pod := self.ledger.pod(sandbox, name))]
        return sorted(self.ledger.owned_by(sandbox), key=lambda pod: (pod.index is None, pod.index, pod.name))

    def pool_pod_names(self, sandbox: BatchSandbox) -> list[str]:
        return sandbox.allocation.serving

    def endpoints(self, pods: list[Pod]) -> list[str]:
        return [pod.ip for pod in pods]

    async def write_endpoints(self, sandbox: BatchSandbox, pods: list[Pod]) -> BatchSandbox:
        text = json.dumps(self.endpoints(pods), separators=(",", ":"))
        if sandbox.annotations.get(keys.ENDPOINTS, "[]") == text:
            return sandbox
        return await self.ledger.sandboxes.patch(
            sandbox, {"metadata": {"annotations": {keys.ENDPOINTS: text}}}
        )

    async def write_status(self, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        status = self.status(sandbox, pods)
        if await self.ledger.sandboxes.set_status(sandbox, status):
            log.info("%s: %s, %d of %d ready", sandbox, status["phase"], status["ready"], sandbox.replicas)

    def status(self, sandbox: BatchSandbox, pods: list[Pod]) -> Json:
        phase, conditions = self.with_pause(sandbox, *self.phase(sandbox, pods))
        return {
            "observedGeneration": sandbox.generation,
            "replicas": len(pods),
            "allocated": sum(pod.placed for pod in pods),
            "ready": sum(map(self.is_ready, pods)),
            "phase": phase,
            "conditions": [self.stamped(sandbox, each) for each in conditions],
            "pauseObservedGeneration": sandbox.pause.generation or None,
            "taskLastErrorMessage": self.task_error(sandbox),
            **self.task_counts(sandbox),
        }

    def task_counts(self, sandbox: BatchSandbox) -> Json:
        indexes = range(sandbox.replicas if sandbox.has_task_template else 0)
        counts = Counter(sandbox.tasks.get(index, Task()).state for index in indexes)
        return {f"task{state}": counts[state] for state in STATES}

    def task_error(self, sandbox: BatchSandbox) -> str | None:
        return next((task.error for task in sandbox.tasks.values() if task.error), None)

    def is_ready(self, pod: Pod) -> bool:
        return pod.ready

    def phase(self, sandbox: BatchSandbox, pods: list[Pod]) -> tuple[str, Json]:
        """The phase, and the one condition that is true in it."""
        failures = Counter(
            why for pod in self.answered_for(sandbox, pods) if (why := self.failure(sandbox, pod))
        )
        if failures:
            reason, count = failures.most_common(1)[0]
            return "Failed", {"type": "PodFailed", "reason": reason, "message": f"{count} pod(s): {reason}"}
        if any(map(self.is_ready, pods)):
            return "Succeed", {"type": "Ready", "reason": "PodsReady", "message": "A pod is ready"}
        return "Pending", {"type": "Progressing", "reason": "Creating", "message": "No pod is ready"}

    def answered_for(self, sandbox: BatchSandbox, pods: list[Pod]) -> list[Pod]:
        """The pods whose failure fails the sandbox. A deleted pod's does not: its containers are killed."""
        return [pod for pod in pods if not pod.terminating]

    def with_pause(self, sandbox: BatchSandbox, phase: str, condition: Json) -> tuple[str, list[Json]]:
        """The phase and the true conditions, once a pause is taken into account."""
        pause = sandbox.pause
        if pause.stage == RESUMING and phase == "Failed":
            return phase, [condition, {**condition, "type": "ResumeFailed"}]
        if pause.stage in PAUSE_CONDITIONS:
            return pause.stage, [PAUSE_CONDITIONS[pause.stage]]
        failure = {"type": "PauseFailed", "reason": pause.failure, "message": "The sandbox was not paused"}
        return phase, [condition, failure] if pause.failure else [condition]

    def failure(self, sandbox: BatchSandbox, pod: Pod) -> str | None:
        waits = (state.get("waiting", {}).get("reason") for state in pod.container_states.values())
        waiting = next((str(reason) for reason in waits if reason in FAILING_WAITS), None)
        # A pool pod that fails for good is replaced, so its sandbox has not failed.
        return waiting or (None if sandbox.pooled else self.final_failure(pod))

    def final_failure(self, pod: Pod) -> str | None:
        ended = pod.container_states.get(pod.spec["containers"][0]["name"], {}).get("terminated", {})
        if pod.phase == "Failed" or (ended.get("exitCode") and pod.spec.get("restartPolicy") == "Never"):
            return str(pod.status.get("reason") or ended.get("reason") or "PodFailed")
        return None

    def stamped(self, sandbox: BatchSandbox, condition: Json) -> Json:
        since = {
            each["type"]: each.get("lastTransitionTime") for each in sandbox.status.get("conditions", [])
        }
        return {
            **condition,
            "status": "True",
            "lastTransitionTime": since.get(condition["type"]) or timestamp(),
        }


@dataclass
class PoolStatus:
    ledger: PodLedger

    async def report(self, pool: Pool) -> None:
        status = self.status(pool)
        if await self.ledger.pools.set_status(pool, status):
            log.info("%s: %s", pool, "{total} pods, {allocated} held, {available} available".format(**status))

    def status(self, pool: Pool) -> Json:
        pods = self.ledger.owned_by(pool)
        staying = [pod for pod in pods if not pod.terminating]
        return {
            "observedGeneration": pool.generation,
            "revision": pool.revision,
            "total": len(staying),
            "allocated": sum(bool(self.ledger.holders(pod)) for pod in pods),
            "available": sum(map(self.ledger.is_available, pods)),
            "updated": sum(pod.revision == pool.revision for pod in staying) or None,
        }
