"""What a stranger has put there stays, and only the controller is blamed if it does not."""

import pytest

from sandbox_conformance.apis.opensandbox.wire import POOLS, SANDBOXES
from sandbox_conformance.apis.strangers import KEY, Strangers
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import PODS

from .histories import READY, TERMINATING, History, cases, labelled

KINDS = (PODS, POOLS, SANDBOXES)
STRANGER = {"kind": "ConfigMap", "name": "stranger", "uid": "theirs"}
POOL = {"kind": "Pool", "name": "pool", "uid": "uid-1", "controller": True}
MARKS = {
    "label": {"labels": {KEY: "kept"}},
    "annotation": {"annotations": {KEY: "kept"}},
    "finalizer": {"finalizers": [KEY]},
    "owner": {"ownerReferences": [POOL, STRANGER]},
}


def metadata(**fields):
    return {"metadata": fields}


def marked(**marks):
    history = History().put(POOLS, "pool", by="suite")
    return history.put(PODS, "p", metadata(ownerReferences=[POOL]), metadata(**marks), by="suite")


def theirs():
    return marked(ownerReferences=[{**STRANGER, "controller": True}])


def strangers(history, own=()):
    """As while a scenario runs: no change knows its request yet."""
    calls = []
    for change in history.changes:
        if change.call:
            change.call.version = change.version
            if change.deletes:
                change.call.verb, change.call.deleting = "delete", True
            calls.append(change.call)
        change.call = None
    return Strangers(KINDS, calls, own.__contains__)


def wrong(history, own=()):
    observed = strangers(history, own).first_wrong(history.state)
    assert not any(change.call for change in history.changes)
    return observed


def hindered(history):
    state, uids = history.state, strangers(history).hindered(history.state)
    return {objects.name(obj) for kind in KINDS for obj in state.all(kind) if objects.uid(obj) in uids}


@pytest.mark.parametrize("name", MARKS)
def test_a_mark_is_lost(name):
    def losing(by="controller"):
        return marked(**MARKS[name]).put(PODS, "p", metadata(**dict.fromkeys(MARKS[name])), by=by)

    assert wrong(losing()) == f"foreign-{name}: Pod p lost a stranger's {name}"
    assert wrong(losing(by="collector")) is None
    assert wrong(losing(), own=[3]) is None
    assert wrong(marked(**MARKS[name]).put(PODS, "p", labelled({"its": "own"}))) is None


def test_the_first_wrong_is_told_whatever_its_kind():
    history = marked(**MARKS["label"]).put(POOLS, "pool", labelled({KEY: "kept"}), by="suite")
    history.put(POOLS, "pool", labelled(None)).put(PODS, "p", labelled(None))
    assert wrong(history) == "foreign-label: Pool pool lost a stranger's label"


@pytest.mark.parametrize("name", MARKS)
def test_only_a_finalizer_forbids_a_removal(name):
    assert bool(wrong(marked(**MARKS[name]).remove(PODS, "p"))) == (name == "finalizer")


@pytest.mark.parametrize(
    ("patch", "what"),
    [
        (TERMINATING, "deleted"),
        (labelled({"a": "b"}), "changed"),
        ({"spec": {"a": "b"}}, "changed"),
        (metadata(ownerReferences=[POOL, STRANGER]), "changed"),
        (READY, None),
        (metadata(annotations={"a": "b"}), None),
    ],
)
def test_what_a_stranger_controls_is_left_alone(patch, what):
    observed = what and f"foreign-object: Pod p was {what}, though a stranger owns it"
    assert wrong(theirs().put(PODS, "p", patch)) == observed
    assert wrong(marked().put(PODS, "p", patch)) is None


@cases(
    its_finalizer=lambda: marked(**MARKS["finalizer"]).put(PODS, "p", TERMINATING),
    its_share=lambda: marked(**MARKS["owner"]).remove(POOLS, "pool"),
    its_share_while_the_owner_waits=lambda: marked(**MARKS["owner"]).put(POOLS, "pool", TERMINATING),
    its_share_of_an_adopted_pod=lambda: (
        marked(ownerReferences=[{**POOL, "uid": "uid-2"}])
        .put(PODS, "p", metadata(**MARKS["owner"]))
        .remove(POOLS, "pool")
    ),
)
def test_the_stranger_keeps_alive_what_would_be_gone(write):
    history = write()
    assert "p" in hindered(history)


@cases(
    a_finalizer_on_what_stays=lambda: marked(**MARKS["finalizer"]),
    anothers_finalizer=lambda: marked(finalizers=["f"]).put(PODS, "p", TERMINATING),
    a_share_in_what_has_its_owner=lambda: marked(**MARKS["owner"]),
    a_share_in_what_never_had_one=lambda: marked(ownerReferences=[STRANGER]),
    no_share=lambda: marked().remove(POOLS, "pool"),
    its_own=theirs,
    handed_over=lambda: marked().put(PODS, "p", metadata(ownerReferences=[{**STRANGER, "controller": True}])),
)
def test_the_stranger_is_in_nobodys_way(write):
    history = write()
    assert not hindered(history)


@pytest.mark.parametrize(
    ("kind", "name", "expected"),
    [
        (PODS, "p", {"p", "pool", "a", "b"}),
        (POOLS, "pool", {"pool", "p", "q", "a", "b"}),
        (SANDBOXES, "a", {"a", "pool", "b"}),
        (SANDBOXES, "direct", {"direct"}),
        (POOLS, "other", {"other"}),
    ],
)
def test_only_what_relies_on_the_kept_object_is_excused(kind, name, expected):
    history = marked().put(PODS, "q", metadata(ownerReferences=[POOL]), {"spec": {"nodeName": "other"}})
    history.put(POOLS, "other").put(SANDBOXES, "direct", {"spec": {"containers": [{"name": "p"}]}})
    history.put(SANDBOXES, "a", {"spec": {"poolRef": "pool"}})
    history.put(SANDBOXES, "b", {"spec": {"sources": [{"name": "pool"}]}})
    history.put(kind, name, metadata(**MARKS["finalizer"]), TERMINATING)
    assert hindered(history) == expected


def test_a_namesake_of_the_kept_objects_owner_is_excused():
    history = marked(**MARKS["owner"]).remove(POOLS, "pool").put(POOLS, "pool").put(SANDBOXES, "pool")
    assert hindered(history.put(POOLS, "other")) == {"p", "pool"}
    assert len(strangers(history).hindered(history.state)) == 2
