"""The three kinds of Then, on written histories."""

import math
from dataclasses import replace

import pytest

from sandbox_conformance.apis.opensandbox import OPENSANDBOX
from sandbox_conformance.engine.python_trial import PythonTrial
from sandbox_conformance.engine.stops import Unmet
from sandbox_conformance.engine.thens import CLUSTER
from sandbox_conformance.history import Change
from sandbox_conformance.kube.resources import CONFIG_MAPS, JOBS, PODS
from sandbox_conformance.step_kit import (
    LAST_FAULT,
    Blamed,
    Delay,
    Eventually,
    Found,
    Never,
    NeverInSpan,
    Within,
)

from .stage import START, WALL_CLOCK, then, when


def has_a_pod(state):
    return None if state.all(PODS) else "no pod"


def has_no_pod(state):
    return "a pod" if state.all(PODS) else None


COMES = then(lambda world: world.eventually(has_a_pod))
NEVER_COMES = then(lambda world: world.never(has_no_pod))
SOME_PODS = Found(lambda state: state.all(PODS), "there is no pod")


def pod_from(stage, seconds, until=None, name="p"):
    stage.at(seconds, lambda: stage.history.put(PODS, name))
    if until is not None:
        stage.at(until, lambda: stage.history.remove(PODS, name))


def about(seconds):
    return pytest.approx(seconds, abs=0.11)


# Eventually


def test_it_returns_on_the_event(stage):
    pod_from(stage, 9)
    assert (stage.play(COMES), stage.ended[0]) == ("passed", about(9))


@pytest.mark.parametrize(("slack", "gives_up"), [(0, 10), (5, 15), (70, 80)])
def test_it_fails_when_patience_ends(stage, slack, gives_up):
    assert stage.play(then(lambda world: Eventually(CLUSTER, has_a_pod, slack))) == "failed"
    assert (stage.ended[0], stage.failure["observed"]) == (about(gives_up), "no pod")


def test_it_must_still_hold_at_rest_and_the_write_that_undid_it_is_named(stage):
    pod_from(stage, 1, until=1.3)
    assert stage.play(COMES, then(lambda world: world.eventually(lambda state: None))) == "failed"
    assert (stage.statuses, stage.failure["observed"]) == (["failed", "passed"], "no pod")
    assert "delete" in stage.failure["write"]


def test_the_write_that_undid_it_before_it_was_played_is_named(stage):
    stage.history.put(PODS, "p").remove(PODS, "p")
    assert (stage.play(COMES), "delete" in stage.failure["write"]) == ("failed", True)


def test_it_may_lapse_and_come_back(stage):
    pod_from(stage, 1, until=1.3)
    pod_from(stage, 8)
    assert stage.play(COMES) == "passed"


def test_it_is_settled_before_the_next_when_and_then_forgotten(stage):
    pod_from(stage, 1)
    assert stage.play(COMES, when(lambda: stage.history.remove(PODS, "p")), NEVER_COMES) == "failed"
    assert stage.statuses == ["passed", "passed", "failed"]


def test_what_a_given_waited_for_need_not_last(stage):
    pod_from(stage, 1, until=1.2)
    step, bound = COMES
    assert (
        stage.play((replace(step, kind="given"), bound), then(lambda w: w.eventually(has_no_pod))) == "passed"
    )


def test_a_step_that_swallows_the_failure_still_fails(stage):
    def swallows(world):
        try:
            world.eventually(has_a_pod)
        except Exception:
            return

    assert stage.play(then(swallows)) == "failed"


def test_an_assert_in_a_check_means_not_yet(stage):
    def check(state):
        assert state.all(PODS)

    pod_from(stage, 3)
    assert stage.play(then(lambda world: world.eventually(check))) == "passed"


@pytest.mark.parametrize("returned", [False, True, 0, "", []])
@pytest.mark.parametrize("kind", [Eventually, Never, NeverInSpan])
def test_a_check_that_returns_no_observation_is_an_error(stage, kind, returned):
    assert stage.play(then(lambda world: kind(CLUSTER, lambda state: returned))) == "error"
    assert f"a check returned {returned!r}" in stage.message


