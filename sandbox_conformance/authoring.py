"""What a file of your own steps imports."""

from .engine.parameters import PodsRef, Ref
from .engine.vocabulary import Steps
from .engine.world import World
from .history import State
from .kube.resources import PODS, Resource

__all__ = ["PODS", "PodsRef", "Ref", "Resource", "State", "Steps", "World"]
