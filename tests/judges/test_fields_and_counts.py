"""The generic Thens: each passes, and fails or is inconclusive for its own reason."""

import pytest

from sandbox_conformance.apis import ADAPTERS
from sandbox_conformance.apis.opensandbox.pause import SNAPSHOTS
from sandbox_conformance.apis.opensandbox.wire import POOLS, SANDBOXES
from sandbox_conformance.engine.naming import Naming
from sandbox_conformance.engine.references import Grammar, Ref
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import CONFIG_MAPS, EVENTS, PODS

from .histories import NAMESPACE, READY, TERMINATING, UNREADY, History, labelled
from .stage import when

ADAPTER = ADAPTERS["opensandbox"]
RED = "\nmetadata.labels.colour | red"


@pytest.fixture
def scene(stage):
    """Sandbox "a" holds the red pod "held". Of the idle pods, "red" is red and "plain" is not."""
    stage.pool("held", "red", "plain")
    stage.sandbox("held")
    for name in ("held", "red"):
        stage.history.put(PODS, name, labelled({"colour": "red"}))
    return stage


@pytest.mark.parametrize(
    ("step", "outcome", "words"),
    [
        ('the pod of sandbox "a" has the fields' + RED, "passed", ""),
        ("every idle pod has the fields" + RED, "failed", "in Pod plain, metadata.labels.colour is absent"),
        ("an idle pod has the fields" + RED, "passed", ""),
        (
            "an idle pod has the fields\nmetadata.labels.colour | blue",
            "failed",
            'in Pod red, metadata.labels.colour is "red"',
        ),
        ("the first idle pod has the fields" + RED, "passed", ""),
        ("the last idle pod has the fields" + RED, "failed", "in Pod plain"),
        ("no idle pod has the fields" + RED, "failed", 'in Pod red, metadata.labels.colour is "red"'),
        ("no idle pod has the fields\nmetadata.labels.colour | blue", "passed", ""),
        ("no idle pod has the fields\nmetadata.name | plain", "failed", "in Pod plain"),
        ("no snapshot of the pool has the fields" + RED, "inconclusive", "nothing to judge"),
        ("every snapshot of the pool has the fields" + RED, "failed", "there is no such SandboxSnapshot"),
        ("every sandbox has the fields\nspec.replicas | 9", "passed", ""),
        ("every sandbox has the fields\nspec.replicas | 8", "failed", "spec.replicas is 9"),
        ('sandbox "typo" has the fields' + RED, "inconclusive", "never made"),
        ('the pod of sandbox "typo" has the fields' + RED, "inconclusive", "never made"),
        ('sandbox "a" has the fields\nspec.poolRef | (same as metadata.name of the pool)', "passed", ""),
        ('sandbox "a" has the fields\nspec.poolRef | (same as metadata.name)', "failed", 'the other is "a"'),
        (
            'sandbox "a" never has the fields\nspec.poolRef | (same as metadata.name of pool "typo")',
            "inconclusive",
            "never made",
        ),
        ("every idle pod never has the fields" + RED, "failed", "in Pod red"),
        ("every idle pod never has the fields" + RED + "\nmetadata.name | plain", "passed", ""),
        (
            "every idle pod never has the fields\nstatus.phase | running",
            "inconclusive",
            "status.phase is Running",
        ),
        ("no idle pod has the fields\nstatus.phase | Runing", "inconclusive", "may be misspelt"),
        (
            "every idle pod never has the fields\nstatus.conditions[type=ready].status | true",
            "inconclusive",
            "[type=Ready].status is True",
        ),
        ("every idle pod never has the fields\nstatus.conditions[type=ready].status | False", "passed", ""),
        ("every idle pod never has the fields\nstatus.phase | NotRunning", "passed", ""),
        ("every idle pod keeps the fields" + RED, "failed", "in Pod plain"),
        ('pod "red" keeps the fields' + RED, "passed", ""),
        ("the pool has 2 idle pods", "passed", ""),
        ("the pool has 2 idle pods" + RED, "failed", "in Pod plain"),
        ("the pool has more than 2 idle pods", "failed", "it has 2: red (ready), plain (ready)"),
        ("the pool owns 3 pods", "passed", ""),
        ("the cluster has no sandbox", "failed", "it has 1: a"),
        ("the cluster never has any terminating pod", "passed", ""),
        ('sandbox "a" holds at most 1 pod', "passed", ""),
        ('sandbox "a" never holds at least 1 pod', "failed", "it holds 1: held (ready)"),
    ],
)
def test_of_a_scene_at_rest(scene, step, outcome, words):
    assert scene.play(when(), f"Then {step}") == outcome
    assert words in scene.message


