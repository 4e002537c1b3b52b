"""When the suite gives up on a controller, and when all is at rest."""

import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from sandbox_conformance.engine.pacing import Pacing
from sandbox_conformance.engine.silence import Silence
from sandbox_conformance.engine.stops import CutShort, Unmet
from sandbox_conformance.kube.resources import PODS
from sandbox_conformance.shapes import Shape

from .stage import START, then

STIRS = {
    "change": lambda stage: stage.history.put(PODS, "p"),
    "restart": lambda stage: setattr(stage, "controller_started", stage.history.now),
    "request": lambda stage: stage.request("get"),
    "event": lambda stage: setattr(stage.gateway.watches, "last_delivery", stage.history.now),
}


def about(seconds):
    return pytest.approx(seconds, abs=0.12)


def keep(stage, what, until):
    """Makes that so from the start until that second."""
    if what in STIRS:
        for tenths in range(1, int(until * 10) + 1):
            stage.at(tenths / 10, lambda: STIRS[what](stage))
    else:
        holder = {"in_flight": stage.gateway, "runnable": stage, "busy": stage.site.pods}[what]
        setattr(holder, what, True)
        stage.at(until, lambda: setattr(holder, what, False))


@pytest.mark.parametrize(
    ("what", "until", "gives_up"),
    [
        ("change", 5, 15),
        ("restart", 5, 15),
        ("request", 15, 10),
        ("in_flight", 15, 15),
        ("runnable", 15, 15),
        ("busy", 15, 15),
        ("change", 70, 60),
        ("runnable", 70, 60),
    ],
)
def test_patience_lasts_while_the_controller_may_be_at_work(stage, what, until, gives_up):
    keep(stage, what, until)
    with pytest.raises(Unmet, match="not yet"):
        Pacing(stage).wait_for(lambda state: "not yet")
    assert stage.seconds == about(gives_up)


@pytest.mark.parametrize(
    ("starved_at", "changed_at", "gives_up"), [(0.1, 0, 10), (0.8, 0, 14), (9, 0, 14), (3, 5, 15), (7, 5, 19)]
)
def test_a_wait_for_a_core_since_the_last_change_uses_up_no_patience(stage, starved_at, changed_at, gives_up):
    stage.set_at(starved_at, starvation=stage.starvation + 4)
    keep(stage, "change", changed_at)
    with pytest.raises(Unmet):
        Pacing(stage).wait_for(lambda state: "not yet")
    assert stage.seconds == about(gives_up)


def test_a_change_that_our_own_loop_had_not_yet_read_renews_patience(stage):
    def catch_up():
        stage.catch_up = lambda: None
        STIRS["change"](stage)

    stage.catch_up = catch_up
    with pytest.raises(Unmet):
        Pacing(stage).wait_for(lambda state: "not yet")
    assert stage.seconds == about(20)


def test_a_patience_within_the_quiet_window_runs_out_too(stage):
    with pytest.raises(Unmet):
        Pacing(stage).wait_for(lambda state: "not yet", patience=0.2)
    assert stage.seconds == about(0.2)


def test_patience_counts_from_the_start_of_the_wait(stage):
    stage.history.wait(30)
    with pytest.raises(Unmet):
        Pacing(stage).wait_for(lambda state: "not yet", patience=2)
    assert stage.seconds == about(32)


@pytest.mark.parametrize(
    ("starved", "nodes_lagged", "busy_until", "stop"),
    [(30, 10, 70, Unmet), (31, 0, 70, CutShort), (0, 11, 70, CutShort), (31, 11, 1, Unmet)],
)
def test_a_deadline_that_the_machine_may_have_missed_is_no_failure(
    stage, starved, nodes_lagged, busy_until, stop
):
    pacing = Pacing(stage)
    pacing.begin_span()
    keep(stage, "runnable", busy_until)
    stage.starvation += starved
    stage.site.pods.longest_wait = nodes_lagged
    with pytest.raises(stop):
        pacing.wait_for(lambda state: "not yet")


def test_a_restart_forgets_starvation_and_leaves_none(stage):
    pacing = Pacing(stage)
    pacing.begin_span()
    stage.starvation = 0
    assert pacing.starved() == 0


@pytest.mark.parametrize(
    ("what", "until", "rests"),
    [
        ("change", 0, 0.5),
        ("change", 5, 5.5),
        ("restart", 2, 2.5),
        ("request", 2, 2.5),
        ("event", 2, 2.5),
        ("in_flight", 2, 2),
        ("request", 20, 3),
        ("in_flight", 20, 3),
        ("runnable", 5, 5),
        ("runnable", 20, 10),
        ("busy", 20, 20),
    ],
)
def test_rest_is_a_quiet_window(stage, what, until, rests):
    keep(stage, what, until)
    Pacing(stage).rest()
    assert stage.seconds == about(rests)


