"""A Then is a value: a kind, a subject and a predicate. A step returns it, and `expectations` judges it.

A predicate takes the state, or the `Past`, and then what each part of the subject selects. It returns what it
observes instead of the promise, or None if all is well. It must only read.
"""

import contextlib
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Self

from ..gateway import Call
from ..history import Change, State
from ..kube.resources import Resource
from ..kube.transport import Obj
from .references import PodsRef, Ref


@dataclass(frozen=True)
class Ever:
    """Selects an object's latest version, even if it is gone. A plain Ref selects it only while it exists."""

    ref: Ref


@dataclass(frozen=True)
class Every:
    """Selects the objects of one kind that exist when the step is played."""

    resource: Resource


@dataclass(frozen=True)
class Found:
    """Selects whatever `find` returns at each version. While that is empty, `missing` is observed."""

    find: Callable[[State], object]
    missing: str


class Scene(list[Obj]):
    """What the scenario has made so far: the subject of a Then about the cluster as a whole."""


class LastFault:
    """Selects the last injected fault once it has fired, which shows that the controller is at work."""


Part = Ref | PodsRef | Ever | Every | Found | LastFault | list[Obj]
Subject = Part | tuple[Part, ...]

CLUSTER: Subject = ()
LAST_FAULT = LastFault()


class Blamed(str):
    """An observation, with the write that is to blame for it."""

    culprit: Change | Call

    def __new__(cls, observed: str, culprit: Change | Call) -> Self:
        blamed = super().__new__(cls, observed)
        blamed.culprit = culprit
        return blamed


@dataclass(frozen=True)
class Delay:
    what: str
    seconds: float
    """Negative if the event came before it was due."""
    culprit: Change | None = None


@dataclass(frozen=True)
class Past:
    """The closed history, as far as one Then's span goes."""

    history: Sequence[Change]
    first_version: int
    calls: Sequence[Call]
    """The controller's requests in the span."""
    stimulus: float
    """When the suite last did something before the Then."""
    watched_until: float
    ended: float
    blank_state: Callable[[], State]

    def replay(self, from_the_beginning: bool = False) -> Iterator[tuple[Change | None, State]]:
        """Yields the state that the span began with, then each change with the state just after it."""
        state, start = self.blank_state(), 0 if from_the_beginning else self.first_version
        for change in self.history:
            if change.version <= start:
                state.apply(change)
        yield None, state
        for change in self.changes(start):
            state.apply(change)
            yield change, state

    def changes(self, after: int | None = None) -> list[Change]:
        start = self.first_version if after is None else after
        return [change for change in self.history if change.version > start]

    @property
    def state(self) -> State:
        """The state at the end of the span."""
        return list(self.replay())[-1][1]

    def delay(self, what: str, change: Change, due: float) -> Delay:
        """How long after `due`, a wall-clock time, the change came.

        A time that had already passed when the suite set it counts from that moment.
        """
        due += time.monotonic() - time.time()
        made = change.made_at
        is_early = made < due - 0.1  # the two clocks drift a little
        return Delay(what, made - due if is_early else max(0, made - max(due, self.stimulus)), change)


Predicate = Callable[..., str | None]
Until = Callable[..., float]
"""Given the state and what the subject selects: the moment until which to keep watching."""

_MADE: ContextVar[list["Then"]] = ContextVar("made")


@dataclass(frozen=True, eq=False)
class Then:
    subject: Subject

    def __post_init__(self) -> None:
        _MADE.get([]).append(self)

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.subject if isinstance(self.subject, tuple) else (self.subject,)


@dataclass(frozen=True, eq=False)
class Eventually(Then):
    """A Then that must come true, and still be true once the controller is at rest."""

    predicate: Predicate
    slack: float = 0
    """Seconds for which the controller may rightly do nothing, on top of the usual patience."""


@dataclass(frozen=True, eq=False)
class Never(Then):
    """A Then whose predicate must observe nothing at any version of the span."""

    predicate: Predicate


@dataclass(frozen=True, eq=False)
class NeverInSpan(Then):
    """A Then whose predicate must observe nothing in the span as a whole: its requests, or who wrote what."""

    predicate: Predicate
    until: Until | None = None
    may_starve: float = math.inf
    """For a limit on a rate: the seconds of waiting for a core beyond which a pass may be an accident."""
    outlasts_work: bool = False
    """For a limit on a burst: whether to keep watching while the controller or the gateway is at work."""


@dataclass(frozen=True, eq=False)
class Within(Then):
    """A Then whose predicate must find at least one delay in the span, and none longer than `seconds`."""

    seconds: float
    predicate: Callable[..., Iterable[Delay]]
    until: Until | None = None


@contextlib.contextmanager
def noting_thens() -> Iterator[list[Then]]:
    """Collects the Thens that are made within the block, so that none can be dropped without a judgement."""
    token = _MADE.set([])
    try:
        yield _MADE.get()
    finally:
        _MADE.reset(token)
