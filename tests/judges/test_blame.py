"""Who is held to have made a change. Each request goes through the gateway's own reading of its reply."""

import json

import pytest

from sandbox_conformance.apis.opensandbox.wire import POOLS, SANDBOXES
from sandbox_conformance.gateway import Call
from sandbox_conformance.history import Invariant, assign_blame, find_doubts, find_suspects
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import CONFIG_MAPS, LEASES, PODS, Target
from sandbox_conformance.kube.transport import Request, Response

from .histories import NAMESPACE, READY, TERMINATING, History

SUCCESS = {"kind": "Status", "metadata": {}, "status": "Success"}


def finalizers(*names):
    return {"metadata": {"finalizers": list(names)}}


def owners(*uids):
    return {"metadata": {"ownerReferences": [{"uid": uid} for uid in uids]}}


class Log(History):
    """A history that does not know its writers, and a request log. Version N is seen at second N."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def _record(self, *arguments):
        super()._record(*arguments)
        self.changes[-1].call, self.changes[-1].at = None, len(self.changes)
        return self

    def version(self, number):
        return self.changes[number - 1].obj

    def send(self, at, verb, path, reply, status=200, kind=PODS, body="", fault="", namespace=NAMESPACE):
        """`path` is the name and the subresource. `reply` may be the number of a version."""
        target = Target(kind.group, kind.version, kind.plural, namespace, *path.split("/"))
        call = Call.begin(at, verb, target, Request(verb.upper(), f"/{path}", {}, body.encode()))
        call.ended, call.fault = at + 0.25, fault
        if isinstance(reply, int):
            reply = self.version(reply)
            reply = {**reply, "metadata": {**reply["metadata"]}}
        if status:
            call.note_reply(Response(status, json.dumps(reply).encode()))
        self.calls.append(call)
        return self

    def blamed(self, own=()):
        """For each version that is the controller's, the index of its request."""
        assign_blame(self.changes, self.calls, own)
        return {each.version: self.calls.index(each.call) for each in self.changes if each.call}

    def suspected(self, own=()):
        self.blamed(own)
        suspects = find_suspects(self.changes, self.calls, own)
        return {change.version: self.calls.index(call) for change, call in suspects.items()}


def changed():
    return Log().put(PODS, "p").put(PODS, "p", READY)


def removed():
    return Log().put(PODS, "p").remove(PODS, "p")


def stopping():
    return Log().put(PODS, "p").put(PODS, "p", TERMINATING).remove(PODS, "p")


def numbered(obj, version):
    return {**obj, "metadata": {**obj["metadata"], "resourceVersion": str(version)}}


def test_a_version_goes_to_the_write_whose_reply_carries_it():
    assert changed().send(0.5, "create", "", 1).send(2, "patch", "p/status", 2).blamed() == {1: 0, 2: 1}


def test_a_lost_reply_or_a_kill_in_mid_write_changes_nothing_since_the_gateway_read_the_reply():
    assert changed().send(1.5, "update", "p", 2, fault="the reply is lost").blamed() == {2: 0}


def test_a_table_names_no_uid_and_still_counts():
    table = {"kind": "Table", "metadata": {"resourceVersion": "2"}}
    assert changed().send(1.5, "patch", "p", table).blamed() == {2: 0}


def test_a_write_that_changed_nothing_is_not_blamed():
    assert changed().send(2.5, "patch", "p", 2).blamed() == {}


def test_not_even_if_the_watch_of_that_kind_lags():
    log = changed().put(POOLS, "pool").send(3.5, "patch", "p", 2)
    log.changes[1].at = 9
    assert log.blamed() == {}


def test_the_suites_own_write_is_never_blamed():
    assert changed().send(0.5, "create", "", 1).send(1.5, "patch", "p", 2).blamed(own={1}) == {2: 1}


@pytest.mark.parametrize(
    "request_",
    [
        {"verb": "get"},
        {"status": 409},
        {"path": "q"},
        {"path": "p/exec", "verb": "create"},
        {"path": "", "verb": "create"},
        {"kind": POOLS},
        {"namespace": "other"},
        {"verb": "delete"},
        {"path": "", "verb": "deletecollection"},
    ],
    ids=str,
)
def test_a_request_that_cannot_have_made_the_version(request_):
    assert changed().send(**{"at": 1.5, "verb": "patch", "path": "p", "reply": 2, **request_}).blamed() == {}


def test_a_request_for_no_resource_is_passed_over():
    log = changed()
    log.calls.append(Call(1.5, "patch", "/version", None, "", status=200, version=2))
    assert log.suspected() == log.blamed() == {}


DELETIONS = {
    "the object as it was": ("delete", "p", 1),
    "a status with the uid": ("delete", "p", {**SUCCESS, "details": {"uid": "uid-1"}}),
    "a bare status": ("delete", "p", SUCCESS),
    "an eviction": ("create", "p/eviction", SUCCESS),
    "a list": ("deletecollection", "", {"items": [{"metadata": {"uid": "uid-1"}}]}),
    "a table": ("deletecollection", "", {"rows": [{"cells": ["p", "Running"]}]}),
}


