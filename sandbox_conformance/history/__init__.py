"""Every version of every object, in resourceVersion order, and who wrote it."""

from .blame import assign_blame
from .invariants import Breach, Invariant, find_breaches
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
    "key_of",
    "replay",
]
