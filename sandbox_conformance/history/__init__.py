"""Every version of every object, in resourceVersion order, and who wrote it."""

from .blame import assign_blame, find_suspects
from .invariants import Breach, Invariant, find_breaches, find_doubts, wall_time
from .recorder import Recorder
from .state import Change, Key, State, key_of, replay

__all__ = [
    "Breach",
    "Change",
    "Invariant",
    "Key",
    "Recorder",
    "State",
    "assign_blame",
    "find_breaches",
    "find_doubts",
    "find_suspects",
    "key_of",
    "replay",
    "wall_time",
]
