"""Each goal of OpenSandbox: what falls short of it, and what it excuses."""

import json
import re
from functools import partial

import pytest

from sandbox_conformance.apis.opensandbox import OPENSANDBOX, manifests
from sandbox_conformance.apis.opensandbox.wire import ENDPOINTS, EVICT_LABEL, NAME_LABEL, POOLS, SANDBOXES
from sandbox_conformance.kube.resources import PODS

from .histories import FAILED, READY, TERMINATING, UNREADY, cases, labelled, observed_by_goal
from .opensandbox import Pools, running

short = partial(observed_by_goal, OPENSANDBOX)


# sandbox-deleted


def test_a_deleted_sandbox_goes():
    history = Pools().ask(1)
    assert short(history, "sandbox-deleted") is None
    history.put(SANDBOXES, "a", TERMINATING, {"metadata": {"finalizers": ["f"]}})
    assert short(history, "sandbox-deleted") == "is still terminating, with the finalizers f"


@pytest.mark.parametrize(("due", "observed"), [(-1, "has expired, and is still there"), (0, None)])
def test_an_expired_sandbox_goes(due, observed, clock):
    assert short(Pools().ask(1, expireTime=clock(due)), "sandbox-deleted") == observed


# direct-pods


def container(**status):
    return {"status": {"containerStatuses": [status]}}


def failed(*pod_patches):
    """A direct sandbox that lacks a pod, and says that it has failed."""
    return Pools().direct(2, "a-0").pod("a-0", *pod_patches).pod("a-0", READY).report(phase="Failed")


@cases(
    missing=lambda: Pools().direct(2, "a-0"),
    with_a_pod_in_trouble=lambda: failed(FAILED).report(phase="Pending"),
    failed_for_no_cause=lambda: failed(container(restartCount=0)),
    failed_while_starting=lambda: failed(container(state={"waiting": {"reason": "ContainerCreating"}})),
    failed_for_anothers_pod=lambda: failed().pod("p1", FAILED),
)
def test_a_missing_index(write):
    assert short(write(), "direct-pods") == "asks for 2, and has a-0 (ready)"


@cases(
    whole=lambda: Pools().direct(2, "a-0 a-1"),
    pooled=lambda: Pools().ask(2, template=running("v1")),
    paused=lambda: Pools().direct(2).ask(2, pause=True),
    a_pod_failed=lambda: failed(FAILED),
    a_pod_restarted=lambda: failed(container(restartCount=1)),
    a_pod_is_stuck=lambda: failed(container(state={"waiting": {"reason": "ErrImagePull"}})),
    a_pod_was_lost=lambda: failed().lose("a-0"),
    a_resume_failed=lambda: failed().ask(2, pause=False),
)
def test_no_index_is_owed(write):
    assert short(write(), "direct-pods") is None


def test_under_resilience_a_failure_is_not_final():
    assert short(failed(FAILED), "direct-pods", "resilience")


def test_a_surplus_index_matters_only_to_scale_down():
    history = Pools().direct(1, "a-0 a-1")
    assert short(history, "direct-pods") is None
    assert short(history, "direct-pods", "scale-down") == "asks for 1, and has a-0 (ready), a-1 (ready)"
    assert short(history.ask(2), "direct-pods", "scale-down") is None


# pods-released


def test_a_pod_that_is_given_back_is_released_while_the_pool_exists():
    history = Pools().serve("p1 p2 p3").give_back("p1 p2").release("p2")
    assert short(history, "pods-released") == short(history, "pods-released", "rebind") == "still holds p1"
    assert short(history.remove(POOLS, "pool"), "pods-released") is None


def test_a_dead_pod_is_released_under_rebind():
    history = Pools().serve("p1 p2").pod("p1", FAILED)
    assert short(history, "pods-released") is None
    assert short(history, "pods-released", "rebind") == "still holds p1"


# sandbox-served


@cases(
    an_idle_pod_is_ready=lambda: Pools("p1 p2").capacity(poolMax=2).new_pod("p3", UNREADY),
    the_pool_can_grow=lambda: Pools("p1").capacity(poolMax=2),
)
def test_a_pool_gives_what_it_can(write):
    observed = short(write().serve("p1").ask(2), "sandbox-served")
    assert observed == "asks for 2 and has p1 (ready), though its pool could give more"


