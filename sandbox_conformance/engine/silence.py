"""Judges whether a controller stops writing within the time that it is allowed."""

import time
from collections.abc import Callable, Iterator, Sequence

from ..gateway import Call
from ..limits import Limits
from .thens import Blamed, Past


class Silence:
    def __init__(self, limits: Limits, calls: Sequence[Call], started: Callable[[], float]) -> None:
        """`calls` is the gateway's live request log, and `started` gives the time of the latest start."""
        self._limits = limits
        self._calls = calls
        self._started = started
        self._began = time.monotonic()
        self._due = self._end_of_patience()

    def until(self, *_: object) -> float:
        self._due = self._end_of_patience()
        last = next((call.at for call in self._writes()), 0)  # this is asked at every change
        return last + self._limits.never if last <= self._due else 0

    def observe(self, past: Past, *_: object) -> str | None:
        late = [call for call in self._writes() if self._due < call.at <= past.watched_until]
        observed = f"keeps-writing: it still writes after {self._limits.patience:g} s"
        return Blamed(observed, late[0]) if late else None

    def _end_of_patience(self) -> float:
        """The moment by which writes must stop. A restart moves it, since the controller has to catch up."""
        return max(self._began, self._started()) + self._limits.patience

    def _writes(self) -> Iterator[Call]:
        """Newest first."""
        return (call for call in reversed(self._calls) if call.is_write and not call.is_chatter)
