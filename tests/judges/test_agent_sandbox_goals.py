"""Each goal of agent-sandbox: what falls short of it, and what it excuses."""

import pytest

from sandbox_conformance.apis.agent_sandbox import AGENT_SANDBOX
from sandbox_conformance.apis.agent_sandbox.wire import (
    CLAIM_LABEL,
    CLAIMS,
    POOL_LABEL,
    POOLS,
    SANDBOXES,
    TEMPLATES,
)
from sandbox_conformance.apis.goals import first_shortfall
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import NETWORK_POLICIES, SERVICES

from .agent_sandbox import Claims, of_image, says, spec
from .histories import FAILED, READY, UNREADY, cases, in_seconds, labelled


def short(history, name, *features):
    """What the goal observes, without its name and the object's."""
    [goal] = (each for each in AGENT_SANDBOX.goals if each.name == name)
    observed = first_shortfall(history.state, [goal], ("core", *features))
    return observed and observed.split(" ", 3)[3]


def lone(**fields):
    return Claims("").sandbox("s", spec(**fields))


def with_service(history, cluster_ip="None"):
    selector = {"of": "s"}
    history.put(SERVICES, "s", history.owner(SANDBOXES, "s"), spec(clusterIP=cluster_ip, selector=selector))
    return history.sandbox("s", {"status": {"service": "s", "serviceFQDN": "s.n.svc.cluster.local"}})


# sandbox-expired and claim-expired


@pytest.mark.parametrize(("due", "observed"), [(-1, "has expired, and is still there"), (0, None)])
def test_under_delete_what_has_expired_goes(due, observed, clock):
    settings = {"shutdownTime": clock(due), "shutdownPolicy": "Delete"}
    assert short(lone(**settings), "sandbox-expired") == observed
    assert short(Claims().claim(lifecycle=settings), "claim-expired") == observed


@pytest.mark.parametrize("policy", ["Retain", None])
def test_under_retain_only_its_children_go(policy):
    settings = {"shutdownTime": in_seconds(-100), "shutdownPolicy": policy}
    assert short(lone(**settings), "sandbox-expired") is None
    assert short(lone(**settings).pod("s"), "sandbox-expired") == "has expired, and still owns a Pod"
    assert short(with_service(lone(**settings)), "sandbox-expired") == "has expired, and still owns a Service"
    assert (
        short(Claims().serve(lifecycle=settings), "claim-expired") == "has expired, and still owns a Sandbox"
    )


def test_nothing_expires_without_a_time():
    assert short(lone().pod("s"), "sandbox-expired") is None


# sandbox-children

WRONG_CHILDREN = {
    "is Running, and its pods are: none": lone,
    "is Running, and its pods are: s (ready), t (ready)": lambda: lone().pod("s").pod("t", of="s"),
    "is Suspended, and its pods are: s (ready)": lambda: lone(operatingMode="Suspended").pod("s"),
    "wants no service, and has one": lambda: with_service(lone(service=False).pod("s")),
    "wants a service, but it owns 0 services": lambda: lone(service=True).pod("s"),
    "wants a service, but its service is not headless": lambda: with_service(
        lone(service=True).pod("s"), "ip"
    ),
}


@pytest.mark.parametrize("observed", WRONG_CHILDREN)
def test_wrong_children(observed):
    assert short(WRONG_CHILDREN[observed](), "sandbox-children") == observed


@cases(
    expired=lambda: lone(shutdownTime=in_seconds(-100)),
    suspended=lambda: lone(operatingMode="Suspended", service=True),
    without_a_service=lambda: lone(service=False).pod("s"),
    a_service_is_left_open=lambda: with_service(lone().pod("s"), "ip"),
    with_a_service=lambda: with_service(lone(service=True).pod("s", labelled({"of": "s"}))),
)
def test_right_children(write):
    assert short(write(), "sandbox-children") is None


# claim-bound


@cases(
    waiting=lambda: Claims().claim(),
    owning_one_that_it_does_not_name=lambda: Claims().claim(pool="gone").adopt("s1"),
)
def test_an_unbound_claim(write):
    assert short(write(), "claim-bound").startswith("has no sandbox: it owns ")


@cases(
    bound=lambda: Claims().serve(),
    no_pool=lambda: Claims().claim(pool="other"),
    no_template=lambda: Claims().claim().remove(TEMPLATES, "template"),
    expired=lambda: Claims().claim(lifecycle={"shutdownTime": in_seconds(-100)}),
)
def test_no_sandbox_is_owed(write):
    assert short(write(), "claim-bound") is None


# pool-members