def test_rest_follows_the_stimulus(stage):
    pacing = Pacing(stage)
    pacing.stimulus = stage.history.wait(5).now
    pacing.rest()
    assert stage.seconds == about(5.5)


@pytest.mark.parametrize("what", ["change", "request", "event", "in_flight"])
def test_what_our_own_loop_had_not_yet_read_breaks_the_rest(stage, what):
    def catch_up():
        stage.catch_up = lambda: None
        STIRS[what](stage) if what in STIRS else keep(stage, what, 1.05)

    stage.catch_up = catch_up
    Pacing(stage).rest()
    assert stage.seconds == about(1.05)


def test_a_controller_that_never_rests_fails(stage):
    keep(stage, "change", 70)
    with pytest.raises(Unmet, match="still changing objects after 60 s"):
        Pacing(stage).rest()


@pytest.mark.parametrize(("hit", "rests"), [(0, 8.5), (2, 3.5)])
def test_rest_is_not_awaited_while_a_fault_keeps_firing(stage, hit, rests):
    keep(stage, "change", 8)
    stage.fault(hit)
    stage.pause(0.5)
    Pacing(stage).rest()
    assert stage.seconds == about(rests)


def test_a_wait_lasts_until_its_moment(stage):
    Pacing(stage).watch(lambda: START + 0.7)
    assert stage.seconds == pytest.approx(0.7, abs=0.001)


@pytest.mark.parametrize(
    ("writes", "restart", "outcome", "ends"),
    [
        ([], 0, "passed", 6),
        ([5, 9.5], 0, "passed", 15.5),
        ([5, 10.5], 0, "failed", 10.5),
        ([5, 9, 13], 4, "passed", 19),
        (range(1, 100, 5), 4, "failed", 16),
    ],
)
def test_the_controller_must_stop_writing(stage, writes, restart, outcome, ends):
    stage.sandbox()
    stage.set_at(restart, controller_started=START + restart)
    for seconds in writes:
        stage.at(seconds, stage.request)
    for seconds in range(40):
        stage.at(seconds, lambda: stage.request("get"))
        stage.at(seconds, lambda: stage.request(resource=replace(PODS, plural="events")))
    assert (stage.play("Then the controller stops writing"), stage.ended[0]) == (
        outcome,
        pytest.approx(ends, abs=0.3),
    )
    assert outcome == "passed" or ("keeps-writing: " in stage.message and "patch" in stage.failure["write"])


def test_its_time_to_stop_writing_counts_from_the_step(stage):
    stage.sandbox()
    stage.history.wait(30)
    stage.request()
    stage.at(35, stage.request)
    assert (stage.play("Then the controller stops writing"), stage.ended[0]) == (
        "passed",
        pytest.approx(41, abs=0.3),
    )


def test_a_silence_that_was_never_watched_can_be_judged(stage):
    silence = Silence(stage.setup.limits, stage.gateway.calls, lambda: START)
    stage.history.wait(11)
    call = stage.request()
    assert silence.observe(SimpleNamespace(watched_until=call.at)).startswith("keeps-writing")


@pytest.mark.parametrize("watches_first", [False, True])
def test_the_deadline_outlasts_a_lease_that_has_to_run_out(stage, watches_first):
    stage.controller.lease_duration, stage.controller_started = 70, START + 70
    stage.at(72, lambda: stage.history.put(PODS, "p"))
    waits = then(lambda world: world.eventually(lambda state: None if state.all(PODS) else "no pod"))
    stays = then(lambda world: world.never(lambda state: None))
    assert stage.play(*[stays] * watches_first, waits) == "passed"


@pytest.mark.parametrize(
    ("load", "cost", "pause"),
    [(Shape(), 0.3, 3), (Shape(), 0.0054, 0.054), (Shape(), 0.004, 0), (None, 0.3, 0)],
)
def test_under_load_a_costly_look_is_followed_by_a_pause(stage, monkeypatch, load, cost, pause):
    stage.setup, pauses = replace(stage.setup, load=load), []
    monkeypatch.setattr(time, "thread_time", iter([7, 7 + cost, 8]).__next__)
    monkeypatch.setattr(time, "sleep", pauses.append)
    answers = iter(["not yet", None])
    Pacing(stage).wait_for(lambda state: next(answers))
    assert sum(pauses) == pytest.approx(pause, abs=0.02)
