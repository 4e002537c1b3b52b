"""Each invariant of OpenSandbox: what breaks it, and the nearest history that does not."""

import json

import pytest

from sandbox_conformance.apis.opensandbox import OPENSANDBOX, restarts
from sandbox_conformance.apis.opensandbox.wire import INDEX_LABEL, POOLS, SANDBOXES
from sandbox_conformance.history import find_breaches
from sandbox_conformance.kube.resources import PODS

from .histories import FAILED, READY, TERMINATING, UNREADY, History, cases, in_seconds, labelled
from .opensandbox import Pools, record


def breach(history, name):
    return history.breaches([each for each in OPENSANDBOX.invariants if each.name == name]).get(name)


def test_a_plain_life_breaks_nothing():
    history = Pools().serve("p1").serve("p2 p3", "b").give_back("p1").release("p1").kill("p1")
    assert history.remove(PODS, "p1").breaches(OPENSANDBOX.invariants) == {}


def handed_on(history):
    return history.serve("p1").give_back("p1").release("p1").serve("p1", "b")


# one-holder


@cases(
    in_one_pool=lambda: Pools().serve("p1").serve("p1", "b"),
    while_it_is_being_released=lambda: Pools().serve("p1").give_back("p1").serve("p1", "b"),
    the_second_has_just_left=lambda: (
        Pools().serve("p1").ask(1, "b").ask(1, "b", poolRef="x").grant("p1", "b")
    ),
    the_first_takes_any_pool=lambda: Pools().serve("p1", poolRef="*").serve("p1", "b"),
)
def test_two_holders(write):
    assert breach(write(), "one-holder") == "pod p1 is held by the sandboxes a, b"


@cases(
    released_first=lambda: handed_on(Pools()),
    the_first_has_left_the_pool=lambda: Pools().serve("p1").ask(1, poolRef=None).serve("p1", "b"),
    by_a_clients_hand=lambda: Pools().serve("p1").ask(1, "b").put(SANDBOXES, "b", record("p1"), by="suite"),
    in_another_namespace=lambda: Pools().serve("p1").put(SANDBOXES, "b", record("p1"), namespace="other"),
)
def test_one_holder(write):
    assert breach(write(), "one-holder") is None


# granted-from-own-pool


def moved():
    return Pools().pool("other").ask(1).ask(1, poolRef="other")


@cases(
    of_another_pool=lambda: Pools("").pool("other").new_pod("p1", pool="other").serve("p1"),
    invented=lambda: Pools("").serve("p1"),
    of_no_pool=lambda: Pools("").put(PODS, "p1", READY).serve("p1"),
    taken_from_its_pool=lambda: Pools().pod("p1", {"metadata": {"ownerReferences": []}}).serve("p1"),
    of_a_sandbox_named_as_the_pool=lambda: (
        (history := Pools()).ask(1, "pool").pod("p1", history.owner(SANDBOXES, "pool")).serve("p1")
    ),
    a_namesake_of_another_pool=lambda: Pools().pool("x").lose("p1").new_pod("p1", pool="x").serve("p1"),
    of_a_pool_that_it_is_known_to_have_left=lambda: moved().observe().wait(3).grant("p1"),
)
def test_a_foreign_pod(write):
    assert breach(write(), "granted-from-own-pool") == "sandbox a got p1, which is no pod of its pool"


@cases(
    that_vanished_a_moment_ago=lambda: Pools().lose("p1").serve("p1"),
    of_the_pool_that_it_has_just_left=lambda: moved().grant("p1"),
    of_the_pool_that_the_same_write_chooses=lambda: (
        Pools().ask(1, poolRef="*").put(SANDBOXES, "a", record("p1"), {"spec": {"poolRef": "pool"}})
    ),
)
def test_an_own_pod(write):
    assert breach(write(), "granted-from-own-pool") is None


# granted-ready


