"""A load's figures, and when the suite or the machine counts as its limit."""

from dataclasses import replace

import pytest

from sandbox_conformance.apis.opensandbox import OPENSANDBOX
from sandbox_conformance.apis.opensandbox.wire import SANDBOXES
from sandbox_conformance.engine.load_account import LAG
from sandbox_conformance.engine.offering import Offer, Offered, Pulse
from sandbox_conformance.engine.stops import Unmet
from sandbox_conformance.history import Invariant
from sandbox_conformance.kube.resources import EVENTS, PODS
from sandbox_conformance.shapes import Shape

from .stage import then, users

SERVED = {"status": {"ready": 1}}
HOLDS = then(lambda world: world.eventually(lambda state: None))
STALLS = then(lambda world: world.eventually(lambda state: "one is unserved"))


def play(
    stage, last=HOLDS, gap=1, late=0, loop=0, busy=0.1, watch=0, echo=0, starved=0, lag=0.2, served=4, lull=0
):
    """Four claims are due `gap` apart. The first `served` are ready `lag` after they are sent."""

    def offer(world):
        history = stage.history
        world.offer = made = Offer(stage.starvation)
        began = history.now
        for number in range(4):
            due = history.now = began + number * gap
            made.pulses.append(Pulse(due, loop, busy * (due - began)))
            history.put(SANDBOXES, f"s{number}", by="suite")
            history.changes[-1].at += echo
            made.claims.append(Offered(history.changes[-1].obj, due - late * (number == 2), due, due))
            history.now = due + lag
            history.put(SANDBOXES, f"s{number}", SERVED if number < served else {"status": {"ready": 0}})
            history.changes[-1].answered = due + lag
            history.changes[-1].at += watch
            stage.request(resource=SANDBOXES)
            stage.request("get")
            stage.request("create", EVENTS)
        made.pulses += [Pulse(due + lull, 0, 0)] * bool(lull)
        stage.starvation += starved

    stage.request()  # for the pool
    shape = Shape(nodes=1, pool=2, rate=1, seconds=4)
    stage.setup = replace(stage.setup, shape=shape, load=shape)
    return stage.play(users("when", offer), last, features=("load",))


def test_a_load_that_was_kept_up_passes_with_its_figures(stage):
    assert play(stage) == "passed"
    assert stage.result["load"] == {
        "nodes": 1,
        "pool": 2,
        "rate": 1,
        "seconds": 4,
        "claims": 4,
        "offeredRate": 1,
        "writesPerClaim": 1,
        "writes": {"patch batchsandboxes": 4},
    }
    assert stage.result["measurements"][LAG]["samples"] == [0.2] * 4


@pytest.mark.parametrize("behind", [{"watch": 0.4}, {"echo": 0.15}])
def test_a_watch_that_is_behind_changes_no_lag(stage, behind):
    assert play(stage, **behind) == "passed"
    assert stage.result["measurements"][LAG]["samples"] == [0.2] * 4


@pytest.mark.parametrize(
    ("strain", "sign"),
    [
        ({"gap": 1.5}, "it offered 0.7 claims a second, not 1"),
        ({"late": 0.6}, "a claim was made 0.6 s late"),
        ({"loop": 0.6}, "its event loop ran 0.6 s behind"),
        ({"watch": 0.6}, "its watch ran 0.6 s behind"),
        ({"echo": 0.6}, "its watch ran 0.6 s behind"),
        ({"busy": 0.95, "lag": 0.6}, "its event loop was busy for 2.8 of 3.0 s"),
        ({"starved": 1.1, "lag": 0.6}, "it and the controller waited 1.1 s for a core, in 3.0 s"),
        ({"starved": 1.1, "served": 3}, "it and the controller waited 1.1 s for a core, in 3.0 s"),
    ],
)
@pytest.mark.parametrize("last", [HOLDS, STALLS], ids=["no pass", "no failure by time"])
def test_each_sign_of_strain_makes_it_inconclusive(stage, strain, sign, last):
    assert play(stage, last, **strain) == "inconclusive"
    assert stage.result["load"]["limitedBy"] == [sign]
    assert stage.message.startswith(f"the suite or the machine was the limit: {sign}")


def test_busy_cores_are_no_limit_if_every_claim_was_served_promptly(stage):
    assert play(stage, busy=0.95, starved=3, lag=0.4) == "passed"


def test_a_controller_that_stalls_on_an_easy_machine_fails(stage):
    assert play(stage, STALLS, gap=1.1, late=0.4, loop=0.4, busy=0.8, starved=0.9, served=3) == "failed"
    assert stage.failure["observed"] == "one is unserved"


def test_a_controller_that_is_only_slow_does_not_fail(stage):
    for second in range(5, 100):
        stage.at(second, lambda: stage.history.put(PODS, "p"))
    assert play(stage, STALLS) == "inconclusive"
    assert stage.message == "the controller was still at work after 60 s: one is unserved"


def test_strain_excuses_no_broken_invariant(stage, monkeypatch):
    monkeypatch.setattr(type(OPENSANDBOX), "invariants", [Invariant("i", "core", "", lambda *_: "it wrote")])
    assert (play(stage, STALLS, loop=9), stage.failure["where"]) == ("failed", "i")


def test_strain_excuses_no_crash(stage):
    stage.set_at(4, crashed=True)
    assert (play(stage, STALLS, loop=9), stage.failure["where"]) == ("failed", "crash")


def test_strain_excuses_nothing_that_was_seen_to_be_wrong(stage):
    def sees(world):
        raise Unmet("it is wrong")

    assert (play(stage, then(sees), loop=9), stage.failure["observed"]) == ("failed", "it is wrong")


def test_only_a_scenario_of_the_feature_has_a_load(stage):
    assert stage.play("Given the load has its pool", HOLDS) == "error"
    assert "tagged @feature:load" in stage.message


def test_waiting_for_a_core_is_weighed_against_the_whole_time_in_which_it_was_counted(stage):
    assert play(stage, STALLS, starved=1.1, served=3, lull=10) == "failed"
