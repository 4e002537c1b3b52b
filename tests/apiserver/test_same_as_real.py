"""The same requests go to both servers. Replies and watch events must agree, prose aside."""

import os
import random
import re

import orjson
import pytest

from sandbox_conformance.kube.transport import JSON, JSON_PATCH, STRATEGIC_PATCH

TIME = re.compile(r"20\d\d-\d\d-\d\dT[\d:]+Z")
# KWOK has no node of this name, so it leaves the pods alone.
NODE = "unmanaged"
# Ends a real server's upkeep of managedFields, which makes versions that the fake does not.
UNTRACKED = {"metadata": {"managedFields": [{}], "annotations": {"tracked": "no"}}}
METADATA_ONLY = f"{JSON};as=PartialObjectMetadata%s;v=v1;g=meta.k8s.io"


def comparable(value, seen):
    """UIDs, versions and addresses become the order of their first appearance."""
    if isinstance(value, list):
        return [comparable(item, seen) for item in value]
    if not isinstance(value, dict):
        return "<time>" if isinstance(value, str) and TIME.fullmatch(value) else value
    if value.get("status") == "Failure":
        details = value.get("details", {})
        causes = {(cause.get("field"), cause.get("reason")) for cause in details.get("causes", ())}
        return value["code"], value.get("reason", ""), causes, details.get("name"), details.get("kind")
    if "items" in value and "metadata" in value:
        # A list's version and token also depend on what else is in the cluster.
        opaque = {key: bool(text) for key, text in value["metadata"].items() if isinstance(text, str)}
        return {**value, "metadata": value["metadata"] | opaque, "items": comparable(value["items"], seen)}
    return {
        key: seen.setdefault(str(item), len(seen))
        if key.endswith(("uid", "resourceVersion", "clusterIP", "clusterIPs"))
        else comparable(item, seen)
        for key, item in sorted(value.items())
        if key != "managedFields"
    }


def options_of(**fields):
    """A change for each value of each field."""
    return [{key: value} for key, values in fields.items() for value in values]


def in_spec(**fields):
    return [{"spec": change} for change in options_of(**fields)]


def in_status(**fields):
    return [{"status": change} for change in options_of(**fields)]


def main_container(**fields):
    return [[{"name": "main", "image": "busybox:1"} | change] for change in options_of(**fields)]


