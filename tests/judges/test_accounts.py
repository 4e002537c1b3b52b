"""What a failure says of its write, its refusals and its names."""

from sandbox_conformance.engine.differences import changed_fields
from sandbox_conformance.engine.transcript import Transcript
from sandbox_conformance.gateway.calls import UNREAD
from sandbox_conformance.kube.resources import PODS, Resource

from .histories import NAMESPACE, READY, UNREADY, labelled
from .stage import then, users, when

FAILS = then(lambda world: world.eventually(lambda state: "not so"))
NO_POD = then(lambda world: world.never(lambda state: "a pod" if state.all(PODS) else None))
SECRETS = Resource("", "v1", "secrets", "Secret")


def test_a_change_is_told_field_by_field():
    before = {"metadata": {"resourceVersion": "1", "finalizers": ["a"]}, "spec": {"size": 1}, **UNREADY}
    owners = [{"kind": "Pool", "name": "p", "uid": "u"}]
    metadata = {"resourceVersion": "2", "annotations": {"a/b": '{"pods":[]}'}, "ownerReferences": owners}
    assert changed_fields(before, {"metadata": metadata, "spec": {"size": 1}, **READY}) == [
        'metadata.ownerReferences: (absent) -> "Pool p"',
        'metadata.finalizers: ["a"] -> (absent)',
        'metadata.annotations["a/b"]: (absent) -> {"pods":[]}',
        'status.conditions[type=Ready].status: "False" -> "True"',
    ]


def test_what_is_cut_short_says_so_and_never_costs_the_owner():
    metadata = {
        "labels": {f"k{n}": "v" * 300 for n in range(40)},
        "ownerReferences": [{"kind": "K", "name": "n"}],
    }
    lines = changed_fields(None, {"metadata": metadata})
    assert lines[0] == 'metadata.ownerReferences: "K n"'
    assert lines[1].endswith("v [and 62 more characters]") and lines[-1] == "and 25 more fields"


def test_a_protobuf_write_is_shown_by_what_it_changed_without_secrets(stage):
    def write():
        stage.history.put(PODS, "p", labelled({"key": "x" * 230 + "opensesame-opensesame"}))
        stage.history.changes[-1].call.body = UNREAD

    stage.controller.secrets = ["opensesame-opensesame"]
    assert stage.play(when(write), NO_POD) == "failed"
    assert stage.failure["changed"][:2] == ["created pod p", 'metadata.name: "p"']
    assert "protobuf" not in str(stage.failure) and "opense" not in str(stage.failure)


def test_a_refusal_keeps_its_cause_however_long_the_name(stage):
    name = "n" * 253
    for _ in range(5):
        call = stage.request("create")
        call.status, call.refusal = 422, f'Pod "{name}" is invalid: "{name}": must be no more than 63'
    assert stage.play(FAILS) == "failed"
    (line,) = stage.failure["refused"]
    assert "422" in line and "(253 characters)" in line and line.endswith("63") and len(line) < 300


def test_a_failure_gives_the_real_name_of_what_its_steps_call_otherwise(stage):
    stage.sandbox(name="pool-887jt")
    naming = users("when", lambda world: world.names.update({"m1": "pool-887jt", "m2": "unused"}))
    assert stage.play(naming, 'Then sandbox "m1" goes away') == "failed"
    assert stage.failure["names"] == {"m1": "pool-887jt"}
    assert [lane.get("alias") for lane in stage.failure["timeline"]["lanes"]] == ["m1"]


def test_a_doubt_names_what_the_crds_pruned(stage):
    stage.pruned = ["spec.x of pools"]
    stage.fault()
    assert stage.play(then(lambda world: world.eventually(lambda state: None))) == "inconclusive"
    assert stage.message.endswith("(the CRDs pruned spec.x of pools)")


def test_the_manifests_follow_the_steps_and_hold_no_secret(stage):
    transcript = Transcript(stage)
    transcript.note("create", SECRETS, [("second", "s")], {"stringData": {"pin": "123"}})
    transcript.step = 2
    transcript.note("create", PODS, [(NAMESPACE, f"p{n}") for n in range(3)], {})
    transcript.note("patch", PODS, [(NAMESPACE, "p0")], {"note": "it's\n"}, "status")
    transcript.note("delete", PODS, [(NAMESPACE, "p1")], {"propagationPolicy": "Orphan"})
    assert transcript.as_yaml().split("---\n")[1:] == [
        "# Step 1\napiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n  namespace: other\n"
        "stringData:\n  pin: '[redacted]'\n",
        "# Step 3\n# And 2 more like it, up to p2\napiVersion: v1\nkind: Pod\nmetadata:\n  name: p0\n"
        '# kubectl patch pods p0 --subresource=status --type=merge -p \'{"note": "it\\u0027s\\n"}\'\n'
        "# kubectl delete pods p1 --cascade=orphan\n",
    ]


def test_an_owners_uid_is_left_for_the_reader_to_fill_in(stage):
    transcript = Transcript(stage)
    owner = {"kind": "Pool", "name": "p", "uid": "1234"}
    transcript.note("create", PODS, [(NAMESPACE, "p")], {"metadata": {"ownerReferences": [owner]}})
    assert "uid: UID OF Pool p\n" in transcript.as_yaml()