@pytest.mark.parametrize("kind", [Eventually, Never])
def test_a_check_that_breaks_is_an_error(stage, kind):
    assert stage.play(then(lambda world: kind(CLUSTER, lambda state: {}["key"]))) == "error"


def test_a_subject_that_never_comes_fails_an_eventually(stage):
    assert stage.play(then(lambda world: Eventually(SOME_PODS, lambda state, pods: None))) == "failed"
    assert stage.failure["observed"] == "there is no pod"


def test_a_subject_that_goes_again_fails_an_eventually(stage):
    pod_from(stage, 1, until=1.2)
    assert stage.play(then(lambda world: Eventually(SOME_PODS, lambda state, pods: None))) == "failed"


@pytest.mark.parametrize(("verb", "outcome"), [("patch", "passed"), ("get", "inconclusive")])
def test_the_last_thens_need_a_controller_that_ran_in_their_span(stage, verb, outcome):
    stage.request("patch")
    stage.history.put(PODS, "p")
    stage.up = False
    assert stage.play(when(lambda: stage.request(verb)), COMES) == outcome


def test_a_python_test_fails_at_its_one_step(stage):
    trial = PythonTrial("test", [OPENSANDBOX], stage.setup)
    trial._open_rig = lambda *_, **__: stage
    with pytest.raises(Unmet) as unmet:
        trial.start().eventually(has_a_pod)
    assert trial.judge(unmet.value).result["outcome"] == "failed"


# Never


@pytest.mark.parametrize(
    ("comes", "goes", "outcome"), [(2, 2, "failed"), (5.9, None, "failed"), (7, None, "passed")]
)
def test_it_judges_every_version_until_the_timers_have_run_out(stage, comes, goes, outcome):
    pod_from(stage, comes, goes)
    assert stage.play(NEVER_COMES) == outcome
    assert outcome == "passed" or "patch" not in stage.failure["write"]


def test_the_first_write_that_breaks_it_is_blamed(stage):
    pod_from(stage, 2, until=2)
    stage.play(NEVER_COMES)
    assert "create /api/v1/namespaces/n/pods/p" in stage.failure["write"]
    assert stage.failure["observed"] == "a pod"


def test_a_violation_that_lasts_ends_the_watch(stage):
    pod_from(stage, 2)
    assert (stage.play(NEVER_COMES), stage.ended[0]) == ("failed", pytest.approx(3, abs=0.3))


def test_a_violation_that_the_sorted_history_lacks_is_no_judgement(stage):
    def check(state):
        return "out of step" if state is stage.state else None

    assert stage.play(then(lambda world: world.never(check))) == "inconclusive"
    assert "out of step" in stage.message


def test_a_moment_out_of_step_is_passed_over(stage):
    def check(state):
        return "out of step" if state is stage.state and 2 < stage.seconds < 2.75 else None

    assert stage.play(then(lambda world: world.never(check))) == "passed"


def test_an_assert_in_a_never_fails_it(stage):
    def check(state):
        assert not state.all(PODS), "unwanted"

    pod_from(stage, 1, until=1)
    assert stage.play(then(lambda world: world.never(check))) == "failed"
    assert "unwanted" in stage.message


def test_an_empty_history_is_judged_too(stage):
    assert stage.play(then(lambda world: world.never(has_a_pod))) == "failed"


def test_its_span_begins_with_the_state_before_the_last_whens(stage):
    stage.history.put(PODS, "p")
    assert stage.play(when(lambda: stage.history.remove(PODS, "p")), when(), NEVER_COMES) == "failed"


def test_what_came_and_went_before_its_span_does_not_count(stage):
    stage.history.put(PODS, "p").remove(PODS, "p")
    assert stage.play(when(), NEVER_COMES) == "passed"


def test_its_span_ends_at_the_next_when(stage):
    assert stage.play(NEVER_COMES, when(lambda: stage.history.put(PODS, "p")), COMES) == "passed"


def test_its_span_holds_the_last_version_before_the_next_when(stage):
    pod_from(stage, 8)
    assert stage.play(NEVER_COMES, COMES, when(), COMES) == "failed"
    assert stage.statuses == ["failed", "passed", "passed", "passed"]


