"""Reconciles a sandbox: one step of its phase in each pass. Each write brings the next pass.

A phase in which the pod goes is recorded before the pod is deleted. Otherwise a restart in between would
find a Running sandbox without a pod, and that is final.
"""

import logging
import math
import time
from dataclasses import dataclass

from ..runtime.errors import ApiError
from ..runtime.objects import Json, Key, condition
from . import keys
from .cold_starts import ColdStarts
from .ledger import Ledger
from .objects import OwnedPod, PhasedSandbox
from .pods import PodKeeper
from .recycling import SandboxRecycler
from .sandbox_status import PhaseStatus

log = logging.getLogger(__name__)


@dataclass
class PhaseReconciler:
    ledger: Ledger
    pods: PodKeeper
    status: PhaseStatus
    recycler: SandboxRecycler
    cold_starts: ColdStarts

    async def reconcile(self, key: Key) -> float | None:
        sandbox = self.ledger.sandboxes.get(key)
        if sandbox is None:
            return None
        if sandbox.terminating:
            await self.let_go(sandbox)
            return None
        shutdown, pause, now = self.shutdown_at(sandbox), self.pause_at(sandbox), time.time()
        if shutdown <= now:
            await self.ledger.sandboxes.delete(sandbox, if_unchanged=True)
            log.info("%s: expired and deleted", sandbox)
        elif self.cold_starts.is_decided(sandbox):
            await self.cold_starts.settle(sandbox)
        elif pause <= now:
            await self.ledger.sandboxes.patch(sandbox, {"spec": {"paused": True}})
        elif not sandbox.finished:
            await self.advance(sandbox)
        due = min(shutdown, pause, self.cold_starts.gives_up_at(sandbox))
        return due - time.time() if now < due < math.inf else None

    def shutdown_at(self, sandbox: PhasedSandbox) -> float:
        return sandbox.time_of("shutdownTime")

    def pause_at(self, sandbox: PhasedSandbox) -> float:
        return math.inf if sandbox.paused or sandbox.finished else sandbox.time_of("pauseTime")

    async def let_go(self, sandbox: PhasedSandbox) -> None:
        """The garbage collector does the rest. This controller adds no finalizer, but upstream's does."""
        if keys.FINALIZER in sandbox.finalizers:
            rest = [each for each in sandbox.finalizers if each != keys.FINALIZER]
            await self.ledger.sandboxes.patch(sandbox, {"metadata": {"finalizers": rest}})

    async def advance(self, sandbox: PhasedSandbox) -> None:
        steps = {
            "Running": self.run,
            "Paused": self.stay_paused,
            "Upgrading": self.upgrade,
            "Recycling": self.recycler.recycle,
        }
        await steps.get(sandbox.phase, self.start)(sandbox)

    async def start(self, sandbox: PhasedSandbox) -> None:
        """For a new sandbox, and one that is Resuming or has stopped its old pod for an upgrade."""
        phase, pod = sandbox.phase or "Pending", self.ledger.pod_of(sandbox)
        if sandbox.paused:
            await self.begin_pause(sandbox)
        elif pod and pod.phase in ("Failed", "Succeeded") and not pod.terminating:
            await self.end(sandbox, pod)
        elif pod and pod.phase == "Running" and not pod.terminating:
            await self.status.write(sandbox, "Running", *self.arrival(phase))
        else:
            await self.create_pod(sandbox, phase)

    def arrival(self, phase: str) -> list[Json]:
        done = {"Resuming": ("SandboxResumed", "ResumePod"), "Upgrading": ("Upgrading", "Succeeded")}
        return [condition(done[phase][0], True, done[phase][1])] if phase in done else []

    async def create_pod(self, sandbox: PhasedSandbox, phase: str) -> None:
        try:
            await self.pods.start(sandbox)
        except ApiError as error:
            if not self.ledger.pod_of(sandbox):
                await self.explain(sandbox, phase, error)
            if not error.invalid:
                raise
        else:
            await self.status.write(sandbox, phase)

    async def explain(self, sandbox: PhasedSandbox, phase: str, error: ApiError) -> None:
        await self.status.write(
            sandbox, phase, condition("Ready", False, "PodCreateFailed", str(error)[:1024])
        )

    async def run(self, sandbox: PhasedSandbox) -> None:
        pod = self.ledger.pod_of(sandbox)
        if pod is None and not self.ledger.pods.get(sandbox.key):  # the watch of pods may be late
            await self.ledger.pods.read_live(sandbox.key)
            pod = self.ledger.pod_of(sandbox)
        if pod is None or pod.dead:
            await self.end(sandbox, pod)
        elif self.recycler.accepts(sandbox):
            await self.status.write(sandbox, "Recycling", condition("Recycling", False, "RecyclingStarted"))
        elif sandbox.paused:
            await self.begin_pause(sandbox)
        elif self.needs_new_pod(sandbox, pod):
            await self.status.write(sandbox, "Upgrading", condition("Upgrading", False, "UpgradePod"))
        else:
            await self.serve(sandbox, pod)

    async def serve(self, sandbox: PhasedSandbox, pod: OwnedPod) -> None:
        # The status first, so that a refused edit of the pod cannot freeze it.
        await self.status.write(sandbox, "Running", *self.recycler.refusals(sandbox))
        await self.pods.update(sandbox, pod)

    async def end(self, sandbox: PhasedSandbox, pod: OwnedPod | None) -> None:
        has_succeeded = pod is not None and pod.phase == "Succeeded" and not pod.terminating
        await self.status.write(sandbox, "Succeeded" if has_succeeded else "Failed")

    async def begin_pause(self, sandbox: PhasedSandbox) -> None:
        await self.status.write(sandbox, "Paused", condition("SandboxPaused", False, "Pending"))

    async def stay_paused(self, sandbox: PhasedSandbox) -> None:
        is_stopped = self.is_stopped(sandbox)
        if is_stopped and not sandbox.paused:
            await self.resume(sandbox)
            return
        paused = condition("SandboxPaused", is_stopped, "StopPauseSucceed" if is_stopped else "Pending")
        await self.pods.stop(sandbox)
        await self.status.write(sandbox, "Paused", paused, *self.recycler.refusals(sandbox))

    def is_stopped(self, sandbox: PhasedSandbox) -> bool:
        return self.ledger.pod_of(sandbox) is None

    async def resume(self, sandbox: PhasedSandbox) -> None:
        resuming = condition("SandboxResumed", False, "CreatePod")
        await self.status.write(sandbox, "Resuming", resuming, condition("SandboxPaused", False, "Resumed"))

    def needs_new_pod(self, sandbox: PhasedSandbox, pod: OwnedPod) -> bool:
        is_outdated = not self.pods.is_current(sandbox, pod) and bool(self.ledger.template_of(sandbox))
        return sandbox.recreates and is_outdated

    async def upgrade(self, sandbox: PhasedSandbox) -> None:
        pod = self.ledger.pod_of(sandbox)
        await (self.pods.stop if pod and not self.pods.is_current(sandbox, pod) else self.start)(sandbox)
