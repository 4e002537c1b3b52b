"""Restarts the containers of a returned pod, and deletes the pod if they will not.

A record on the pod names the containers to replace. It is removed before the release is recorded, so it
never speaks for a later use of the pod; a crash in between costs one more restart.
"""

import json
import logging
import time
from dataclasses import dataclass
from typing import NamedTuple

from ..runtime.concurrency import run_all
from ..runtime.errors import ApiError
from ..runtime.objects import Key
from . import keys
from .ledger import PodLedger
from .objects import Pod, Pool
from .restart_config import RestartConfig, parse_restart_config

log = logging.getLogger(__name__)


class Restart(NamedTuple):
    used: dict[str, str]
    """By container name, the id of the container that served the last holder."""
    attempts: int = 0
    last_attempt: float = 0.0


@dataclass
class Restarter:
    ledger: PodLedger

    async def see_through(self, pool: Pool, pod: Pod) -> bool:
        """Begins the restart or ends it, and returns whether it is over."""
        restart = self.record_of(pod)
        if restart is None:
            await self.write(pod, Restart(self.targets(self.config(pool), pod)))
            return False
        if not self.is_done(pod, restart):
            return False
        await self.end(pod)
        return True

    async def reconcile(self, key: Key) -> float | None:
        """Sends a restarting pod its commands, or deletes it after the last attempt.

        This runs outside the pool's pass, since an exec may take long.
        """
        pod = self.ledger.pods.get(key)
        if pod is None or pod.dead or not pod.pool_key:
            return None
        pool, restart = self.ledger.pools.get(pod.pool_key), self.record_of(pod)
        if pool is None or restart is None or self.is_done(pod, restart):
            return None
        config = self.config(pool)
        if (wait := restart.last_attempt + config.interval - time.time()) > 0:
            return wait
        if restart.attempts < config.attempts:
            await self.attempt(config, pod, restart)
        else:
            await self.give_up(pod)
        return None

    def config(self, pool: Pool) -> RestartConfig:
        return parse_restart_config(pool.annotations.get(keys.RESTART_CONFIG))

    def targets(self, config: RestartConfig, pod: Pod) -> dict[str, str]:
        return {name: used for name, used in pod.container_ids.items() if name not in config.blacklist}

    def is_done(self, pod: Pod, restart: Restart) -> bool:
        return all(self.is_fresh(pod, name, used) for name, used in restart.used.items())

    def is_fresh(self, pod: Pod, name: str, used: str) -> bool:
        return pod.container_ids.get(name) != used and "running" in pod.container_states.get(name, {})

    async def attempt(self, config: RestartConfig, pod: Pod, restart: Restart) -> None:
        # Counted first: the write is refused if the pod has moved on, and it wakes the next pass.
        await self.write(pod, Restart(restart.used, restart.attempts + 1, time.time()))
        unchanged = [name for name, used in restart.used.items() if pod.container_ids.get(name) == used]
        await run_all(self.send(config, pod, name) for name in unchanged)

    async def send(self, config: RestartConfig, pod: Pod, container: str) -> None:
        try:
            await self.ledger.pods.api.execute(pod.resource, pod.key, container, config.command)
        except ApiError as error:
            # A command that works may take its own stream down. Only the pod's status tells.
            log.info("%s: exec in %s: %s", pod, container, error)

    async def give_up(self, pod: Pod) -> None:
        await self.ledger.pods.delete(pod, if_unchanged=True)
        log.info("%s: deleted, since it did not restart", pod)

    async def end(self, pod: Pod) -> None:
        await self.write(pod, None)
        log.info("%s: restarted", pod)

    def record_of(self, pod: Pod) -> Restart | None:
        try:
            used, attempts, last_attempt = json.loads(pod.annotations[keys.RESTARTING])
            return Restart(dict(used), int(attempts), float(last_attempt))
        except (KeyError, ValueError, TypeError):
            return None

    async def write(self, pod: Pod, restart: Restart | None) -> None:
        text = json.dumps(restart) if restart else None
        await self.ledger.pods.patch(pod, {"metadata": {"annotations": {keys.RESTARTING: text}}})
