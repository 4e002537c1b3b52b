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


def first_shortfall(
    state: State, goals: Iterable[Goal], features: Features, excused: Collection[str] = ()
) -> str | None:
    """`excused` holds the UIDs of objects of which nothing is asked."""
    for goal in goals:
        for obj in state.all(goal.resource):
            if objects.uid(obj) not in excused and (observed := goal.check(state, obj, features)):
                return f"{goal.name}: {goal.resource.kind} {short(objects.name(obj))} {observed}"
    return None


def specs_behind(state: State, owner: Obj, child: Obj, observed: Callable[[Obj], object]) -> list[Obj]:
    """The versions of the owner that the child may be built from: since the last one reported as observed."""
    born = state.life(child)[0].version
    versions = [each.obj for each in state.life(owner) if each.version < born]
    generations = [each["metadata"]["generation"] for each in versions]
    seen = observed(versions[-1]) if versions else None
    return versions[generations.index(seen) :] if seen in generations else versions
