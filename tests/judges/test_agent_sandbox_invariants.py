"""Each invariant of agent-sandbox: what breaks it, and the nearest history that does not."""

import pytest

from sandbox_conformance.apis.agent_sandbox import AGENT_SANDBOX
from sandbox_conformance.apis.agent_sandbox.wire import CLAIM_LABEL, CLAIMS, POOLS, SANDBOXES
from sandbox_conformance.kube.resources import PODS, SERVICES

from .agent_sandbox import ORPHANED, Claims, naming, says
from .histories import FAILED, READY, TERMINATING, UNREADY, cases, in_seconds, labelled, spec

IDENTITY = labelled({CLAIM_LABEL: "uid"})
SUCCEEDED = {"status": {"phase": "Succeeded"}}


def breach(history, name):
    return history.breaches([each for each in AGENT_SANDBOX.invariants if each.name == name]).get(name)


def test_a_plain_life_breaks_nothing():
    history = Claims().pod("s1").sandbox("s1", says()).serve().pod("s1", IDENTITY).report("a", says())
    history.serve("cold", "b").remove(CLAIMS, "a", by="suite").remove(SANDBOXES, "s1").remove(PODS, "s1")
    assert history.remove(SANDBOXES, "s2").remove(POOLS, "pool").breaches(AGENT_SANDBOX.invariants) == {}


# one-claim-per-sandbox

SHARING = {
    "sandbox s1 went from claim a to b": lambda: Claims().serve().claim("b").adopt("s1", "b"),
    "sandbox s1 went from claim a to pool": lambda: Claims().serve().member("s1"),
    "sandbox s1 went from claim a to nobody": lambda: Claims().serve().sandbox("s1", ORPHANED),
    "the claims a, b name sandbox s1": lambda: Claims().serve().claim("b").report("b", naming("s1")),
    "claim b names sandbox s1, which another claim owns": lambda: (
        Claims().claim().adopt("s1").claim("b").report("b", naming("s1"))
    ),
}


@pytest.mark.parametrize("observed", SHARING)
def test_a_second_claim(observed):
    assert breach(SHARING[observed](), "one-claim-per-sandbox") == observed


@cases(
    named_before_it_is_owned=lambda: Claims().claim().report("a", naming("s1")),
    two_claims_name_nothing=lambda: Claims().claim("b").serve().report("a", naming("")),
    a_client_named_it_twice=lambda: (
        Claims().serve().claim("b").put(CLAIMS, "b", naming("s1"), by="suite").report("b", says("False"))
    ),
    in_another_namespace=lambda: Claims().serve().put(CLAIMS, "b", naming("s1"), namespace="other"),
    the_sandbox_is_written_again=lambda: Claims().serve().sandbox("s1", says("False")),
    the_sandbox_is_removed=lambda: Claims().serve().remove(SANDBOXES, "s1"),
)
def test_one_claim(write):
    assert breach(write(), "one-claim-per-sandbox") is None


# one-sandbox-per-claim


@pytest.mark.parametrize("second", ["s2", "cold"])
def test_a_second_sandbox(second):
    observed = breach(Claims().serve().adopt(second), "one-sandbox-per-claim")
    assert observed == f"claim a owns the sandboxes s1, {second}"


@cases(
    the_first_is_terminating=lambda: Claims().serve().sandbox("s1", TERMINATING, by="suite").adopt("s2"),
    a_client_gave_it_the_second=lambda: (
        (history := Claims().serve())
        .sandbox("s2", history.owner(CLAIMS, "a"), by="suite")
        .sandbox("s2", says())
    ),
)
def test_one_sandbox(write):
    assert breach(write(), "one-sandbox-per-claim") is None


# idle-member-anonymous


@pytest.mark.parametrize(
    ("kind", "write"),
    [
        ("Sandbox", lambda: Claims().sandbox("s1", IDENTITY)),
        ("Sandbox", lambda: Claims().sandbox("s1", spec(podTemplate=IDENTITY))),
        ("Pod", lambda: Claims().pod("p", IDENTITY, of="s1")),
    ],
)
def test_a_member_with_an_identity(kind, write):
    observed = breach(write(), "idle-member-anonymous")
    assert observed == f"member s1 is in its pool, but its {kind} has a claim's UID"


