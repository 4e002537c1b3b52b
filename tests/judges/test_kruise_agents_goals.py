"""Each goal of OpenKruise Agents: what falls short of it, and the nearest states that do not."""

from functools import partial

import pytest

from sandbox_conformance.apis.goals import first_shortfall
from sandbox_conformance.apis.kruise_agents import KRUISE_AGENTS, wire
from sandbox_conformance.apis.kruise_agents.wire import CLAIMS, SANDBOXES, SETS, TEMPLATES
from sandbox_conformance.apis.leaks import Leaks
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import PODS, VOLUME_CLAIMS

from .histories import (
    FAILED,
    READY,
    TERMINATING,
    UNREADY,
    cases,
    in_seconds,
    labelled,
    observed_by_goal,
    spec,
)
from .kruise_agents import GIVEN_BACK, LOCKED, RUNS, TEMPLATE, UP, Sets, counts, phase

PAUSED = {"status": {"phase": "Paused", "conditions": [{"type": "SandboxPaused", "status": "True"}]}}
DATA = spec(volumeClaimTemplates=[{"metadata": {"name": "data"}}])
NEW_IMAGE = spec(template={"spec": {"containers": [{"name": "main", "image": "two"}]}})
NAMED = spec(template=None, templateRef={"name": "t"})
GUARDED = {"metadata": {"finalizers": [wire.FINALIZER]}}


def shortfall(history, *features):
    return first_shortfall(history.state, KRUISE_AGENTS.goals, features)


short = partial(observed_by_goal, KRUISE_AGENTS)


def table(name, **rows):
    """A test of one goal. Each row is a history, and what the goal observes of it."""

    @pytest.mark.parametrize(("write", "observed"), rows.values(), ids=rows)
    def test(write, observed):
        assert short(write(), name) == observed

    return test


def own(*patches):
    return Sets().sandbox("own", TEMPLATE, *patches, by="suite").pod("own", READY).sandbox("own", RUNS)


def paused(*patches):
    return own(spec(paused=True), *patches)


def completed(ttl):
    status = {"status": {"completionTime": in_seconds(-100)}}
    return Sets().serve().put(CLAIMS, "a", spec(ttlAfterCompleted=ttl), status)


def pool(*patches):
    return Sets().put(SETS, "pool", *patches, by="suite")


def empty(*patches):
    return pool(spec(replicas=0), counts(0, 0), *patches).remove(SANDBOXES, "s1").remove(SANDBOXES, "s2")


def capped(cap, replicas=3):
    return pool(spec(replicas=replicas, scaleStrategy={"maxUnavailable": cap}))


def annotated(annotations):
    return {"metadata": {"annotations": annotations}}


def addresses(said, real):
    return own({"status": {"podInfo": {"podIP": said}}}).pod("own", {"status": {"podIP": real}})


LATE = "is past its time, and still there"

test_sandbox_expired = table(
    "sandbox-expired",
    late=(lambda: own(spec(shutdownTime=in_seconds(-5))), LATE),
    being_deleted=(lambda: own(spec(shutdownTime=in_seconds(-5)), TERMINATING), None),
)
test_claim_expired = table(
    "claim-expired",
    late=(lambda: completed("1m30s"), LATE),
    no_time_to_live=(lambda: completed("0s"), LATE),
    within_its_time=(lambda: completed("2m"), None),
    a_negative_time_is_for_ever=(lambda: completed("-1s"), None),
)


def test_nothing_is_late_at_the_very_moment(clock):
    assert shortfall(own(spec(shutdownTime=clock(0), pauseTime=clock(0)))) is None


