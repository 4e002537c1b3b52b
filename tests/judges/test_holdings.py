"""The check of one holder for each pod that any API gets, which looks only at what has changed."""

import random

import pytest

from sandbox_conformance.apis.agent_sandbox.wire import CLAIMS, SANDBOXES
from sandbox_conformance.apis.holding import Holdings, shared_pod
from sandbox_conformance.history import key_of, replay
from sandbox_conformance.kube.resources import PODS

from .histories import History


def named(obj):
    return [obj["spec"].get("names")]


def by_name(state, kind, key):
    return list(filter(None, [state.get(PODS, (key[0], *named(state.get(kind, key))))]))


def through_a_spare(state, kind, key):
    spares = state.find(SANDBOXES, named, *named(state.get(kind, key)))
    return [pod for spare in spares for pod in state.all(PODS) if named(pod) == [key_of(spare)[1]]]


@pytest.mark.parametrize("pods_of", [by_name, through_a_spare])
def test_it_agrees_with_a_look_at_every_holder(pods_of):
    dice, history = random.Random(1), History()
    for _ in range(600):
        kind, name = dice.choice([CLAIMS, SANDBOXES, PODS]), dice.choice("abc")
        if history.get(kind, name) and dice.random() < 0.3:
            history.remove(kind, name)
        else:
            history.put(kind, name, {"spec": {"names": dice.choice("abc")}})
    holdings, answers = Holdings(CLAIMS, pods_of), []
    for _, state in replay(history.changes):
        if dice.random() < 0.7:  # only the controller's writes are judged
            whole = shared_pod(state.all(CLAIMS), lambda each, now=state: pods_of(now, CLAIMS, key_of(each)))
            answers.append((holdings.any_shared(state), bool(whole)))
    assert set(answers) == {(True, True), (False, False)}


def test_each_change_costs_one_look_however_many_holders_there_are():
    history, looks = History(), []
    for name in map(str, range(200)):
        history.put(CLAIMS, name, {"spec": {"names": name}}).put(PODS, name)
    holdings = Holdings(CLAIMS, lambda *asked: looks.append(1) or by_name(*asked))
    assert not any(holdings.any_shared(state) for _, state in replay(history.changes))
    assert len(looks) == 400