@pytest.mark.parametrize(
    ("step", "outcome"),
    [
        ("every idle pod has the fields" + RED, "passed"),
        ("every idle pod never has the fields\nmetadata.deletionTimestamp | (present)", "passed"),
        ("every pod of the pool never has the fields\nmetadata.deletionTimestamp | (present)", "failed"),
        ('pod "plain" has the fields\nmetadata.deletionTimestamp | (present)', "passed"),
        ("every pod of the pool has the fields" + RED, "passed"),
    ],
)
def test_of_a_pod_that_begins_to_terminate(scene, step, outcome):
    scene.at(2, lambda: scene.history.put(PODS, "plain", TERMINATING))
    assert scene.play(when(), f"Then {step}") == outcome


@pytest.mark.parametrize("subject", ["that pod", 'pod "held"'])
@pytest.mark.parametrize("verb", ["has", "keeps"])
def test_a_pod_that_has_gone_neither_has_nor_keeps_a_field(scene, subject, verb):
    scene.at(0.8, lambda: scene.history.remove(PODS, "held"))
    assert (
        scene.play('When we note the pod of sandbox "a"', f"Then {subject} {verb} the fields{RED}")
        == "failed"
    )


def test_that_pod_is_the_one_that_was_noted(scene):
    assert scene.play('When we note the pod of sandbox "a"', "Then that pod has the fields" + RED) == "passed"


def test_an_object_is_named_by_its_kind(scene):
    scene.history.put(CONFIG_MAPS, "c", labelled({"colour": "red"}))
    assert scene.play('Then ConfigMap "c" has the fields' + RED) == "passed"


def test_a_field_that_is_wrong_for_one_version_is_not_kept(scene):
    scene.at(
        2, lambda: [scene.history.put(PODS, "held", labelled({"colour": each})) for each in ("blue", "red")]
    )
    assert scene.play(when(), 'Then the pod of sandbox "a" keeps the fields' + RED) == "failed"


@pytest.mark.parametrize(
    ("step", "outcome"),
    [
        ("has 2 idle pods", "failed"),
        ("has 1 idle pod", "failed"),
        ("has 2 unheld pods", "passed"),
        ("never has fewer than 2 idle pods", "failed"),
        ("never has more than 1 idle pod", "failed"),
        ("never has more than 2 idle pods", "passed"),
    ],
)
def test_an_unready_idle_pod_is_counted_to_the_controllers_cost(scene, step, outcome):
    scene.history.put(PODS, "plain", UNREADY)
    assert scene.play(when(), f"Then the pool {step}") == outcome


@pytest.mark.parametrize(("amount", "outcome"), [("fewer than 1", "failed"), ("more than 1", "passed")])
def test_what_is_gone_has_none(scene, amount, outcome):
    scene.at(2, lambda: scene.history.remove(SANDBOXES, "a", by="suite"))
    assert scene.play(when(), f'Then sandbox "a" never holds {amount} pod') == outcome


@pytest.mark.parametrize(
    ("limit", "outcome"),
    [
        ("no write to edit a pod", "failed"),
        ("at most 2 writes to edit a pod", "passed"),
        ("no write to create a pod", "passed"),
        ('at most 1 write to pod "red"', "failed"),
        ('no write to pod "plain"', "passed"),
        ('no write to delete pod "red"', "passed"),
        ("no write to an idle pod", "failed"),
        ("no write to edit a snapshot", "inconclusive"),
    ],
)
def test_requests_are_counted_by_their_target(scene, limit, outcome):
    for seconds in (1, 2):
        scene.at(seconds, lambda: scene.request(name="red"))
    assert scene.play(when(), f"Then the controller sends {limit}") == outcome