test_sandbox_deleted = table(
    "sandbox-deleted",
    held_up=(lambda: own(GUARDED, TERMINATING), "is deleted, and keeps the controller's finalizer"),
    not_deleted=(lambda: own(GUARDED), None),
    held_up_by_a_stranger=(lambda: own({"metadata": {"finalizers": ["example.com/x"]}}, TERMINATING), None),
)
test_sandbox_pod = table(
    "sandbox-pod",
    no_pod=(lambda: own().remove(PODS, "own"), "is to run, reports Running, Ready, and has: none"),
    a_dead_pod=(lambda: own().pod("own", FAILED), "is to run, reports Running, Ready, and has: own (failed)"),
    a_named_template=(
        lambda: Sets().put(TEMPLATES, "t", TEMPLATE).sandbox("own", NAMED),
        "is to run, reports without a status, and has: none",
    ),
    a_missing_template=(lambda: Sets().sandbox("own", NAMED), None),
    being_deleted=(lambda: own(TERMINATING).remove(PODS, "own"), None),
    succeeded=(lambda: own().remove(PODS, "own").sandbox("own", phase("Succeeded")), None),
    not_stopped=(paused, "is paused, reports Running, Ready, and has: own (ready)"),
    not_reported=(lambda: paused().remove(PODS, "own"), "is paused, reports Running, Ready, and has: none"),
    without_the_condition=(
        lambda: paused().remove(PODS, "own").sandbox("own", phase("Paused")),
        "is paused, reports Paused, Ready, and has: none",
    ),
    paused_with_a_pod=(
        lambda: paused().pod("own", UNREADY).sandbox("own", PAUSED),
        "is paused, reports Paused, and has: own (unready)",
    ),
    past_its_pause_time=(
        lambda: own(spec(pauseTime=in_seconds(-5))),
        "is past its pause time, and not paused",
    ),
    paused_at_its_time=(
        lambda: paused(spec(pauseTime=in_seconds(-5))).remove(PODS, "own").sandbox("own", PAUSED),
        None,
    ),
)
test_sandbox_volumes = table(
    "sandbox-volumes",
    missing=(lambda: own(DATA), "has never had the volume data-own"),
    a_namesake_of_another_kind=(lambda: own(DATA).put(PODS, "data-own"), "has never had the volume data-own"),
    present=(lambda: own(DATA).put(VOLUME_CLAIMS, "data-own"), None),
)
test_sandbox_status = table(
    "sandbox-status",
    unready=(lambda: own().pod("own", UNREADY), "reports Running, Ready, and its pods are: own (unready)"),
    ready=(
        lambda: own().sandbox("own", UNREADY),
        "reports Running, not Ready, and its pods are: own (ready)",
    ),
    another_phase=(
        lambda: own().sandbox("own", phase("Resuming")),
        "reports Resuming, Ready, and its pods are: own (ready)",
    ),
    a_wrong_address=(
        lambda: addresses("127.0.0.8", "127.0.0.9"),
        "reports the address 127.0.0.8, and its pod has 127.0.0.9",
    ),
    the_right_address=(lambda: addresses("127.0.0.8", "127.0.0.8"), None),
    a_pod_that_is_going=(lambda: own().pod("own", UNREADY, TERMINATING), None),
    it_has_ended=(lambda: own().sandbox("own", FAILED), None),
    about_to_pause=(lambda: paused().pod("own", UNREADY), None),
    a_named_template=(
        lambda: own(NAMED).put(TEMPLATES, "t", TEMPLATE).pod("own", UNREADY),
        "reports Running, Ready, and its pods are: own (unready)",
    ),
)
test_sandbox_recycled = table(
    "sandbox-recycled",
    kept=(
        lambda: Sets().serve().sandbox("s1", GIVEN_BACK),
        "was given back, and is neither recycled nor deleted",
    ),
    with_a_volume=(lambda: Sets().serve().sandbox("s1", GIVEN_BACK, DATA), None),
)
test_pod_images = table(
    "pod-images",
    outdated=(lambda: own(NEW_IMAGE), "asks for the images ['two'], and its pod has ['one']"),
    waiting_for_an_earlier_edit=(lambda: own().pod("own", NEW_IMAGE["spec"]["template"]), None),
)
test_pod_metadata = table(
    "pod-metadata",
    absent=(lambda: own(spec(template=labelled({"team": "red"}))), "has a pod whose label team is absent"),
    another_value=(
        lambda: own(spec(template=annotated({"note": "new"}))).pod("own", annotated({"note": "old"})),
        "has a pod whose annotation note is old",
    ),
    present=(
        lambda: own(spec(template=labelled({"team": "red"}))).pod("own", labelled({"team": "red"})),
        None,
    ),
    empty_is_absent=(lambda: own(spec(template=labelled({"team": ""}))), None),
)

