"""Each goal of OpenKruise Agents: a state that misses it, and the nearest ones that do not."""

import pytest

from sandbox_conformance.apis.goals import first_shortfall
from sandbox_conformance.apis.kruise_agents import KRUISE_AGENTS, wire
from sandbox_conformance.apis.kruise_agents.wire import CLAIMS, SANDBOXES, SETS
from sandbox_conformance.apis.leaks import Leaks
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import PODS, VOLUME_CLAIMS

from .histories import FAILED, READY, TERMINATING, UNREADY, cases, in_seconds, labelled
from .kruise_agents import GIVEN_BACK, RUNS, TEMPLATE, Sets, counts, phase, spec

PAUSED = {"status": {"phase": "Paused", "conditions": [{"type": "SandboxPaused", "status": "True"}]}}
LOCKED = {"metadata": {"annotations": {wire.LOCK: "lock"}}}
DATA = spec(volumeClaimTemplates=[{"metadata": {"name": "data"}}])
NEW_IMAGE = spec(template={"spec": {"containers": [{"name": "main", "image": "two"}]}})


def shortfall(history, *features):
    return first_shortfall(history.state, KRUISE_AGENTS.goals, features)


def own(*patches):
    return Sets().sandbox("own", TEMPLATE, *patches, by="suite").pod("own", READY).sandbox("own", RUNS)


def completed(ttl):
    status = {"status": {"completionTime": in_seconds(-100)}}
    return Sets().serve().put(CLAIMS, "a", spec(ttlAfterCompleted=ttl), status)


def empty():
    history = Sets().remove(SANDBOXES, "s1").remove(SANDBOXES, "s2")
    return history.put(SETS, "pool", spec(replicas=0), counts(0, 0))


MISSES = [
    ("sandbox-expired", lambda: own(spec(shutdownTime=in_seconds(-5)))),
    ("claim-expired", lambda: completed("1m30s")),
    ("sandbox-deleted", lambda: own({"metadata": {"finalizers": [wire.FINALIZER]}}, TERMINATING)),
    ("sandbox-pod", lambda: own().remove(PODS, "own")),
    ("sandbox-pod", lambda: own().pod("own", FAILED)),
    ("sandbox-pod", lambda: own(spec(paused=True))),
    ("sandbox-pod", lambda: own(spec(paused=True)).remove(PODS, "own")),
    ("sandbox-pod", lambda: own(spec(pauseTime=in_seconds(-5)))),
    ("sandbox-volumes", lambda: own(DATA)),
    ("sandbox-status", lambda: own().pod("own", UNREADY)),
    ("sandbox-status", lambda: own().sandbox("own", phase("Resuming"))),
    ("sandbox-status", lambda: own().pod("own", {"status": {"podIP": "127.0.0.9"}})),
    ("sandbox-recycled", lambda: Sets().serve().sandbox("s1", GIVEN_BACK)),
    ("pod-images", lambda: own(NEW_IMAGE)),
    ("pod-metadata", lambda: own(spec(template=labelled({"team": "red"})))),
    ("claim-served", lambda: empty().claim()),
    ("claim-served", lambda: Sets().claim("a", spec(createOnNoStock=False))),
    ("claim-served", lambda: Sets().claim("a", spec(templateName="missing"))),
    ("claim-served", lambda: Sets().take().member("s3")),
    ("claimed-marks", lambda: Sets().claim("a", spec(labels={"team": "red"})).serve()),
    ("claimed-marks", lambda: Sets().serve().sandbox("s1", labelled({wire.CLAIMED: "false"}))),
    ("pool-members", lambda: Sets().remove(SANDBOXES, "s1")),
    ("pool-members", lambda: Sets().member("s3")),
    ("pool-members", lambda: Sets().sandbox("s1", phase("Failed"))),
    ("pool-members", lambda: Sets().put(SETS, "pool", NEW_IMAGE)),
    ("pool-status", lambda: Sets().put(SETS, "pool", counts(1, 2))),
]


@pytest.mark.parametrize(("goal", "write"), MISSES)
def test_a_miss(goal, write):
    assert shortfall(write()).startswith(f"{goal}: ")


def test_every_goal_has_a_miss():
    assert {goal for goal, _ in MISSES} == {goal.name for goal in KRUISE_AGENTS.goals}


@cases(
    a_served_claim=lambda: Sets().serve(),
    before_its_time=lambda: own(spec(shutdownTime=in_seconds(60), pauseTime=in_seconds(60))),
    within_its_time_to_live=lambda: completed("2m"),
    a_negative_time_to_live=lambda: completed("-1s"),
    a_failed_sandbox=lambda: own().remove(PODS, "own").sandbox("own", phase("Failed")),
    a_paused_sandbox=lambda: own(spec(paused=True)).remove(PODS, "own").sandbox("own", PAUSED),
    paused_before_its_pod_starts=lambda: Sets().sandbox("own", TEMPLATE, spec(paused=True)).pod("own"),
    it_has_its_volume=lambda: own(DATA).put(VOLUME_CLAIMS, "data-own"),
    it_waits_for_a_new_image=lambda: (
        own(NEW_IMAGE).pod("own", NEW_IMAGE["spec"]["template"]).sandbox("own", UNREADY)
    ),
    a_cold_start_is_paused=lambda: empty().take("cold", "a", spec(paused=True), PAUSED),
    a_claim_waits_for_stock=lambda: empty().claim("a", spec(createOnNoStock=False)),
    a_claim_waits_for_its_pod=lambda: empty().take("cold").pod("cold"),
    a_claim_waits_out_a_dead_start=lambda: empty().take("cold").sandbox("cold", phase("Failed")),
    a_label_that_came_late=lambda: Sets().serve().claim("a", spec(labels={"team": "red"})),
    a_rollout_without_a_budget=lambda: Sets().put(SETS, "pool", NEW_IMAGE, spec(updateStrategy=None)),
)
def test_no_miss(write):
    assert shortfall(write()) is None


def test_only_resilience_asks_that_no_member_stays_locked():
    history = Sets().sandbox("s1", LOCKED)
    assert shortfall(history) is None
    assert "no claim can take" in shortfall(history, "resilience")


def test_a_sandbox_that_outlives_a_claim_of_the_scenario_is_no_leak():
    history = Sets().serve()
    pool, claim = (objects.uid(history.get(*each)) for each in ((SETS, "pool"), (CLAIMS, "a")))
    state = history.remove(CLAIMS, "a", by="suite").state

    def leak(*scene):
        return Leaks([SANDBOXES, PODS], [], scene, lambda _: False, KRUISE_AGENTS.bound_to).first(state)

    assert leak(pool, claim) is None
    assert leak(pool) == "leak: Sandbox s1 has no owner"
