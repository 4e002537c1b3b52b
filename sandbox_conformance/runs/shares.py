"""Deals a run's jobs out to its shards. Each shard deals for itself, so nothing of its machine may count."""

from collections.abc import Collection, Iterable, Sequence

from .deploying import MACHINE_LACKS
from .durations import expected_seconds
from .jobs import Job, job_name
from .shards import Shard


class Share:
    """One shard's part of a run.

    It is dealt before the canary, which so cannot move a job, whatever it finds in each shard.
    """

    def __init__(self, shard: Shard, jobs: Sequence[Job], kept: Collection[str] | None = None) -> None:
        """`kept` are the names of the jobs that pytest's own filters left."""
        self.shard = shard
        self.whole = [job for job in jobs if kept is None or job.name in kept]
        """The jobs of all shards."""
        self.is_filtered = len(self.whole) < len(jobs)
        self._indices = _deal(self.whole, shard.count)
        self._own = {job.name for job in self.whole if self.index_of(job) == shard.index}

    def index_of(self, job: Job) -> int:
        return self._indices[_lot(job)]

    def among(self, jobs: Iterable[Job]) -> list[Job]:
        return [job for job in jobs if job.name in self._own]


def _lot(job: Job) -> tuple[str, str]:
    """What is dealt as one. Repetitions stay together, since a report has one entry for them."""
    return job.scenario.api, job_name(job.scenario, job.mutant, 1)


def _deal(jobs: Sequence[Job], count: int) -> dict[tuple[str, str], int]:
    """Gives each lot, longest first, to the shard that has the least so far.

    Each API is balanced by itself, since the canary may drop any. Equal lots go round in the order of their
    names, which spreads each family of scenarios, and with it what the estimate misses.
    """
    weights = dict.fromkeys(map(_lot, jobs), 0.0)
    for job in jobs:
        is_skipped_everywhere = job.skip and not job.skip.startswith(MACHINE_LACKS)
        weights[_lot(job)] += 0 if is_skipped_everywhere else expected_seconds(job.scenario)
    shards = range(1, min(count, len(weights)) + 1)
    of_api = {api: dict.fromkeys(shards, 0.0) for api, _ in weights}
    in_all = dict.fromkeys(shards, 0.0)
    indices = {}
    for lot in sorted(weights, key=lambda lot: (lot[0], -weights[lot], lot[1])):
        loads = of_api[lot[0]]
        _, _, index = min((loads[each], in_all[each], each) for each in shards)
        indices[lot] = index
        loads[index] += weights[lot]
        in_all[index] += weights[lot]
    return indices