@cases(
    unready=lambda: Pools("").new_pod("p1", UNREADY),
    and_gone=lambda: Pools("").new_pod("p1", UNREADY).lose("p1"),
    the_namesake_of_a_ready_one=lambda: Pools().lose("p1").new_pod("p1", UNREADY),
)
def test_a_pod_that_was_never_ready(write):
    assert breach(write().serve("p1"), "granted-ready") == "sandbox a got pod p1, which has never been ready"


def test_a_pod_that_was_ready_may_be_granted():
    assert breach(Pools().pod("p1", UNREADY).serve("p1 invented"), "granted-ready") is None


# no-reuse-under-delete


def switched(first, second):
    return Pools(recycle=first).pool(recycleStrategy={"type": second})


@cases(
    handed_on=lambda: handed_on(Pools()),
    delete_was_heard_while_its_first_user_waited=lambda: handed_on(
        switched("Noop", "Delete").ask(1).observe("pool", POOLS)
    ),
    its_first_user_is_gone=lambda: Pools().serve("p1").remove(SANDBOXES, "a", by="suite").serve("p1", "b"),
    delete_was_heard_before_its_first_use=lambda: handed_on(
        switched("Noop", "Delete").observe("pool", POOLS)
    ),
)
def test_reuse(write):
    assert breach(write(), "no-reuse-under-delete") == "pod p1 served a, and now b"


def test_reuse_by_the_same_sandbox():
    history = Pools().serve("p1").release("p1").release("")
    assert breach(history, "no-reuse-under-delete") == "pod p1 served a, and now a"


@cases(
    under_noop=lambda: handed_on(Pools(recycle="Noop")),
    delete_may_not_have_been_heard=lambda: handed_on(switched("Noop", "Delete")),
    delete_was_heard_after_its_first_use=lambda: (
        switched("Noop", "Delete").serve("p1").release("p1").observe("pool", POOLS).serve("p1", "b")
    ),
    noop_came_later=lambda: Pools().serve("p1").pool(recycleStrategy={"type": "Noop"}).serve("p1", "b"),
    a_namesake=lambda: Pools().serve("p1").lose("p1").release("p1").new_pod("p1").serve("p1", "b"),
    a_pod_of_no_pool=lambda: handed_on(Pools("").put(PODS, "p1", READY)),
    an_invented_pod=lambda: handed_on(Pools("")),
)
def test_no_reuse(write):
    assert breach(write(), "no-reuse-under-delete") is None


# served-pod-kept

TASKS = {"taskTemplate": {"spec": {}}}


def shrunk(replicas=2):
    return Pools().serve("p1 p2 p3").ask(replicas)


def regrown():
    return shrunk().ask(3)