@cases(
    adopted=lambda: Claims().serve().sandbox("s1", IDENTITY).pod("s1", IDENTITY),
    removed=lambda: Claims().sandbox("s1", IDENTITY, by="suite").remove(SANDBOXES, "s1"),
    of_another_kind=lambda: (history := Claims()).put(
        SERVICES, "s1", history.owner(SANDBOXES, "s1"), IDENTITY
    ),
)
def test_an_identity_in_its_place(write):
    assert breach(write(), "idle-member-anonymous") is None


# adopted-from-own-pool


@cases(
    of_another_pool=lambda: Claims().serve(pool="other"),
    of_no_pool=lambda: Claims("").sandbox("s1", by="suite").serve(),
    of_a_claim_named_as_the_pool=lambda: Claims().serve("s1", "pool").serve(),
)
def test_a_foreign_sandbox(write):
    assert (
        breach(write(), "adopted-from-own-pool") == "claim a took sandbox s1, which is no member of its pool"
    )


def test_a_member_of_a_namesake_pool_in_another_namespace():
    history = Claims().put(CLAIMS, "a", spec(warmPoolRef={"name": "pool"}), namespace="other", by="suite")
    assert breach(history.sandbox("s1", history.owner(CLAIMS, "a", "other")), "adopted-from-own-pool")


def test_a_member_of_the_pool_that_the_claim_has_just_left():
    assert breach(Claims().claim().serve(pool="other"), "adopted-from-own-pool") is None


# claimed-sandbox-kept

DELETIONS = {
    SANDBOXES: ("s1", "the controller deleted sandbox s1, which claim a owns"),
    CLAIMS: ("a", "the controller deleted claim a, which owns sandbox s1"),
}
EITHER = pytest.mark.parametrize("kind", DELETIONS, ids=lambda kind: kind.kind)


FINISHED = says(type="Finished", lastTransitionTime="2000-01-01T00:00:00Z")


def with_ttl():
    return Claims().serve(lifecycle={"ttlSecondsAfterFinished": 0})


@EITHER
@cases(
    served=lambda: Claims().serve(),
    long_before_it_expires=lambda: Claims().serve(lifecycle={"shutdownTime": in_seconds(100)}),
    its_time_to_live_has_not_begun=lambda: with_ttl().pod("s1").pod("s2", FAILED),
    its_pod_failed_on_being_deleted=lambda: with_ttl().pod("s1").pod("s1", TERMINATING).pod("s1", FAILED),
    only_the_controller_says_finished=lambda: with_ttl().report("a", FINISHED).claim(env=[]),
    finished_with_no_time_to_live=lambda: Claims().serve().pod("s1", FAILED),
)
def test_a_wanted_sandbox_is_deleted(write, kind):
    name, observed = DELETIONS[kind]
    assert breach(write().put(kind, name, TERMINATING), "claimed-sandbox-kept") == observed


@EITHER
@cases(
    the_claim_has_expired=lambda: Claims().serve(lifecycle={"shutdownTime": in_seconds(-100)}),
    the_sandbox_has_expired=lambda: Claims().serve().sandbox("s1", spec(shutdownTime=in_seconds(-100))),
    failed_with_a_time_to_live=lambda: with_ttl().pod("s1", FAILED),
    succeeded_with_a_time_to_live=lambda: with_ttl().pod("s1", SUCCEEDED),
    failed_and_then_deleted=lambda: with_ttl().pod("s1", FAILED).pod("s1", TERMINATING),
    failed_on_being_drained=lambda: with_ttl().pod("s1").pod("s1", TERMINATING, by="suite").pod("s1", FAILED),
    seeded_as_finished=lambda: with_ttl().put(CLAIMS, "a", FINISHED, by="suite"),
    the_claim_is_terminating=lambda: Claims().serve().put(CLAIMS, "a", TERMINATING, by="suite"),
    the_sandbox_is_terminating=lambda: Claims().serve().sandbox("s1", TERMINATING, by="suite"),
    the_claim_has_no_sandbox=lambda: Claims().claim(),
)
def test_an_unwanted_sandbox_is_deleted(write, kind):
    assert breach(write().remove(kind, DELETIONS[kind][0]), "claimed-sandbox-kept") is None


