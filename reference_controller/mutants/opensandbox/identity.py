"""Bugs in the label that names a pool pod's holder."""

from contextlib import suppress

from typing_extensions import override

from ...opensandbox import keys
from ...opensandbox.grants import Granter
from ...opensandbox.identity import IdentityLabels
from ...opensandbox.objects import BatchSandbox, Pod, Pool
from ...runtime.errors import ApiError
from ..registry import mutant


@mutant("never-labels", caught_by=["label-before-grant"])
class NeverLabels(Pool):
    """Granted pods get no identity label."""

    @property
    @override
    def wants_identity_labels(self) -> bool:
        return False


@mutant("labels-without-opt-in", caught_by=["label-needs-opt-in"])
class LabelsWithoutOptIn(Pool):
    """Every pool labels its pods, whether or not it has opted in."""

    @property
    @override
    def wants_identity_labels(self) -> bool:
        return True


@mutant("labels-after-publishing", caught_by=["label-before-grant", "label-rollback-after-crash"])
class LabelsAfterPublishing(Granter):
    """The grant is published before its pods are labelled."""

    @override
    async def deliver(self, pool: Pool, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        await self.publish(sandbox, pods)
        await self.labels.apply(pool, sandbox, pods)


class NoSweep(IdentityLabels):
    """Wrong identity labels are never corrected: each grant and release is trusted to leave them right."""

    @override
    async def sweep(self, pool: Pool) -> None:
        pass


@mutant("stale-labels-survive-restart", caught_by=["label-rollback-after-crash"])
class StaleLabelsSurviveRestart(NoSweep):
    """A label written just before a crash stays on the idle pod."""


@mutant("label-outlives-release", caught_by=["label-removed-when-idle"])
class LabelOutlivesRelease(NoSweep):
    """A pod that is idle again keeps its last holder's label."""

    @override
    async def remove(self, pod: Pod) -> None:
        pass


@mutant("label-keeps-first-holder", caught_by=["label-follows-new-holder"])
class LabelKeepsFirstHolder(IdentityLabels):
    """A label is written once, and goes on naming the first holder."""

    @override
    def differs(self, pod: Pod, value: str | None) -> bool:
        return value is not None and keys.SANDBOX_NAME not in pod.labels


@mutant("rewrites-correct-labels", caught_by=["label-not-rewritten"])
class RewritesCorrectLabels(IdentityLabels):
    """Each pass writes the label of every held pod, though it is right already."""

    @override
    def differs(self, pod: Pod, value: str | None) -> bool:
        return value is not None or super().differs(pod, value)


@mutant("no-rollback-after-failed-grant", caught_by=["label-rollback-grant-refused"], also=[NoSweep])
class NoRollbackAfterFailedGrant(Granter):
    """Labels stay on idle pods when the write that publishes the grant is refused."""

    @override
    async def deliver(self, pool: Pool, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        try:
            await self.prepare(pool, sandbox, pods)
        except Exception:
            await self.labels.roll_back(pods)
            raise
        await self.publish(sandbox, pods)


@mutant("no-rollback-after-failed-label", caught_by=["label-rollback-one-of-three"], also=[NoSweep])
class NoRollbackAfterFailedLabel(Granter):
    """When one label write of several is refused, the other pods stay labelled and idle."""

    @override
    async def deliver(self, pool: Pool, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        await self.prepare(pool, sandbox, pods)
        await super().deliver(pool, sandbox, [self.ledger.pods.get(pod.key) or pod for pod in pods])


@mutant("publishes-vanished-pod", caught_by=["label-vanished-pod"])
class PublishesVanishedPod(Granter):
    """A pod that is gone when its label is written is published all the same."""

    @override
    async def prepare(self, pool: Pool, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        try:
            await self.labels.apply(pool, sandbox, pods)
        except ApiError as error:
            if error.status not in (404, 409):
                raise


@mutant("publishes-unlabelled-pod", caught_by=["label-refused-holds-grant"])
class PublishesUnlabelledPod(Granter):
    """A refused label write does not hold up the grant."""

    @override
    async def prepare(self, pool: Pool, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        with suppress(ApiError):
            await super().prepare(pool, sandbox, pods)


@mutant("unbounded-label-writes", caught_by=["label-writes-bounded"])
class UnboundedLabelWrites(IdentityLabels):
    """All the label writes of a grant are sent at once."""

    WRITES_IN_FLIGHT = 1_000_000


@mutant("publishes-partly-labelled", caught_by=["label-rollback-one-of-three"])
class PublishesPartlyLabelled(Granter):
    """A grant is published whole as soon as any of its label writes has gone through."""

    @override
    async def prepare(self, pool: Pool, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        try:
            await super().prepare(pool, sandbox, pods)
        except ApiError:
            if not any(keys.SANDBOX_NAME in (self.ledger.pods.get(pod.key) or pod).labels for pod in pods):
                raise


class KeepsLabelWhenRecycling(IdentityLabels):
    @override
    async def remove(self, pod: Pod) -> None:
        pass


@mutant("relabels-after-handover", caught_by=["label-follows-new-holder"], also=[KeepsLabelWhenRecycling])
class RelabelsAfterHandover(Granter):
    """A pod that goes straight to a new holder is published under its old holder's label."""

    @override
    async def prepare(self, pool: Pool, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        await super().prepare(pool, sandbox, [pod for pod in pods if keys.SANDBOX_NAME not in pod.labels])
