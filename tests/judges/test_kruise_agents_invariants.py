"""Each invariant of OpenKruise Agents: what breaks it, and the nearest history that does not."""

import pytest

from sandbox_conformance.apis.kruise_agents import KRUISE_AGENTS, wire
from sandbox_conformance.apis.kruise_agents.wire import CLAIMS, SANDBOXES
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import PODS

from .histories import FAILED, TERMINATING, UNREADY, cases, in_seconds, labelled, spec
from .kruise_agents import ALL_CLAIMED, DONE, GIVEN_BACK, RUNS, UNBOUND, Sets, phase

DOOMED = {"metadata": {"annotations": {wire.OWNER: "__manager_scale_down", wire.LOCK: "lock"}}}
STRAY = {"metadata": {"annotations": {wire.OWNER: "uid-0"}}}


def reporting(history, sandbox, pod):
    return history.sandbox(sandbox, {"status": {"podInfo": {"podUID": objects.uid(history.get(PODS, pod))}}})


def counted(count):
    return {"status": {"claimedReplicas": count}}


def due_in(seconds):
    return Sets().serve().sandbox("s1", spec(shutdownTime=in_seconds(seconds)), by="suite")


BREACHES = [
    (
        "one-claim-per-sandbox",
        "sandbox s1 went from claim a to claim b",
        lambda: Sets().serve().take("s1", "b"),
    ),
    (
        "one-claim-per-sandbox",
        "sandbox s1 went from claim a to nobody",
        lambda: Sets().serve().sandbox("s1", UNBOUND),
    ),
    (
        "one-claim-per-sandbox",
        "sandbox s1 went from claim a to nobody",
        lambda: Sets().serve().sandbox("s1", DOOMED),
    ),
    (
        "one-claim-per-sandbox",
        "sandbox s1 went from claim a to claim b",
        lambda: Sets().serve().sandbox("s1", GIVEN_BACK, by="suite").take("s1", "b"),
    ),
    ("claim-within-replicas", "claim a asks for 1, and holds s1, s2", lambda: Sets().take().take("s2")),
    ("claim-within-replicas", "claim a asks for 1, and holds s1, cold", lambda: Sets().take().take("cold")),
    (
        "claimed-from-own-pool",
        "claim a took s1, which is not of its pool",
        lambda: Sets().claim("a", spec(templateName="second")).take(),
    ),
    (
        "claimed-from-own-pool",
        "claim a took own, which is not of its pool",
        lambda: Sets().sandbox("own", by="suite").take("own"),
    ),
    (
        "claimed-from-own-pool",
        "claim a took cold, which is not of its pool",
        lambda: Sets().take("cold", namespace="other"),
    ),
    (
        "claimed-from-own-pool",
        "no known claim took s1, which is not of its pool",
        lambda: Sets().sandbox("s1", STRAY),
    ),
    (
        "claimed-sandbox-kept",
        "the controller deleted sandbox s1, which claim a has",
        lambda: Sets().take().remove(SANDBOXES, "s1"),
    ),
    (
        "claimed-sandbox-kept",
        "the controller deleted sandbox s3, which claim a has",
        lambda: Sets().sandbox("s3").take("s3").remove(SANDBOXES, "s3"),
    ),
    (
        "claimed-sandbox-kept",
        "the controller deleted sandbox s1, which claim a has",
        lambda: Sets().serve().remove(CLAIMS, "a", by="suite").sandbox("s1", TERMINATING),
    ),
    (
        "claimed-sandbox-kept",
        "the controller deleted sandbox s1, which claim a has",
        lambda: due_in(60).remove(SANDBOXES, "s1"),
    ),
    (
        "claimed-sandbox-kept",
        "the controller deleted sandbox cold, which claim a has",
        lambda: Sets().take("cold").put(CLAIMS, "a", DONE).remove(SANDBOXES, "cold"),
    ),
    (
        "own-pod-only",
        "sandbox s1 reports a pod that it has never owned",
        lambda: reporting(Sets(), "s1", "s2"),
    ),
    (
        "not-before-its-time",
        "the controller deleted Sandbox own before its time",
        lambda: Sets().sandbox("own", spec(shutdownTime=in_seconds(60)), by="suite").remove(SANDBOXES, "own"),
    ),
    (
        "not-before-its-time",
        "the controller deleted SandboxClaim a before its time",
        lambda: Sets().serve().remove(CLAIMS, "a"),
    ),
    (
        "not-before-its-time",
        "the controller paused sandbox s1 before its time",
        lambda: (
            Sets().sandbox("s1", spec(pauseTime=in_seconds(60)), by="suite").sandbox("s1", spec(paused=True))
        ),
    ),
    ("count-is-earned", "claim a counts 1, and has had 0", lambda: Sets().claim().put(CLAIMS, "a", DONE)),
    (
        "count-is-earned",
        "claim a says that it has all, with 1 of 2",
        lambda: Sets().claim("a", spec(replicas=2)).take().put(CLAIMS, "a", DONE, ALL_CLAIMED),
    ),
    (
        "count-is-earned",
        "claim a counts 2, and has had 1",
        lambda: Sets().claim("a", counted(1)).claim("a", spec(replicas=2)).put(CLAIMS, "a", counted(2)),
    ),
    (
        "final-phases",
        "Sandbox s1 went from Succeeded to no phase",
        lambda: Sets().sandbox("s1", phase("Succeeded")).sandbox("s1", phase(None)),
    ),
    (
        "final-phases",
        "Sandbox s1 went from Failed to Pending",
        lambda: Sets().sandbox("s1", phase("Failed")).sandbox("s1", phase("Pending")),
    ),
    (
        "final-phases",
        "SandboxClaim a went from Completed to Claiming",
        lambda: Sets().serve().put(CLAIMS, "a", phase("Claiming")),
    ),
    (
        "ready-is-earned",
        "sandbox own is Ready, but no pod of its own has ever been",
        lambda: Sets().sandbox("own").pod("own", UNREADY).sandbox("own", RUNS),
    ),
    (
        "end-is-earned",
        "sandbox s1 is Failed, though no pod of its own has died",
        lambda: Sets().sandbox("s1", phase("Failed")),
    ),
    (
        "end-is-earned",
        "sandbox s1 is Failed, though no pod of its own has died",
        lambda: (
            Sets().pod("s1", TERMINATING, by="controller").pod("s1", FAILED).sandbox("s1", phase("Failed"))
        ),
    ),
]


