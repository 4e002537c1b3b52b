"""What the steps read of OpenKruise Agents: who is ready, and on which pods."""

import pytest

from sandbox_conformance.apis.kruise_agents import checks, wire
from sandbox_conformance.apis.kruise_agents.wire import CLAIMS, SANDBOXES, SETS
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import PODS

from .histories import FAILED, TERMINATING, UNREADY, spec
from .kruise_agents import ALL_CLAIMED, DONE, LOCKED, UP, Sets, phase

CLAIMS_AND_WHY_UNREADY = {
    "served": (lambda: Sets().serve(), None),
    "not completed": (
        lambda: Sets().serve().put(CLAIMS, "a", phase("Claiming"), ALL_CLAIMED),
        f"it is Claiming with 1 of 1, and holds: s1 {UP}",
    ),
    "completed with too few": (
        lambda: Sets().claim("a", spec(replicas=2)).serve().take("s2"),
        f"it is Completed with 1 of 2, and holds: s1 {UP}, s2 {UP}",
    ),
    "its sandbox has failed": (
        lambda: Sets().take().put(CLAIMS, "a", DONE, ALL_CLAIMED).sandbox("s1", FAILED),
        "it is Completed (AllReplicasClaimed) with 1 of 1, and holds: none",
    ),
    "its sandbox is going": (
        lambda: Sets().serve().sandbox("s1", TERMINATING),
        "it is Completed with 1 of 1, and holds: none",
    ),
    "its sandbox does not say so": (
        lambda: Sets().serve().sandbox("s1", UNREADY),
        "s1 is Running, not Ready, and its pods are: s1 (ready)",
    ),
    "its pod is unready": (
        lambda: Sets().serve().pod("s1", UNREADY),
        "s1 is Running, Ready, and its pods are: s1 (unready)",
    ),
}


@pytest.mark.parametrize(("write", "observed"), CLAIMS_AND_WHY_UNREADY.values(), ids=CLAIMS_AND_WHY_UNREADY)
def test_a_claim_is_ready_when_it_has_completed_with_ready_sandboxes(write, observed):
    history = write()
    assert checks.ready(history.state, history.get(CLAIMS, "a")) == observed


def test_a_locked_member_cannot_be_claimed():
    history = Sets().sandbox("s1", LOCKED)
    observed = [checks.claimable(history.state, history.get(SANDBOXES, name)) for name in ("s1", "s2")]
    assert observed == ["is locked", None]


@pytest.mark.parametrize(
    ("resource", "name", "pods"),
    [(CLAIMS, "a", ["s1"]), (SANDBOXES, "s2", ["s2"]), (SETS, "pool", ["s2", "s3"])],
)
def test_the_pods_of_each_kind(resource, name, pods):
    history = Sets().serve()
    assert list(map(objects.name, wire.pods_of(history.state, history.get(resource, name)))) == pods


def test_only_a_sandbox_is_bound_by_the_annotation():
    history = Sets().pod("s1", {"metadata": {"annotations": {wire.OWNER: "uid-1"}}})
    assert wire.bound_to(history.get(PODS, "s1")) == []


def test_a_sandbox_without_a_template_has_no_images():
    assert wire.images(None) == []


@pytest.mark.parametrize(("text", "seconds"), [("1h1m1.5s", 3661.5), ("-250ms", -0.25), ("3d", 0)])
def test_a_duration(text, seconds):
    assert wire.duration(text) == seconds