def test_a_later_failure_does_not_hide_it(stage):
    pod_from(stage, 1, until=1)
    assert stage.play(NEVER_COMES, COMES) == "failed"
    assert (stage.failure["observed"], stage.statuses[0]) == ("a pod", "failed")


def test_it_outlasts_the_timers_from_the_last_stimulus(stage):
    assert stage.play(when(lambda: stage.history.wait(20)), NEVER_COMES, NEVER_COMES) == "passed"
    assert stage.ended[2] - stage.ended[0] == about(6)


def test_a_restart_begins_the_wait_anew(stage):
    stage.set_at(4, controller_started=START + 4)
    assert (stage.play(NEVER_COMES), stage.ended[0]) == ("passed", about(10))


def test_endless_restarts_are_no_pass(stage):
    for seconds in range(0, 200, 5):
        stage.set_at(seconds, controller_started=START + seconds)
    assert (stage.play(NEVER_COMES), stage.ended[0]) == ("inconclusive", pytest.approx(65, abs=1))
    assert "restarted too often" in stage.message


@pytest.mark.parametrize("kind", [Never, NeverInSpan])
def test_it_needs_a_running_controller(stage, kind):
    stage.request()
    stage.set_at(3, up=False)
    assert stage.play(then(lambda world: kind(CLUSTER, lambda state: None))) == "inconclusive"
    assert "not running" in stage.message


@pytest.mark.parametrize("kind", [Never, NeverInSpan])
@pytest.mark.parametrize(("lives", "outcome"), [(True, "passed"), (False, "inconclusive")])
def test_its_subject_must_have_selected_something(stage, kind, lives, outcome):
    if lives:
        pod_from(stage, 1, until=1)
    assert stage.play(then(lambda world: kind(SOME_PODS, lambda state, pods: None))) == outcome
    assert lives or stage.message == "there is nothing to judge: there is no pod"


def test_all_parts_of_a_subject_must_select_at_once(stage):
    pod_from(stage, 1, until=2)
    none = Found(lambda state: not state.all(PODS), "some")
    assert stage.play(then(lambda world: Never((SOME_PODS, none), lambda *_: "seen"))) == "inconclusive"


def test_a_crash_outranks_it(stage):
    pod_from(stage, 1, until=1)
    stage.set_at(2, crashed=True)
    assert (stage.play(NEVER_COMES), stage.failure["kind"]) == ("failed", "crash")


@pytest.mark.parametrize(("found", "outcome"), [(True, "failed"), (False, "passed")])
@pytest.mark.parametrize("wanted", [True, False], ids=["needs them", "forbids them"])
def test_a_kind_that_is_first_asked_about_in_the_closed_history_is_recorded(stage, found, outcome, wanted):
    def check(state):
        is_there = state.all(PODS) and all(
            [state.all(CONFIG_MAPS)] + [state.all(JOBS)] * bool(state.all(CONFIG_MAPS))
        )
        return "wrong" if state.all(PODS) and bool(is_there) != wanted else None

    for kind in (CONFIG_MAPS, JOBS):
        obj = {"metadata": {"name": "x", "namespace": "n", "uid": kind.plural}}
        stage.unrecorded[kind] = [Change(0, START, kind, None, obj)] * (found != wanted)
    pod_from(stage, 1, until=1)
    assert stage.play(then(lambda world: world.never(check))) == outcome


def test_a_check_after_the_judgement_is_refused(stage):
    stage.play(NEVER_COMES)
    with pytest.raises(Exception, match="too late"):
        stage.world.never(has_no_pod)


# Never, of the span as a whole


def test_it_sees_the_requests_and_changes_of_its_span_alone(stage):
    seen = {}

    def look(past):
        seen.update(calls=[call.verb for call in past.calls], past=past, changes=past.changes())

    def act(name):
        stage.request(name)
        stage.history.put(PODS, name)

    act("before")
    stage.history.wait(1)
    stage.at(3, lambda: act("during"))
    steps = when(lambda: act("first")), then(lambda world: NeverInSpan(CLUSTER, look))
    later = when(lambda: stage.history.wait(0.1) and act("after")), COMES
    assert stage.play(*steps, *later) == "passed"
    past = seen["past"]
    assert seen["calls"] == [each.obj["metadata"]["name"] for each in seen["changes"]] == ["first", "during"]
    assert [len(state.all(PODS)) for _, state in past.replay()] == [1, 2, 3]
    assert [len(state.all(PODS)) for _, state in past.replay(from_the_beginning=True)] == [0, 1, 2, 3]
    assert [change and change.version for change, _ in past.replay()] == [None, 2, 3]
    assert len(past.state.all(PODS)) == 3
    assert (past.stimulus, past.watched_until) == (
        about(START + stage.ended[0]),
        about(START + stage.ended[1]),
    )
    assert past.ended == about(past.watched_until)


