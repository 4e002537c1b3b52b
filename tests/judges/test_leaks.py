import pytest

from sandbox_conformance.apis.leaks import Leaks
from sandbox_conformance.apis.opensandbox.wire import POOLS, SANDBOXES
from sandbox_conformance.apis.strangers import KEY
from sandbox_conformance.gateway import Call
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import PODS, Resource, Target

from .histories import TERMINATING, History, labelled

NO_OWNER = {"metadata": {"ownerReferences": None}}
SECRETS = Resource("", "v1", "secrets", "secrets")


def leak(history, calls=()):
    ours = [change for change in history.changes if not change.call]
    scene = {objects.uid(change.obj) for change in ours if not change.before and change.resource != SECRETS}
    versions = {change.version for change in ours}
    return Leaks((PODS, POOLS, SANDBOXES), calls, scene, versions.__contains__).first(history.state)


@pytest.fixture
def history():
    made = History().put(POOLS, "pool", by="suite")
    made.put(SANDBOXES, "s", made.owner(POOLS, "pool"))
    return made.put(PODS, "p", made.owner(SANDBOXES, "s"))


def test_owners_that_lead_to_the_scenarios_object(history):
    assert leak(history) is None


def test_an_object_without_an_owner(history):
    assert leak(history.put(PODS, "q")) == "leak: Pod q has no owner"


def test_an_owner_that_is_gone(history):
    assert leak(history.remove(SANDBOXES, "s").put(SANDBOXES, "s", by="suite")) == "leak: Pod p has no owner"


@pytest.mark.parametrize("by", ["suite", "controller"])
def test_an_owner_that_is_itself_leaked(history, by):
    assert leak(history.put(SANDBOXES, "s", NO_OWNER, by=by)) == "leak: Pod p has no owner"


def test_objects_that_own_each_other(history):
    assert leak(history.put(SANDBOXES, "s", history.owner(PODS, "p"))) == "leak: Pod p has no owner"


def test_an_owner_that_the_suite_gave_counts_only_while_it_stands(history):
    def stranger(uid):
        return {"metadata": {"ownerReferences": [{"uid": uid, "controller": True}]}}

    history.put(PODS, "p", stranger("one"), by="suite").put(PODS, "p", {"spec": {"edited": True}})
    assert leak(history) is None
    assert leak(history.put(PODS, "p", stranger("two"))) == "leak: Pod p has no owner"


@pytest.mark.parametrize(
    ("target", "status", "is_its_own", "leaks"),
    [
        (Target("", "v1", "secrets", "n"), 201, True, True),
        (Target("", "v1", "secrets", "n"), 201, False, False),
        (Target("", "v1", "secrets", "n", "x"), 200, True, False),
        (Target("", "v1", "secrets", "n", "x", "token"), 201, True, False),
        (Target("", "v1", "secrets"), 201, True, False),
        (None, 201, True, False),
    ],
)
def test_any_further_kind_that_the_controller_created(history, target, status, is_its_own, leaks):
    uid = objects.uid(history.put(SECRETS, "x").get(SECRETS, "x")) if is_its_own else "another"
    call = Call(0, "create", "", target, "", status=status, uid=uid)
    assert leak(history, [call]) == ("leak: secrets x has no owner" if leaks else None)


def test_an_event_is_no_leak(history):
    events = Resource("", "v1", "events", "events")
    uid = objects.uid(history.put(events, "e").get(events, "e"))
    assert (
        leak(history, [Call(0, "create", "", Target("", "v1", "events", "n"), "", status=201, uid=uid)])
        is None
    )


def test_a_further_kind_hides_no_leak_of_the_apis_own(history):
    call = Call(0, "create", "", Target("", "v1", "secrets", "n"), "", status=201, uid="gone")
    assert leak(history.put(PODS, "q"), [call]) == "leak: Pod q has no owner"


def test_what_a_stranger_keeps_alive(history):
    history.put(PODS, "p", TERMINATING, {"metadata": {"finalizers": [KEY]}}, by="suite")
    assert leak(history.remove(SANDBOXES, "s")) is None


@pytest.mark.parametrize(
    ("finalizer", "by", "is_leak"),
    [("orphan", "suite", False), ("orphan", "controller", True), ("foregroundDeletion", "suite", True)],
)
def test_what_the_scenario_has_orphaned(history, finalizer, by, is_leak):
    history.put(SANDBOXES, "t", history.owner(POOLS, "pool")).put(PODS, "p", history.owner(SANDBOXES, "t"))
    history.put(SANDBOXES, "t", TERMINATING, {"metadata": {"finalizers": [finalizer]}}, by=by)
    history.put(SANDBOXES, "t", labelled({"a": "b"}), by="suite")
    history.put(PODS, "p", NO_OWNER, by="collector").remove(SANDBOXES, "t", by="collector")
    assert bool(leak(history)) == is_leak
