"""Reading manifests and pod templates, as they are saved and as they are broken."""

import json
from pathlib import Path

import pytest
import yaml

from sandbox_conformance.apis import ADAPTERS, PODS
from sandbox_conformance.apis.templates import read_pod_template
from sandbox_conformance.engine.applying import pod_specs
from sandbox_conformance.engine.vocabulary import Vocabulary
from sandbox_conformance.errors import UsageError
from sandbox_conformance.kube.manifests import objects_in

POOL = (Path(__file__).parent / "features/pool.yaml").read_text()
APPLY = 'Given the manifest "m.yaml" is applied'


def document(kind, api_version="v1", name="a", **fields):
    return yaml.safe_dump({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields})


@pytest.mark.parametrize(
    "saved",
    [
        POOL.replace("\n", "\r\n").encode("utf-8-sig"),
        POOL.encode("utf-16"),
        f"---\n# Source: chart/templates/empty.yaml\n---\n{POOL}...\n---\n".encode(),
        json.dumps(yaml.safe_load(POOL), indent="\t").encode(),
        yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": [yaml.safe_load(POOL)]}).encode(),
        POOL.replace(
            "{name: kernels", "{uid: x, resourceVersion: '4', creationTimestamp: null, name: kernels"
        ).encode(),
    ],
    ids=["windows", "utf-16", "helm", "json", "list", "export"],
)
def test_it_reads_the_same_however_it_was_saved(lint, tmp_path, saved):
    (tmp_path / "m.yaml").write_bytes(saved)
    manifest = Vocabulary("opensandbox").bind(lint(APPLY).steps[0]).manifest
    assert [obj for _, obj in manifest.objects] == [yaml.safe_load(POOL)]
    assert read_pod_template(tmp_path / "m.yaml")["spec"] == yaml.safe_load(POOL)["spec"]["template"]["spec"]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "no object"),
        ("- a\n", "document 1: expected"),
        ("kind: [\n", "not valid YAML"),
        (POOL + "---\nkind: Pod\n", "document 2: it has no apiVersion"),
        (POOL + "---\n" + POOL, "kernels is there twice"),
        (POOL.replace("name: kernels", "generateName: k-"), "no metadata.name"),
        (POOL.replace("name: kernels", "name: 7"), "metadata.name must be text"),
        (POOL.replace("name: kernels", "name: Kernels"), "metadata.name: Invalid value"),
        (POOL.replace("poolMax", "poolMx"), 'unknown field "spec.capacitySpec.poolMx"'),
        (POOL.replace("poolMax: 6", "poolMax: six"), "poolMax in body must be of type integer"),
        (POOL.replace("kind: Pool", "kind: Pol"), "unknown kind 'Pol'; the nearest is 'Pool'"),
        (POOL.replace("v1alpha1", "v2"), "serves it as sandbox.opensandbox.io/v1alpha1"),
        (
            POOL.replace("image: example.invalid/tunnel", "imagee: x"),
            r'unknown field ".*containers\[1\].imagee"',
        ),
        (POOL.replace("containerPort: 2222", "containerPort: ssh"), "containerPort: cannot unmarshal"),
        (POOL.replace("image: example.invalid/tunnel:1, ", ""), "no pod can be made.*image: Required"),
        (POOL + "status: {total: many}", "status.total in body must be of type integer"),
        (POOL.replace("name: kernels", "name: {{ .Values.name }}"), "an unrendered template"),
        (POOL + "---\n" + POOL.replace(", namespace: notebooks", ""), "kernels is there twice"),
        ("apiVersion: v1\nkind: List\nitems:\n", "no object"),
        (document("Configmap"), "the nearest is 'ConfigMap'"),
        (document("ClusterRole", "rbac.authorization.k8s.io/v1"), "cluster-wide"),
        (document("Node"), "cluster-wide"),
        (document("CustomResourceDefinition", "apiextensions.k8s.io/v1"), "--crds"),
        (document("Deployment", "apps/v1"), "--cluster kwok"),
        (document("Kustomization", "kustomize.config.k8s.io/v1beta1"), "kubectl kustomize"),
        (document("ConfigMap", data={"a": b"\xff"}), "cannot be written as JSON"),
        ("---\n".join(POOL.replace("notebooks", each) for each in "abc"), "two namespaces.*a, b, c"),
    ],
)
def test_a_broken_manifest_is_refused_with_its_file_and_cause(lint, write, text, why):
    write("m.yaml", text)
    with pytest.raises(UsageError, match=rf"mine\.feature:5: .*m\.yaml.*{why}"):
        lint(APPLY)


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        ('Given the manifest "none.yaml" is applied', "none.yaml: No such file"),
        ("Given the manifest is applied", "name a file"),
        (APPLY + '\n"""\nkind: Pod\n"""', "name a file"),
        (
            'Given the manifest is applied\n"""\nkind: Pod\n"""',
            "the doc string: document 1: it has no apiVersion",
        ),
        (APPLY + "\n| spec.x | 1 |", "a manifest of one object"),
    ],
)
def test_a_step_without_one_manifest_is_refused(lint, write, steps, why):
    write("m.yaml", f"{POOL}---\n{document('ConfigMap')}")
    with pytest.raises(UsageError, match=rf"mine\.feature:5: .*{why}"):
        lint(steps)


