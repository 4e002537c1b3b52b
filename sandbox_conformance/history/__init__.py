"""Every version of every object, in resourceVersion order, and who wrote it."""

from .blame import assign_blame, find_suspects
from .invariants import EXPIRY_SLACK, Breach, Invariant, find_breaches, find_doubts, wall_time
from .recorder import Recorder
from .state import Change, Key, State, controller_uid, key_of, replay

__all__ = [
    "EXPIRY_SLACK",
    "Breach",
    "Change",
    "Invariant",
    "Key",
    "Recorder",
    "State",
    "assign_blame",
    "controller_uid",
    "find_breaches",
    "find_doubts",
    "find_suspects",
    "key_of",
    "replay",
    "wall_time",
]
