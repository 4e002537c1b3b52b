"""Bugs that miss an edit, or make too much of one."""

import hashlib
import json
from contextlib import suppress
from functools import cached_property

from typing_extensions import override

from ...opensandbox import keys
from ...opensandbox.direct import DirectPods
from ...opensandbox.expiry import Expiry
from ...opensandbox.objects import BatchSandbox, Pod, Pool
from ...opensandbox.recycling import Recycler
from ...opensandbox.releases import Releaser
from ...opensandbox.restart_config import RestartConfig
from ...opensandbox.restarts import Restarter
from ...opensandbox.sizing import Census, Sizing
from ...opensandbox.status import BatchSandboxStatus, PoolStatus
from ...opensandbox.wakeups import MainWakeups
from ...runtime.errors import ApiError
from ...runtime.objects import Key
from ..registry import mutant


@mutant("keeps-first-pod-template", caught_by=["edit-direct-template"])
class KeepsFirstPodTemplate(DirectPods):
    """Later pods are built from the template that the first one had."""

    _first: BatchSandbox | None = None

    @override
    async def create(self, sandbox: BatchSandbox, index: int) -> bool:
        self._first = self._first or sandbox
        return await super().create(self._first, index)


@mutant("zero-replicas-mean-one", caught_by=["edit-from-zero"])
class ZeroReplicasMeanOne(BatchSandbox):
    """A replica count of 0 is taken for an absent one, and gets the default."""

    @property
    @override
    def replicas(self) -> int:
        return super().replicas or 1


@mutant("pool-edit-of-sandbox-wakes-none", caught_by=["edit-pool-while-waiting"])
class PoolEditOfSandboxWakesNone(MainWakeups):
    """A pool hears of a sandbox's new count, but not of a sandbox that is moved to it."""

    @override
    def seen_by_pool(self, sandbox: BatchSandbox) -> object:
        return sandbox.uid, sandbox.replicas, sandbox.terminating, sandbox.allocation.serving


@mutant("only-named-pool-releases", caught_by=["edit-pool-while-holding"])
class OnlyNamedPoolReleases(Releaser):
    """A pool takes back pods only from sandboxes that still name it."""

    @override
    def has_work(self, pool: Key, sandbox: BatchSandbox) -> bool:
        return sandbox.spec.get("poolRef") == pool.name and super().has_work(pool, sandbox)


@mutant("absent-strategy-means-noop", caught_by=["edit-recycle-strategy"])
class AbsentStrategyMeansNoop(Recycler):
    """Once a pool has been edited, only an explicit Delete deletes its used pods."""

    @override
    def is_reusable(self, pool: Pool | None, pod: Pod) -> bool:
        is_removed = pool is not None and pool.generation > 1 and "recycleStrategy" not in pool.spec
        return is_removed or super().is_reusable(pool, pod)


@mutant("broken-pods-block-rollout", caught_by=["rollout-past-broken-pods"])
class BrokenPodsBlockRollout(Sizing):
    """Unready pods use up the update budget, even for their own replacement."""

    @override
    def outdated(self, pool: Pool, census: Census, target: int) -> list[Pod]:
        allowed = self.budget(pool, "updateStrategy", target) - self.unready(census)
        return super().outdated(pool, census, target)[: max(0, allowed)]


@mutant("revision-ignores-metadata", caught_by=["rollout-after-return"])
class RevisionIgnoresMetadata(Pool):
    """The labels and annotations of a template are no part of its revision."""

    @cached_property
    @override
    def revision(self) -> str:
        return hashlib.sha256(json.dumps(self.spec["template"]["spec"]).encode()).hexdigest()[:16]


@mutant("every-pass-writes-sandbox-status", caught_by=["status-not-rewritten"])
class EveryPassWritesSandboxStatus(BatchSandboxStatus):
    """A sandbox's status is written in every pass, changed or not."""

    @override
    async def write_status(self, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        await self.ledger.sandboxes.patch(sandbox, {"status": self.status(sandbox, pods)}, "status")


@mutant("every-pass-writes-pool-status", caught_by=["status-not-rewritten"])
class EveryPassWritesPoolStatus(PoolStatus):
    """A pool's status is written in every pass, changed or not."""

    @override
    async def report(self, pool: Pool) -> None:
        await self.ledger.pools.patch(pool, {"status": self.status(pool)}, "status")


@mutant("garbled-config-bars-restart", caught_by=["restart-config-garbled"])
class GarbledConfigBarsRestart(Restarter):
    """A restart config that cannot be read ends each pass with an error."""

    @override
    def config(self, pool: Pool) -> RestartConfig:
        json.loads(pool.annotations.get(keys.RESTART_CONFIG, "{}"))
        return super().config(pool)


@mutant("refused-expiry-is-final", caught_by=["expiry-after-restart"])
class RefusedExpiryIsFinal(Expiry):
    """The deletion of an expired sandbox is tried once."""

    _tried: frozenset[str] = frozenset()

    @override
    async def expire(self, sandbox: BatchSandbox) -> None:
        if sandbox.uid not in self._tried:
            self._tried |= {sandbox.uid}
            with suppress(ApiError):
                await super().expire(sandbox)


@mutant("pool-without-template-is-skipped", caught_by=["edit-pool-template-removed"])
class PoolWithoutTemplateIsSkipped(Releaser):
    """A pool without a template is passed over, and so are its releases."""

    @override
    async def release(self, pool: Key) -> None:
        if not (owner := self.ledger.pools.get(pool)) or "template" in owner.spec:
            await super().release(pool)
