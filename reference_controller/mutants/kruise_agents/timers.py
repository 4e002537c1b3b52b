"""Bugs in pausing, resuming and expiry."""

import math
import time

from typing_extensions import override

from ...kruise_agents import keys
from ...kruise_agents.claims import SetClaimReconciler
from ...kruise_agents.objects import PhasedSandbox, SandboxSet, SetClaim
from ...kruise_agents.pods import PodKeeper
from ...kruise_agents.sandboxes import PhaseReconciler
from ...kruise_agents.taking import Taker
from ...runtime.objects import Json, Key, condition
from ..registry import mutant


@mutant("paused-while-the-pod-stops", caught_by=["ka-pause"])
class PausedWhileThePodStops(PhaseReconciler):
    """A pod that is terminating counts as gone."""

    @override
    def is_stopped(self, sandbox: PhasedSandbox) -> bool:
        pod = self.ledger.pod_of(sandbox)
        return pod is None or pod.terminating


@mutant("pause-keeps-the-pod", caught_by=["ka-pause"])
class PauseKeepsThePod(PodKeeper):
    """A paused sandbox's pod runs on."""

    @override
    async def stop(self, sandbox: PhasedSandbox) -> None:
        pass


@mutant("pause-time-is-ignored", caught_by=["ka-pause-time"])
class PauseTimeIsIgnored(PhaseReconciler):
    """Only `paused` pauses a sandbox."""

    @override
    def pause_at(self, sandbox: PhasedSandbox) -> float:
        return math.inf


@mutant("pauses-early", caught_by=["ka-pause-time"])
class PausesEarly(PhaseReconciler):
    """A sandbox is paused ten seconds before its time."""

    @override
    def pause_at(self, sandbox: PhasedSandbox) -> float:
        return super().pause_at(sandbox) - 10


@mutant("resumed-means-ready", caught_by=["ka-resume-unready"])
class ResumedMeansReady(PhaseReconciler):
    """A resumed sandbox is Ready as soon as its new pod runs."""

    @override
    def arrival(self, phase: str) -> list[Json]:
        return [*super().arrival(phase), *[condition("Ready", True, "PodReady")] * (phase == "Resuming")]


@mutant("pause-finalizer-stays", caught_by=["ka-pause-deleted", "ka-expiry-paused"])
class PauseFinalizerStays(PhaseReconciler):
    """A pause adds a finalizer, which nothing removes."""

    @override
    async def begin_pause(self, sandbox: PhasedSandbox) -> None:
        guarded = await self.ledger.sandboxes.patch(sandbox, {"metadata": {"finalizers": [keys.FINALIZER]}})
        await super().begin_pause(guarded)

    @override
    async def let_go(self, sandbox: PhasedSandbox) -> None:
        pass


@mutant("pause-deletes-volumes", caught_by=["ka-resume"])
class PauseDeletesVolumes(PodKeeper):
    """The volumes go with the pod."""

    @override
    async def stop(self, sandbox: PhasedSandbox) -> None:
        await super().stop(sandbox)
        for volume in filter(None, map(self.ledger.volumes.get, self.volume_keys(sandbox))):
            await self.ledger.volumes.delete(volume)


@mutant("early-resume-keeps-the-old-pod", caught_by=["ka-resume-early"])
class EarlyResumeKeepsTheOldPod(PhaseReconciler):
    """A sandbox that is resumed before its pod is gone goes straight back to Running."""

    @override
    async def stay_paused(self, sandbox: PhasedSandbox) -> None:
        if sandbox.paused or self.is_stopped(sandbox):
            await super().stay_paused(sandbox)
        else:
            await self.status.write(sandbox, "Running")


@mutant("pod-goes-before-the-phase", caught_by=["ka-pause-interrupted"])
class PodGoesBeforeThePhase(PhaseReconciler):
    """The pod is deleted before Paused is recorded."""

    @override
    async def begin_pause(self, sandbox: PhasedSandbox) -> None:
        await self.pods.stop(sandbox)
        await super().begin_pause(sandbox)


@mutant("shutdown-sets-no-timer", caught_by=["ka-expiry-sandbox"])
class ShutdownSetsNoTimer(PhaseReconciler):
    """The shutdown time is checked only when something else brings a pass."""

    @override
    async def reconcile(self, key: Key) -> float | None:
        await super().reconcile(key)
        return None


@mutant("shuts-down-early", caught_by=["ka-expiry-sandbox", "ka-expiry-paused"])
class ShutsDownEarly(PhaseReconciler):
    """A sandbox is deleted ten seconds before its time."""

    @override
    def shutdown_at(self, sandbox: PhasedSandbox) -> float:
        return super().shutdown_at(sandbox) - 10


@mutant("ended-sandbox-never-expires", caught_by=["ka-expiry-failed"])
class EndedSandboxNeverExpires(PhaseReconciler):
    """A sandbox that has ended is not looked at again."""

    @override
    def shutdown_at(self, sandbox: PhasedSandbox) -> float:
        return math.inf if sandbox.finished else super().shutdown_at(sandbox)


@mutant("cold-start-has-no-shutdown", caught_by=["ka-expiry-claimed"])
class ColdStartHasNoShutdown(Taker):
    """Only warm sandboxes get the claim's shutdown time."""

    @override
    def cold(self, claim: SetClaim, pool: SandboxSet) -> Json:
        manifest = super().cold(claim, pool)
        manifest["spec"].pop("shutdownTime", None)
        return manifest


@mutant("expired-claim-takes-its-sandboxes", caught_by=["ka-ttl"])
class ExpiredClaimTakesItsSandboxes(SetClaimReconciler):
    """The time to live ends the claim's sandboxes too."""

    @override
    async def expire(self, claim: SetClaim) -> float:
        for each in self.ledger.held_by(claim) if self.expires_at(claim) <= time.time() else ():
            await self.ledger.sandboxes.delete(each)
        return await super().expire(claim)


@mutant("negative-ttl-has-passed", caught_by=["ka-ttl-never"])
class NegativeTtlHasPassed(SetClaim):
    """A negative time to live is taken at its word."""

    @override
    def duration(self, field: str) -> float:
        return -1 if self.spec.get(field, "").startswith("-") else super().duration(field)


@mutant("missing-set-comes-first", caught_by=["ka-ttl-pool-deleted", "ka-claim-outcome-stays"])
class MissingSetComesFirst(SetClaimReconciler):
    """A claim whose set is gone is told so, even if it had completed, and nothing more is done for it."""

    @override
    async def expire(self, claim: SetClaim) -> float:
        if await self.set_of(claim):
            return await super().expire(claim)
        await self.write(claim, {}, condition("Completed", True, "SandboxSetNotFound"))
        return math.inf
