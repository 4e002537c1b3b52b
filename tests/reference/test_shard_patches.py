import pytest

from reference_controller.runtime.patches import strategic_merge

A, B = {"name": "a", "image": "1"}, {"name": "b", "image": "1"}


@pytest.mark.parametrize(
    ("patch", "containers"),
    [
        pytest.param([{"name": "b", "image": "2"}], [A, {"name": "b", "image": "2"}], id="merges-by-name"),
        pytest.param([{"name": "c"}], [A, B, {"name": "c"}], id="adds"),
        pytest.param([{"name": "a", "$patch": "delete"}], [B], id="deletes"),
        pytest.param([{"$patch": "replace"}, B], [B], id="replaces"),
    ],
)
def test_patching_containers(patch, containers):
    original = {"containers": [A, B]}
    assert strategic_merge(original, {"containers": patch}) == {"containers": containers}
    assert original == {"containers": [{"name": "a", "image": "1"}, {"name": "b", "image": "1"}]}


def test_null_removes_a_map_entry():
    assert strategic_merge({"labels": {"a": "1", "b": "2"}}, {"labels": {"a": None}}) == {
        "labels": {"b": "2"}
    }


def test_a_list_without_a_merge_key_is_replaced():
    assert strategic_merge({"args": ["a"]}, {"args": ["b"]}) == {"args": ["b"]}


@pytest.mark.parametrize("patch", ["text", {"containers": [1]}, {"containers": [{"image": "2"}]}])
def test_a_malformed_patch_is_refused(patch):
    with pytest.raises(ValueError):
        strategic_merge({"containers": [A]}, patch)