METADATA = options_of(
    labels=[{"tier": value} for value in ("a", "a", "b", "not valid", None)],
    annotations=[{"note": value} for value in ("x", "", None)],
    finalizers=[["example.com/a"], ["example.com/b", "example.com/a"], [], None, None, None],
)
SOURCES = [
    *options_of(emptyDir=[{}], hostPath=[{"path": "/a"}, {}], persistentVolumeClaim=[{"claimName": "c"}, {}]),
    *options_of(configMap=[{"name": "c"}, {}], secret=[{"secretName": "s"}, {}]),
]
FROM_FIELD = {"fieldRef": {"fieldPath": "metadata.name"}}
SHARED_SPEC = {
    "least": [0, 2, None],
    "most": [1, 3, None],
    "size": [1, 2, 9],
    "timeout": ["1ms", "5s", "soon"],
}
SHARED_SPEC["names"] = [["a"], ["A"], ["A", "b"], None]
SHARED_SPEC["ports"] = [
    [{"name": name, "number": number} for name, number in ports.items()]
    for ports in ({"a": 1}, {"a": 2}, {"b": 22, "a": 1}, {"a": 1, "b": 22}, {"a": 0})
]
# What a create or a patch may set, beyond the plainest object of each kind.
CHANGES = {
    "pods": [
        *in_spec(
            activeDeadlineSeconds=[50, 60, 0],
            containers=main_container(
                image=["busybox:2", "", "busybox"],
                ports=[[{"containerPort": 80, "name": name}] for name in ("http", "Not_A_Port")],
                env=[[{"name": "A", "valueFrom": FROM_FIELD} | more] for more in ({}, {"value": "x"})],
                resources=[{"limits": {"cpu": "1"}, "requests": {"cpu": cpu}} for cpu in ("0.1", "2", "-1")],
                readinessProbe=[
                    {},
                    {"tcpSocket": {"port": 80}},
                    {"exec": {"command": ["a"]}, "grpc": {"port": 1}},
                ],
                volumeMounts=[[{"name": "v", "mountPath": "/v"}]],
            ),
            volumes=[
                [{"name": "v"} | one | other] for one, other in zip(SOURCES, [{}, *SOURCES], strict=False)
            ]
            + [[{"name": "v"} | one] for one in SOURCES],
            tolerations=[[{"key": "a", "operator": "Exists"} | more] for more in ({}, {"value": "b"})],
            schedulingGates=[[{"name": "wait"}], None],
            nodeSelector=[{"zone": "a"}],
            terminationGracePeriodSeconds=[0, 5],
        ),
        *in_status(
            phase=["Running", "Failed"] * 2,
            podIP=["10.0.0.1", "10.0.0.2"],
            conditions=[[{"type": type_, "status": "True"}] for type_ in ("Ready", "Other")] * 2,
        ),
    ],
    "widgets": [
        *in_spec(
            replicas=[-1, 0, 2, None, "x"], color=["red", "green", None], unknown=[1], free=[{"a": None}]
        ),
        *in_status(replicas=[0, 1, None]),
    ],
    "gadgets": [
        *in_spec(**SHARED_SPEC, shade=["light"], mode=["old", "new", "odd"], share=[1, 2.5], maybe=["", "a"]),
        *in_spec(tags=[["a", "b"], ["b", "a"], ["a", "a"], None], limits=[{"a": 1}, {"a": 2}, {"B": 1}]),
        *in_status(count=[0, 2, 4, None] * 2),
    ],
    "configmaps": options_of(data=[{"key": "1"}, {"key": "2"}, {"key": None}, {"a b": ""}], immutable=[True]),
    "secrets": options_of(
        data=[{"a": "YQ=="}, {"a": "?"}], stringData=[{"a": "b"}], type=["example.com/mine"]
    ),
    "services": in_spec(
        clusterIP=["None"],
        selector=[{"a": "b"}, None],
        ports=[[{"port": 81}], [{"port": 80}, {"port": 81}], [{"port": 80, "name": n} for n in "ab"], None],
        publishNotReadyAddresses=[True],
    ),
    "leases": in_spec(holderIdentity=["a", "", None], leaseDurationSeconds=[15, 0], leaseTransitions=[1, -1]),
    "jobs": [
        *in_spec(suspend=[True, False], backoffLimit=[0, -1], ttlSecondsAfterFinished=[60], completions=[2]),
        *in_status(active=[0, 1]),
    ],
    "networkpolicies": in_spec(
        podSelector=[{"matchLabels": {"a": value}} for value in ("b", "not valid")],
        policyTypes=[["Egress"], ["Sideways"], None],
        egress=[[{"to": [{"ipBlock": {"cidr": cidr}}]}] for cidr in ("10.0.0.0/8", "10.0.0.0")]
        + [[{"to": [{}]}]],
    ),
}
PLAIN_SPECS = {
    "services": {"ports": [{"port": 80}]},
    "jobs": {
        "template": {"spec": {"containers": main_container(image=["a:1"])[0], "restartPolicy": "Never"}}
    },
}
DESCRIPTIONS = [
    *("/apis/apps", "/apis/example.com", "/apis/nothing.example.com", "/apis/example.com/v1alpha1"),
    *("/apis/policy/v1", "/apis/autoscaling/v2", "/apis/policy/v1beta1", "/version"),
]