@pytest.mark.parametrize("reply", DELETIONS)
@pytest.mark.parametrize("history", [removed, stopping])
def test_the_start_of_a_deletion_is_blamed_however_late_it_is_seen(history, reply):
    assert history().send(-100, *DELETIONS[reply]).blamed() == {2: 0}


@pytest.mark.parametrize("reply", DELETIONS)
def test_a_deletion_that_came_second_is_not(reply):
    assert stopping().send(2.5, *DELETIONS[reply]).blamed() == {}


def test_a_deletion_without_grace_makes_two_versions():
    log = stopping()
    assert log.send(1.5, "delete", "p", numbered(log.version(2), 3)).blamed() == {2: 0, 3: 0}


def test_a_second_deletion_may_shorten_the_grace():
    log = Log().put(PODS, "p", TERMINATING).put(PODS, "p", {"metadata": {"deletionGracePeriodSeconds": 1}})
    assert log.send(1.5, "delete", "p", 2).blamed() == {2: 0}


def test_a_collections_deletion_answers_only_for_what_it_lists():
    log = Log().put(PODS, "p").put(PODS, "q").remove(PODS, "p").remove(PODS, "q")
    assert log.send(2.5, *DELETIONS["a list"]).send(2.5, "deletecollection", "", {}).blamed() == {3: 0}
    assert log.suspected() == {}


def test_a_patch_that_returns_anothers_deletion_did_not_make_it():
    assert stopping().send(1.5, "patch", "p", 2).blamed() == {}


def test_a_dry_run_deletes_nothing():
    log = removed().send(1.5, "delete", "p", 1, body=json.dumps({"pad": "x" * 2000, "dryRun": ["All"]}))
    assert (log.blamed(), log.suspected()) == ({}, {})


def test_a_patch_that_merely_holds_those_words_is_no_dry_run():
    assert changed().send(1.5, "patch", "p", 2, body='{"dryRun": ["All"]}').blamed() == {2: 0}


@pytest.mark.parametrize(("made_at", "blamed"), [(2.5, {2: 0, 3: 1}), (1.75, {2: 0, 3: 1, 4: 0})])
def test_an_eviction_does_not_answer_for_a_later_namesake(made_at, blamed):
    log = removed().put(PODS, "p").remove(PODS, "p")
    assert log.send(1.5, *DELETIONS["an eviction"]).send(made_at, "create", "", 3).blamed() == blamed


def test_dropping_the_last_finalizer_removes_the_object():
    log = Log().put(PODS, "p", finalizers("f")).put(PODS, "p", TERMINATING).put(PODS, "p", READY)
    reply = {"metadata": {**log.version(3)["metadata"], "finalizers": []}}
    assert log.remove(PODS, "p").send(1.5, "patch", "p", reply).blamed() == {4: 0}


def test_a_patch_of_a_stopping_pod_does_not_remove_it():
    log = Log().put(PODS, "p", TERMINATING).put(PODS, "p", READY).remove(PODS, "p")
    assert log.send(1.5, "patch", "p", 2).blamed() == {2: 0}


def family(*pool_patches):
    """A pool, its sandbox, and that one's pod."""
    return (
        Log()
        .put(POOLS, "pool", *pool_patches)
        .put(SANDBOXES, "s", owners("uid-1"))
        .put(PODS, "p", owners("uid-2"))
    )


def collected():
    return family().remove(POOLS, "pool").remove(SANDBOXES, "s").remove(PODS, "p")


def test_whoever_deletes_an_owner_deletes_what_the_collector_takes():
    assert collected().send(3.5, "delete", "pool", 1, kind=POOLS).blamed() == {4: 0, 5: 0, 6: 0}
    assert collected().send(0.5, "create", "", 1, kind=POOLS).send(2.5, "create", "", 3).blamed() == {
        1: 0,
        3: 1,
    }


def test_the_controllers_own_deletion_of_a_dependent_stays_its_own():
    assert collected().send(4.5, "delete", "s", 2, kind=SANDBOXES).blamed(own={4}) == {5: 0, 6: 0}


@pytest.mark.parametrize(("finalizer", "blamed"), [("foregroundDeletion", {4: 0, 5: 0}), ("other", {4: 0})])
def test_the_collector_acts_before_the_owner_is_gone_only_in_the_foreground(finalizer, blamed):
    log = family().put(POOLS, "pool", TERMINATING, finalizers(finalizer)).put(SANDBOXES, "s", TERMINATING)
    assert log.send(3.5, "delete", "pool", 4, kind=POOLS).blamed() == blamed


