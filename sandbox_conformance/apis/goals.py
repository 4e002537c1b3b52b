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
    """Says what one object lacks under core and the given features, or returns None.

    It excuses whatever waits for a pod to start.
    """


def first_shortfall(
    state: State, goals: Iterable[Goal], features: Features, excused: Collection[str] = ()
) -> str | None:
    """Describes the first goal that an object misses, if any. The UIDs in `excused` are not checked."""
    for goal in goals:
        for obj in state.all(goal.resource):
            if objects.uid(obj) not in excused and (observed := goal.check(state, obj, features)):
                return f"{goal.name}: {goal.resource.kind} {short(objects.name(obj))} {observed}"
    return None


def specs_behind(state: State, owner: Obj, child: Obj, observed: Callable[[Obj], object]) -> list[Obj]:
    """The versions of the owner that the child may have been built from.

    They run from the generation last reported as observed up to the child's creation.
    """
    born = state.life(child)[0].version
    versions = [each.obj for each in state.life(owner) if each.version < born]
    generations = [each["metadata"]["generation"] for each in versions]
    seen = observed(versions[-1]) if versions else None
    return versions[generations.index(seen) :] if seen in generations else versions