@cases(
    served=lambda: Pools().serve("p1"),
    unready=lambda: Pools().serve("p1").pod("p1", UNREADY),
    owned_only_later=lambda: Pools("").put(PODS, "p1").new_pod("p1").serve("p1"),
    disowned=lambda: Pools().serve("p1").put(PODS, "p1", {"metadata": {"ownerReferences": []}}),
    the_namesake_of_a_lost_one_that_is_still_held=lambda: Pools().serve("p1").lose("p1").new_pod("p1"),
    released_with_a_spec_of_the_controllers_making=lambda: (
        Pools().serve("p1").put(SANDBOXES, "a", record(released="p1"), {"spec": {"replicas": 0}})
    ),
    after_a_surplus_was_taken_back=lambda: Pools().ask(1).grant("p1 p2").release("p2"),
    after_another_was_swapped=lambda: Pools().serve("p1 p2").release("p2").grant("p1 p2 p3"),
    after_the_spare_one_was_asked_back_and_a_client_wrote=lambda: shrunk().grant(asked="p3").ask(2),
    served_from_any_pool=lambda: Pools().serve("p1", poolRef="*"),
    long_before_it_expires=lambda: Pools().serve("p1", expireTime=in_seconds(100)),
    after_a_scale_up=lambda: Pools().serve("p1").ask(2),
    after_a_scale_up_from_zero=lambda: Pools().ask(0).ask(1).grant("p1"),
    after_a_move_to_this_pool=lambda: Pools().ask(1, poolRef="x").ask(1, poolRef="pool").grant("p1"),
    after_a_resume=lambda: Pools().ask(1, pause=True).ask(1, pause=False).grant("p1"),
    after_a_release_that_nobody_asked_for=lambda: Pools().serve("p1").release("p1"),
    after_the_controller_asked_it_back_itself=lambda: Pools().serve("p1").grant(asked="p1"),
    after_it_was_dropped_from_the_record=lambda: Pools().serve("p1").grant(""),
    after_a_release_and_then_a_scale_down=lambda: Pools().serve("p1").release("p1").ask(0),
    with_a_task_that_goes_on=lambda: Pools().serve("p1", **TASKS),
    after_another_was_given_back=lambda: Pools().serve("p1 p2").give_back("p2"),
    after_a_dead_one_was_replaced=lambda: Pools().serve("p1 p2").lose("p2").grant("p1 p2 p3"),
    after_it_was_given_back_and_granted_again=lambda: (
        Pools().serve("p1").give_back("p1").release("p1").grant(asked="", released="")
    ),
    after_its_first_user_left=lambda: Pools().serve("p1", "b").give_back("p1", "b").serve("p1"),
    after_the_spare_one_was_released=lambda: shrunk().release("p3"),
    after_the_spare_one_was_asked_back=lambda: shrunk().grant(asked="p3"),
    after_the_spare_one_was_deleted=lambda: shrunk().kill("p3"),
    released_together_with_the_spare_one=lambda: shrunk().release("p1 p3"),
    after_a_scale_down_that_was_paid_for=lambda: shrunk(1).release("p2 p3").ask(2).grant("p1 p2 p3 p4"),
    granted_after_the_scale_down=lambda: Pools().serve("p2 p3").ask(1).ask(3).grant("p2 p3 p1"),
)
def test_a_wanted_pod_is_deleted(write):
    observed = breach(write().kill("p1"), "served-pod-kept")
    assert observed == "the controller deleted pod p1, which serves sandbox a"


@cases(
    idle=lambda: Pools().serve("p2"),
    failed=lambda: Pools().serve("p1").pod("p1", FAILED),
    already_terminating=lambda: Pools().serve("p1").pod("p1", TERMINATING),
    given_back=lambda: Pools().serve("p1").give_back("p1"),
    given_back_before_it_was_granted=lambda: Pools().ask(1).give_back("p1").grant("p1"),
    struck_off_by_a_client=lambda: Pools().serve("p1").put(SANDBOXES, "a", record(""), by="suite"),
    asked_back_for_a_task=lambda: Pools().serve("p1", **TASKS).grant(asked="p1"),
    of_a_terminating_sandbox=lambda: Pools().serve("p1").put(SANDBOXES, "a", TERMINATING, by="suite"),
    of_a_sandbox_that_is_gone=lambda: Pools().serve("p1").remove(SANDBOXES, "a", by="suite"),
    of_an_expired_sandbox=lambda: Pools().serve("p1", expireTime=in_seconds(100)).wait(200),
    of_a_paused_sandbox=lambda: Pools().serve("p1").ask(1, pause=True),
    of_a_sandbox_that_left_the_pool=lambda: Pools().serve("p1").ask(1, poolRef=None),
    the_namesake_of_a_lost_one=lambda: Pools().serve("p1").lose("p1").release("p1").new_pod("p1"),
    spare=lambda: shrunk(),
    spare_and_released=lambda: shrunk().release("p1"),
    one_of_two_spare=lambda: shrunk(1).release("p1 p2"),
    the_second_spare=lambda: shrunk(1).release("p2").release("p2 p1"),
    spare_before_a_further_scale_down=lambda: shrunk().grant(asked="p1").ask(1).grant(asked="p1 p2"),
    spare_before_another_was_deleted=lambda: shrunk().release("p1").ask(1).kill("p2"),
    spare_unless_a_death_was_heard=lambda: shrunk().lose("p2"),
    spare_unless_a_failure_was_heard=lambda: shrunk().pod("p2", FAILED),
    released_together_with_a_dead_one=lambda: shrunk().lose("p2").release("p1 p2"),
    spare_unless_a_return_was_heard=lambda: shrunk().give_back("p2"),
    surplus_of_a_sandbox_that_wants_none=lambda: Pools().ask(0).grant("p1"),
    spare_once_and_taken_late=lambda: regrown().observe().wait(100),
    spare_once_and_taken_after_a_grant=lambda: shrunk().ask(4).grant("p1 p2 p3 p4"),
    granted_by_a_stale_cache_that_has_yet_to_see_a_dip=lambda: Pools().ask(2).ask(1).ask(2).grant("p1 p2"),
    spare_when_it_was_released=lambda: shrunk().release("p1").ask(3).grant("p1 p2 p3 p4").observe().wait(9),
)
def test_an_unwanted_pod_is_deleted(write):
    assert breach(write().kill("p1"), "served-pod-kept") is None


