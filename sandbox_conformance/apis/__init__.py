"""The APIs that the suite can judge. An adapter in another package imports all that it needs from here."""

from ..gateway import Writes
from ..history import Change, Invariant, Key, State
from ..kube.resources import PODS, Resource
from ..kube.transport import Obj
from .adapter import CORE, SHARED_FEATURES, Adapter, ConfigKey, Feature
from .goals import Goal
from .reference import Reference
from .registry import ADAPTERS, DEFAULT_APIS
from .roles import Roles

__all__ = [
    "ADAPTERS",
    "CORE",
    "DEFAULT_APIS",
    "PODS",
    "SHARED_FEATURES",
    "Adapter",
    "Change",
    "ConfigKey",
    "Feature",
    "Goal",
    "Invariant",
    "Key",
    "Obj",
    "Reference",
    "Resource",
    "Roles",
    "State",
    "Writes",
]
