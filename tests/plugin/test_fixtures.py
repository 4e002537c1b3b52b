"""`world` and `kube_cluster`."""

import os
from pathlib import Path

import pytest

from sandbox_conformance.cluster import find_binary

CACHE = str(Path.home() / ".cache")
WORLD = """
import time

import pytest
from sandbox_conformance.authoring import PODS, Resource

POOLS = Resource("sandbox.opensandbox.io", "v1alpha1", "pools", "Pool")
BATCHES = Resource("sandbox.opensandbox.io", "v1alpha1", "batchsandboxes", "BatchSandbox")
SANDBOXES = Resource("agents.x-k8s.io", "v1beta1", "sandboxes", "Sandbox")
TEMPLATE = {"spec": {"containers": [{"name": "main", "image": "idle"}]}}

def pods(count):
    return lambda state: None if len(state.all(PODS)) == count else f"{len(state.all(PODS))} pods"

def make_pool(world):
    capacity = {"bufferMin": 0, "bufferMax": 1, "poolMin": 1, "poolMax": 1}
    world.create(POOLS, world.key("pool"), {"spec": {"template": TEMPLATE, "capacitySpec": capacity}})
"""
CLUSTER = """
import json

import pytest
from kubernetes import client, dynamic, watch

@pytest.mark.parametrize("round", [1, 2])
def test_it(kube_cluster, round, tmp_path):
    api, namespace = kube_cluster.client, kube_cluster.namespace
    assert isinstance(api, client.ApiClient)
    assert json.loads(kube_cluster.kubeconfig.read_text())["contexts"][0]["context"]["namespace"] == namespace
    assert client.VersionApi(api).get_code().major == "1"
    assert client.CoreApi(api).get_api_versions().versions == ["v1"]
    assert "batch" in [group.name for group in client.ApisApi(api).get_api_versions().groups]
    crds = client.ApiextensionsV1Api(api).list_custom_resource_definition().items
    assert "Pool" in [crd.spec.names.kind for crd in crds]

    core = client.CoreV1Api(api)
    assert "pods" in [resource.name for resource in core.get_api_resources().resources]
    core.create_namespace(client.V1Namespace(metadata=client.V1ObjectMeta(name="fresh-each-time")))
    assert len(core.list_node().items) == 3
    spec = client.V1PodSpec(containers=[client.V1Container(name="c", image="i")])
    core.create_namespaced_pod(namespace, client.V1Pod(metadata=client.V1ObjectMeta(name="p"), spec=spec))
    events = watch.Watch().stream(core.list_namespaced_pod, namespace, timeout_seconds=60)
    assert any(event["object"].status.phase == "Running" for event in events)
    assert core.patch_namespaced_pod("p", namespace, {"metadata": {"labels": {"a": "b"}}}).metadata.labels
    assert core.list_pod_for_all_namespaces(label_selector="a=b").items[0].status.pod_ip
    assert core.delete_namespaced_pod("p", namespace).metadata.deletion_timestamp

    core.create_namespaced_config_map(namespace, client.V1ConfigMap(metadata={"name": "m"}, data={"k": "1"}))
    found = core.read_namespaced_config_map("m", namespace)
    found.data["k"] = "2"
    assert core.replace_namespaced_config_map("m", namespace, found).data == {"k": "2"}
    core.delete_namespaced_config_map("m", namespace)
    with pytest.raises(client.ApiException, match="404"):
        core.read_namespaced_config_map("m", namespace)

    job = {"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "c", "image": "i"}]}}}
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    for group, kind, body in [
        (core, "secret", {"stringData": {"k": "v"}}),
        (core, "service", {"spec": {"ports": [{"port": 80}]}}),
        (core, "service_account", {}),
        (core, "persistent_volume_claim", {"spec": claim}),
        (core, "event", {"involvedObject": {"kind": "Pod", "namespace": namespace, "name": "p"}}),
        (client.BatchV1Api(api), "job", {"spec": job}),
        (client.CoordinationV1Api(api), "lease", {"spec": {"holderIdentity": "me"}}),
        (client.NetworkingV1Api(api), "network_policy", {"spec": {"podSelector": {}}}),
    ]:
        getattr(group, f"create_namespaced_{kind}")(namespace, {"metadata": {"name": "x"}, **body})
        listed = getattr(group, f"list_namespaced_{kind}")(namespace).items
        assert "x" in [each.metadata.name for each in listed]
        getattr(group, f"delete_namespaced_{kind}")("x", namespace)
        getattr(group, f"delete_collection_namespaced_{kind}")(namespace)

    place = ("sandbox.opensandbox.io", "v1alpha1", namespace, "batchsandboxes")
    batch = {"apiVersion": "/".join(place[:2]), "kind": "BatchSandbox", "metadata": {"name": "b"}}
    client.CustomObjectsApi(api).create_namespaced_custom_object(*place, {**batch, "spec": {"replicas": 1}})
    resources = dynamic.DynamicClient(api, cache_file=str(tmp_path / "discovery")).resources
    assert resources.get(kind="BatchSandbox").get(name="b", namespace=namespace).status is None
"""