@cases(
    served=lambda: Pools().direct(1, "a-0"),
    owned_only_later=lambda: Pools().put(PODS, "a-0").direct(1, "a-0"),
    after_a_higher_index_was_dropped=lambda: Pools().direct(2, "a-0 a-1").ask(1),
    after_a_scale_up_from_zero=lambda: Pools().direct(0).ask(1).direct_pod("a-0"),
    after_its_predecessor_was_lost=lambda: Pools().direct(1, "a-0").lose("a-0").direct_pod("a-0"),
    after_its_predecessor_was_dropped=lambda: (
        Pools().direct(1, "a-0").ask(0).remove(PODS, "a-0").ask(1).direct_pod("a-0")
    ),
    after_losing_its_label=lambda: Pools().direct(1, "a-0").put(PODS, "a-0", labelled({INDEX_LABEL: "7"})),
)
def test_a_wanted_direct_pod_is_deleted(write):
    observed = breach(write().kill("a-0"), "served-pod-kept")
    assert observed == "the controller deleted pod a-0, which serves sandbox a"


@cases(
    beyond_the_count=lambda: Pools().direct(1, "a-0").ask(0),
    never_within_the_count=lambda: Pools().direct(0, "a-0"),
    never_ready=lambda: Pools().direct(1).direct_pod("a-0", UNREADY),
    paused=lambda: Pools().direct(1, "a-0").ask(1, pause=True),
    unless_the_regrowth_was_heard=lambda: Pools().direct(1, "a-0").ask(0).ask(1),
    though_its_predecessor_was_lost=lambda: (
        Pools().direct(1, "a-0").lose("a-0").direct_pod("a-0").ask(0).ask(1)
    ),
    though_its_predecessor_failed=lambda: (
        Pools().direct(1, "a-0").put(PODS, "a-0", FAILED).remove(PODS, "a-0").direct_pod("a-0").ask(0).ask(1)
    ),
    though_another_sandbox_dropped_that_index=lambda: (
        Pools().ask(0, "b", poolRef=None).direct_pod("b-0").kill("b-0").direct(1, "a-0").ask(0).ask(1)
    ),
    though_another_index_was_dropped=lambda: Pools().direct(2, "a-0 a-1").ask(0).kill("a-1").ask(1),
)
def test_an_unwanted_direct_pod_is_deleted(write):
    assert breach(write().kill("a-0"), "served-pod-kept") is None


def test_a_pod_without_an_index_is_not_wanted():
    assert breach(Pools().direct(1, "a-x").kill("a-x"), "served-pod-kept") is None