UNSERVED = "is without a status with 0 of 1, and holds: none"

test_claim_served = table(
    "claim-served",
    it_may_start_cold=(lambda: empty().claim(), UNSERVED),
    from_a_named_template=(lambda: empty(NAMED).put(TEMPLATES, "t", TEMPLATE).claim(), UNSERVED),
    there_is_stock=(lambda: Sets().claim("a", spec(createOnNoStock=False)), UNSERVED),
    no_such_set=(lambda: Sets().claim("a", spec(templateName="missing")), UNSERVED),
    it_has_all=(
        lambda: empty().claim("a", spec(createOnNoStock=False), phase("Claiming")).member("s3").take("s3"),
        f"is Claiming with 0 of 1, and holds: s3 {UP}",
    ),
    being_deleted=(lambda: empty().claim("a", TERMINATING), None),
    all_stock_is_locked=(
        lambda: Sets().sandbox("s1", LOCKED).sandbox("s2", LOCKED).claim("a", spec(createOnNoStock=False)),
        None,
    ),
)

IDLE = f"holds s1 {UP}, which still counts as idle"

test_claimed_marks = table(
    "claimed-marks",
    a_label=(
        lambda: Sets().claim("a", spec(labels={"team": "red"})).serve(),
        "holds a sandbox without its label team",
    ),
    an_annotation=(
        lambda: Sets().claim("a", spec(annotations={"note": "x"})).serve(),
        "holds a sandbox without its annotation note",
    ),
    present=(
        lambda: Sets().claim("a", spec(labels={"team": "red"})).take("s1", "a", labelled({"team": "red"})),
        None,
    ),
    labelled_as_idle=(lambda: Sets().serve().sandbox("s1", labelled({wire.CLAIMED: "false"})), IDLE),
    still_a_member=(lambda: (sets := Sets().serve()).sandbox("s1", sets.owner(SETS, "pool")), IDLE),
)

TOO_FEW = f"asks for 3, and its members are: s1 {UP}, s2 {UP}"
OLD_PODS = "keeps pods of an old template: s1 (ready), s2 (ready)"

test_pool_members = table(
    "pool-members",
    too_few=(lambda: pool(spec(replicas=3)), TOO_FEW),
    too_many=(lambda: pool(spec(replicas=1)), f"asks for 1, and its members are: s1 {UP}, s2 {UP}"),
    one_is_going=(lambda: Sets().sandbox("s1", TERMINATING), f"asks for 2, and its members are: s2 {UP}"),
    one_is_dead=(
        lambda: Sets().sandbox("s1", FAILED),
        f"asks for 2, and its members are: s1 (Failed), s2 {UP}",
    ),
    no_cap_excuses_it=(
        lambda: pool(spec(replicas=3)).sandbox("s1", UNREADY),
        f"asks for 3, and its members are: s1 (Running, not Ready), s2 {UP}",
    ),
    room_under_the_cap=(lambda: capped(1), TOO_FEW),
    at_the_cap=(lambda: capped(1).sandbox("s1", UNREADY), None),
    a_cap_of_nothing=(lambda: capped(0), None),
    a_cap_of_no_share=(lambda: capped("0%"), None),
    too_many_under_a_cap=(lambda: capped(0, 1), f"asks for 1, and its members are: s1 {UP}, s2 {UP}"),
    a_named_template=(lambda: pool(NAMED, spec(replicas=3)).put(TEMPLATES, "t", TEMPLATE), TOO_FEW),
    a_missing_template=(lambda: pool(NAMED, spec(replicas=3)), None),
    being_deleted=(lambda: pool(TERMINATING, spec(replicas=3)), None),
    outdated=(lambda: pool(NEW_IMAGE), OLD_PODS),
    a_budget_of_nothing=(lambda: pool(NEW_IMAGE, spec(updateStrategy={"maxUnavailable": 0})), None),
    a_budget_of_no_share=(lambda: pool(NEW_IMAGE, spec(updateStrategy={"maxUnavailable": "0%"})), None),
)