@pytest.mark.parametrize(("deleted", "is_breach"), [(["s2"], False), (["s1"], True), (["s2", "s1"], True)])
def test_a_claim_wants_only_the_sandbox_that_it_names(deleted, is_breach):
    history = Claims().serve().adopt("s2")
    for name in deleted:
        history.remove(SANDBOXES, name)
    assert bool(breach(history, "claimed-sandbox-kept")) == is_breach


@pytest.mark.parametrize(("early", "is_breach"), [(1.5, True), (1, True), (0.5, False)])
def test_an_expiry_counts_from_a_second_before_and_even_if_it_was_moved(early, is_breach, clock):
    history = Claims().serve(lifecycle={"shutdownTime": clock(early)}).claim(lifecycle=None)
    history.remove(SANDBOXES, "s1").changes[-1].at = 0
    assert bool(breach(history, "claimed-sandbox-kept")) == is_breach


# one-pod-per-sandbox


@cases(
    created=lambda: Claims().pod("s1", UNREADY).pod("p", of="s1"),
    adopted=lambda: Claims().pod("s1").put(PODS, "p", by="suite").pod("p", of="s1"),
)
def test_a_second_pod(write):
    assert breach(write(), "one-pod-per-sandbox") == "sandbox s1 has the pods s1, p"


@cases(
    the_first_is_dead=lambda: Claims().pod("s1", FAILED).pod("p", of="s1"),
    a_client_made_the_second=lambda: Claims().pod("s1").pod("p", of="s1", by="suite").pod("s1", UNREADY),
)
def test_one_pod(write):
    assert breach(write(), "one-pod-per-sandbox") is None


# ready-is-earned


def replaced(history, status=UNREADY, by="controller"):
    history.sandbox("s1", says()).remove(PODS, "s1", by="suite").sandbox("s1", says("False"))
    return history.pod("s1", status, by=by)


@cases(
    no_pod=lambda: Claims(),
    an_unready_pod=lambda: Claims().pod("s1", UNREADY),
    anothers_pod=lambda: Claims().pod("s2"),
)
def test_a_sandbox_is_ready_too_soon(write):
    observed = breach(write().sandbox("s1", says()), "ready-is-earned")
    assert observed == "Sandbox s1 is Ready, but no pod of its own has ever been"


@cases(
    second=lambda: replaced(Claims().pod("s1")),
    third=lambda: replaced(replaced(Claims().pod("s1"), READY)),
)
def test_a_sandbox_is_ready_on_the_credit_of_an_earlier_pod(write):
    observed = breach(write().sandbox("s1", says()), "ready-is-earned")
    assert observed == "Sandbox s1 is Ready, but its new pod has never been"


@cases(
    its_pod_was_ready=lambda: Claims().pod("s1").pod("s1", UNREADY),
    its_new_pod_is_ready=lambda: replaced(Claims().pod("s1"), READY),
    its_third_pod_is_ready=lambda: replaced(Claims().pod("s1")).remove(PODS, "s1").pod("s1"),
    a_client_replaced_its_pod=lambda: replaced(Claims().pod("s1"), by="suite"),
    it_is_ready_a_second_time=lambda: Claims().pod("s1").sandbox("s1", says()).sandbox("s1", says("False")),
    a_client_said_so_first=lambda: Claims().sandbox("s1", says(), by="suite"),
    a_client_said_so_before_its_pod=lambda: (
        Claims().sandbox("s1", says(), by="suite").pod("s1").sandbox("s1", says("False"))
    ),
)
def test_a_sandbox_is_ready_in_time(write):
    assert breach(write().sandbox("s1", says()), "ready-is-earned") is None


@cases(
    no_sandbox=lambda: Claims().pod("s1").claim(),
    an_unready_pod=lambda: Claims().pod("s1", UNREADY).serve(),
    the_pod_of_a_former_sandbox=lambda: Claims().pod("s1").serve().remove(SANDBOXES, "s1").serve("s2"),
)
def test_a_claim_is_ready_too_soon(write):
    observed = breach(write().report("a", says()), "ready-is-earned")
    assert observed == "SandboxClaim a is Ready, but no pod of its own has ever been"


def test_a_claim_may_be_ready_before_it_names_its_sandbox():
    assert breach(Claims().pod("s1").claim().adopt("s1").report("a", says()), "ready-is-earned") is None
