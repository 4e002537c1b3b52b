"""Decides when one more scenario may start."""

import os
from dataclasses import dataclass

_MOST_AT_ONCE = 48


@dataclass(frozen=True)
class Admission:
    """Lets `assured` scenarios run at once, and up to `most` while the cores keep up.

    Starting a controller is the costly part of a scenario, and the rest is mostly waiting. So starts that
    pile up are the sign of busy cores, whatever the machine, its quota or its other work.
    """

    assured: int
    most: int

    @classmethod
    def of(cls, jobs: int | None, assured: int, cluster: str) -> "Admission":
        """`jobs` is the user's number, if any. A real control plane's load does not show in the starts."""
        if jobs or cluster != "embedded":
            return cls(jobs or assured, jobs or assured)
        return cls(assured, min(3 * assured, _MOST_AT_ONCE))

    def has_room(self, running: int, starting: int) -> bool:
        """`starting` are those of the `running` scenarios whose controllers are not up yet."""
        return running < self.assured or (running < self.most and starting < min(os.cpu_count() or 1, 4))
