"""The shape of a load, and the limits that go with it."""

from dataclasses import dataclass

MOST_NODES = 1000
MOST_PODS = 15_000
"""Spares and claims together. Many more would not fit into 4 GiB."""
MOST_PODS_ON_A_NODE = 4000
"""The capacity that a simulated node declares."""
LONGEST_SECONDS = 3600

# What each pod of a load adds to a scenario's bounds: several times what upstream's controllers need.
CALLS_FOR_A_POD = 30
BYTES_FOR_A_POD = 48 * 2**10
DEADLINES_FOR_A_POD = 0.001

# Past any of these, the suite or the machine was the limit. So it was if anything ran `Limits.quiet` late.
LEAST_SHARE_OFFERED = 0.9
MOST_SHARE_BUSY = 0.9
MOST_SHARE_STARVED = 0.25


@dataclass(frozen=True)
class Shape:
    nodes: int = 5
    pool: int = 40
    rate: float = 20
    """Claims a second."""
    seconds: float = 2

    @property
    def claims(self) -> int:
        return round(self.rate * self.seconds)

    @property
    def pods(self) -> int:
        """How many there are once every claim is served and the pool is full again."""
        return self.pool + self.claims

    @property
    def slowness(self) -> float:
        """By how much the deadlines are multiplied."""
        return 1 + self.pods * DEADLINES_FOR_A_POD

    def __str__(self) -> str:
        return f"nodes={self.nodes},pool={self.pool},rate={self.rate:g},seconds={self.seconds:g}"


PRESETS = {"small": Shape(), "presubmit": Shape(nodes=100, pool=3700, rate=300, seconds=12)}