@cases(
    served=lambda: Pools().serve("p1"),
    no_pool=lambda: Pools().ask(1, poolRef="other"),
    the_pool_is_full=lambda: Pools("p1").capacity(poolMax=1).serve("p1").ask(2),
    a_pod_is_starting=lambda: Pools("").new_pod("p1", UNREADY).ask(1),
    a_slot_was_given_back=lambda: Pools().serve("p1").give_back("p1").release("p1"),
)
def test_nothing_more_is_owed(write):
    assert short(write(), "sandbox-served", "rebind", "scale-down") is None


@pytest.mark.parametrize(
    ("feature", "write"),
    [
        ("rebind", lambda: Pools().serve("p1").lose("p1")),
        ("rebind", lambda: Pools().serve("p1").lose("p1").release("p1")),
        ("scale-down", lambda: Pools().serve("p1 p2").ask(1).release("p2").ask(2)),
        ("scale-down", lambda: Pools().serve("p1 p2").ask(1)),
    ],
)
def test_what_only_one_feature_owes(feature, write):
    owed = [each for each in ("core", "rebind", "scale-down") if short(write(), "sandbox-served", each)]
    assert owed == [feature]


def test_a_scale_down_is_finished():
    observed = short(Pools().serve("p1 p2").ask(1), "sandbox-served", "scale-down")
    assert observed == "asks for 1, and is still served by 2"


# idle-pods-fit

