"""Which changes the invariants are asked about, and what is kept of their answers."""

import time

import pytest

from sandbox_conformance.history import Breach, Invariant, find_breaches, wall_time
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import PODS

from .histories import History


def forbids(letter):
    def check(change, state):
        return f"{len(state.all(PODS))} pods" if letter in objects.name(change.obj) else None

    return Invariant(f"no-{letter}", "core", "", check)


NO_A, NO_B = forbids("a"), forbids("b")


def test_each_invariant_gives_its_first_breach_with_the_state_just_after_it():
    changes = History().put(PODS, "x").put(PODS, "b1").put(PODS, "b2").put(PODS, "a").put(PODS, "y").changes
    assert find_breaches(changes, [NO_A, NO_B]) == [
        Breach(NO_B, changes[1], "2 pods"),
        Breach(NO_A, changes[3], "4 pods"),
    ]


def test_one_write_may_break_several():
    assert History().put(PODS, "ab").breaches([NO_A, NO_B]) == {"no-a": "1 pods", "no-b": "1 pods"}


def test_the_changes_of_others_are_in_the_state_and_are_not_judged():
    assert History().put(PODS, "a", by="suite").put(PODS, "b").breaches([NO_A, NO_B]) == {"no-b": "2 pods"}


def test_chosen_changes_are_judged_in_place_of_the_controllers():
    changes = History().put(PODS, "b").put(PODS, "a", by="nobody").changes
    assert find_breaches(changes, [NO_A, NO_B], among={changes[1]}) == [Breach(NO_A, changes[1], "2 pods")]


def test_a_change_tells_the_time_of_day():
    [change] = History().wait(-1000).put(PODS, "a").changes
    assert wall_time(change) == pytest.approx(time.time() - 1000, abs=100)