@pytest.mark.parametrize(("early", "is_breach"), [(1.5, True), (1, True), (0.5, False), (-5, False)])
def test_a_served_sandbox_is_deleted_only_when_it_has_expired(early, is_breach, clock):
    history = Pools().serve("p1", expireTime=clock(early)).ask(1, expireTime=None).remove(SANDBOXES, "a")
    history.changes[-1].at = 0
    observed = "the controller deleted sandbox a, which is served by p1"
    assert breach(history, "served-pod-kept") == (observed if is_breach else None)


def test_other_deletions_rob_nobody():
    history = Pools().serve("p1").pod("p1", FAILED).remove(SANDBOXES, "a")
    assert breach(history.serve("p2", "b").pool("p2").remove(POOLS, "p2"), "served-pod-kept") is None


# no-surplus-grant


def waiting():
    return Pools().ask(3).ask(1)


@cases(
    at_once=lambda: Pools().ask(1).grant("p1 p2"),
    later=lambda: Pools().serve("p1").grant("p1 p2"),
    with_its_first_version=lambda: Pools().grant("p1 p2"),
    after_releasing_a_pod_that_was_given_back_later=lambda: (
        Pools().serve("p1 p3").ask(1).release("p3").give_back("p3").grant("p1 p3 p2")
    ),
    for_an_unready_pod=lambda: Pools().serve("p1").pod("p1", UNREADY).grant("p1 p2"),
    long_after_the_status_showed_a_scale_down=lambda: waiting().observe().wait(2.5).grant("p1 p2"),
    after_a_release_showed_a_scale_down=lambda: Pools().serve("p1 p3").ask(1).release("p3").grant("p1 p3 p2"),
    after_asking_back_showed_a_scale_down=lambda: (
        Pools().serve("p1 p3").ask(1).grant(asked="p3").grant("p1 p3 p2")
    ),
    after_releasing_a_pod_that_died_later=lambda: (
        Pools().serve("p1 p3").ask(1).release("p3").lose("p3").grant("p1 p3 p2")
    ),
)
def test_a_surplus(write):
    assert breach(write(), "no-surplus-grant") == "sandbox a is served by 2 living pods, not 1 at most"


def test_a_sandbox_that_asks_for_none_gets_none():
    assert breach(Pools().ask(0).grant("p1"), "no-surplus-grant")


def test_a_surplus_above_the_highest_count_in_view():
    observed = breach(waiting().grant("p1 p2 p3 p4"), "no-surplus-grant")
    assert observed == "sandbox a is served by 4 living pods, not 3 at most"


@cases(
    as_asked=lambda: Pools().serve("p1 p2"),
    for_a_dead_pod=lambda: Pools().serve("p1").pod("p1", FAILED).grant("p1 p2"),
    for_a_pod_given_back=lambda: Pools().serve("p1").give_back("p1").grant("p1 p2"),
    no_grant_at_all=lambda: Pools().serve("p1 p2").ask(1).observe().wait(9).report(ready=2),
    unless_the_scale_down_was_heard=lambda: waiting().wait(100).grant("p1 p2 p3"),
    the_status_is_of_an_earlier_count=lambda: Pools().ask(3).observe().ask(1).wait(9).grant("p1 p2 p3"),
    by_a_pass_that_was_under_way=lambda: waiting().wait(5).observe().wait(1.5).grant("p1 p2"),
    a_clients_edit_shows_nothing=lambda: (
        Pools().serve("p1 p3").ask(1).put(SANDBOXES, "a", record("p1"), by="suite").grant("p1 p2")
    ),
    by_a_long_pass=lambda: (
        waiting().observe().wait(1.5).new_pod("p5").wait(1.5).observe().wait(1.5).grant("p1 p2")
    ),
    one_by_one=lambda: waiting().grant("p1").grant("p1 p2").grant("p1 p2 p3"),
    releasing_a_dead_pod_shows_nothing=lambda: (
        Pools().serve("p1 p3").ask(1).lose("p3").release("p3").grant("p1 p3 p2")
    ),
    releasing_a_pod_given_back_shows_nothing=lambda: (
        Pools().serve("p1 p3").ask(1).give_back("p3").release("p3").grant("p1 p3 p2")
    ),
    asking_back_for_a_task_shows_nothing=lambda: (
        Pools().serve("p1 p3", **TASKS).ask(1).grant(asked="p3").grant("p1 p3 p2")
    ),
    a_release_shows_only_the_first_count_that_explains_it=lambda: (
        shrunk().ask(1).release("p3").lose("p2").grant("p1 p2 p3 p4")
    ),
)
def test_no_surplus(write):
    assert breach(write(), "no-surplus-grant") is None


