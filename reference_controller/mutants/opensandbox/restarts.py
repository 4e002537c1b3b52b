"""Bugs in recycling by restart."""

import time
from datetime import datetime

from typing_extensions import override

from ...opensandbox.ledger import PodLedger
from ...opensandbox.objects import Pod, Pool
from ...opensandbox.recycling import Recycler
from ...opensandbox.restart_config import RestartConfig
from ...opensandbox.restarts import Restart, Restarter
from ...runtime.objects import Key
from ..registry import mutant


@mutant("restart-is-noop", caught_by=["restart-same-pod"])
class RestartIsNoop(Recycler):
    """Under Restart, a pod goes back as it is."""

    @override
    def needs_restart(self, pool: Pool, pod: Pod) -> bool:
        return False


@mutant("one-restart-is-enough", caught_by=["restart-before-grant"])
class OneRestartIsEnough(Restarter):
    """A pod goes back as soon as one of its containers has restarted."""

    @override
    def is_done(self, pod: Pod, restart: Restart) -> bool:
        return any(self.is_fresh(pod, name, used) for name, used in restart.used.items())


@mutant("never-retries-restart", caught_by=["restart-retried"])
class NeverRetriesRestart(Restarter):
    """The pod is deleted after one attempt, whatever the pool allows."""

    @override
    def config(self, pool: Pool) -> RestartConfig:
        return super().config(pool)._replace(attempts=1)


@mutant("restarts-once-per-name", caught_by=["restart-after-namesake", "restart-after-second-scale-down"])
class RestartsOncePerName(Restarter):
    """A finished restart is remembered by its holder's name, and passes for the next one."""

    @override
    def __init__(self, ledger: PodLedger) -> None:
        super().__init__(ledger)
        self.last: dict[str, list[str]] = {}

    @override
    async def see_through(self, pool: Pool, pod: Pod) -> bool:
        names = [holder.name for holder in self.ledger.holders(pod)]
        if self.last.get(pod.uid) != names and await super().see_through(pool, pod):
            self.last[pod.uid] = names
        return self.last.get(pod.uid) == names


@mutant("ignores-blacklist", caught_by=["restart-blacklist"])
class IgnoresBlacklist(Restarter):
    """Containers on the blacklist are restarted too."""

    @override
    def targets(self, config: RestartConfig, pod: Pod) -> dict[str, str]:
        return pod.container_ids


@mutant("ignores-restart-command", caught_by=["restart-command"])
class IgnoresRestartCommand(Restarter):
    """The default command is sent in place of the pool's."""

    @override
    def config(self, pool: Pool) -> RestartConfig:
        return super().config(pool)._replace(command=RestartConfig().command)


@mutant("reuses-pod-that-did-not-restart", caught_by=["restart-fallback"])
class ReusesPodThatDidNotRestart(Restarter):
    """When the attempts are used up, the pod goes back to the pool."""

    @override
    async def give_up(self, pod: Pod) -> None:
        await self.write(pod, Restart({}))


@mutant("restart-has-no-timer", caught_by=["restart-fallback-in-quiet-pool"])
class RestartHasNoTimer(Restarter):
    """The next attempt comes only if the pod happens to change."""

    @override
    async def reconcile(self, key: Key) -> None:
        await super().reconcile(key)


@mutant("restart-rides-on-stray-wakeups", caught_by=["restart-fallback-in-quiet-pool"])
class RestartRidesOnStrayWakeups(Restarter):
    """There is no timer for the next attempt, but a late event or a timer from the grant may bring one."""

    @override
    async def reconcile(self, key: Key) -> float | None:
        await super().reconcile(key)
        pod = self.ledger.pods.get(key)
        holders = self.ledger.holders(pod) if pod else []
        waits = (datetime.fromisoformat(each.created).timestamp() + 5 - time.time() for each in holders)
        return next((wait for wait in waits if wait > 0), None)

    @override
    async def attempt(self, config: RestartConfig, pod: Pod, restart: Restart) -> None:
        await super().attempt(config, pod, restart)
        if restart.attempts + 1 == config.attempts and (newest := self.ledger.pods.get(pod.key)):
            await self.give_up(newest)

    @override
    async def write(self, pod: Pod, restart: Restart | None) -> None:
        await super().write(pod, restart and restart._replace(last_attempt=int(restart.last_attempt)))


@mutant("waits-for-failed-pod-to-restart", caught_by=["restart-failed-pod"])
class WaitsForFailedPodToRestart(Recycler):
    """A pod that has failed for good is kept for a restart that cannot come."""

    @override
    def is_reusable(self, pool: Pool | None, pod: Pod) -> bool:
        return pool is not None and not pod.terminating
