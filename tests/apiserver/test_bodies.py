"""Reading requests: protobuf as upstream writes it, and broken input of every kind."""

import orjson
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sandbox_conformance.apiserver import fields, protobuf
from sandbox_conformance.kube.transport import JSON_PATCH, MERGE_PATCH, PROTOBUF, STRATEGIC_PATCH

quick = settings(
    max_examples=150, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
WORDS = st.sampled_from(
    [
        *(
            "metadata",
            "spec",
            "status",
            "name",
            "labels",
            "finalizers",
            "ownerReferences",
            "containers",
            "tags",
        ),
        *("$patch", "delete", "replace", "$retainKeys", "$setElementOrder/containers"),
        *("op", "add", "copy", "path", "from", "/spec", "/spec/containers/0"),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 2**40) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=10,
)


def test_protobuf_decodes_to_upstreams_json(upstream):
    samples = sorted((upstream / "protobuf").glob("*.pb"))
    assert samples
    for sample in samples:
        message = sample.stem.replace(".k8s.io", "").replace("core.v1.DeleteOptions", "meta.v1.DeleteOptions")
        decoded = protobuf.decode(sample.read_bytes(), message)
        typed = {key: decoded[key] for key in ("apiVersion", "kind")}
        assert typed | fields.normalize(message, decoded, []) == orjson.loads(
            sample.with_suffix(".json").read_bytes()
        )


@quick
@given(raw=st.binary(max_size=60))
def test_random_protobuf_is_refused(fake, raw):
    assert fake.send("POST", "pods", b"k8s\0\x12" + bytes([len(raw)]) + raw, PROTOBUF).status in (400, 422)


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def post_pod(fake, message):
    envelope = field(1, field(1, b"v1") + field(2, b"Pod")) + field(2, message)
    return fake.send("POST", "pods", b"k8s\0" + envelope, PROTOBUF, dryRun="All").status


NAMED = field(1, field(1, b"a"))
POD = NAMED + field(2, field(2, field(1, b"main") + field(2, b"image")))
MESSAGES = st.recursive(
    st.binary(max_size=4),
    lambda inner: st.lists(
        st.builds(field, st.integers(1, 17), inner | st.integers(0, 2**64 - 1)), max_size=3
    ).map(b"".join),
    max_leaves=12,
)


@quick
@given(extra=MESSAGES, part=st.integers(1, 3))
def test_well_framed_protobuf_of_the_wrong_shape_breaks_nothing(fake, extra, part):
    assert post_pod(fake, POD + field(part, extra)) in (201, 400, 422)


def test_a_cut_off_protobuf_message_is_refused(fake):
    assert post_pod(fake, POD) == 201
    cuts = set(range(1, len(POD))) - {len(NAMED)}
    assert {post_pod(fake, POD[:cut]) for cut in cuts} == {400}


@quick
@given(depth=st.integers(1025, 50_000), opening=st.sampled_from([b"[", b'{"a":']))
def test_deeply_nested_json_inside_protobuf_is_refused(fake, depth, opening):
    nest = opening * depth + b"1" + (b"]" if opening == b"[" else b"}") * depth
    managed_fields = field(17, field(7, field(1, nest)))
    assert post_pod(fake, POD + field(1, field(1, b"a") + managed_fields)) == 400


@quick
@given(
    depth=st.integers(2, 50_000), opening=st.sampled_from(["(", "(a,", "(a in ", "!("]), closed=st.booleans()
)
def test_nested_selectors_are_refused(fake, depth, opening, closed):
    assert (
        fake.send("GET", "pods", labelSelector="a in " + opening * depth + ")" * depth * closed).status == 400
    )


@quick
@given(patch=VALUES, media_type=st.sampled_from([MERGE_PATCH, JSON_PATCH, STRATEGIC_PATCH]))
@pytest.mark.parametrize("plural", ["pods", "widgets"])
def test_a_refused_patch_changes_nothing(fake, plural, patch, media_type):
    fake.send("POST", plural, fake.manifest(plural, "a"))
    before = fake.ok("GET", f"{plural}/a")
    response = fake.send("PATCH", f"{plural}/a", patch, media_type)
    assert fake.ok("GET", f"{plural}/a") == (response.json() if response.ok else before)


@quick
@given(
    selector=st.text("ain1 !=<>(),\\/", max_size=12),
    option=st.sampled_from(["labelSelector", "fieldSelector"]),
)
def test_random_selectors_are_parsed_or_refused(fake, selector, option):
    assert fake.send("GET", "pods", **{option: selector}).status in (200, 400)


@pytest.mark.parametrize("depth", [300, 100_000])
def test_deep_nesting_is_refused(fake, depth):
    fake.create("widgets", "a")
    assert (
        fake.send("PATCH", "widgets/a", b'{"spec":{"free":%b}}' % (b"[" * depth + b"]" * depth)).status == 400
    )
    assert fake.send("GET", "pods", labelSelector="a in " + "(" * depth).status == 400
