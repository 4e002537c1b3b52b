"""Decides when one more scenario may start."""

import os
from dataclasses import dataclass

from .jobs import default_jobs


@dataclass(frozen=True)
class Admission:
    """Lets `assured` scenarios run at once, and up to `most` while the cores keep up.

    Starting a controller is the costly part of a scenario, and the rest is mostly waiting. So starts that
    pile up are the sign of busy cores, whatever the machine, its quota or its other work.
    """

    assured: int
    most: int

    @classmethod
    def of(cls, jobs: int | None, cluster: str, idleness: float = 1) -> "Admission":
        """`jobs` is the user's number, if any. `idleness` is how much more than a scenario each job waits."""
        assured = jobs or int(default_jobs(cluster) * idleness)
        # The load on a real control plane does not show in the starts.
        return cls(assured, 3 * assured if cluster == "embedded" and not jobs else assured)

    def has_room(self, running: int, starting: int) -> bool:
        """`starting` are those of the `running` scenarios whose controllers are not up yet."""
        return running < self.assured or (running < self.most and starting < min(os.cpu_count() or 1, 4))
