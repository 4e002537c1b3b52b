"""Which pods a pool should delete, and how many it should create. Pure arithmetic."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from .objects import Pod, Pool

DEFAULT_BUDGET = "25%"


@dataclass(frozen=True)
class Census:
    busy: list[Pod]  # Alive, and held or not yet recycled.
    idle: list[Pod]  # Fit to be granted, now or once ready.
    terminating: int
    objects: int  # Every pod object, whatever its state.
    demand: int

    @property
    def size(self) -> int:
        return len(self.busy) + len(self.idle)


class SizingPlan(NamedTuple):
    surplus: list[Pod]
    outdated: list[Pod]
    create: int
    replacements: int  # To create as well, once the outdated pods are deleted.


class Sizing:
    def plan(self, pool: Pool, census: Census) -> SizingPlan:
        target = self.target(pool, census)
        if census.size > target:
            return SizingPlan(self.surplus(pool, census, target), [], 0, 0)
        outdated = self.outdated(pool, census, target)
        allowed = max(0, min(self.room(pool, census), self.creation_budget(pool, census, target)))
        create = min(target - census.size, allowed)
        return SizingPlan([], outdated, create, min(len(outdated), allowed - create))

    def target(self, pool: Pool, census: Census) -> int:
        capacity = pool.spec["capacitySpec"]
        wanted = len(census.busy) + census.demand + self.buffer(pool, census)
        return int(min(max(wanted, capacity["poolMin"]), capacity["poolMax"]))

    def buffer(self, pool: Pool, census: Census) -> int:
        """How many spare pods to aim for: the present number if it is within the band, else the middle."""
        low, high = pool.spec["capacitySpec"]["bufferMin"], pool.spec["capacitySpec"]["bufferMax"]
        spare = self.spare(census)
        return spare if low <= spare <= high else int(low + high) // 2

    def spare(self, census: Census) -> int:
        """How many idle pods are buffer. Those that a waiting sandbox will take are not."""
        return max(0, len(census.idle) - census.demand)

    def room(self, pool: Pool, census: Census) -> int:
        return int(pool.spec["capacitySpec"]["poolMax"]) - census.objects

    def creation_budget(self, pool: Pool, census: Census, target: int) -> int:
        return self.budget(pool, "scaleStrategy", target) - self.unready(census)

    def surplus(self, pool: Pool, census: Census, target: int) -> list[Pod]:
        allowed = self.budget(pool, "scaleStrategy", census.size + census.terminating) - census.terminating
        return self.least_useful_first(pool, census.idle)[: max(0, min(census.size - target, allowed))]

    def least_useful_first(self, pool: Pool, pods: list[Pod]) -> list[Pod]:
        newest_first = sorted(pods, key=lambda pod: (pod.created, pod.name), reverse=True)
        return sorted(newest_first, key=lambda pod: (pod.ready, pod.revision == pool.revision))

    def outdated(self, pool: Pool, census: Census, target: int) -> list[Pod]:
        old = [pod for pod in census.idle if pod.revision != pool.revision]
        # A replacement that does not exist yet is as unavailable as one that is starting.
        unavailable = self.unready(census) + target - census.size
        allowed = max(0, self.budget(pool, "updateStrategy", target) - unavailable)
        return [pod for pod in old if not pod.ready] + [pod for pod in old if pod.ready][:allowed]

    def unready(self, census: Census) -> int:
        return sum(not pod.ready for pod in [*census.busy, *census.idle])

    def budget(self, pool: Pool, strategy: str, total: int) -> int:
        """The strategy's maxUnavailable: a number, or a percentage of `total` rounded up. At least 1."""
        value = pool.spec.get(strategy, {}).get("maxUnavailable", DEFAULT_BUDGET)
        if isinstance(value, int):
            return max(1, value)
        percentage = re.fullmatch(r"([0-9]{1,9})%", value)
        return max(1, (int(percentage[1]) * total + 99) // 100) if percentage else 1