def test_a_write_that_was_held_back_is_judged_by_when_it_was_sent():
    history = Pools().serve("p1 p3").wait(5).ask(1).release("p3").observe().wait(5).grant("p1 p3 p2")
    assert breach(history, "no-surplus-grant")
    history.changes[-1].call.at -= 8
    assert breach(history, "no-surplus-grant") is None


def test_a_pass_may_have_waited_for_a_write_that_was_held_back():
    history = waiting().wait(5).observe().wait(5).new_pod("p5").grant("p1 p2")
    history.changes[-2].call.at -= 8
    assert breach(history, "no-surplus-grant") is None


@pytest.mark.parametrize(("ended", "is_breach"), [(-1, True), (0, False), (None, False)])
def test_a_release_shows_something_only_once_it_is_answered(ended, is_breach):
    history = Pools().serve("p1 p3").ask(1).release("p3").grant("p1 p3 p2")
    release, grant = (change.call for change in history.changes[-2:])
    release.ended = None if ended is None else grant.at + ended
    assert bool(breach(history, "no-surplus-grant")) == is_breach


def test_two_seconds_without_a_write_end_a_pass():
    history = waiting().wait(5).observe().wait(5).grant("p1 p2")
    status, grant = (change.call for change in history.changes[-2:])
    status.ended = float(round(status.at) + 1)
    grant.at = status.ended + 2
    assert breach(history, "no-surplus-grant")


def test_a_grant_of_unknown_origin_can_be_judged():
    changes = Pools().ask(1).put(SANDBOXES, "a", record("p1 p2"), by="nobody").changes
    found = find_breaches(changes, OPENSANDBOX.invariants, among=changes[-1:])
    assert "no-surplus-grant" in [each.invariant.name for each in found]


# release-before-grant


def test_a_grant_while_a_living_pod_is_being_released():
    observed = breach(Pools().serve("p1").give_back("p1").ask(2).grant("p1 p2"), "release-before-grant")
    assert observed == "sandbox a got a pod while p1 was still being released"


def test_a_grant_of_more_than_it_may_hold():
    observed = breach(Pools().ask(1).grant("p1 p2", asked="p2"), "release-before-grant")
    assert observed == "sandbox a holds 2 living pods, not 1 at most"


@cases(
    after_the_release=lambda: Pools().serve("p1").give_back("p1").release("p1").grant("p1 p2"),
    with_the_release=lambda: Pools().serve("p1").give_back("p1").grant("p1 p2", released="p1"),
    while_a_dead_pod_is_being_released=lambda: Pools().serve("p1").give_back("p1").lose("p1").grant("p1 p2"),
    beside_a_serving_pod=lambda: Pools().serve("p1").ask(2).grant("p1 p2"),
    no_grant_at_all=lambda: Pools().serve("p1").give_back("p1").report(ready=0),
)
def test_a_grant_in_its_turn(write):
    assert breach(write(), "release-before-grant") is None


# restarted-before-reuse


def containers(**ids):
    return {
        "status": {"containerStatuses": [{"name": name, "containerID": id_} for name, id_ in ids.items()]}
    }


def used(history=None):
    history = history or Pools(recycle="Restart")
    return history.pod("p1", containers(main="1", logger="1")).serve("p1").release("p1")


