import json

import pytest
import yaml

from sandbox_conformance.cluster import load_crds
from sandbox_conformance.errors import UsageError


def test_documents_and_lists_are_read_and_other_kinds_ignored(tmp_path, make_crd):
    (tmp_path / "a.yaml").write_text(yaml.safe_dump_all([make_crd("A"), {"kind": "Service"}, make_crd("B")]))
    (tmp_path / "b.json").write_text(json.dumps({"kind": "List", "items": [make_crd("C")]}, indent="\t"))
    (tmp_path / "kustomization.yml").write_text("resources: [a.yaml]")
    (tmp_path / "README.md").write_text("{{")
    assert load_crds(tmp_path) == [make_crd("A"), make_crd("B"), make_crd("C")]


def test_only_the_storage_version_is_kept_and_nothing_of_an_export(tmp_path, make_crd):
    crd = make_crd() | {"status": {"storedVersions": ["v0"]}}
    crd["metadata"]["resourceVersion"] = "7"
    crd["spec"]["conversion"] = {"strategy": "Webhook"}
    crd["spec"]["versions"].insert(0, {"name": "v0", "served": True, "storage": False})
    (tmp_path / "crd.yaml").write_text(yaml.safe_dump(crd))
    assert load_crds(tmp_path) == [make_crd()]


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