def test_a_failure_names_what_the_crds_pruned(scene):
    scene.pruned = ["status.x of pools"]
    assert scene.play("Then the pool has 9 pods") == "failed"
    assert scene.failure["observed"].endswith("(ready) (the CRDs pruned status.x of pools)")


def test_an_implied_name_lasts_until_the_scenario_makes_its_own():
    naming = Naming(ADAPTER, [NAMESPACE])
    naming.real_names["long"] = "n" * 64
    naming.imply("pool", "theirs")
    assert naming.key("pool") == (NAMESPACE, "theirs")
    for alias in ("pool", "pool", "long"):
        naming.drop_implied(Ref("pool", POOLS, alias))
    assert naming.real_names == {"long": "n" * 64}


def test_owned_objects_are_found_through_any_kind():
    history = History().put(CONFIG_MAPS, "c").put(POOLS, "pool")
    history.put(PODS, "p", READY, history.owner(CONFIG_MAPS, "c")).put(PODS, "stranger", READY)
    history.put(SNAPSHOTS, "s", history.owner(POOLS, "pool")).put(SNAPSHOTS, "ownerless")
    history.put(SNAPSHOTS, "going", history.owner(POOLS, "pool"), TERMINATING)
    naming, state = Naming(ADAPTER, [NAMESPACE]), history.state

    def names(found):
        return list(map(objects.name, found))

    assert names(naming.pods_of(state, CONFIG_MAPS, (NAMESPACE, "c"))) == ["p"]
    assert names(naming.pods_of(state, PODS, (NAMESPACE, "p"))) == ["p"]
    assert naming.pods_of(state, CONFIG_MAPS, (NAMESPACE, "none")) == []
    assert names(naming.living(state, Grammar(ADAPTER).read_objects("the snapshot of the pool"))) == ["s"]
    naming.those_pods = state.all(PODS)[1:]
    assert names(naming.as_now().living(state, Grammar(ADAPTER).read_objects("the affected pod"))) == [
        "stranger"
    ]


@pytest.mark.parametrize(("removed", "outcome"), [(["red"], "passed"), (["red", "plain"], "failed")])
def test_a_group_keeps_no_field_once_all_of_it_has_gone(scene, removed, outcome):
    scene.at(2, lambda: [scene.history.remove(PODS, name, by="suite") for name in removed])
    assert scene.play(when(), "Then every idle pod keeps the fields\nstatus.phase | Running") == outcome
    assert ("none is left" in scene.message) == (outcome == "failed")


def test_a_held_pod_that_is_gone_has_no_field(scene):
    scene.history.remove(PODS, "held", by="suite")
    assert scene.play(when(), 'Then sandbox "a" holds 1 pod' + RED) == "failed"
    assert "it holds 1: held (gone)" in scene.message


@pytest.mark.parametrize(
    ("step", "outcome"),
    [
        ("the pool has 2 events", "passed"),
        ("the pool has 1 warning\nreason | Full", "passed"),
        ("the pool has 1 warning\nreason | Grown", "failed"),
        ("the pool never has any warning", "failed"),
        ('sandbox "a" has any warning', "failed"),
        ('sandbox "a" never has any event', "passed"),
    ],
)
def test_events_are_counted_by_their_subject_and_type(scene, step, outcome):
    [pool] = scene.history.state.all(POOLS)
    for uid, type_, reason in [
        (objects.uid(pool), "Normal", "Grown"),
        (objects.uid(pool), "Warning", "Full"),
        ("of-a-namesake", "Warning", "Old"),
    ]:
        subject = {"name": "pool", "uid": uid}
        scene.history.put(EVENTS, reason, {"involvedObject": subject, "type": type_, "reason": reason})
    assert scene.play(when(), f"Then {step}") == outcome