@pytest.mark.parametrize(
    ("patch", "blamed"), [(owners(), {4: 0, 5: 0}), (owners("new"), {4: 0}), (READY, {4: 0})], ids=str
)
def test_the_collector_orphans_and_does_nothing_else(patch, blamed):
    log = family().put(POOLS, "pool", TERMINATING, finalizers("orphan")).put(SANDBOXES, "s", patch)
    assert log.send(3.5, "delete", "pool", 4, kind=POOLS).blamed() == blamed


def test_dropping_a_finalizer_does_not_make_the_suites_deletion_the_controllers():
    log = family(finalizers("f")).put(POOLS, "pool", TERMINATING).remove(POOLS, "pool").remove(SANDBOXES, "s")
    reply = {"metadata": {**log.version(4)["metadata"], "finalizers": []}}
    assert log.send(4.5, "patch", "pool", reply, kind=POOLS).blamed(own={4}) == {5: 0}


def test_giving_an_object_an_owner_that_is_gone_deletes_it():
    log = Log().put(PODS, "p").put(PODS, "p", owners("gone")).put(PODS, "p", READY).remove(PODS, "p")
    assert log.send(1.5, "patch", "p", 2).blamed() == {2: 0, 4: 0}


def test_the_last_cause_counts():
    log = Log().put(POOLS, "pool").put(PODS, "p").put(PODS, "p", owners("uid-1"))
    assert log.remove(POOLS, "pool").remove(PODS, "p").send(2.5, "patch", "p", 3).blamed() == {3: 0}


def test_a_deletion_under_a_living_owner_is_not_the_collectors():
    log = Log().put(POOLS, "pool").put(PODS, "p").put(PODS, "p", owners("uid-1"))
    assert log.remove(PODS, "p").send(2.5, "patch", "p", 3).blamed() == {3: 0}


@pytest.mark.parametrize(("at", "blamed"), [(2, {1: 0, 2: 1}), (2.5, {1: 0})])
def test_an_owner_of_a_kind_that_is_not_recorded(at, blamed):
    log = Log().put(PODS, "p", owners("map")).remove(PODS, "p").send(0.5, "create", "", 1)
    assert log.send(at, "delete", "m", {"details": {"uid": "map"}}, kind=CONFIG_MAPS).blamed() == blamed


@pytest.mark.parametrize(
    ("request_", "is_suspect"),
    [
        ({"status": 500}, True),
        ({"status": None}, True),
        ({"status": 200}, True),
        ({"status": 504, "at": 2}, True),
        ({"status": 504, "at": 2.5}, False),
        ({"status": 500, "fault": "refused"}, False),
        ({"status": None, "fault": "held back"}, False),
        ({"status": 406}, True),
        ({"status": 409}, False),
        ({"status": 300}, False),
        ({"status": 500, "verb": "get"}, False),
        ({"status": 500, "verb": "delete"}, False),
        ({"status": 500, "path": "q"}, False),
        ({"status": 200, "reply": 1}, False),
    ],
    ids=str,
)
def test_a_write_whose_outcome_is_unknown_is_a_suspect(request_, is_suspect):
    log = changed().send(**{"at": 1.5, "verb": "patch", "path": "p", "reply": {}, **request_})
    assert (log.blamed(), log.suspected()) == ({}, {2: 0} if is_suspect else {})


@pytest.mark.parametrize(
    ("request_", "suspected"),
    [
        (("deletecollection", "", {}, 409), {2: 0}),
        (("delete", "p", {}, 504), {2: 0}),
        (("delete", "p", {}, 409), {}),
        (("patch", "p", {}, 504), {}),
    ],
    ids=str,
)
def test_suspects_of_a_deletion(request_, suspected):
    assert removed().send(1.5, *request_).suspected() == suspected


def test_a_change_with_a_known_writer_has_no_suspect():
    log = changed().put(PODS, "p").put(PODS, "p").send(1.5, "patch", "p", {}, 500).send(1.5, "patch", "p", 2)
    assert log.suspected(own={3}) == {4: 0}


def test_leases_are_no_matter():
    assert Log().put(LEASES, "l").send(0.5, "create", "", {}, 500, kind=LEASES).suspected() == {}


def test_suspicion_follows_the_collector():
    assert collected().send(3.5, "delete", "pool", {}, 504, kind=POOLS).suspected() == {4: 0, 5: 0, 6: 0}
    assert collected().suspected() == {}


def test_a_breach_by_a_suspect_is_a_doubt():
    def check(change, state):
        return f"{objects.name(change.obj)} went" if change.deletes else None

    kept = [Invariant("kept", "core", "", check)]
    log = removed().send(1.5, "delete", "p", {"message": "timed out"}, 504)
    assert find_doubts(log.changes, kept, log.calls, ()) == [
        "kept is broken (p went), perhaps by a request whose outcome is unknown: delete /p -> 504 timed out"
    ]
    assert find_doubts(log.changes, kept, log.calls, {2}) == []
    assert find_doubts(log.changes, kept, [], ()) == []
