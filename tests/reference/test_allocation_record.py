import pytest

from reference_controller.opensandbox import keys
from reference_controller.opensandbox.allocation import AllocationRecord, format_pods


def test_a_pod_granted_again_is_held_and_listed_once():
    record = {keys.ALLOC_STATUS: format_pods(["a", "b"]), keys.ALLOC_RELEASED: format_pods(["a"])}
    after = AllocationRecord(record | AllocationRecord(record).after_grant(["a"]))
    assert (after.granted, after.released, after.held) == (["b", "a"], [], ["b", "a"])


def test_a_pod_being_given_back_is_held_but_not_serving():
    record = {keys.ALLOC_STATUS: format_pods(["a", "b"]), keys.GIVING_BACK: format_pods(["b"])}
    allocation = AllocationRecord(record)
    assert (allocation.held, allocation.serving) == (["a", "b"], ["a"])
    assert allocation.after_release(["b"]) == {
        keys.ALLOC_RELEASED: format_pods(["b"]),
        keys.GIVING_BACK: None,
    }


@pytest.mark.parametrize("text", ["{", "[]", '{"pods": "a"}', '{"pods": [1]}', '{"pods": ["../a"]}'])
def test_an_unreadable_record_still_points_at_its_endpoints(text):
    allocation = AllocationRecord({keys.ALLOC_STATUS: text, keys.ENDPOINTS: '["127.1.0.2"]'})
    assert not allocation.readable
    assert "127.1.0.2" in allocation.traces
