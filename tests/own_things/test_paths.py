import pytest

from sandbox_conformance.kube import paths

OBJ = {
    "labels": {"a.b/c": "dotted", "0": "digit", "x=y": "equals"},
    "items": [{"name": "a", "port": 53, "on": True}, {"name": "b.c", "list": [[1, 2]]}],
}


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ('labels["a.b/c"]', "dotted"),
        ("labels['a.b/c']", "dotted"),
        ("labels[a.b/c]", "dotted"),
        ('labels."a.b/c"', "dotted"),
        ('.labels["0"]', "digit"),
        ('labels["x=y"]', "equals"),
        ("items[0].name", "a"),
        ("items[-1].list[0][1]", 2),
        ("items[name=b.c].list", [[1, 2]]),
        ('items[name = "a"].port', 53),
        ("items[port=53].name", "a"),
        ("items[on=true].name", "a"),
        ("items[2]", None),
        ("items[-3]", None),
        ("items[name=z]", None),
        ("items[port=None]", None),
        ("items.name", None),
        ("labels[0]", None),
    ],
)
def test_a_path_reads(path, value):
    assert paths.read(OBJ, paths.parse(path)) == value


@pytest.mark.parametrize(
    "path", ["", "a..b", "a.", "a[", "a[]", "a[0]b", "a b", "a[*]", 'a[?(@.type=="Ready")]']
)
def test_a_malformed_path_is_refused(path):
    with pytest.raises(ValueError, match=r"no field path|JSONPath"):
        paths.parse(path)


@pytest.mark.parametrize(
    ("old", "path", "value", "new"),
    [
        ({}, "a.b", 1, {"a": {"b": 1}}),
        ({}, "a.b", None, {}),
        ({"a": {"b": 1, "c": 2}}, "a.b", None, {"a": {"c": 2}}),
        ({"a": {"b": 1, "c": 2}}, "a", {"b": None, "d": 3}, {"a": {"c": 2, "d": 3}}),
        ({"a": [1, 2]}, "a", [3], {"a": [3]}),
        ({"a": [1, 2]}, "a[0]", None, {"a": [2]}),
        ({"a": [1, 2]}, "a[2]", 3, {"a": [1, 2, 3]}),
        ({}, "a[+]", 1, {"a": [1]}),
        ({"a": [{"n": "x", "v": 1}]}, "a[n=x].v", 2, {"a": [{"n": "x", "v": 2}]}),
        ({"a": [{"n": "x"}]}, "a[port=80].v", 2, {"a": [{"n": "x"}, {"port": 80, "v": 2}]}),
    ],
)
def test_a_write_gives_a_copy_and_its_patch_gives_the_same(old, path, value, new):
    before = repr(old)
    assert paths.written(old, paths.parse(path), value) == new
    assert paths.merged(old, paths.patch_between(old, new)) == new
    assert repr(old) == before


def test_a_write_leaves_no_gap_in_a_list():
    with pytest.raises(ValueError, match="no item 2 in a list of 1"):
        paths.written({"a": [1]}, paths.parse("a[2]"), 1)
