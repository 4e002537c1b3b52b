"""Records an Event when a pool is held up and when it moves again, once each time."""

from dataclasses import dataclass, field

from ..runtime.events import EventRecorder
from ..runtime.objects import Key
from .objects import WarmPool


@dataclass
class Progress:
    events: EventRecorder
    obstacles: dict[Key, str] = field(default_factory=dict)

    def tell(self, pool: WarmPool, obstacle: str | None) -> None:
        if obstacle == self.obstacles.get(pool.key):
            return
        if obstacle:
            self.obstacles[pool.key] = obstacle
            self.events.record(pool, "WarmPoolNotProgressing", obstacle, warning=True)
        else:
            self.forget(pool.key)
            self.events.record(pool, "WarmPoolProgressing", "Nothing holds the pool up any more")

    def forget(self, key: Key) -> None:
        self.obstacles.pop(key, None)
