"""Bugs in pausing and resuming."""

from typing_extensions import override

from ...opensandbox.direct import DirectPods
from ...opensandbox.objects import BatchSandbox, CommitJob, Snapshot
from ...opensandbox.pause_record import PAUSED
from ...opensandbox.pausing import Pauser
from ...opensandbox.releases import Releaser
from ...opensandbox.snapshots import Snapshotter
from ...opensandbox.status import BatchSandboxStatus
from ...runtime.objects import Json, Key
from ..registry import mutant


@mutant("pauses-before-commit-ends", caught_by=["pause-direct"])
class PausesBeforeCommitEnds(Pauser):
    """The pod is removed as soon as the commit has begun."""

    @override
    def is_saved(self, snapshot: Snapshot) -> bool:
        return snapshot.phase in ("Committing", "Succeed")


@mutant("paused-sandbox-keeps-pool-pod", caught_by=["pause-pooled"])
class PausedSandboxKeepsPoolPod(Releaser):
    """A paused sandbox leaves its pool without giving the pod back."""

    @override
    def unwanted(self, pool: Key, sandbox: BatchSandbox) -> list[str]:
        return [] if sandbox.pause.stage == PAUSED else super().unwanted(pool, sandbox)


@mutant("snapshots-under-running-task", caught_by=["pause-stops-tasks-first"])
class SnapshotsUnderRunningTask(Pauser):
    """The pod is saved while its task is still stopping."""

    @override
    def is_quiet(self, sandbox: BatchSandbox) -> bool:
        return True


@mutant("failed-commit-counts-as-saved", caught_by=["pause-commit-fails"])
class FailedCommitCountsAsSaved(Snapshotter):
    """Any end of the commit Job is taken for success."""

    @override
    def has_succeeded(self, job: CommitJob) -> bool:
        return job.succeeded or job.failed


@mutant("pauses-several-pods", caught_by=["pause-several-pods"])
class PausesSeveralPods(Pauser):
    """A sandbox of any size is paused, though only its first pod is saved."""

    @override
    def can_pause(self, sandbox: BatchSandbox) -> bool:
        return True


@mutant(
    "reuses-old-snapshot",
    caught_by=["pause-after-failure", "pause-after-resume", "pause-writes-refused.direct"],
)
class ReusesOldSnapshot(Pauser):
    """The last pause's snapshot is kept, and its outcome passes for the next one's."""

    @override
    def spent_snapshot(self, sandbox: BatchSandbox) -> Snapshot | None:
        return None


@mutant("resumes-from-original-images", caught_by=["resume"])
class ResumesFromOriginalImages(Pauser):
    """The resumed pod has the template's images, so what was saved is lost."""

    @override
    def with_images(self, template: Json, images: dict[str, str]) -> Json:
        return template


@mutant("failed-resume-stays-resuming", caught_by=["resume-image-missing"])
class FailedResumeStaysResuming(BatchSandboxStatus):
    """A sandbox whose new pod cannot start goes on reporting Resuming."""

    @override
    def with_pause(self, sandbox: BatchSandbox, phase: str, condition: Json) -> tuple[str, list[Json]]:
        return super().with_pause(sandbox, "Pending" if sandbox.pause.stage else phase, condition)


@mutant("pause-strands-pool-finalizer", caught_by=["pause-then-delete"])
class PauseStrandsPoolFinalizer(Releaser):
    """A paused sandbox has left its pool, and nobody removes the pool's finalizer."""

    @override
    def may_let_go(self, sandbox: BatchSandbox, released: list[str]) -> bool:
        return sandbox.pooled and super().may_let_go(sandbox, released)


@mutant("pause-false-awaits-a-snapshot", caught_by=["pause-false-at-creation", "pause-before-any-pod"])
class PauseFalseAwaitsASnapshot(DirectPods):
    """`pause: false` is read as a resume, so a new sandbox waits for a snapshot that it never had."""

    @override
    def wanted(self, sandbox: BatchSandbox) -> int:
        never_paused = sandbox.spec.get("pause") is False and not sandbox.pause.generation
        return 0 if never_paused else super().wanted(sandbox)