def test_it_blames_the_request_that_its_predicate_names(stage):
    stage.at(1, lambda: stage.request("update"))
    step = then(lambda world: NeverInSpan(CLUSTER, lambda past: Blamed("it wrote", past.calls[0])))
    assert (stage.play(step), stage.failure["observed"]) == ("failed", "it wrote")
    assert "update" in stage.failure["write"]


def test_a_fault_that_fired_needs_no_further_wait(stage):
    stage.fault(1)
    assert stage.play(then(lambda world: NeverInSpan(LAST_FAULT, lambda *_: None))) == "passed"
    assert stage.ended[0] == about(1)


@pytest.mark.parametrize(("until", "ends"), [(2, 6), (9, 9)])
def test_it_may_be_watched_for_longer_than_the_timers(stage, until, ends):
    def moment(state, pods):
        return state.life(pods[0])[0].at + until

    stage.history.put(PODS, "p")
    assert stage.play(then(lambda world: NeverInSpan(SOME_PODS, lambda *_: None, moment))) == "passed"
    assert stage.ended[0] == about(ends)


def test_a_fault_that_fired_shows_that_the_controller_is_at_work(stage):
    stage.fault(1)
    step = then(
        lambda world: NeverInSpan(LAST_FAULT, lambda *_: None, lambda state, fault: fault.fired[0] + 2)
    )
    assert (stage.play(step), stage.ended[0]) == ("passed", about(3))


@pytest.mark.parametrize(("starved", "outcome"), [(2, "passed"), (2.1, "inconclusive")])
def test_a_starved_controller_keeps_a_limit_on_a_rate_by_accident(stage, starved, outcome):
    stage.set_at(2, starvation=100 + starved)
    assert (
        stage.play(when(), then(lambda world: NeverInSpan(CLUSTER, lambda past: None, may_starve=2)))
        == outcome
    )


@pytest.mark.parametrize(
    ("outlasts_work", "works_until", "watched", "outcome"),
    [
        (False, 20, 6, "passed"),
        (True, 2, 6, "passed"),
        (True, 20, 20.5, "passed"),
        (True, 70, 60, "inconclusive"),
    ],
)
def test_a_burst_is_watched_until_the_controller_is_idle(stage, outlasts_work, works_until, watched, outcome):
    stage.runnable = True
    stage.set_at(works_until, runnable=False)
    step = then(lambda world: NeverInSpan(CLUSTER, lambda past: None, outlasts_work=outlasts_work))
    assert stage.play(step) == outcome
    assert stage.ended[0] == pytest.approx(watched, abs=0.3)
    assert ("never fell idle" in stage.message) == (outcome == "inconclusive")


@pytest.mark.parametrize(
    ("round_trips", "watched", "outcome"),
    [([0.5] * 20, 6.1, "passed"), ([3, 2.5], 6.2, "passed"), ([3, 3.5], 7.2, "inconclusive")],
)
def test_a_burst_that_the_gateway_kept_waiting_is_no_pass(stage, round_trips, watched, outcome):
    stage.keep_gateway_behind(*round_trips)
    burst = then(lambda world: NeverInSpan(CLUSTER, lambda past: None, may_starve=6, outlasts_work=True))
    assert stage.play(burst) == outcome
    assert stage.ended[0] == pytest.approx(watched, abs=0.3)


@pytest.mark.parametrize(("round_trips", "waited"), [([], 10), ([0.5], 10.5), ([4, 0.6], 14.6)])
def test_a_controller_has_not_given_up_while_the_gateway_is_behind(stage, round_trips, waited):
    stage.at(5, lambda: stage.keep_gateway_behind(*round_trips))
    assert stage.play(then(lambda world: Eventually(CLUSTER, lambda state: "not yet"))) == "failed"
    assert stage.ended[0] == pytest.approx(waited, abs=0.3)


