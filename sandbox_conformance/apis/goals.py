"""The desired state: what a controller owes each object once faults have stopped."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from ..history import State
from ..kube import objects
from ..kube.resources import Resource
from ..kube.transport import Obj
from .pods import short

Features = Collection[str]


@dataclass(frozen=True)
class Goal:
    name: str
    resource: Resource
    promise: str
    check: Callable[[State, Obj, Features], str | None]
    """What one object lacks, by core and these features. It excuses what waits for a pod to start."""


def first_shortfall(state: State, goals: Iterable[Goal], features: Features) -> str | None:
    for goal in goals:
        for obj in state.all(goal.resource):
            if observed := goal.check(state, obj, features):
                return f"{goal.name}: {goal.resource.kind} {short(objects.name(obj))} {observed}"
    return None