def random_request(draw, api, plurals, read):
    """`read` holds the last reply for each path, which may be stale, as a controller's cache may be."""
    plural, name = draw.choice(plurals), draw.choice("ab")
    collection, plain = api.path(plural), api.manifest(plural, name, PLAIN_SPECS.get(plural))
    if plural == "gadgets" and draw.random() < 0.4:
        collection, plain["apiVersion"] = collection.replace("/v1/", "/v1beta1/"), "example.com/v1beta1"
    path, metadata = f"{collection}/{name}", draw.choice([{}, draw.choice(METADATA)])
    earlier = read.get(path, plain)
    pinned = {key: earlier["metadata"].get(key) for key in draw.sample(["resourceVersion", "uid"], 1)}
    change = draw.choice([{}, *CHANGES[plural]])
    suffix = "/status" if "status" in change and draw.random() < 0.8 else ""
    dry = {"dryRun": "All"} if draw.random() < 0.15 else {}
    strict = {"fieldValidation": "Strict"} if draw.random() < 0.1 else {}
    operation = {"op": draw.choice(["add", "remove", "replace", "test"]), "value": "a"}
    operation["path"] = draw.choice(["/metadata/labels/tier", "/metadata/annotations/note"])
    options = draw.choice([{}, {"gracePeriodSeconds": draw.choice([0, 20, 99])}, {"preconditions": pinned}])
    # Any other policy calls in the real garbage collector, which works at its own pace.
    options = options | {"propagationPolicy": "Background"} | ({"dryRun": ["All"]} if dry else {})
    selection = draw.choice(
        options_of(
            labelSelector=["", "tier", "tier!=a", "tier in (a, b)"],
            fieldSelector=["metadata.name=a", "status.phase!=Failed"],
            limit=["1"],
        )
    )

    def changed(obj):
        parts = {**change, "metadata": metadata}
        return obj | {k: obj.get(k, {}) | v if isinstance(v, dict) else v for k, v in parts.items()}

    requests = [
        *[(("POST", collection, changed(plain)), dry | strict)] * 3,
        (("GET", path, None, None, draw.choice([JSON, JSON, METADATA_ONLY % ""])), {}),
        (("GET", collection, None, None, draw.choice([JSON, JSON, METADATA_ONLY % "List"])), selection),
        *[(("PUT", path + suffix, changed(earlier)), dry | strict)] * 2,
        *[(("PATCH", path + suffix, {"metadata": metadata, **change}), dry | strict)] * 2,
        (("PATCH", path + suffix, {"metadata": metadata | pinned, **change}), dry),
        (("PATCH", path + suffix, {"metadata": metadata, **change}, STRATEGIC_PATCH), dry),
        (("PATCH", path, [operation], JSON_PATCH), dry),
        (("DELETE", path, options), {}),
        draw.choice(
            [(("DELETE", collection, options), {"labelSelector": "tier"}), (("DELETE", path, options), {})]
        ),
    ]
    if plural == "pods":
        binding = {"metadata": {"name": name}, "target": {"name": NODE}}
        requests.append((("POST", f"{path}/binding", binding), dry))
    if plural == "widgets":
        requests.append((("PATCH", f"{path}/scale", {"spec": {"replicas": draw.choice([0, 3])}}), dry))
    return path, *draw.choice(requests)


def description(api, path):
    response = api.send("GET", path)
    if not response.ok or path == "/version":
        return response.status, response.ok and sorted(response.json())
    # test_discovery.py compares each entry in full.
    reply = response.json()
    return reply | {"resources": sorted(entry["name"] for entry in reply.get("resources", ()))}


def over_socket(api, plural, until, **query):
    with api.socket(plural, **query) as socket:
        while (event := orjson.loads(api.run(socket.receive_str())))["object"]["metadata"]["name"] != until:
            yield event["type"], event["object"]


def transcript(api, seed):
    draw, read, seen = random.Random(seed), {}, {}
    # Every three seeds in a row cover all kinds.
    plurals = list(CHANGES)[seed % 3 :: 3]
    start = api.ok("GET", "pods")["metadata"]["resourceVersion"]
    for path in draw.sample(DESCRIPTIONS, 3):
        yield path, description(api, path)
    for _ in range(150):
        path, arguments, query = random_request(draw, api, plurals, read)
        response = api.send(*arguments, **query)
        reply = response.json()
        known = dict(seen) if "dryRun" in query else seen  # a real dry run gives all services one address
        outcome = response.status, response.ok and response.unknown_fields, comparable(reply, known)
        yield (arguments, query, reply.get("message")), outcome
        if response.status == 201 and "dryRun" not in query and reply["kind"] != "Status":
            reply = api.ok("PATCH", path, UNTRACKED)
        if "dryRun" not in query and reply["kind"] not in ("Status", "Scale", "PartialObjectMetadata"):
            read |= {path: reply} if "name" in reply["metadata"] else {}
    for plural in plurals:
        api.create(plural, "end", PLAIN_SPECS.get(plural), labels={"tier": "a"})
        for selector, watch in zip(
            ("", "tier=a"), draw.sample([type(api).events, over_socket], 2), strict=True
        ):
            events = watch(api, plural, until="end", resourceVersion=start, labelSelector=selector)
            yield (plural, selector), [(type_, comparable(obj, seen)) for type_, obj in events]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SANDBOX_CONFORMANCE_SEEDS", "9"))))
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
