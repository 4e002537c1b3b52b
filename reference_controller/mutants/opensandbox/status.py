"""Bugs in status, endpoints and expiry."""

from typing_extensions import override

from ...opensandbox import keys
from ...opensandbox.expiry import Expiry
from ...opensandbox.objects import BatchSandbox, Pod, Pool
from ...opensandbox.status import BatchSandboxStatus, PoolStatus
from ...opensandbox.wakeups import MainWakeups
from ...runtime.objects import Json, Key
from ...runtime.store import Store
from ..registry import mutant


@mutant("running-counts-as-ready", caught_by=["status-partly-ready", "status-loses-readiness"])
class RunningCountsAsReady(BatchSandboxStatus):
    """A running pod counts as ready whatever its probes say."""

    @override
    def is_ready(self, pod: Pod) -> bool:
        return pod.phase == "Running"


@mutant("held-pods-are-not-watched", caught_by=["status-follows-pool-pod"])
class HeldPodsAreNotWatched(MainWakeups):
    """A pooled sandbox's status and endpoints go stale when its pod changes."""

    @override
    def wake_holders(self, pod: Pod) -> None:
        pass


@mutant("never-reports-failure", caught_by=["status-crash-loop"])
class NeverReportsFailure(BatchSandboxStatus):
    """A sandbox whose pod cannot run stays Pending."""

    @override
    def failure(self, sandbox: BatchSandbox, pod: Pod) -> str | None:
        return None


@mutant("failed-is-final", caught_by=["status-recovers"])
class FailedIsFinal(BatchSandboxStatus):
    """A sandbox stays Failed after its pod recovers."""

    @override
    async def write_status(self, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        if sandbox.status.get("phase") != "Failed":
            await super().write_status(sandbox, pods)


@mutant("stale-observed-generation", caught_by=["status-observed-generation"])
class StaleObservedGeneration(BatchSandboxStatus):
    """observedGeneration does not follow edits of the spec."""

    @override
    def status(self, sandbox: BatchSandbox, pods: list[Pod]) -> Json:
        return super().status(sandbox, pods) | {"observedGeneration": 1}


@mutant("held-pods-count-as-available", caught_by=["status-pool"])
class HeldPodsCountAsAvailable(PoolStatus):
    """The pool reports every ready pod as available."""

    @override
    def status(self, pool: Pool) -> Json:
        return super().status(pool) | {"available": sum(pod.ready for pod in self.ledger.owned_by(pool))}


@mutant("endpoints-in-reverse", caught_by=["endpoints-in-order"])
class EndpointsInReverse(BatchSandboxStatus):
    """Endpoints are not in the order of the pods."""

    @override
    def endpoints(self, pods: list[Pod]) -> list[str]:
        return super().endpoints(pods)[::-1]


@mutant("endpoints-written-once", caught_by=["endpoints-after-scale-up", "endpoints-after-recreation"])
class EndpointsWrittenOnce(BatchSandboxStatus):
    """Endpoints are written when the sandbox first has a ready pod, and never again."""

    @override
    async def write_endpoints(self, sandbox: BatchSandbox, pods: list[Pod]) -> BatchSandbox:
        if keys.ENDPOINTS in sandbox.annotations or not any(pod.ready for pod in pods):
            return sandbox
        return await super().write_endpoints(sandbox, pods)


@mutant("never-expires", caught_by=["expiry-on-time", "expiry-in-the-past"])
class NeverExpires(Expiry):
    """expireTime never deletes a sandbox."""

    @override
    def deadline(self, sandbox: BatchSandbox) -> float | None:
        return None


@mutant("expiry-has-no-timer", caught_by=["expiry-on-time.direct"])
class ExpiryHasNoTimer(Expiry):
    """A sandbox expires only if it happens to change after its time."""

    @override
    async def reconcile(self, key: Key) -> None:
        await super().reconcile(key)


@mutant("keeps-first-expiry", caught_by=["expiry-changed"])
class KeepsFirstExpiry(Expiry):
    """Moving or removing expireTime has no effect."""

    @override
    def __init__(self, sandboxes: Store[BatchSandbox]) -> None:
        super().__init__(sandboxes)
        self._first: dict[str, float | None] = {}

    @override
    def deadline(self, sandbox: BatchSandbox) -> float | None:
        return self._first.setdefault(sandbox.uid, sandbox.expires_at)


@mutant("unscheduled-counts-as-allocated", caught_by=["status-pending"])
class UnscheduledCountsAsAllocated(BatchSandboxStatus):
    """A pod counts as allocated before it has a node."""

    @override
    def status(self, sandbox: BatchSandbox, pods: list[Pod]) -> Json:
        return super().status(sandbox, pods) | {"allocated": len(pods)}


@mutant("misses-failed-phase", caught_by=["status-pod-failed"])
class MissesFailedPhase(BatchSandboxStatus):
    """Only waiting containers count as failure, so a pod that failed for good leaves its sandbox Pending."""

    @override
    def final_failure(self, pod: Pod) -> str | None:
        return None


@mutant("pool-status-by-subtraction", caught_by=["status-pool-unready", "rollout-keeps-held-pod"])
class PoolStatusBySubtraction(PoolStatus):
    """Every pod that is not held counts as available, and every pod as updated."""

    @override
    def status(self, pool: Pool) -> Json:
        status = super().status(pool)
        return status | {
            "available": status["total"] - status["allocated"],
            "updated": status["total"] or None,
        }
