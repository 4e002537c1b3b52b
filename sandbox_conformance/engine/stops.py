"""The exceptions that end a scenario's steps early."""

from collections.abc import Callable

from ..errors import SuiteError
from ..gateway import Call
from ..history import Change, State

Check = Callable[[State], str | None]
"""A function that returns None if an expectation holds, or else what it observes. It must only read."""


class Unmet(Exception):
    """An expectation is not met. The text says what was observed instead."""

    def __init__(self, observed: str, culprit: Change | Call | None = None) -> None:
        super().__init__(str(observed))
        self.culprit = culprit or getattr(observed, "culprit", None)
        self.step: int | None = None
        self.check: Check | None = None
        self.since = 0
        """The resourceVersion at which the span of the failed step began."""
        self.is_timeout = False
        """Whether the suite gave up waiting, as opposed to seeing something wrong."""


class CutShort(Exception):
    """The scenario cannot go on. Unless its history shows a failure, it is inconclusive for this reason."""


class Skip(CutShort):
    """This machine cannot run the scenario. The text gives the remedy."""


class Misstep(SuiteError):
    """The scenario's own write was refused, through no doing of the controller."""
