"""Bugs that take a pod on its way out for a living one."""

from typing_extensions import override

from ...opensandbox.objects import BatchSandbox, Pod
from ...opensandbox.snapshots import Snapshotter
from ...opensandbox.status import BatchSandboxStatus
from ...opensandbox.tasks import TaskRunner
from ..registry import mutant


@mutant("terminating-pod-counts-as-ready", caught_by=["dying-pod-not-ready"])
class TerminatingPodCountsAsReady(BatchSandboxStatus):
    """A deleted pod counts as ready for as long as its probes pass."""

    @override
    def is_ready(self, pod: Pod) -> bool:
        return pod.ready or (pod.terminating and pod.phase == "Running")


@mutant("blames-terminating-pod", caught_by=["dying-pod-replaced", "dying-pod-during-resume"])
class BlamesTerminatingPod(BatchSandboxStatus):
    """The end of a deleted pod is reported as a failure of the sandbox."""

    @override
    def answered_for(self, sandbox: BatchSandbox, pods: list[Pod]) -> list[Pod]:
        return pods


@mutant("blames-returned-pod", caught_by=["dying-pod-given-back"])
class BlamesReturnedPod(BatchSandboxStatus):
    """Every pod in alloc-status can fail the sandbox, even after its release."""

    @override
    def answered_for(self, sandbox: BatchSandbox, pods: list[Pod]) -> list[Pod]:
        return [pod for name in sandbox.allocation.granted if (pod := self.ledger.pod(sandbox, name))]


@mutant("starts-task-on-terminating-pod", caught_by=["dying-pod-gets-no-task"])
class StartsTaskOnTerminatingPod(TaskRunner):
    """Any pod with an address gets a task, though it is being deleted."""

    @override
    def free_pods(self, sandbox: BatchSandbox) -> list[Pod]:
        return [pod for pod in self.ledger.owned_by(sandbox) if pod.ip and pod.name not in sandbox.occupied]

    @override
    def pod(self, sandbox: BatchSandbox, name: str) -> Pod | None:
        pod = self.ledger.pod(sandbox, name)
        return pod if pod and pod.ip else None


@mutant("saves-terminating-pod", caught_by=["dying-pod-not-saved"])
class SavesTerminatingPod(Snapshotter):
    """Any pod in phase Running is saved, though it is being deleted."""

    @override
    def sources(self, sandbox: BatchSandbox) -> list[Pod]:
        return [pod for pod in self.ledger.owned_by(sandbox) if pod.phase == "Running"]
