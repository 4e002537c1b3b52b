"""The suite's waiting limits, in seconds. Time bounds that a scenario promises are in its own text."""

import math
from dataclasses import dataclass, fields, replace


@dataclass(frozen=True)
class Limits:
    quiet: float = 0.5
    """The controller is at rest after this long with no request in flight and no change of state."""
    restless: float = 3.0
    """A controller that stays busy, but changes nothing for this long, is at rest too."""
    never: float = 6.0
    """How long "never" is watched. It outlasts the longest polling timer known upstream, 5 s."""
    patience: float = 10.0
    """An "eventually" fails once nothing has changed for this long."""
    deadline: float = 60.0
    """An "eventually" fails after this long, even if things still change."""
    start: float = 12.0
    """The wait for the controller's first request, and again for its first write in the canary."""

    def scaled(self, scale: float) -> "Limits":
        return replace(self, **{field.name: getattr(self, field.name) * scale for field in fields(self)})

    def suspended(self) -> "Limits":
        """These limits without `patience`, `deadline` and `start`, for a controller under a debugger."""
        return replace(self, patience=math.inf, deadline=math.inf, start=math.inf)