@pytest.fixture(params=["embedded", "kwok"])
def cluster(request, monkeypatch):
    if request.param == "kwok":
        if not find_binary("kwok"):
            stop = pytest.fail if os.environ.get("SANDBOX_CONFORMANCE_REQUIRE_REAL") == "1" else pytest.skip
            stop("kwok is missing: run `sandbox-conformance setup`")
        # pytester moves HOME, under which `setup` has put the programs.
        monkeypatch.setenv("XDG_CACHE_HOME", os.environ.get("XDG_CACHE_HOME", CACHE))
    return f"--cluster={request.param}"


def test_the_official_client_works_on_a_fresh_cluster(cluster, project):
    project.write("test_it.py", CLUSTER)
    project.pytest(cluster).assert_outcomes(passed=2)


def test_the_controller_serves_a_world_on_either_api(cluster, project):
    tests = """
def test_pool(world):
    make_pool(world)
    world.eventually(pods(1))
    world.delete(POOLS, world.key("pool"))
    world.eventually(pods(0))

def test_sandbox(world):
    world.create(SANDBOXES, world.key("a"), {"spec": {"podTemplate": TEMPLATE}})
    world.eventually(pods(1))
"""
    project.write("test_it.py", WORLD + tests)
    project.pytest(cluster).assert_outcomes(passed=2)
    assert not (project.path / "conformance-report").exists()


def test_a_world_fails_its_test(project):
    tests = """
def test_eventually(world):
    world.eventually(pods(7))

def test_never(world):
    make_pool(world)
    world.eventually(pods(1))
    world.never(pods(1))

def test_at_rest(world):
    seen = []
    world.eventually(lambda state: "no longer" if seen else None)
    seen.append(1)

def test_nothing_ever(world):
    time.sleep(2)
    world.never(pods(1))

def test_skip(world):
    make_pool(world)
    world.eventually(pods(1))
    world.never(pods(1))
    pytest.skip("too late")

def test_assert(world):
    assert len(world.state.all(PODS)) == 5
"""
    project.write("test_it.py", WORLD + tests)
    result = project.pytest("--config=quick.yaml")
    result.assert_outcomes(failed=6)
    result.stdout.fnmatch_lines(
        [
            ">*world.eventually(pods(7))",
            "*Observed:    0 pods",
            "*test_never failed*",
            "*Observed:    0 pods",
            "*test_at_rest failed*",
            "*Observed:    no longer",
            "E*assert 0 == 5",
        ]
    )


@pytest.mark.parametrize(("options", "outcome"), [([], "passed"), (["--mutant=grants-held-pods"], "failed")])
def test_the_invariants_judge_a_test_that_checks_nothing(project, options, outcome):
    test = """
def test_it(world):
    make_pool(world)
    for name in "ab":
        world.create(BATCHES, world.key(name), {"spec": {"replicas": 1, "poolRef": "pool"}})
"""
    project.write("test_it.py", WORLD + test)
    result = project.pytest(*options)
    result.assert_outcomes(**{outcome: 1})
    assert ("the invariant one-holder holds" in result.stdout.str()) == (outcome == "failed")


def test_a_known_failure_of_a_scenario_is_nothing_to_the_fixtures(project):
    project.write("c.yaml", "knownFailures: [{scenario: mine, step: all is lost, reason: tracked}]")
    project.scenarios(mine="Then all is lost")
    project.write(
        "test_it.py", "def test_it(world, kube_cluster): assert world.namespace != kube_cluster.namespace"
    )
    project.pytest("--config=c.yaml").assert_outcomes(passed=1, xfailed=1)


def test_a_world_without_a_working_controller_is_an_error(project):
    project.write(
        "test_it.py", "def test_one(world): pass\ndef test_two(world): pass\ndef test_plain(): pass"
    )
    result = project.pytest("--controller=false")
    result.assert_outcomes(errors=2, passed=1)
    result.stdout.fnmatch_lines(["the controller exited with status 1 before its first request"])


def test_a_test_cannot_pass_on_a_check_about_nothing(project):
    tests = """
from sandbox_conformance.authoring import Never

def test_misnamed(world):
    make_pool(world)
    key = world.key("poool")
    world.never(lambda state: "it is there" if state.get(POOLS, key) else None)

def test_dropped(world):
    Never((), pods(99))
"""
    project.write("test_it.py", WORLD + tests)
    result = project.pytest("--config=quick.yaml")
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(['*never made pool "poool"*', "*nothing judged it*"])
