"""The same requests go to both servers. Replies and watch events must agree, prose aside."""

import os
import random
import re

import pytest

from sandbox_conformance.kube.transport import JSON_PATCH, STRATEGIC_PATCH

PLURALS = ("pods", "widgets", "configmaps")
TIME = re.compile(r"20\d\d-\d\d-\d\dT[\d:]+Z")
# KWOK has no node of this name, so it leaves the pods alone.
NODE = "unmanaged"


def comparable(value, seen):
    """UIDs, versions and addresses become the order of their first appearance."""
    if isinstance(value, list):
        return [comparable(item, seen) for item in value]
    if not isinstance(value, dict):
        return "<time>" if isinstance(value, str) and TIME.fullmatch(value) else value
    if value.get("status") == "Failure":
        causes = {
            (cause.get("field"), cause.get("reason")) for cause in value.get("details", {}).get("causes", ())
        }
        return value["code"], value.get("reason", ""), causes - {("<nil>", "FieldValueInvalid")}
    if "items" in value and "metadata" in value:
        return [comparable({**item, "apiVersion": "", "kind": ""}, seen) for item in value["items"]]
    return {
        key: seen.setdefault(str(item), len(seen))
        if key.endswith(("uid", "resourceVersion", "clusterIP", "clusterIPs"))
        else comparable(item, seen)
        for key, item in sorted(value.items())
        if key != "managedFields"
    }


def random_metadata(draw):
    return draw.choice(
        [
            {},
            {"labels": {"tier": draw.choice(["a", "a", "b", "not valid", None])}},
            {"annotations": {"note": draw.choice(["x", "", None])}},
            {"finalizers": draw.choice([["example.com/a"], ["example.com/b", "example.com/a"], [], None])},
            {"finalizers": None},
        ]
    )


def random_request(draw, api, read):
    """`read` holds the last reply for each path, which may be stale, as a controller's cache may be."""
    plural, name = draw.choice(PLURALS), draw.choice("ab")
    path, metadata = f"{plural}/{name}", random_metadata(draw)
    earlier = read.get(path, api.manifest(plural, name))
    pinned = {key: earlier["metadata"].get(key) for key in draw.sample(["resourceVersion", "uid"], 1)}
    changes = {
        "pods": [
            {"spec": {"activeDeadlineSeconds": draw.choice([50, 60])}},
            {"spec": {"containers": [{"name": "main", "image": "busybox:2"}]}},
            {"status": {"phase": draw.choice(["Running", "Failed"]), "podIP": "10.0.0.1"}},
            {"status": {"conditions": [{"type": draw.choice(["Ready", "Other"]), "status": "True"}]}},
        ],
        "widgets": [
            {"spec": {"replicas": draw.choice([-1, 0, 2, None, "x"])}},
            {"spec": {"color": draw.choice(["red", "green", None]), "unknown": 1}},
            {"status": {"replicas": draw.choice([0, 1, None])}},
        ],
        "configmaps": [{"data": {"key": draw.choice(["1", "2", None])}}],
    }
    change = draw.choice([{}, *changes[plural]])
    subresource = "/status" if "status" in change and draw.random() < 0.8 else ""
    if plural == "widgets" and subresource:
        metadata = {}  # Both would ignore it, but the real server notes it in managedFields: a new version.
    dry = {"dryRun": "All"} if draw.random() < 0.15 else {}
    operation = {"op": draw.choice(["add", "remove", "replace", "test"]), "value": "a"}
    operation["path"] = draw.choice(["/metadata/labels/tier", "/metadata/annotations/note"])
    options = draw.choice([{}, {"gracePeriodSeconds": draw.choice([0, 20, 99])}, {"preconditions": pinned}])
    return draw.choice(
        [
            *[(("POST", plural, api.manifest(plural, name, **metadata)), dry)] * 2,
            (("GET", path), {}),
            (("GET", plural), {"labelSelector": draw.choice(["", "tier", "tier!=a", "tier in (a, b)"])}),
            (("PUT", path + subresource, {**earlier, "metadata": earlier["metadata"] | metadata}), dry),
            (("PATCH", path + subresource, {"metadata": metadata, **change}), dry),
            (("PATCH", path + subresource, {"metadata": metadata | pinned, **change}), dry),
            (("PATCH", path + subresource, {"metadata": metadata, **change}, STRATEGIC_PATCH), dry),
            (("PATCH", path, [operation], JSON_PATCH), dry),
            (("POST", f"pods/{name}/binding", {"metadata": {"name": name}, "target": {"name": NODE}}), dry),
            (("DELETE", path, options | ({"dryRun": ["All"]} if dry else {})), {}),
        ]
    )