@pytest.mark.parametrize(
    ("write", "observed"),
    [
        (lambda: Sets().sandbox("s1", LOCKED), f"keeps members that no claim can take: s1 {UP}"),
        (lambda: Sets().sandbox("s1", spec(paused=True)), f"keeps members that no claim can take: s1 {UP}"),
        (lambda: pool(NAMED).put(TEMPLATES, "t", NEW_IMAGE), OLD_PODS),
    ],
)
def test_what_only_resilience_asks_of_a_set(write, observed):
    assert short(write(), "pool-members") is None
    assert short(write(), "pool-members", "resilience") == observed


WRONG_COUNT = f"reports 1 of 2 available, and has: s1 {UP}, s2 {UP}"

test_pool_status = table(
    "pool-status",
    wrong=(lambda: pool(counts(1, 2)), WRONG_COUNT),
    a_named_template=(lambda: pool(NAMED, counts(1, 2)).put(TEMPLATES, "t", TEMPLATE), WRONG_COUNT),
    a_missing_template=(lambda: pool(NAMED, counts(1, 2)), None),
    being_deleted=(lambda: pool(TERMINATING, counts(1, 2)), None),
    absent_means_none=(lambda: empty({"status": None}), None),
)


def test_every_goal_has_a_table():
    assert {"test_" + goal.name.replace("-", "_") for goal in KRUISE_AGENTS.goals} <= set(globals())


@cases(
    a_served_claim=lambda: Sets().serve(),
    before_its_time=lambda: own(spec(shutdownTime=in_seconds(60), pauseTime=in_seconds(60))),
    a_failed_sandbox=lambda: own().remove(PODS, "own").sandbox("own", phase("Failed")),
    a_paused_sandbox=lambda: paused().remove(PODS, "own").sandbox("own", PAUSED),
    paused_before_its_pod_starts=lambda: Sets().sandbox("own", TEMPLATE, spec(paused=True)).pod("own"),
    it_waits_for_a_new_image=lambda: (
        own(NEW_IMAGE).pod("own", NEW_IMAGE["spec"]["template"]).sandbox("own", UNREADY)
    ),
    a_cold_start_is_paused=lambda: empty().take("cold", "a", spec(paused=True), PAUSED),
    a_claim_waits_for_stock=lambda: empty().claim("a", spec(createOnNoStock=False)),
    a_claim_waits_for_its_pod=lambda: empty().take("cold").pod("cold"),
    a_claim_waits_out_a_dead_start=lambda: empty().take("cold").sandbox("cold", phase("Failed")),
    a_label_that_came_late=lambda: Sets().serve().claim("a", spec(labels={"team": "red"})),
    a_rollout_without_a_budget=lambda: pool(NEW_IMAGE, spec(updateStrategy=None)),
)
def test_no_goal_is_missed(write):
    assert shortfall(write()) is None


def test_a_sandbox_that_outlives_a_claim_of_the_scenario_is_no_leak():
    history = Sets().serve()
    owner, claim = (objects.uid(history.get(*each)) for each in ((SETS, "pool"), (CLAIMS, "a")))
    state = history.remove(CLAIMS, "a", by="suite").state

    def leak(*scene):
        return Leaks([SANDBOXES, PODS], [], scene, lambda _: False, KRUISE_AGENTS.bound_to).first(state)

    assert leak(owner, claim) is None
    assert leak(owner) == "leak: Sandbox s1 has no owner"
