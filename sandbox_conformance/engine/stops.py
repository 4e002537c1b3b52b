"""What ends a scenario's steps early."""

from collections.abc import Callable

from ..errors import SuiteError
from ..gateway import Call
from ..history import Change, State

Check = Callable[[State], str | None]
"""What is observed instead, or None when the expectation holds. It must only read."""


class Unmet(Exception):
    """An expectation is not met. The text says what was observed instead."""

    def __init__(self, observed: str, culprit: Change | Call | None = None) -> None:
        super().__init__(str(observed))
        self.culprit = culprit or getattr(observed, "culprit", None)
        self.step: int | None = None
        self.check: Check | None = None
        self.since = 0
        """The version at which the steps that led to it began."""


class CutShort(Exception):
    """The scenario cannot go on. Unless its history shows a failure, it is inconclusive for this reason."""


class Skip(CutShort):
    """This machine cannot run the scenario. The text gives the remedy."""


class Misstep(SuiteError):
    """The scenario's own write was refused, through no doing of the controller."""
