import json

import pytest
import yaml

from sandbox_conformance.cluster import load_crds
from sandbox_conformance.cluster.crds import unconverted_versions
from sandbox_conformance.errors import UsageError


def test_documents_and_lists_are_read_and_other_kinds_ignored(tmp_path, make_crd):
    (tmp_path / "a.yaml").write_text(yaml.safe_dump_all([make_crd("A"), {"kind": "Service"}, make_crd("B")]))
    (tmp_path / "b.json").write_text(json.dumps({"kind": "List", "items": [make_crd("C")]}, indent="\t"))
    (tmp_path / "kustomization.yml").write_text("resources: [a.yaml]")
    (tmp_path / "README.md").write_text("{{")
    assert load_crds(tmp_path) == [make_crd("A"), make_crd("B"), make_crd("C")]


def with_v0(crd, **spec):
    versions = crd["spec"]["versions"]
    versions.insert(0, versions[0] | {"name": "v0", "storage": False})
    crd["spec"].update(spec)
    return crd


def names_of_versions(crd):
    return [version["name"] for version in crd["spec"]["versions"]]


def test_what_is_not_served_and_what_an_export_adds_are_dropped(tmp_path, make_crd):
    crd = make_crd() | {"status": {"storedVersions": ["v0"]}}
    crd["metadata"]["resourceVersion"] = "7"
    crd["spec"]["conversion"] = {"strategy": "Webhook"}
    crd["spec"]["versions"].insert(0, {"name": "v0", "served": False, "storage": False})
    (tmp_path / "crd.yaml").write_text(yaml.safe_dump(crd))
    assert load_crds(tmp_path) == [make_crd()]


@pytest.mark.parametrize("spec", [{}, {"conversion": {"strategy": "None"}}])
def test_other_served_versions_follow_the_storage_version(tmp_path, make_crd, spec):
    (tmp_path / "crd.yaml").write_text(yaml.safe_dump(with_v0(make_crd(), **spec)))
    [crd] = load_crds(tmp_path)
    assert (names_of_versions(crd), unconverted_versions(crd)) == (["v1", "v0"], [])


@pytest.mark.parametrize("in_a_patch", [False, True])
def test_versions_that_need_a_webhook_are_dropped_and_named(tmp_path, make_crd, in_a_patch):
    webhook = {"conversion": {"strategy": "Webhook"}}
    (tmp_path / "crd.yaml").write_text(yaml.safe_dump(with_v0(make_crd(), **({} if in_a_patch else webhook))))
    if in_a_patch:
        (tmp_path / "patch.yaml").write_text(patch_of(make_crd(), **webhook))
    [crd] = load_crds(tmp_path)
    assert (names_of_versions(crd), unconverted_versions(crd)) == (["v1"], ["v0"])


def test_a_storage_version_that_is_not_served_gives_way(tmp_path, make_crd):
    crd = with_v0(make_crd(), conversion={"strategy": "Webhook"})
    crd["spec"]["versions"][1]["served"] = False
    (tmp_path / "crd.yaml").write_text(yaml.safe_dump(crd))
    [loaded] = load_crds(tmp_path)
    assert loaded["spec"]["versions"] == [crd["spec"]["versions"][0] | {"storage": True}]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"group": None}, "spec.group"),
        ({"group": "other.com"}, "metadata.name must be widgets.other.com"),
        ({"names": []}, "spec.names.plural"),
        ({"scope": "Global"}, "spec.scope"),
        ({"versions": "v1"}, "one version with storage"),
        ({"versions": [{"name": "v1", "storage": True, "served": True}]}, "openAPIV3Schema"),
    ],
)
def test_a_malformed_crd_is_reported_with_its_file(tmp_path, make_crd, change, cause):
    crd = make_crd()
    crd["spec"].update(change)
    (tmp_path / "crd.yaml").write_text(yaml.safe_dump(crd))
    with pytest.raises(UsageError, match=rf"crd\.yaml: .*{cause}"):
        load_crds(tmp_path)


def test_a_duplicate_names_both_files(tmp_path, make_crd):
    for name in ("a.yaml", "b.yaml"):
        (tmp_path / name).write_text(yaml.safe_dump(make_crd()))
    with pytest.raises(UsageError, match=r"b\.yaml: .*twice.*a\.yaml"):
        load_crds(tmp_path)


@pytest.mark.parametrize(
    ("folder", "cause"), [(".", "no CustomResourceDefinition"), ("absent", "No such file")]
)
def test_finding_no_crd_is_an_error(tmp_path, folder, cause):
    with pytest.raises(UsageError, match=cause):
        load_crds(tmp_path / folder)


def test_one_file_of_any_name_may_hold_them_all(tmp_path, make_crd):
    (path := tmp_path / "install").write_text(yaml.safe_dump_all([make_crd("A"), None, make_crd("B")]))
    assert load_crds(path) == [make_crd("A"), make_crd("B")]


def patch_of(crd, **spec):
    return yaml.safe_dump({**crd, "spec": spec})


def test_side_files_kustomizations_and_webhook_patches_are_passed_over(tmp_path, make_crd):
    (tmp_path / "crd.yaml").write_text(yaml.safe_dump(make_crd()))
    (tmp_path / "._crd.yaml").write_bytes(b"\0\5\26\7Mac OS X")
    (tmp_path / "a_webhook.yaml").write_text(patch_of(make_crd(), conversion={"strategy": "Webhook"}))
    for name in ("kustomization.yaml", "kustomizeconfig.yaml"):
        (tmp_path / name).write_text("patches:\npatches:\n")
    assert load_crds(tmp_path) == [make_crd()]
    (tmp_path / "schema_patch.yaml").write_text(patch_of(make_crd(), versions=[]))
    with pytest.raises(UsageError, match=r"schema_patch\.yaml"):
        load_crds(tmp_path)


@pytest.mark.parametrize("given", [".", "config/crd", "config/crd/kustomization.yaml"])
def test_crds_further_down_are_pointed_out(tmp_path, make_crd, given):
    for folder, text in (("bases", yaml.safe_dump(make_crd())), ("patches", patch_of(make_crd()))):
        (tmp_path / "config/crd" / folder).mkdir(parents=True)
        (tmp_path / "config/crd" / folder / "widgets.yaml").write_text(text)
    (tmp_path / "config/crd/kustomization.yaml").write_text("resources: [bases/widgets.yaml]")
    with pytest.raises(UsageError, match=r"did you mean \S+/config/crd/bases\?$"):
        load_crds(tmp_path / given)
