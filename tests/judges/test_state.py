from dataclasses import replace

import pytest

from sandbox_conformance.history import State, replay
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import PODS, SERVICES

from .histories import History, labelled


def colours(obj):
    return objects.labels(obj).values()


def names(found):
    return list(map(objects.name, found))


def test_it_holds_the_latest_version_of_what_exists():
    history = (
        History().put(PODS, "a").put(PODS, "b").put(SERVICES, "a").put(PODS, "a", labelled({"c": "red"}))
    )
    first = history.changes[0].obj
    state = history.remove(PODS, "b").state
    assert (
        state.all(PODS) == [state.get(PODS, ("n", "a"))] == [state.current(first)] == [history.get(PODS, "a")]
    )
    assert [each.version for each in state.life(first)] == [1, 4]
    assert [each.version for each in state.changes(PODS)] == [1, 2, 4, 5]
    assert (state.get(PODS, ("n", "b")), state.missed) == (None, {(PODS, ("n", "b"))})
    assert [state.has_seen(("n", name)) for name in "abc"] == [True, True, False]


def test_a_namesake_is_another_object():
    history = History().put(PODS, "a").remove(PODS, "a").put(PODS, "a")
    assert history.state.current(history.changes[0].obj) is None
    assert State().current(history.changes[0].obj) is None


def test_an_object_under_a_second_api_version_has_one_life():
    history = History().put(PODS, "a")
    state = history.state
    state.apply(replace(history.changes[0], resource=replace(PODS, version="v2")))
    assert state.life(history.get(PODS, "a")) == history.changes


def test_an_index_is_the_same_whenever_it_is_made():
    history = (
        History().put(PODS, "a", labelled({"c": "red"})).put(PODS, "b", labelled({"c": "red", "d": "red"}))
    )
    history.put(PODS, "c", labelled({"c": "red"})).put(PODS, "a", labelled({"c": "blue"})).remove(PODS, "b")
    for _, early in replay(history.changes):
        early.find(PODS, colours, "red"), early.find_ever(PODS, colours, "red")
    for state in (early, history.state):
        assert [names(state.find(PODS, colours, each)) for each in ("red", "blue", "none")] == [
            ["c"],
            ["a"],
            [],
        ]
        assert names(state.find_ever(PODS, colours, "red")) == ["a", "b", "c"]


def test_what_an_owner_controls_comes_oldest_first():
    history = History().put(SERVICES, "owner").put(PODS, "old").put(PODS, "free")
    owner = history.owner(SERVICES, "owner")
    state = history.put(PODS, "new", owner).put(PODS, "old", owner).state
    assert names(state.owned_by(PODS, history.get(SERVICES, "owner"))) == ["old", "new"]


@pytest.mark.parametrize(
    "ask",
    [
        lambda state: state.get(PODS, ("n", "a")),
        lambda state: state.all(PODS),
        lambda state: state.changes(PODS),
        lambda state: state.find(PODS, colours, "red"),
    ],
)
def test_a_kind_that_it_knows_nothing_of_is_fetched_before_any_answer(ask):
    history = History().put(PODS, "a", labelled({"c": "red"}))
    state = State(lambda kind: kind == PODS and state.apply(history.changes[0]))
    assert ask(state) and ask(state)
    assert len(state.changes(PODS)) == 1