def transcript(api, seed):
    draw, read, seen = random.Random(seed), {}, {}
    start = api.ok("GET", "pods")["metadata"]["resourceVersion"]
    for _ in range(150):
        arguments, query = random_request(draw, api, read)
        response = api.send(*arguments, **query)
        reply = response.json()
        if response.ok and not query and "name" in reply["metadata"]:
            read[f"{reply['kind'].lower()}s/{reply['metadata']['name']}"] = reply
        yield (arguments, query, reply.get("message")), (response.status, comparable(reply, seen))
    for plural in PLURALS:
        api.create(plural, "end", labels={"tier": "a"})
        for selector in ("", "tier=a"):
            events = api.events(plural, until="end", resourceVersion=start, labelSelector=selector)
            yield (plural, selector), [(type_, comparable(obj, seen)) for type_, obj in events]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SANDBOX_CONFORMANCE_SEEDS", "8"))))
def test_random_operations_agree(fake, real, seed):
    for (ours, got), (theirs, expected) in zip(transcript(fake, seed), transcript(real, seed), strict=True):
        assert got == expected, f"fake: {ours}\nreal: {theirs}"


CONTAINER = {"name": "main", "image": "busybox"}
RICH_CONTAINER = CONTAINER | {
    "ports": [{"containerPort": 80}],
    "env": [{"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}],
    "resources": {"limits": {"cpu": 0.5, "memory": "1024Mi"}},
    "readinessProbe": {"httpGet": {"port": 80}},
}
OWNER = {"apiVersion": "example.com/v9", "kind": "Unknown", "name": "o", "uid": "1", "controller": True}
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1.5Gi"}}}
CREATES = {
    "pod-defaults": ("pods", {"containers": [RICH_CONTAINER], "volumes": [{"name": "v"}]}, {}),
    "no-containers": ("pods", {"containers": []}, {}),
    "twin-containers": ("pods", {"containers": [CONTAINER, {"name": "main"}]}, {}),
    "missing-volume": ("pods", {"containers": [CONTAINER | {"volumeMounts": [{"name": "v"}]}]}, {}),
    "long-hostname": ("pods", {"hostname": "h" * 64}, {}),
    "host-network": ("pods", {"containers": [RICH_CONTAINER], "hostNetwork": True}, {}),
    "wrong-type": ("pods", {"containers": "main"}, {}),
    "gated": ("pods", {"schedulingGates": [{"name": "wait"}]}, {}),
    "longest-name": ("pods", None, {"name": "n" * 253}),
    "long-name": ("pods", None, {"name": "n" * 254}),
    "no-name": ("widgets", None, {"name": ""}),
    "long-label": ("pods", None, {"labels": {"a": "v" * 64}}),
    "label-ends-on-dash": ("widgets", None, {"labels": {"a": "v-"}}),
    "large-annotation": ("widgets", None, {"annotations": {"a": "v" * 2**18}}),
    "bare-finalizer": ("pods", None, {"finalizers": ["bare"]}),
    "bare-custom-finalizer": ("widgets", None, {"finalizers": ["bare"]}),
    "two-controllers": ("pods", None, {"ownerReferences": [OWNER, OWNER | {"uid": "2"}]}),
    "owner-without-uid": ("pods", None, {"ownerReferences": [OWNER | {"uid": ""}]}),
    "version-on-create": ("pods", None, {"resourceVersion": "5"}),
    "other-namespace": ("pods", None, {"namespace": "default"}),
    "pruned": ("widgets", {"extra": 1, "color": None, "free": {"kept": None}}, {}),
    "bad-values": ("widgets", {"expires": "soon", "tags": ["A"], "replicas": -1}, {}),
    "repeated-tag": ("widgets", {"tags": ["a", "a"]}, {}),
    "service": ("services", {"ports": [{"port": 80}]}, {}),
    "headless": ("services", {"clusterIP": "None", "selector": {"a": "b"}}, {}),
    "headless-without-selector": ("services", {"clusterIP": "None"}, {}),
    "service-name": ("services", {"clusterIP": "None"}, {"name": "1.a"}),
    "no-ports": ("services", None, {}),
    "claim": ("persistentvolumeclaims", CLAIM, {}),
    "job": ("jobs", {"template": {"spec": {"containers": [CONTAINER], "restartPolicy": "Never"}}}, {}),
    "policy": ("networkpolicies", {"egress": [{"ports": [{"port": 53}]}]}, {}),
    "lease": ("leases", {"holderIdentity": "me"}, {}),
    "secret": ("secrets", None, {}),
    "account": ("serviceaccounts", None, {}),
}


@pytest.mark.parametrize(("plural", "spec", "metadata"), CREATES.values(), ids=CREATES)
def test_create_update_and_delete_agree(fake, real, plural, spec, metadata):
    def replies(api):
        manifest = api.manifest(plural, spec=spec, **{"name": "a", **metadata})
        path, seen = f"{plural}/{manifest['metadata']['name'] or 'a'}", {}
        changed = {**manifest, "metadata": {"annotations": {"changed": "yes"}, **manifest["metadata"]}}
        for request in (("POST", plural, manifest), ("PUT", path, changed), ("DELETE", path)):
            response = api.send(*request)
            yield response.status, comparable(response.json(), seen)

    for got, expected in zip(replies(fake), replies(real), strict=True):
        assert got == expected
