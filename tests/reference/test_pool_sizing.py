import pytest

from reference_controller.opensandbox import keys
from reference_controller.opensandbox.objects import Pod, Pool
from reference_controller.opensandbox.sizing import Census, Sizing

METADATA = {"name": "a", "uid": "a", "resourceVersion": "1"}


def pool(buffer, size=(0, 100), budget="25%"):
    capacity = dict(zip(["bufferMin", "bufferMax", "poolMin", "poolMax"], [*buffer, *size], strict=True))
    spec = {"capacitySpec": capacity, "scaleStrategy": {"maxUnavailable": budget}}
    return Pool({"metadata": METADATA, "spec": spec})


def pods(count, ready=True, revision=None):
    labels = {keys.POOL_REVISION: revision or pool((0, 0)).revision}
    status = {"phase": "Running", "conditions": [{"type": "Ready", "status": str(ready)}]}
    return [Pod({"metadata": METADATA | {"labels": labels}, "status": status}) for _ in range(count)]


def plan(subject, idle=(), busy=(), terminating=0, demand=0):
    objects = len(idle) + len(busy) + terminating
    return Sizing().plan(subject, Census(list(busy), list(idle), terminating, objects, demand))


@pytest.mark.parametrize(
    ("subject", "size"),
    [
        pytest.param(pool((2, 6)), 2, id="stops-inside-the-band"),
        pytest.param(pool((2, 6), budget="100%"), 4, id="jumps-to-the-middle"),
        pytest.param(pool((0, 5)), 0, id="empty-is-in-the-band"),
        pytest.param(pool((1, 1), size=(4, 9)), 4, id="pool-min-beats-buffer-max"),
        pytest.param(pool((1, 1), size=(4, 3)), 3, id="pool-max-beats-pool-min"),
        pytest.param(pool((3, 3), budget="nonsense"), 3, id="unparsable-budget"),
    ],
)
def test_resting_size_from_empty(subject, size):
    idle = []
    for _ in range(10):
        idle += pods(plan(subject, idle).create)
    assert len(idle) == size
    assert not any(plan(subject, idle))


def test_a_pod_starting_for_a_waiting_sandbox_is_enough():
    assert not any(plan(pool((0, 2), budget="100%"), pods(1, ready=False), demand=1))


def test_terminating_pods_count_against_pool_max():
    assert plan(pool((3, 3), size=(0, 3), budget="100%"), terminating=2).create == 1


def test_shrinking_takes_unready_pods_first_within_the_budget():
    starting = pods(1, ready=False)
    assert plan(pool((0, 0), budget=2), [*pods(3), *starting], terminating=1).surplus == starting


def test_a_roll_waits_for_each_replacement():
    first = plan(pool((4, 4)), pods(4, revision="old"))
    assert (len(first.outdated), first.replacements) == (1, 1)
    assert not plan(pool((4, 4)), pods(3, revision="old")).outdated
    assert not plan(pool((4, 4)), pods(3, revision="old") + pods(1, ready=False)).outdated
