"""What controllers rely on, asserted alike on the fake server and the real one."""

import pytest

from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import STRATEGIC_PATCH

HOLD = ["example.com/hold"]


def owned_by(*owners):
    references = [
        {"apiVersion": o["apiVersion"], "kind": o["kind"], "name": objects.name(o), "uid": objects.uid(o)}
        for o in owners
    ]
    return {"ownerReferences": [reference | {"blockOwnerDeletion": True} for reference in references]}


def test_generated_names_are_cut_to_63(api):
    name = objects.name(api.create("pods", "", generateName="p" * 100))
    assert (len(name), name[:58]) == (63, "p" * 58)


def test_a_missing_namespace_takes_no_objects(api):
    reply = api.send("POST", "/api/v1/namespaces/absent/pods", api.manifest("pods", "a")).json()
    assert (reply["code"], reply["message"]) == (404, 'namespaces "absent" not found')


def test_pages_show_the_version_of_the_first(api):
    for name in "abc":
        api.create("widgets", name)
    first = api.ok("GET", "widgets", limit="2")
    api.ok("DELETE", "widgets/c")
    api.create("widgets", "d")
    second = api.ok("GET", "widgets", limit="2", **{"continue": first["metadata"]["continue"]})
    assert [objects.name(item) for item in first["items"] + second["items"]] == ["a", "b", "c"]
    assert objects.version(second) == objects.version(first)


def test_initial_events_end_with_a_bookmark(api):
    created = api.create("pods", "a")
    options = {"resourceVersionMatch": "NotOlderThan", "allowWatchBookmarks": "true"}
    added, (type_, bookmark) = api.events("pods", 2, sendInitialEvents="true", **options)
    assert added == ("ADDED", created)
    assert (type_, objects.annotations(bookmark)) == ("BOOKMARK", {"k8s.io/initial-events-end": "true"})


def test_a_watch_ends_at_its_timeout(api):
    api.create("widgets", "a")
    assert [type_ for type_, _ in api.events("widgets", timeoutSeconds="1")] == ["ADDED"]


def test_a_pod_enters_and_leaves_a_field_selector(api):
    start = api.create("pods", "a")["metadata"]["resourceVersion"]
    for phase in ("Running", "Failed"):
        api.ok("PATCH", "pods/a/status", {"status": {"phase": phase}})
    events = api.events("pods", 2, resourceVersion=start, fieldSelector="status.phase=Running")
    assert [(type_, pod["status"]["phase"]) for type_, pod in events] == [
        ("ADDED", "Running"),
        ("DELETED", "Running"),
    ]


def test_binding_copies_annotations_and_eviction_is_graceful(api):
    api.create("pods", "a")
    binding = {"metadata": {"name": "a", "annotations": {"zone": "z"}}, "target": {"name": "unmanaged"}}
    api.ok("POST", "pods/a/binding", binding)
    api.ok(
        "POST", "pods/a/eviction", {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "a"}}
    )
    pod = api.ok("GET", "pods/a")
    assert objects.annotations(pod) == {"zone": "z"}
    assert [c["type"] for c in pod["status"]["conditions"]] == ["PodScheduled", "DisruptionTarget"]
    assert pod["metadata"]["deletionGracePeriodSeconds"] == 30


def test_a_status_write_changes_nothing_else(api):
    api.create("widgets", "a")
    patch = {"metadata": {"labels": {"a": "b"}}, "spec": {"replicas": 5}, "status": {"replicas": 2}}
    widget = api.ok("PATCH", "widgets/a/status", patch)
    assert (objects.labels(widget), widget["spec"], widget["status"]) == (
        {},
        {"replicas": 1},
        {"replicas": 2},
    )


def test_a_refused_patch_leaves_no_defaults_behind(api):
    pod = api.create(
        "pods", "a", {"containers": [{"name": "c", "image": "i", "ports": [{"containerPort": 80}]}]}
    )
    assert api.send("PATCH", "pods/a", {"spec": {"hostNetwork": True}}).status == 422
    assert api.ok("PATCH", "pods/a", {}) == pod


def test_scale_changes_the_spec(api):
    api.create("widgets", "a")
    scale = api.ok("PATCH", "widgets/a/scale", {"spec": {"replicas": 3}})
    widget = api.ok("GET", "widgets/a")
    assert (scale["kind"], widget["spec"], widget["metadata"]["generation"]) == ("Scale", {"replicas": 3}, 2)


