"""Bugs in meeting what a cluster does, and in how soon a write is tried again."""

import asyncio
import time

from typing_extensions import override

from ...kruise_agents.objects import OwnedPod, PhasedSandbox
from ...kruise_agents.sandboxes import PhaseReconciler
from .. import outages, retries
from ..registry import mutant


@mutant("ka-silent-node-costs-the-pod", caught_by=["ka-node-silent"])
class KruiseSilentNodeCostsThePod(PhaseReconciler):
    """A pod on a silent node is given up at once."""

    @override
    async def serve(self, sandbox: PhasedSandbox, pod: OwnedPod) -> None:
        await (self.pods.stop(sandbox) if outages.is_out_of_touch(pod) else super().serve(sandbox, pod))


@mutant("ka-pod-over-quota-is-given-up", caught_by=["ka-admission-quota", "ka-sandbox-create-refused"])
class KruisePodOverQuotaIsGivenUp(retries.DropsForbidden):
    pass


@mutant("ka-denied-pod-is-given-up", caught_by=["ka-admission-webhook"])
class KruiseDeniedPodIsGivenUp(retries.DropsDenied):
    pass


@mutant("sandboxes-turn-ready-in-single-file", caught_by=["ka-lag-burst", "ka-lag-members"])
class SandboxesTurnReadyInSingleFile(PhaseReconciler):
    """Turning a sandbox Ready waits for a slot, of which there are five a second."""

    _next_turn = 0.0

    @override
    async def serve(self, sandbox: PhasedSandbox, pod: OwnedPod) -> None:
        if pod.ready and not sandbox.ready:
            self._next_turn = max(self._next_turn + 0.2, time.monotonic())
            await asyncio.sleep(self._next_turn - time.monotonic())
        await super().serve(sandbox, pod)


@mutant("ka-backoff-has-no-cap", caught_by=["ka-lag-outage"])
class KruiseBackoffHasNoCap(retries.NoCap):
    pass


@mutant("ka-retries-share-no-limit", caught_by=["ka-lag-retry-limit"])
class KruiseRetriesShareNoLimit(retries.NoSharedLimit):
    pass


@mutant("ka-gives-up-on-server-errors", caught_by=["ka-lag-retry-limit"])
class KruiseGivesUpOnServerErrors(retries.DropsServerErrors):
    pass


@mutant("ka-throttled-write-is-dropped", caught_by=["ka-lag-passing-429"])
class KruiseThrottledWriteIsDropped(retries.DropsThrottled):
    pass


@mutant("conflict-is-dropped", caught_by=["ka-lag-conflict"])
class ConflictIsDropped(retries.DropsConflicts):
    pass
