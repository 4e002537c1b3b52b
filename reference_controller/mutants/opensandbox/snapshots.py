"""Bugs in taking a client's snapshot."""

from typing_extensions import override

from ...opensandbox.objects import BatchSandbox, CommitJob, Pod, Snapshot
from ...opensandbox.snapshots import Snapshotter
from ...runtime.objects import Json, Key
from ..registry import mutant


@mutant("commits-on-any-node", caught_by=["snapshot-saves-pod"])
class CommitsOnAnyNode(Snapshotter):
    """The commit Job is not tied to the pod's node."""

    @override
    def new_job(self, snapshot: Snapshot, key: Key) -> Json:
        job = super().new_job(snapshot, key)
        del job["spec"]["template"]["spec"]["nodeName"]
        return job


@mutant("drops-image-digests", caught_by=["snapshot-saves-pod"])
class DropsImageDigests(Snapshotter):
    """The digests that the Job reports do not reach the snapshot."""

    @override
    def with_digests(self, snapshot: Snapshot, job: CommitJob) -> Json:
        return {}


@mutant("one-image-for-each-sandbox", caught_by=["snapshot-twice"])
class OneImageForEachSandbox(Snapshotter):
    """An image is named after the sandbox, so each snapshot overwrites the last."""

    @override
    def image(self, snapshot: Snapshot, container: str) -> str:
        return f"registry.invalid/{snapshot.spec['sandboxName']}-{container}:latest"


@mutant("saves-pod-that-never-ran", caught_by=["snapshot-fails"])
class SavesPodThatNeverRan(Snapshotter):
    """A Job is started for a pod that is still pending."""

    @override
    def sources(self, sandbox: BatchSandbox) -> list[Pod]:
        return self.ledger.living_pods(sandbox)


@mutant("creates-commit-job-once", caught_by=["snapshot-job-lost"])
class CreatesCommitJobOnce(Snapshotter):
    """A commit Job that is deleted is waited for all the same."""

    _started: frozenset[str] = frozenset()

    @override
    async def commit(self, snapshot: Snapshot) -> None:
        has_job = bool(self.jobs.get(snapshot.beside(f"{snapshot.name}-commit")))
        if has_job or snapshot.uid not in self._started:
            await super().commit(snapshot)
            self._started |= {snapshot.uid}


@mutant("snapshot-finalizer-stays", caught_by=["snapshot-deleted"])
class SnapshotFinalizerStays(Snapshotter):
    """A snapshot gets a finalizer while its Job runs, which only the end of the Job removes."""

    @override
    async def commit(self, snapshot: Snapshot) -> None:
        if not snapshot.finalizers:
            finalizers = {"metadata": {"finalizers": ["sandbox-conformance/commit"]}}
            snapshot = await self.snapshots.patch(snapshot, finalizers)
        await super().commit(snapshot)


@mutant("takes-any-job-of-its-name", caught_by=["snapshot-namesake-job"])
class TakesAnyJobOfItsName(Snapshotter):
    """Any Job of the right name passes for the snapshot's own, whoever owns it."""

    @override
    def is_own(self, snapshot: Snapshot, job: CommitJob) -> bool:
        return True


@mutant("saves-returned-pod", caught_by=["snapshot-after-release"])
class SavesReturnedPod(Snapshotter):
    """The first pod in alloc-status is saved, whoever has it now."""

    @override
    def sources(self, sandbox: BatchSandbox) -> list[Pod]:
        return [pod for name in sandbox.allocation.granted if (pod := self.ledger.pod(sandbox, name))]


@mutant("commit-job-outlives-snapshot", caught_by=["snapshot-deleted"])
class CommitJobOutlivesSnapshot(Snapshotter):
    """The commit Job has a finalizer, which nobody removes once its snapshot is gone."""

    @override
    def new_job(self, snapshot: Snapshot, key: Key) -> Json:
        job = super().new_job(snapshot, key)
        job["metadata"]["finalizers"] = ["sandbox-conformance/commit"]
        return job