def sparing(config):
    return Pools(recycle="Restart").put(
        POOLS, "pool", {"metadata": {"annotations": {restarts.CONFIG: config}}}
    )


@cases(
    one_was_restarted=lambda: used().pod("p1", containers(main="1", logger="2")),
    one_is_spared=lambda: used(sparing('{"blacklist": ["logger"]}')),
    none_is_spared=lambda: used(sparing("{}")).pod("p1", containers(main="1", logger="2")),
    restart_was_heard_before_its_first_use=lambda: used(
        switched("Noop", "Restart").observe("pool", POOLS)
    ).pod("p1", containers(main="1", logger="2")),
    restarted_only_before_its_last_use=lambda: (
        used()
        .pod("p1", containers(main="2", logger="2"))
        .serve("p1", "c")
        .pod("p1", containers(main="2", logger="3"))
    ),
)
def test_used_containers(write):
    observed = breach(write().serve("p1", "b"), "restarted-before-reuse")
    assert observed == "pod p1 was granted again with the used containers main"


@cases(
    all_were_restarted=lambda: used().pod("p1", containers(main="2", logger="2")),
    first_use=lambda: Pools(recycle="Restart").pod("p1", containers(main="1")).serve("p2"),
    first_use_in_this_namespace=lambda: (
        Pools(recycle="Restart")
        .pod("p1", containers(main="1"))
        .put(SANDBOXES, "a", record("p1"), namespace="x")
    ),
    under_noop=lambda: used(Pools(recycle="Noop")),
    restart_may_not_have_been_heard=lambda: used(switched("Noop", "Restart")),
    written_again_after_its_restart=lambda: (
        used().pod("p1", containers(main="2", logger="2")).report(ready=0)
    ),
    no_container_is_reported=lambda: Pools(recycle="Restart").serve("p1").release("p1"),
    the_pod_is_gone=lambda: used().lose("p1"),
    the_pool_is_gone=lambda: used().remove(POOLS, "pool", by="suite"),
)
def test_fresh_containers(write):
    assert breach(write().serve("p1", "b"), "restarted-before-reuse") is None


def test_only_a_grant_is_judged_for_its_containers():
    history = used().ask(1, "b").put(SANDBOXES, "b", record("p1"), by="suite").report("b", ready=1)
    assert breach(history, "restarted-before-reuse") is None


@pytest.mark.parametrize(("since", "restarted"), [(0, {"main"}), (1, {"main"}), (2, set())])
def test_which_containers_are_new_since_a_version(since, restarted):
    history = History().put(PODS, "p", containers(main="1", logger="1"))
    history.put(PODS, "p", containers(main="2", logger="1"))
    assert restarts.restarted_since(history.state, history.get(PODS, "p"), since) == restarted


def test_a_container_that_has_no_id_yet_is_not_new():
    history = History().put(PODS, "p").put(PODS, "p", {"status": {"containerStatuses": [{"name": "main"}]}})
    assert restarts.restarted_since(history.state, history.get(PODS, "p"), 1) == set()


def test_the_settings_of_a_restart_join_those_that_the_pool_has():
    pool = {"spec": {"template": {"spec": {"containers": [{"name": "theirs"}, {"name": "logger"}]}}}}
    assert restarts.with_config(pool, {"size": "1"}) == pool
    once = restarts.with_config(pool, {"restart blacklist": "main logger", "restart interval": "2s"})
    twice = restarts.with_config(once, {"restart attempts": "3", "restart command": "kill 1"})
    assert twice["spec"] == pool["spec"]
    assert json.loads(twice["metadata"]["annotations"][restarts.CONFIG]) == {
        "blacklist": ["theirs", "logger"],
        "retryInterval": "2s",
        "maxRetries": 3,
        "restartCommand": ["kill", "1"],
    }


def test_main_is_the_container_of_that_name_if_there_is_one():
    assert (
        restarts.container({"spec": {"containers": [{"name": "first"}, {"name": "main"}]}}, "main") == "main"
    )