RECREATE = {"type": "Recreate"}
WRONG_MEMBERS = {
    "asks for 2, and its members are: s2 (no status)": lambda: Claims().serve(),
    "asks for 0, and its members are: s1 (no status)": lambda: Claims("s1").pool(replicas=0),
    "keeps members of an old template: s2 (no status)": lambda: (
        Claims().sandbox("s2", of_image("v0")).pool(updateStrategy=RECREATE)
    ),
}


@pytest.mark.parametrize("observed", WRONG_MEMBERS)
def test_wrong_members(observed):
    assert short(WRONG_MEMBERS[observed](), "pool-members") == observed


@cases(
    fresh=lambda: Claims().pool(updateStrategy=RECREATE),
    old_ones_may_stay=lambda: Claims().sandbox("s2", of_image("v0")),
    no_template=lambda: Claims().serve().remove(TEMPLATES, "template"),
)
def test_right_members(write):
    assert short(write(), "pool-members") is None


# template-policy


@pytest.mark.parametrize(
    ("mode", "count", "observed"),
    [
        (None, 0, "is Managed, and owns 0 network policies"),
        (None, 1, None),
        ("Managed", 2, "is Managed, and owns 2 network policies"),
        ("Unmanaged", 0, None),
        ("Unmanaged", 1, "is Unmanaged, and owns 1 network policies"),
    ],
)
def test_a_templates_policy(mode, count, observed):
    history = Claims().put(TEMPLATES, "template", spec(networkPolicyManagement=mode))
    for number in range(count):
        history.put(NETWORK_POLICIES, str(number), history.owner(TEMPLATES, "template"))
    assert short(history, "template-policy") == observed


# claimed-pod


def claimed(labels, status=READY):
    return Claims().serve(additionalPodMetadata={"labels": {"team": "x"}}).pod("s1", status, labelled(labels))


@pytest.mark.parametrize(
    ("labels", "observed"),
    [
        ({"team": "x"}, None),
        ({}, "has a pod whose label team is absent"),
        ({"team": "y"}, "has a pod whose label team is y"),
        ({"team": "x", POOL_LABEL: "p"}, f"has a pod whose label {POOL_LABEL} is p"),
    ],
)
def test_a_claimed_pods_labels(labels, observed):
    assert short(claimed(labels), "claimed-pod") == observed
    assert short(claimed(labels, FAILED), "claimed-pod") is None


def test_only_claim_identity_asks_for_the_claims_uid():
    history = Claims().serve().pod("s1")
    assert short(history, "claimed-pod", "claim-identity") == f"has a pod whose label {CLAIM_LABEL} is absent"
    history.pod("s1", labelled({CLAIM_LABEL: objects.uid(history.get(CLAIMS, "a"))}))
    assert short(history, "claimed-pod", "claim-identity") is None


# sandbox-status and claim-status

ADDRESSED = {"status": {"podIPs": [{"ip": "ip"}]}}


@pytest.mark.parametrize(
    ("goal", "kind", "name"), [("sandbox-status", SANDBOXES, "s1"), ("claim-status", CLAIMS, "a")]
)
@pytest.mark.parametrize(
    ("pods", "said", "addresses", "observed"),
    [
        ([READY], "True", ["ip"], None),
        ([UNREADY], "False", [], None),
        ([], "False", [], None),
        ([READY], "True", ["old"], "reports the addresses ['old'], and its pod has ['ip']"),
        ([READY], "False", ["ip"], "reports Waiting, and its pods are: 0 (ready)"),
        ([UNREADY], "True", ["ip"], "reports Ready, and its pods are: 0 (unready)"),
        ([READY, READY], "True", ["ip"], "reports Ready, and its pods are: 0 (ready), 1 (ready)"),
    ],
)
def test_readiness_and_addresses(goal, kind, name, pods, said, addresses, observed):
    history = (
        Claims("s1").serve().put(kind, name, says(said, reason="Waiting"), {"status": {"podIPs": addresses}})
    )
    for number, status in enumerate(pods):
        history.pod(str(number), status, ADDRESSED, of="s1")
    assert short(history, goal) == observed


# pool-status


@pytest.mark.parametrize(
    ("replicas", "ready", "untrue"), [(2, 1, None), (1, 1, "replicas 1"), (2, 2, "ready replicas 2")]
)
def test_a_pools_counts(replicas, ready, untrue):
    history = Claims().sandbox("s1", says())
    history.put(POOLS, "pool", {"status": {"replicas": replicas, "readyReplicas": ready}})
    observed = untrue and f"has the members s1 (Ready), s2 (no status), but {untrue}"
    assert short(history, "pool-status") == observed
    assert short(history.remove(TEMPLATES, "template"), "pool-status") is None
