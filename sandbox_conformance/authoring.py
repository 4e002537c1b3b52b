"""The public names that a user's own step file imports."""

from .engine.asserting import keep_asserts
from .engine.references import PodsRef, Ref
from .engine.thens import Eventually, Never
from .engine.vocabulary import Steps
from .engine.world import World
from .history import State
from .kube.resources import PODS, Resource

__all__ = ["PODS", "Eventually", "Never", "PodsRef", "Ref", "Resource", "State", "Steps", "World"]

keep_asserts()