@pytest.mark.parametrize(
    ("writes", "outcome"),
    [
        ([(1, None), (1, None)], "passed"),
        ([(1, None), (1, None), (14, None)], "failed"),
        ([(1, 4), (1, 4), (2, None)], "failed"),
        ([(1, 4.2), (1, 4.2), (4, None), (4, None)], "passed"),
    ],
)
def test_held_writes_are_counted_at_their_peak_however_late(stage, writes, outcome):
    def hold(ended):
        fault.fire(call := stage.request())
        call.ended = ended and stage.began + ended

    fault, stage.runnable = stage.fault(), True
    stage.set_at(15, runnable=False)
    for sent, ended in writes:
        stage.at(sent, lambda ended=ended: hold(ended))
    assert stage.play("Then at most 2 writes are held back at once") == outcome


# Within


def timed(*seconds, until=None):
    return then(lambda world: Within(CLUSTER, 2, lambda past: [Delay("it", each) for each in seconds], until))


@pytest.mark.parametrize(
    ("delays", "starved", "outcome", "message"),
    [
        ((0, 2), 0, "passed", ""),
        ((1, 2.1), 0, "failed", "it took 2.1 s"),
        ((1, -0.5), 9, "failed", "it came 0.5 s early"),
        ((), 0, "inconclusive", "nothing to judge"),
        ((3,), 1, "inconclusive", "it took 3.0 s, but 1.0 s went on waiting"),
        ((3, 3.5), 1, "failed", "it took 3.5 s"),
    ],
)
def test_each_delay_must_be_that_short(stage, delays, starved, outcome, message):
    assert stage.play(when(lambda: setattr(stage, "starvation", 100 + starved)), timed(*delays)) == outcome
    assert message in stage.message
    assert stage.ended[1] == stage.ended[0]


def test_it_is_given_its_subject_and_the_state_of_a_span_without_a_change(stage):
    def delays(past, pods):
        return [Delay("it", 1)] * (pods == past.state.all(PODS))

    stage.history.put(PODS, "p")
    assert stage.play(when(), then(lambda world: Within(SOME_PODS, 2, delays))) == "passed"


def test_it_does_not_ask_how_long_to_watch_a_subject_that_never_came(stage):
    step = then(lambda world: Within(SOME_PODS, 2, lambda *_: [], lambda state, pods: math.inf))
    assert stage.play(step) == "inconclusive"


def test_a_controller_under_a_debugger_is_never_late(stage):
    stage.setup = replace(stage.setup, limits=stage.setup.limits.suspended())
    assert stage.play(timed(math.inf)) == "passed"


@pytest.mark.parametrize("seconds", [-1, 3])
def test_the_write_that_was_early_or_late_is_blamed(stage, seconds):
    stage.history.put(PODS, "p")
    stage.play(then(lambda world: Within(CLUSTER, 2, lambda past: [Delay("it", seconds, past.history[0])])))
    assert "create" in stage.failure["write"]


@pytest.mark.parametrize(("up", "outcome"), [(True, "passed"), (False, "inconclusive")])
def test_one_that_waits_needs_a_running_controller(stage, up, outcome):
    stage.up = up
    stage.request()
    assert (stage.play(timed(1, until=lambda state: START + 8)), stage.ended[0]) == (outcome, about(8))


@pytest.mark.parametrize(("due", "seconds"), [(-60, 3), (4, 1), (5.09, 0), (5.2, -0.2), (8, -3)])
def test_a_time_by_the_wall_clock_counts_from_when_it_was_set(stage, due, seconds):
    found = []

    def delays(past):
        found.append(past.delay("it", past.history[0], START + WALL_CLOCK + due))
        return found

    pod_from(stage, 5)
    stage.play(
        when(lambda: stage.history.wait(2 - stage.seconds)), COMES, then(lambda w: Within(CLUSTER, 9, delays))
    )
    assert (found[0].seconds < 0) == (seconds < 0)
    assert found == [Delay("it", pytest.approx(seconds, abs=0.055), stage.history.changes[0])]
