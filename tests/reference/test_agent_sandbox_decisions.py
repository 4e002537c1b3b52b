"""Decisions of the agent-sandbox controller that are too slow or too rare for a scenario."""

import random
from types import SimpleNamespace

import pytest

from reference_controller.agent_sandbox import keys
from reference_controller.agent_sandbox.blueprints import Blueprints
from reference_controller.agent_sandbox.conditions import Blocked
from reference_controller.agent_sandbox.extras import Extras
from reference_controller.agent_sandbox.ledger import OwnerLedger
from reference_controller.agent_sandbox.objects import (
    Claim,
    Sandbox,
    SandboxPod,
    Template,
    WarmPool,
    controlled_by,
)
from reference_controller.agent_sandbox.pools import WarmPoolReconciler
from reference_controller.agent_sandbox.sandbox_status import SandboxStatus
from reference_controller.agent_sandbox.selection import LeastLoaded, Selection
from reference_controller.agent_sandbox.services import Services
from reference_controller.agent_sandbox.volumes import Volumes
from reference_controller.runtime.cache import Cache
from reference_controller.runtime.documents import difference, seconds
from reference_controller.runtime.names import Names
from reference_controller.runtime.store import Store

NOON = "2026-01-01T12:00:00Z"
LATER = "2026-01-01T13:00:00Z"
POD = {"spec": {"containers": [{"name": "main", "image": "one"}]}}
BLUEPRINTS = Blueprints(Extras())


def make(kind, spec=None, status=None, **metadata):
    known = {"namespace": "n", "name": "x", "uid": "u", "resourceVersion": "1", "creationTimestamp": NOON}
    return kind({"metadata": known | metadata, "spec": spec, "status": status})


def stored(manifest):
    return make(Sandbox, manifest["spec"], **manifest["metadata"])


def claim_with(**metadata):
    return make(Claim, {"additionalPodMetadata": metadata})


@pytest.mark.parametrize(("name", "expected"), [("sandbox-name", "ab179450"), ("test-pool", "59733166")])
def test_names_hash_as_the_api_says(name, expected):
    assert keys.name_hash(name) == expected


def test_a_difference_removes_nested_fields_and_skips_equal_ones():
    old = {"same": 1, "gone": 2, "nested": {"same": 1, "gone": 2}}
    new = {"same": 1, "nested": {"same": 1, "new": ""}}
    assert difference(old, new) == {"gone": None, "nested": {"gone": None, "new": ""}}


@pytest.mark.parametrize(
    "labels",
    [
        {"team": "a"},
        {"evilsandbox.users.io/a": "b"},
        {"sandbox.users.io/a": "b c"},
        {"sandbox.users.io/": "b"},
    ],
    ids=["no-domain", "lookalike-domain", "bad-value", "no-name"],
)
def test_a_bad_claim_label_is_refused(labels):
    with pytest.raises(Blocked) as refusal:
        Extras().check_metadata(claim_with(labels=labels))
    assert refusal.value.reason == "InvalidMetadata"


def test_a_label_that_leaves_the_claim_stays_if_the_template_has_it():
    shared, own = {"sandbox.users.io/shared": "a"}, {"sandbox.users.io/own": "b"}
    template = make(Template, {"podTemplate": POD | {"metadata": {"labels": shared}}})
    sandbox = stored(BLUEPRINTS.cold(claim_with(labels=shared | own), template))
    patch = BLUEPRINTS.relabelling(claim_with(), sandbox)
    assert patch["spec"]["podTemplate"]["metadata"] == {"labels": dict.fromkeys(own)}


def test_a_member_with_a_foreign_revision_is_judged_by_its_content():
    template = make(Template, {"podTemplate": POD})
    manifest = BLUEPRINTS.member(make(WarmPool), template, "member")
    manifest["metadata"]["labels"][keys.REVISION] = "foreign"
    assert not BLUEPRINTS.is_stale(stored(manifest), template)
    assert BLUEPRINTS.is_stale(stored(manifest), make(Template, {"podTemplate": POD, "service": True}))


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ([], seconds(NOON) + 300),
        ([{"type": "Ready", "status": "True"}], None),
        ([{"type": "PodScheduled", "reason": "Unschedulable"}], None),
        ([{"type": "PodScheduled", "reason": "SchedulingGated"}], None),
        ([{"type": "PodScheduled", "lastTransitionTime": LATER}], seconds(LATER) + 300),
    ],
    ids=["stuck", "ready", "unschedulable", "gated", "placed-late"],
)
def test_when_a_pool_gives_up_on_a_member(conditions, expected):
    member = make(Sandbox, status={"conditions": conditions})
    assert WarmPoolReconciler(None, BLUEPRINTS, Names(), 300, None).gives_up_at(member) == expected


def test_a_pod_that_fails_because_it_is_deleted_has_not_finished():
    pod = make(SandboxPod, status={"phase": "Failed"}, deletionTimestamp=LATER)
    assert SandboxStatus(None).finished(pod) == {}


def test_two_ports_of_one_name_get_different_names():
    containers = [{"ports": [{"name": "http", "containerPort": number}]} for number in (80, 81)]
    sandbox = make(Sandbox, {"podTemplate": {"spec": {"containers": containers}}})
    assert [each["name"] for each in Services(None, None).ports(sandbox)] == ["http", "p-81-tcp"]


def test_volume_claims_of_the_longest_names_fit_and_differ():
    volumes, template = Volumes(None, None, Names()), {"metadata": {"name": "data"}}
    names = {volumes.claim_name(make(Sandbox, name="a" * 252 + last), template) for last in "bc"}
    assert [len(each) for each in names] == [253, 253]


def test_a_pool_looks_again_at_a_surplus_member_that_it_spared():
    member, pool = make(Sandbox), make(WarmPool, {"replicas": 0})
    ledger = SimpleNamespace(members=lambda pool: [member], picked={member.key})
    reconciler = WarmPoolReconciler(ledger, BLUEPRINTS, Names(), 300, None)
    assert reconciler.surplus(pool) == []
    assert reconciler.next_pass(pool) < 1


def test_the_shortlist_of_a_large_pool_gives_the_choice_of_the_whole():
    dice, pool, template = random.Random(1), make(WarmPool), make(Template, {"podTemplate": POD})
    ledger = OwnerLedger(*(Store(None, None, Cache()) for _ in range(8)))
    for name in map(str, range(400)):
        ready = [{"type": "Ready", "status": dice.choice(["True"] * 9 + ["False"])}]
        status = {"conditions": ready, "podIPs": ["ip"], "nodeName": dice.choice("abcde")}
        born = {"creationTimestamp": dice.choice([NOON, LATER]), "ownerReferences": controlled_by(pool)}
        ledger.sandboxes.cache.watched(member := make(Sandbox, {}, status, name=name, uid=name, **born))
        phase = dice.choice(["Running"] * 9 + ["Failed"])
        running = {"conditions": ready, "podIPs": [{"ip": "ip"}], "phase": phase}
        ledger.pods.cache.watched(
            make(SandboxPod, {}, running, name=name, ownerReferences=controlled_by(member))
        )
    selection = Selection(ledger, BLUEPRINTS, LeastLoaded(ledger))
    for turn in range(60):
        assert len(selection.shortlist(pool, template)) == 5
        chosen = selection.choose(pool, template, None)
        assert chosen is selection.choose(pool, template, "a reservation, which rules the shortlist out")
        if turn % 4:
            adopted = make(Sandbox, {}, chosen.status, name=chosen.name, uid=chosen.uid, resourceVersion="2")
            ledger.sandboxes.cache.watched(adopted)
        else:
            ledger.picked.add(chosen.key)
