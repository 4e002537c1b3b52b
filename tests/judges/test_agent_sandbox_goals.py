"""Each goal of agent-sandbox: what falls short of it, and what it excuses."""

from functools import partial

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
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import NETWORK_POLICIES, PODS, SERVICES, VOLUME_CLAIMS

from .agent_sandbox import Claims, of_image, says
from .histories import FAILED, READY, UNREADY, cases, in_seconds, labelled, observed_by_goal, spec

TEAM, TIER = "sandbox.users.io/team", "sandbox.users.io/tier"


short = partial(observed_by_goal, AGENT_SANDBOX)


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
    return Claims().serve(additionalPodMetadata={"labels": {TEAM: "x"}}).pod("s1", status, labelled(labels))


@pytest.mark.parametrize(
    ("labels", "observed"),
    [
        ({TEAM: "x"}, None),
        ({}, f"has a pod whose label {TEAM} is absent"),
        ({TEAM: "y"}, f"has a pod whose label {TEAM} is y"),
        ({TEAM: "x", POOL_LABEL: "p"}, f"has a pod whose label {POOL_LABEL} is p"),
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


# What a claim may add: claim-bound and claim-extras

A, B = [{"name": "A", "value": "1"}], [{"name": "B", "value": "2"}]
DATA, CACHE = [{"metadata": {"name": "data"}}], [{"metadata": {"name": "cache"}}]


def container(**fields):
    return spec(podTemplate={"spec": {"containers": [{"name": "main", "image": "v1", **fields}]}})


def allowing(**policies):
    own = container(env=A), spec(volumeClaimTemplates=DATA, **policies)
    return Claims().put(TEMPLATES, "template", *own, by="suite")


@pytest.mark.parametrize(
    ("key", "field", "clashing", "further"),
    [
        ("envVarsInjectionPolicy", "env", A, B),
        ("volumeClaimTemplatesPolicy", "volumeClaimTemplates", DATA, CACHE),
    ],
)
@pytest.mark.parametrize(
    ("policy", "allowed"), [(None, [False, False]), ("Allowed", [False, True]), ("Overrides", [True, True])]
)
def test_a_sandbox_is_owed_if_the_template_allows_the_extras(key, field, clashing, further, policy, allowed):
    for extras, is_allowed in zip((clashing, further), allowed, strict=True):
        assert bool(short(allowing(**{key: policy}).claim(**{field: extras}), "claim-bound")) == is_allowed
        observed = short(allowing(**{key: policy}).serve(**{field: extras}), "claim-extras")
        assert (observed == "has a sandbox, though no template allows its variables or volumes") != is_allowed


def generous():
    return allowing(envVarsInjectionPolicy="Overrides", volumeClaimTemplatesPolicy="Overrides")


def test_a_claims_sandbox_has_its_extras():
    history = generous().serve(env=A + B, volumeClaimTemplates=CACHE)
    assert short(history, "claim-extras") == "has a sandbox without its A, B, cache"
    history.sandbox("s1", container(env=[{"name": "A", "value": "0"}, *B]), spec(volumeClaimTemplates=CACHE))
    assert short(history, "claim-extras") == "has a sandbox without its A"
    assert short(history.sandbox("s1", container(env=A + B)), "claim-extras") is None
    history.sandbox("s1", spec(podTemplate={"spec": {"containers": [{"env": A}, {"env": B}]}}))
    assert short(history, "claim-extras") == "has a sandbox without its B"


@cases(
    unbound=lambda: generous().claim(env=B),
    asked_too_late=lambda: Claims().serve().claim(env=B, volumeClaimTemplates=CACHE),
    for_another_container=lambda: generous().serve(env=[{**B[0], "containerName": "other"}]),
)
def test_no_extras_are_owed(write):
    assert short(write(), "claim-extras") is None


# Labels and annotations: claimed-pod and sandbox-pod


def with_metadata(part, values):
    return {"metadata": {f"{part}s": values}}


def asks(history, goal, part, values):
    if goal == "claimed-pod":
        return history.claim(additionalPodMetadata={f"{part}s": values})
    return history.sandbox("s1", spec(podTemplate=with_metadata(part, values)))


@pytest.mark.parametrize("part", ["label", "annotation"])
@pytest.mark.parametrize("goal", ["claimed-pod", "sandbox-pod"])
def test_a_pods_metadata_follows_each_edit(goal, part):
    reserved = {CLAIM_LABEL: "x"} if goal == "sandbox-pod" else {}
    history = asks(Claims().serve().pod("s1", container_of("v1")), goal, part, {TEAM: "x", **reserved})
    assert short(history, goal) == f"has a pod whose {part} {TEAM} is absent"
    assert short(history.pod("s1", with_metadata(part, {TEAM: "x", "anothers": "y"})), goal) is None
    assert short(asks(history, goal, part, {TEAM: None}), goal) == f"has a pod whose {part} {TEAM} is x"


def test_a_label_that_a_claim_drops_may_be_the_templates_too():
    history = Claims().put(TEMPLATES, "template", spec(podTemplate=labelled({TEAM: "x"}))).serve().pod("s1")
    assert short(asks(history, "claimed-pod", "label", {TEAM: "x"}), "claimed-pod")
    history.pod("s1", labelled({TEAM: "x"}))
    assert short(asks(history, "claimed-pod", "label", {TEAM: None}), "claimed-pod") is None


@pytest.mark.parametrize(
    ("part", "values", "is_owed"),
    [
        ("label", {TEAM: "x", "a.sandbox.users.io/b": ""}, True),
        ("label", {"team": "x"}, False),
        ("label", {"notsandbox.users.io/team": "x"}, False),
        ("label", {TEAM: "red and blue"}, False),
        ("label", {TIER: "gold", TEAM: "x"}, True),
        ("label", {TIER: "iron"}, False),
        ("annotation", {"note": "two\nlines", "example.com/note": ""}, True),
        ("annotation", {"not a key": "x"}, False),
        ("annotation", {"a.kubernetes.io/b": "x"}, False),
        ("annotation", {"agents.x-k8s.io/b": "x"}, False),
        ("annotation", {TIER: "iron"}, False),
    ],
)
def test_metadata_that_may_be_refused_is_not_owed(part, values, is_owed):
    def pool():
        return Claims().put(TEMPLATES, "template", spec(podTemplate=with_metadata(part, {TIER: "gold"})))

    assert bool(short(asks(pool(), "claimed-pod", part, values), "claim-bound")) == is_owed
    assert bool(short(asks(pool().serve().pod("s1"), "claimed-pod", part, values), "claimed-pod")) == is_owed


@pytest.mark.parametrize(
    ("policy", "target", "is_owed"),
    [
        ("Allowed", {}, True),
        ("Allowed", {"containerName": "init"}, True),
        ("Allowed", {"containerName": "loader"}, False),
        ("Overrides", {"containerName": "loader"}, True),
        ("Overrides", {"containerName": "missing"}, False),
    ],
)
def test_a_variable_needs_a_container_that_is_open_to_it(policy, target, is_owed):
    containers = [{"name": "main"}, {"name": "loader", "envFrom": [{}]}]
    pod = spec(containers=containers, initContainers=[{"name": "init"}])
    history = Claims().put(TEMPLATES, "template", spec(envVarsInjectionPolicy=policy, podTemplate=pod))
    assert bool(short(history.claim(env=[{**B[0], **target}]), "claim-bound")) == is_owed


@pytest.mark.parametrize("volumes", [CACHE * 2, [{}]])
def test_a_volume_needs_a_name_of_its_own(volumes):
    assert short(generous().claim(volumeClaimTemplates=volumes), "claim-bound") is None


def container_of(image):
    return spec(containers=[{"name": "main", "image": image}])


@pytest.mark.parametrize(("observed", "is_wrong"), [(None, False), (1, False), (2, True)])
def test_a_pod_has_an_image_that_its_sandbox_could_have_meant(observed, is_wrong):
    history = Claims().sandbox("s1", of_image("v2")).sandbox("s1", says(observedGeneration=observed))
    history.pod("s1", container_of("v1")).pod("s1", container_of("v2")).sandbox("s1", of_image("v1"))
    wrong = "has a pod with the images ['v1'], which it did not ask for then"
    assert short(history, "sandbox-pod") == (wrong if is_wrong else None)


def test_a_pod_that_was_taken_over_keeps_its_image():
    assert short(Claims().put(PODS, "s1", container_of("theirs")).pod("s1"), "sandbox-pod") is None


# sandbox-extras


def test_a_sandbox_has_had_each_volume_that_it_always_asked_for():
    history = Claims("").sandbox("s", of_image("v1"), spec(volumeClaimTemplates=DATA))
    assert short(history, "sandbox-extras") is None
    assert short(history.pod("s"), "sandbox-extras") == "has not had all of the volumes data"
    history.put(VOLUME_CLAIMS, "data-s", history.owner(SANDBOXES, "s"))
    assert short(history.sandbox("s", spec(volumeClaimTemplates=DATA + CACHE)), "sandbox-extras") is None


def test_a_service_has_each_port_that_its_sandbox_always_had():
    def ports(*numbers):
        return container(ports=[{"containerPort": each} for each in numbers])

    portless = with_service(Claims("").sandbox("s", container(), spec(service=True)).pod("s"))
    assert short(portless, "sandbox-extras") is None
    history = with_service(Claims("").sandbox("s", ports(80, 81)).pod("s"))
    assert short(history, "sandbox-extras") is None
    history.sandbox("s", spec(service=True), ports(79, 80, 81))
    assert short(history, "sandbox-extras") == "has a service without the port 80"
    assert (
        short(history.put(SERVICES, "s", spec(ports=[{"port": 80}, {"port": 81}])), "sandbox-extras") is None
    )


# policy-rules


def to(*ranges):
    return [{"to": [{"ipBlock": {"cidr": each}} for each in ranges]}]


PORT, PUBLIC, PRIVATE = [{"ports": [{"port": 80}]}], "203.0.113.0/24", "10.0.0.0/8"


@pytest.mark.parametrize(
    ("custom", "rules", "observed"),
    [
        (None, {"ingress": PORT, "egress": to(PUBLIC)}, None),
        (None, {}, f"closes egress to {PUBLIC}"),
        (None, {"egress": to(PUBLIC, PRIVATE)}, f"opens egress to {PRIVATE}"),
        ({}, {}, None),
        ({}, {"ingress": PORT}, "lets in the ports 80"),
        ({"ingress": PORT}, {"ingress": PORT, "egress": to(PUBLIC)}, f"opens egress to {PUBLIC}"),
        ({"egress": to(PRIVATE)}, {"egress": to(PRIVATE)}, None),
    ],
)
def test_a_policy_has_its_templates_rules(custom, rules, observed):
    history = Claims().put(TEMPLATES, "template", spec(networkPolicy=custom))
    assert short(history, "policy-rules") is None
    policy = spec(policyTypes=["Ingress", "Egress"], **rules)
    history.put(NETWORK_POLICIES, "p", history.owner(TEMPLATES, "template"), policy)
    assert short(history, "policy-rules") == (observed and f"has a network policy that {observed}")
