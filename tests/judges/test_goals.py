"""Which shortfall is reported, of all that a state has."""

from sandbox_conformance.apis.goals import Goal, first_shortfall
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import PODS, SERVICES

from .histories import History


def lacks(state, obj, features):
    return f"is one of {len(state.all(PODS))}" if objects.name(obj) in features else None


GOALS = (Goal("first", SERVICES, "", lacks), Goal("second", PODS, "", lacks))


def test_the_first_goal_and_then_the_oldest_object():
    state = History().put(PODS, "a").put(PODS, "b").put(PODS, "c").put(SERVICES, "d").state
    assert first_shortfall(state, GOALS, ["b", "c", "d"]) == "first: Service d is one of 3"
    assert first_shortfall(state, GOALS, ["b", "c"]) == "second: Pod b is one of 3"
    assert first_shortfall(state, GOALS, []) is None
