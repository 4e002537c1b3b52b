"""Bugs in a pause that meets refusals, edits and losses."""

from typing_extensions import override

from ...opensandbox import keys
from ...opensandbox.expiry import Expiry
from ...opensandbox.objects import BatchSandbox, Pod, Snapshot
from ...opensandbox.pause_record import AWAKE, PAUSED, PAUSING, RESUMING
from ...opensandbox.pausing import Pauser
from ...opensandbox.releases import Releaser
from ...opensandbox.snapshots import Snapshotter
from ...opensandbox.task_record import Task
from ...opensandbox.tasks import TaskRunner
from ...runtime.objects import Json, Key
from ..registry import mutant


@mutant("refused-snapshot-passes-for-created", caught_by=["pause-writes-refused"])
class RefusedSnapshotPassesForCreated(Pauser):
    """The creation of a pause's snapshot is tried once."""

    _tried: frozenset[str] = frozenset()

    @override
    def is_quiet(self, sandbox: BatchSandbox) -> bool:
        is_first, self._tried = sandbox.uid not in self._tried, self._tried | {sandbox.uid}
        return is_first


@mutant("misses-resume-during-pause", caught_by=["pause-withdrawn"])
class MissesResumeDuringPause(Pauser):
    """A resume counts only if it is asked for after the pause is complete."""

    @override
    def wants_resume(self, sandbox: BatchSandbox) -> bool:
        return super().wants_resume(sandbox) and sandbox.generation > sandbox.pause.generation + 1


@mutant("resumes-on-old-node", caught_by=["resume-keeps-pod-settings"])
class ResumesOnOldNode(Pauser):
    """A paused pool pod's node goes into the template."""

    @override
    def template_from(self, pod: Pod) -> Json:
        return super().template_from(pod) | {"spec": pod.spec}


@mutant("resumes-with-pool-labels", caught_by=["resume-keeps-pod-settings"])
class ResumesWithPoolLabels(Pauser):
    """A resumed pod carries the labels of the pool that it has left."""

    @override
    def template_from(self, pod: Pod) -> Json:
        return super().template_from(pod) | {
            "metadata": {"labels": pod.labels, "annotations": pod.annotations}
        }


@mutant("pause-ends-tasks-for-good", caught_by=["resume-restarts-task", "pause-fails-under-task"])
class PauseEndsTasksForGood(TaskRunner):
    """Tasks that were stopped for a pause never run again."""

    @override
    def may_run(self, sandbox: BatchSandbox) -> bool:
        return super().may_run(sandbox) and not sandbox.pause.generation


@mutant("resumes-from-scratch-without-snapshot", caught_by=["resume-without-snapshot"])
class ResumesFromScratchWithoutSnapshot(Pauser):
    """If the snapshot is gone, the sandbox resumes from its old images as if all were well."""

    _old: Json | None = None

    @override
    async def let_go(self, sandbox: BatchSandbox, snapshot: Snapshot) -> None:
        self._old = sandbox.spec.get("template")
        await super().let_go(sandbox, snapshot)

    @override
    async def while_paused(self, sandbox: BatchSandbox) -> None:
        if self.wants_resume(sandbox) and not self.spent_snapshot(sandbox):
            await self.enter(sandbox, RESUMING, spec={"template": self._old})
        else:
            await super().while_paused(sandbox)


@mutant("any-edit-resumes-again", caught_by=["resumed-then-edited", "resumed-stays-running"])
class AnyEditResumesAgain(Pauser):
    """Each edit of a resumed sandbox is read as a resume, which finds no snapshot and leaves it Paused."""

    @override
    async def while_awake(self, sandbox: BatchSandbox) -> None:
        if self.wants_resume(sandbox) and sandbox.generation > sandbox.pause.generation:
            await self.enter(sandbox, PAUSED)
        else:
            await super().while_awake(sandbox)


@mutant("any-edit-pauses-again", caught_by=["paused-then-edited"])
class AnyEditPausesAgain(Pauser):
    """Each edit of a paused sandbox begins a new pause."""

    @override
    async def while_paused(self, sandbox: BatchSandbox) -> None:
        # The write that records Paused changes the spec too.
        if self.wants_pause(sandbox) and sandbox.generation > sandbox.pause.generation + 1:
            await self.enter(sandbox, AWAKE)
        else:
            await super().while_paused(sandbox)


@mutant("paused-sandbox-never-expires", caught_by=["paused-expires"])
class PausedSandboxNeverExpires(Expiry):
    """A paused sandbox is passed over, and so is its expiry time."""

    @override
    def deadline(self, sandbox: BatchSandbox) -> float | None:
        return None if sandbox.pause.stage == PAUSED else super().deadline(sandbox)


@mutant("paused-sandbox-keeps-task-finalizer", caught_by=["paused-with-task-then-delete"])
class PausedSandboxKeepsTaskFinalizer(TaskRunner):
    """Tasks are passed over in a paused sandbox, so their finalizer stays."""

    @override
    def finalizers(self, sandbox: BatchSandbox, tasks: dict[int, Task]) -> list[str]:
        return sandbox.finalizers if sandbox.pause.stage else super().finalizers(sandbox, tasks)


@mutant("pause-holds-up-deletion", caught_by=["delete-while-pausing"])
class PauseHoldsUpDeletion(Releaser):
    """A pod that is being saved is not released, though its sandbox is deleted."""

    @override
    def has_work(self, pool: Key, sandbox: BatchSandbox) -> bool:
        return sandbox.pause.stage != PAUSING and super().has_work(pool, sandbox)


@mutant("job-label-has-whole-name", caught_by=["long-name-pause"])
class JobLabelHasWholeName(Snapshotter):
    """The whole name of a snapshot goes into a label of its Job."""

    @override
    def new_job(self, snapshot: Snapshot, key: Key) -> Json:
        job = super().new_job(snapshot, key)
        job["metadata"]["labels"][keys.SNAPSHOT_NAME] = snapshot.name
        return job
