"""The plans of the sweep, by kind. The kinds take turns, so that a short budget has some of each."""

import collections
import random
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from ..runs.shards import Shard
from .kinds import KINDS
from .marks import marking_plans
from .mishaps import cascades, mishaps
from .plans import Plan
from .sweep import Sweep, pairs
from .variations import Variations

_PAIRS_OF_A_WORKLOAD = 40


@dataclass
class Tally:
    size: int = 0
    outcomes: collections.Counter[str] = field(default_factory=collections.Counter)

    @property
    def covered(self) -> int:
        """How many plans had their faults fire, and were judged."""
        return self.outcomes["passed"] + self.outcomes["failed"]


class Cases:
    def __init__(self, kinds: Collection[str], seed: int, shard: Shard | None = None) -> None:
        self.tallies = {kind: Tally() for kind in KINDS if kind in kinds}
        self.pairs = 0
        """How many pairs of faults exist. The sweep plays a sample of them."""
        self._seed = seed
        self._shard = shard
        self._random = random.Random(seed)
        self._unplayed: dict[str, list[Plan]] = {kind: [] for kind in self.tallies}
        self._seen: set[Plan] = set()

    @property
    def total(self) -> Tally:
        tallies = self.tallies.values()
        outcomes = sum((each.outcomes for each in tallies), collections.Counter[str]())
        return Tally(sum(each.size for each in tallies), outcomes)

    def add_variations(self, variations: Variations) -> None:
        self._add("fields", variations.fields())
        self._add("children", variations.children())
        self._add("counts", variations.counts())

    def add_sweep(self, sweep: Sweep) -> None:
        troubles = {
            "faults": list(sweep.faults()),
            "refusals": list(sweep.refusals()),
            "cluster": list(mishaps(sweep)),
        }
        for kind, singles in troubles.items():
            self._add(kind, map(sweep.plan_with, singles))
        self._add("cluster", cascades(sweep))
        self._add("upgrades", map(sweep.plan_with, sweep.upgrades()))
        self._add("metadata", marking_plans(sweep))
        if "pairs" in self.tallies:
            found = pairs([each for singles in troubles.values() for each in singles])
            self.pairs += len(found)
            chance = random.Random(f"{self._seed}-{sweep.workload.plan.origin}")
            sample = chance.sample(found, min(len(found), _PAIRS_OF_A_WORKLOAD))
            self._add("pairs", (sweep.plan_with(*pair) for pair in sample))

    def take(self) -> tuple[str, Plan] | None:
        """Removes and returns the next plan with its kind, which is the kind that has had the fewest."""
        left = [kind for kind, plans in self._unplayed.items() if plans]
        kind = min(left, key=lambda each: self.tallies[each].size - len(self._unplayed[each]), default=None)
        return (kind, self._unplayed[kind].pop()) if kind else None

    def _is_ours(self, plan: Plan) -> bool:
        """Goes by the plan's words alone, since workloads are recorded in another order in each shard."""
        return not self._shard or self._shard.takes(repr([(move.text, move.table) for move in plan.moves]))

    def _add(self, kind: str, plans: Iterable[Plan]) -> None:
        if kind not in self.tallies:
            return
        new = [plan for plan in dict.fromkeys(plans) if plan not in self._seen and self._is_ours(plan)]
        self._seen.update(new)
        self.tallies[kind].size += len(new)
        self._unplayed[kind] += new
        # So that a sweep that is cut short is an even sample.
        self._random.shuffle(self._unplayed[kind])