FLAWS = {
    "has been used": lambda: Pools().serve("p1").release("p1"),
    "is marked for eviction": lambda: Pools().pod("p1", labelled({EVICT_LABEL: ""})),
    "has finished": lambda: Pools().pod("p1", FAILED),
    "is of an old template": lambda: Pools().pod("p1", running("v0")),
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_an_unfit_idle_pod_goes(flaw):
    assert short(FLAWS[flaw](), "idle-pods-fit", "resilience") == f"keeps the idle pod p1, which {flaw}"
    assert short(FLAWS[flaw]().kill("p1"), "idle-pods-fit", "resilience") is None
    assert short(FLAWS[flaw]().serve("p1", "b"), "idle-pods-fit", "resilience") is None


@cases(
    used_under_noop=lambda: Pools(recycle="Noop").serve("p1").release("p1"),
    finished_under_core=FLAWS["has finished"],
    old_while_another_starts=lambda: FLAWS["is of an old template"]().pod("p2", UNREADY),
)
def test_an_idle_pod_may_stay(write):
    assert short(write(), "idle-pods-fit") is None


# pool-size


def two_idle(**limits):
    return Pools("p1 p2 p3").serve("p1").capacity(**limits)


@pytest.mark.parametrize(
    ("limits", "is_short"),
    [
        ({"bufferMin": 3}, True),
        ({"bufferMin": 2}, False),
        ({"bufferMin": 3, "poolMax": 3}, False),
        ({"poolMin": 4}, True),
        ({"poolMin": 3}, False),
        ({"bufferMax": 1}, True),
        ({"bufferMax": 2}, False),
        ({"bufferMax": 1, "poolMin": 3}, False),
        ({"poolMax": 2}, False),
    ],
    ids=str,
)
def test_a_pools_limits(limits, is_short):
    observed = short(two_idle(**limits), "pool-size")
    assert observed.startswith("has 3 pods, 2 of them idle, for {") if is_short else observed is None


def test_a_pool_may_wait_for_a_pod_to_start():
    assert short(two_idle(bufferMin=3).pod("p2", UNREADY), "pool-size") is None


def test_a_pool_may_go_on_counting_a_lost_pod_of_its_own():
    assert short(two_idle(bufferMax=1).lose("p1"), "pool-size") is None
    assert short(two_idle(bufferMax=1).serve("gone", "b", poolRef="other"), "pool-size")


def test_under_resilience_no_pod_idles_above_the_maximum():
    assert short(Pools("p1 p2").serve("p1").capacity(poolMax=1), "pool-size", "resilience")
    assert short(Pools("p1 p2").serve("p1").capacity(poolMax=2), "pool-size", "resilience") is None
    assert short(Pools("p1 p2").serve("p1 p2").capacity(poolMax=1), "pool-size", "resilience") is None


# identity-labels


def opted_in():
    return Pools().put(POOLS, "pool", manifests.LABEL_OPT_IN)


def label(history, pod, value):
    return history.put(PODS, pod, labelled({NAME_LABEL: value}))


MISLABELLED = {
    "held by a and labelled None": lambda: opted_in().serve("p1"),
    "held by a and labelled 'b'": lambda: label(opted_in().serve("p1"), "p1", "b"),
    "held by nobody and labelled 'a'": lambda: label(Pools(), "p1", "a"),
    "held by b and labelled None": lambda: label(label(Pools(), "p2", "a"), "p2", None).serve("p1", "b"),
}


@pytest.mark.parametrize("observed", MISLABELLED)
def test_a_wrong_label(observed):
    assert (
        short(MISLABELLED[observed](), "identity-labels", "identity-label") == f"has the pod p1, {observed}"
    )
    assert short(MISLABELLED[observed](), "identity-labels") is None


@cases(
    labelled=lambda: label(opted_in().serve("p1"), "p1", "a"),
    dead=lambda: opted_in().serve("p1").pod("p1", FAILED),
    not_opted_in=lambda: Pools().serve("p1"),
)
def test_a_right_label(write):
    assert short(write(), "identity-labels", "identity-label") is None


# sandbox-status


def endpoints(*addresses):
    return {"metadata": {"annotations": {ENDPOINTS: json.dumps(addresses)}}}


def reported(**status):
    history = Pools().pod("p1", {"status": {"podIP": "ip"}}).serve("p1").put(SANDBOXES, "a", endpoints("ip"))
    return history.report(**{"ready": 1, "replicas": 1, "phase": "Succeed", **status})


UNTRUE = {
    "has p1 (ready), but ready 0": lambda: reported(ready=0),
    "has p1 (ready), but replicas 2": lambda: reported(replicas=2),
    "has p1 (ready), but phase Failed": lambda: reported(phase="Failed"),
    "has none, but ready 1": lambda: Pools().ask(1).report(ready=1),
    "has a-0 (unready), but ready 1": lambda: Pools().direct(1, "a-0").pod("a-0", UNREADY).report(ready=1),
    "has p5 (unready), but ready 1": lambda: Pools().new_pod("p5", UNREADY).serve("p5").report(ready=1),
    "is ready, but its endpoints are [], and its pods have ['ip']": lambda: reported().put(
        SANDBOXES, "a", endpoints()
    ),
}


@pytest.mark.parametrize("observed", UNTRUE)
def test_an_untrue_status(observed):
    assert short(UNTRUE[observed](), "sandbox-status") == observed


@cases(
    ready=reported,
    waiting=lambda: Pools().ask(1).report(phase="Pending"),
    starting=lambda: Pools().direct(2, "a-0").direct_pod("a-1", UNREADY).report(ready=1, phase="Pending"),
)
def test_a_true_status(write):
    assert short(write(), "sandbox-status", "resilience") is None


@cases(
    turned_unready=lambda: reported().pod("p1", UNREADY),
    came_back=lambda: reported(ready=0).pod("p1", UNREADY).pod("p1", READY),
    lost=lambda: reported().lose("p1"),
    failed_for_a_restart=lambda: reported(phase="Failed").pod("p1", container(restartCount=1)),
)
def test_only_resilience_follows_a_pooled_pod(write):
    assert short(write(), "sandbox-status") is None
    assert short(write(), "sandbox-status", "resilience")


# pool-status


def counted(**status):
    history = Pools().serve("p1").pod("p2", UNREADY)
    return history.report("pool", POOLS, **{"total": 4, "allocated": 1, "available": 2, **status})


@pytest.mark.parametrize("count", ["total", "allocated", "available"])
def test_an_untrue_count(count):
    observed = short(counted(**{count: 9}), "pool-status")
    assert observed == f"has {{'total': 4, 'allocated': 1, 'available': 2}}, but {count} 9"


@cases(
    true=counted,
    with_a_lost_pod=lambda: counted().lose("p1"),
    with_a_dead_idle_pod=lambda: counted().pod("p3", FAILED),
)
def test_counts_that_pass(write):
    assert short(write(), "pool-status") is None


# direct-images


def built(image, name="a-0", history=None):
    history = history or Pools().direct(2)
    return history.put(PODS, name, history.owner(SANDBOXES, "a"), running(image))


def edited():
    return Pools().direct(2).observe().ask(2, template=running("v2"))


def sharded(*patches):
    return Pools().direct(2).ask(2, shardPatches=list(patches)).observe()


@cases(
    never_asked=lambda: built("v1", history=edited().ask(2, template=running("v2")).observe()),
    edited_twice=lambda: built(
        "v1", history=edited().ask(2, template=running("v3")).observe().ask(2, template=running("v2"))
    ),
    a_shard=lambda: built("v1", history=sharded(running("v2"))),
    a_later_shard=lambda: built("v1", "a-1", sharded({}, running("v2"), running("v1"))).pod("a-1", READY),
    asked_only_later=lambda: built("v1", history=edited().observe()).ask(2, template=running("v2")),
    changed_in_place=lambda: built("v1", history=edited().observe()).pod("a-0", running("v2")),
)
def test_a_pod_of_the_wrong_image(write):
    observed = short(write(), "direct-images")
    assert re.fullmatch(
        "has the pod a-. with the images {'main': 'v1'}, and asked for {'main': 'v2'}", observed
    )


@cases(
    as_asked=lambda: built("v1"),
    edited_since=lambda: built("v1").ask(2, template=running("v2")).observe(),
    not_yet_heard=lambda: built("v1", history=edited()),
    just_heard=lambda: built("v2", history=edited()),
    anothers_shard=lambda: built("v1", "a-1", sharded(running("v2"))),
    a_shard_without_an_image=lambda: built(
        "v1", history=sharded({"spec": {"containers": [{"name": "main"}]}})
    ),
    malformed=lambda: built("v1", history=sharded().ask(2, shardPatches="text", template="text").observe()),
    older_than_its_sandbox=lambda: built("v0", history=Pools("a-0").direct(1)),
    resumed=lambda: built("saved", history=Pools().direct(1).ask(1, pause=True).ask(1, pause=False)),
)
def test_a_pod_of_a_right_image(write):
    assert short(write(), "direct-images") is None


# What a missing template or a pause excuses


def test_nothing_is_built_without_a_template():
    assert short(Pools().direct(2).ask(2, template=None), "direct-pods") is None
    history = Pools("p1 p2").serve("p1 p2").ask(3).capacity(poolMin=5)
    for goal in ("sandbox-served", "pool-size", "pool-status"):
        assert short(history, goal)
    history.pool(template=None)
    for goal in ("sandbox-served", "pool-size", "pool-status"):
        assert short(history, goal) is None
    assert short(history.new_pod("p3"), "idle-pods-fit") is None


@pytest.mark.parametrize(
    ("asked", "phase", "is_excused"),
    [
        ([True], "Pending", True),
        ([True, None], "Pausing", True),
        ([True, None], "Pending", False),
        ([False], "Pausing", False),
    ],
)
def test_a_pause_that_is_under_way(asked, phase, is_excused):
    history = Pools().direct(2, "a-0").report(phase=phase)
    for pause in asked:
        history.ask(2, pause=pause)
    for goal in ("direct-pods", "sandbox-status"):
        assert (short(history, goal) is None) == is_excused


@pytest.mark.parametrize("goal", ["sandbox-served", "sandbox-status"])
def test_a_pool_and_a_template_exclude_each_other(goal):
    assert short(Pools().serve("p1").ask(2), goal)
    assert short(Pools().serve("p1").ask(2, template=running("v1")), goal) is None
    assert short(Pools().serve("p1", poolRef="*", template=running("v1")).ask(2, poolRef="pool"), goal)
    assert short(Pools().direct(1, "a-0").ask(1, template=None), goal) is None