@pytest.mark.parametrize(("name", "observed", "write"), BREACHES)
def test_a_breach(name, observed, write):
    assert write().breaches(KRUISE_AGENTS.invariants).get(name) == observed


@cases(
    a_plain_life=lambda: reporting(Sets().serve(), "s1", "s1").remove(SANDBOXES, "s2"),
    recycled_and_claimed_again=lambda: (
        (history := Sets().serve().sandbox("s1", GIVEN_BACK, by="suite"))
        .sandbox("s1", UNBOUND, history.owner(wire.SETS, "pool"))
        .take("s1", "b")
    ),
    locked_for_a_scale_down=lambda: Sets().sandbox("s1", DOOMED).remove(SANDBOXES, "s1"),
    an_expired_one_is_replaced=lambda: Sets().take("s1", "a", spec(shutdownTime=in_seconds(-5))).take("s2"),
    a_batch=lambda: Sets().claim("a", spec(replicas=2)).take().take("cold"),
    a_failed_start_is_deleted=lambda: Sets().take("cold").remove(SANDBOXES, "cold").take("s1"),
    a_failed_start_is_reserved=lambda: (
        Sets().take("cold").sandbox("cold", labelled({wire.RESERVED: "true"})).take("s1")
    ),
    the_claim_named_that_set_before=lambda: Sets().claim().claim("a", spec(templateName="second")).take(),
    deleted_at_its_time=lambda: due_in(-5).remove(SANDBOXES, "s1"),
    its_time_was_moved_too_late=lambda: (
        due_in(-5).sandbox("s1", spec(shutdownTime=None), by="suite").remove(SANDBOXES, "s1")
    ),
    unfit_for_recycling=lambda: Sets().serve().sandbox("s1", GIVEN_BACK, by="suite").remove(SANDBOXES, "s1"),
    paused_at_its_time=lambda: (
        Sets().sandbox("s1", spec(pauseTime=in_seconds(-5))).sandbox("s1", spec(paused=True))
    ),
    a_claim_past_its_time_to_live=lambda: (
        Sets()
        .serve()
        .put(CLAIMS, "a", spec(ttlAfterCompleted="3s"), {"status": {"completionTime": in_seconds(-5)}})
        .remove(CLAIMS, "a")
    ),
    a_seeded_count=lambda: (
        Sets().claim("a", spec(replicas=2), counted(1)).take().put(CLAIMS, "a", counted(2))
    ),
    it_has_all_and_says_so=lambda: Sets().take().put(CLAIMS, "a", DONE, ALL_CLAIMED),
    a_seeded_outcome=lambda: Sets().claim("a", phase("Completed"), ALL_CLAIMED).put(CLAIMS, "a"),
    the_annotation_on_a_pod=lambda: Sets().pod("s1", STRAY, by="controller"),
    given_back_to_no_set=lambda: Sets().sandbox("own", GIVEN_BACK, by="suite").remove(SANDBOXES, "own"),
    a_seeded_pod_is_still_reported=lambda: (
        Sets().sandbox("s1", {"status": {"podInfo": {"podUID": "uid-0"}}}, by="suite").sandbox("s1")
    ),
    it_stops_reporting_a_pod=lambda: reporting(Sets(), "s1", "s1").sandbox(
        "s1", {"status": {"podInfo": None}}
    ),
    a_failed_sandbox_is_deleted=lambda: (
        Sets().sandbox("s1", FAILED, TERMINATING, by="suite").sandbox("s1", phase("Terminating"))
    ),
    seeded_as_ready=lambda: Sets().sandbox("own", RUNS, by="suite").sandbox("own"),
    seeded_as_failed=lambda: Sets().sandbox("s1", FAILED, by="suite").sandbox("s1"),
    it_never_had_a_pod=lambda: Sets().sandbox("own").sandbox("own", FAILED),
    its_pod_went_to_another_owner=lambda: (
        (history := Sets()).pod("s1", history.owner(SANDBOXES, "s2")).sandbox("s1", FAILED)
    ),
    its_pod_failed=lambda: Sets().pod("s1", FAILED).sandbox("s1", phase("Failed")),
    its_pod_was_deleted=lambda: Sets().remove(PODS, "s1", by="suite").sandbox("s1", phase("Failed")),
    ready_from_a_stale_cache=lambda: Sets().sandbox("s1", UNREADY).pod("s1", UNREADY).sandbox("s1", RUNS),
)
def test_no_breach(write):
    assert write().breaches(KRUISE_AGENTS.invariants) == {}


@pytest.mark.parametrize(("due", "is_early"), [(0.5, False), (1, True)])
def test_a_time_counts_from_one_second_before(due, is_early, clock):
    history = Sets().take("s1", "a", spec(shutdownTime=clock(due))).remove(SANDBOXES, "s1")
    history.changes[-1].at = 0
    assert list(history.breaches(KRUISE_AGENTS.invariants)) == ["claimed-sandbox-kept"] * is_early


@pytest.mark.parametrize(("due", "is_held"), [(1, False), (1.5, True)])
def test_a_sandbox_is_held_until_one_second_before_its_time(due, is_held, clock):
    history = Sets().take("s1", "a", spec(shutdownTime=clock(due))).take("s2")
    history.changes[-1].at = 0
    assert list(history.breaches(KRUISE_AGENTS.invariants)) == ["claim-within-replicas"] * is_held
