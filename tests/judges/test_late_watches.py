"""A busy API server may deliver a change seconds after it answered the write. No delay is timed by that."""

import pytest

from sandbox_conformance.apis.opensandbox import wire
from sandbox_conformance.apis.opensandbox.wire import POOLS, SANDBOXES
from sandbox_conformance.engine.thens import Past
from sandbox_conformance.history import State, assign_blame
from sandbox_conformance.kube.resources import PODS

from .histories import labelled
from .stage import START, WALL_CLOCK
from .test_blame import SUCCESS, Log, changed, removed


def made_at(log):
    log.blamed()
    return [change.made_at for change in log.changes]


def test_a_write_was_made_by_its_reply_or_by_its_arrival_whichever_came_first():
    assert made_at(changed().send(0.9, "create", "", 1).send(1.25, "patch", "p", 2)) == [1, 1.5]


def test_so_was_a_deletion_whose_reply_names_no_version():
    assert made_at(removed().send(1.25, "delete", "p", SUCCESS)) == [1, 1.5]


def test_the_collectors_deletion_is_not_dated_by_the_request_that_set_it_off():
    log = Log().put(POOLS, "pool")
    log.put(PODS, "p", log.owner(POOLS, "pool")).remove(POOLS, "pool").remove(PODS, "p")
    log.send(2.25, "delete", "pool", SUCCESS, kind=POOLS)
    assert log.blamed() == {3: 0, 4: 0}
    assert made_at(log) == [1, 2, 2.5, 4]


@pytest.mark.parametrize(("answered", "delay"), [(12, 2), (7, -3)])
def test_a_deadline_is_held_against_the_reply(stage, answered, delay):
    log = removed().send(START + answered - 0.25, "delete", "p", SUCCESS)
    log.changes[1].at = START + 20
    log.blamed()
    past = Past(log.changes, 0, log.calls, START, START + 30, START + 30, State)
    assert past.delay("it", log.changes[1], START + WALL_CLOCK + 10).seconds == pytest.approx(delay)


def write(stage, at, seen, resource, name, patch):
    """The controller's write is answered at the first of these seconds, and shown at the second."""

    def show():
        change = stage.history.put(resource, name, patch).changes[-1]
        change.call.at = change.call.ended = START + at
        change.call.version = change.version
        stage.gateway.calls.append(change.call)
        change.call = None

    def closed_history():
        assign_blame(stage.history.changes, stage.gateway.calls, ())
        return stage.history.changes

    stage.at(seen, show)
    stage.closed_history = closed_history


@pytest.mark.parametrize(
    ("put_on", "taken_off", "outcome"),
    [((0.5, 2), (2, 5.1), "passed"), ((0.5, 4), (4.5, 5), "failed")],
    ids=["in time, but seen late", "late, but seen close together"],
)
def test_a_label_rollback_is_timed_by_its_writes(stage, put_on, taken_off, outcome):
    stage.pool("p")
    stage.fault(1)
    write(stage, *put_on, PODS, "p", labelled({wire.NAME_LABEL: "a"}))
    write(stage, *taken_off, PODS, "p", labelled({wire.NAME_LABEL: None}))
    step = "Then each labelled pod is granted or unlabelled within 2 seconds of the first refusal"
    assert stage.play(step) == outcome
    assert outcome == "passed" or "took 3.5 s" in stage.message


@pytest.mark.parametrize(("answered", "outcome"), [(2, "passed"), (4, "failed")])
def test_so_is_a_report_of_readiness(stage, answered, outcome):
    stage.pool("p")
    stage.sandbox("p")
    stage.history.put(SANDBOXES, "a", {"spec": {"replicas": 1}}, by="suite")
    stage.fault(1)
    status = {"ready": 1, "phase": "Succeed", "conditions": [{"type": "Ready", "status": "True"}]}
    write(stage, answered, 6, SANDBOXES, "a", {"status": status})
    assert stage.play('Then sandbox "a" reports ready within 2 seconds of the last refusal') == outcome
    assert outcome == "passed" or "took 3.0 s" in stage.message