def test_a_kind_that_only_a_real_cluster_serves_can_be_applied_and_named_there(lint, write):
    write("m.yaml", document("Deployment", "apps/v1"))
    assert lint(APPLY + '\nWhen Deployment "a" is deleted', cluster="kwok")


def test_a_second_namespace_in_a_manifest_gives_the_scenario_one(lint, write):
    write("m.yaml", POOL)
    write("n.yaml", POOL.replace("notebooks", "labs"))
    assert lint(f"{APPLY}\n{APPLY}").namespaces == 1
    assert lint(f"{APPLY}\n{APPLY.replace('m.yaml', 'n.yaml')}").namespaces == 2


def test_a_json_file_is_read_as_json(lint, write):
    write("m.json", json.dumps(yaml.safe_load(document("ConfigMap", data={"mood": "\N{GRINNING FACE}"}))))
    step = lint(APPLY.replace("m.yaml", "m.json")).steps[0]
    assert Vocabulary("opensandbox").bind(step).manifest.objects[0][1]["data"] == {
        "mood": "\N{GRINNING FACE}"
    }


def test_the_items_of_a_typed_list_need_no_kind():
    [pod] = objects_in([{"apiVersion": "v1", "kind": "PodList", "items": [{"metadata": {"name": "a"}}]}], "")
    assert (pod["apiVersion"], pod["kind"]) == ("v1", "Pod")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (document("ConfigMap"), "no Pod, and no object with"),
        (POOL + "---\n" + POOL.replace("tunnel", "bridge"), "different pod templates"),
        (POOL.replace("containers:", "containrs:"), 'unknown field "spec.containrs"'),
        (POOL.replace("{name: tools, emptyDir", "{name: other, emptyDir"), 'Not found: "tools"'),
    ],
)
def test_a_template_that_makes_no_pod_is_refused(write, text, why):
    with pytest.raises(UsageError, match=rf"t\.yaml: .*{why}"):
        read_pod_template(write("t.yaml", text))


@pytest.mark.parametrize("api", ["opensandbox", "agent-sandbox"])
def test_every_pod_template_of_an_api_becomes_the_users(write, api):
    container = {"name": "theirs", "image": "i", "volumeMounts": [{"name": "home", "mountPath": "/home"}]}
    spec = {
        "podTemplate": {
            "metadata": {"labels": {"a": "b"}},
            "spec": {"nodeName": "n", "containers": [container]},
        },
        "volumeClaimTemplates": [{"metadata": {"name": "home"}}],
    }
    template = read_pod_template(write("t.yaml", document("SandboxTemplate", "x.example/v1", spec=spec)))
    adapter = ADAPTERS[api].configured(template, {})
    made = [adapter.blank(kind, "direct" * bool(adapter.adjectives), str) for kind in adapter.pod_templates]
    for each in [
        adapter.manifest(PODS),
        *(obj["spec"].get("template") or obj["spec"]["podTemplate"] for obj in made),
    ]:
        assert each["metadata"]["labels"]["a"] == "b"
        assert each["spec"] == {
            "containers": [container],
            "volumes": [{"name": "home", "emptyDir": {}}],
            "schedulerName": "sandbox-conformance",
            "tolerations": [{"operator": "Exists"}],
        }
    assert ADAPTERS[api].manifest(PODS)["spec"]["containers"][0]["name"] == "main"


def test_a_pod_spec_is_found_at_any_depth():
    template = {"spec": {"containers": [{"name": "c"}]}}
    cron_job = {"spec": {"jobTemplate": {"spec": {"template": template}}}, "data": {"containers": []}}
    assert list(pod_specs(cron_job)) == [("spec", "jobTemplate", "spec", "template", "spec")]
    assert list(pod_specs(template)) == [("spec",)]