def test_strategic_directives(api):
    api.create("pods", "a", finalizers=["a.io/x", "a.io/y", "a.io/z"])
    patch = {
        "$deleteFromPrimitiveList/finalizers": ["a.io/y"],
        "$setElementOrder/finalizers": ["a.io/z", "a.io/x"],
    }
    assert objects.finalizers(api.ok("PATCH", "pods/a", {"metadata": patch}, STRATEGIC_PATCH)) == [
        "a.io/z",
        "a.io/x",
    ]


def test_deleting_a_collection_follows_the_selector(api):
    api.create("pods", "a", labels={"go": "yes"})
    api.create("pods", "b")
    api.ok("DELETE", "pods", labelSelector="go")
    assert [objects.name(pod) for pod in api.ok("GET", "pods")["items"]] == ["b"]


def test_both_event_groups_show_the_same_event(api):
    subject = {"kind": "Pod", "name": "a", "namespace": api.namespace}
    api.ok("POST", "events", {"metadata": {"name": "e"}, "involvedObject": subject, "message": "hello"})
    event = api.ok("GET", f"/apis/events.k8s.io/v1/namespaces/{api.namespace}/events/e")
    assert (event["regarding"], event["note"]) == (subject, "hello")


def test_metadata_only_replies(api):
    pod = api.create("pods", "a")
    partial = api.ok("GET", "pods/a", accept="application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1")
    assert partial == {
        "kind": "PartialObjectMetadata",
        "apiVersion": "meta.k8s.io/v1",
        "metadata": pod["metadata"],
    }


def test_dependents_go_with_their_last_owner(api):
    first, second = api.create("widgets", "first"), api.create("widgets", "second")
    api.create("pods", "a", **owned_by(first, second))
    api.ok("DELETE", "widgets/first")
    api.wait_for("pods/a", lambda reply: len(reply.json()["metadata"]["ownerReferences"]) == 1)
    api.ok("DELETE", "widgets/second")
    api.wait_until_gone("pods/a")
    api.create("pods", "late", **owned_by(second))
    api.wait_until_gone("pods/late")


def test_foreground_deletion_waits_for_grandchildren(api):
    child = api.create("widgets", "child", **owned_by(api.create("widgets", "top")))
    # The real collector has one watch a kind, so only objects of one kind reach it in order.
    api.create("widgets", "leaf", finalizers=HOLD, **owned_by(child))
    api.ok("DELETE", "widgets/top", {"propagationPolicy": "Foreground"})
    api.wait_for("widgets/leaf", lambda reply: objects.terminating(reply.json()))
    assert objects.finalizers(api.ok("GET", "widgets/top")) == ["foregroundDeletion"]
    api.ok("PATCH", "widgets/leaf", {"metadata": {"finalizers": None}})
    api.wait_until_gone("widgets/top")


def test_orphans_lose_their_reference(api):
    api.create("widgets", "child", **owned_by(api.create("widgets", "top")))
    api.ok("DELETE", "widgets/top", {"propagationPolicy": "Orphan"})
    api.wait_until_gone("widgets/top")
    assert "ownerReferences" not in api.ok("GET", "widgets/child")["metadata"]


@pytest.mark.parametrize(
    "query", [{"labelSelector": "a in ("}, {"labelSelector": "a,"}, {"fieldSelector": "x=y"}]
)
def test_broken_selectors_are_refused(api, query):
    assert api.send("GET", "pods", **query).status == 400


@pytest.mark.parametrize(("plural", "typed"), [("pods", set()), ("widgets", {"kind", "apiVersion"})])
def test_only_the_items_of_a_custom_list_name_their_type(api, plural, typed):
    api.create(plural, "a")
    for method in ("GET", "DELETE"):
        [item] = api.ok(method, plural)["items"]
        assert item.keys() & {"kind", "apiVersion"} == typed


def test_a_volume_has_one_source(api):
    volume = {"name": "v", "emptyDir": {}, "persistentVolumeClaim": {"claimName": "c"}}
    reply = api.send("POST", "pods", api.manifest("pods", "a", {"volumes": [volume]}))
    assert reply.status == 422
    [cause] = reply.json()["details"]["causes"]
    assert cause["field"] == "spec.volumes[0].persistentVolumeClaim"
    assert cause["message"] == "Forbidden: may not specify more than 1 volume type"
