"""The queue and its retry limiter, on a clock that jumps instead of waiting."""

import asyncio
import selectors

import pytest

from reference_controller.runtime.errors import ApiError, Stale
from reference_controller.runtime.objects import Key
from reference_controller.runtime.queue import WorkQueue
from reference_controller.runtime.ratelimit import RetryLimiter

KEY = Key("ns", "a")


class JumpingSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        self.now += timeout or 0
        return super().select(0)


def passes(behave, additions, seconds):
    """The (time, key) of each pass, given the (time, key) of each addition."""
    selector = JumpingSelector()
    loop = asyncio.SelectorEventLoop(selector)
    loop.time = lambda: selector.now
    seen = []

    async def reconcile(key):
        seen.append((round(loop.time(), 3), key))
        return await behave(loop.time())

    async def main():
        queue = WorkQueue("test", reconcile, RetryLimiter())
        for when, key in additions:
            loop.call_at(when, queue.add, key)
        await asyncio.sleep(seconds)

    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.run(main())
    return seen


def times(seen):
    return [when for when, _ in seen]


def refused_until(end):
    async def behave(now):
        if now < end:
            raise ApiError(500, "refused")

    return behave


def test_additions_during_a_pass_cause_one_more_after_it():
    assert times(passes(lambda now: asyncio.sleep(1), [(0, KEY), (0.2, KEY), (0.4, KEY)], 9)) == [0, 1]


def test_retry_delay_doubles_up_to_its_cap_and_ends_with_success():
    assert times(passes(refused_until(6), [(0, KEY)], 60)) == [0, 0.1, 0.3, 0.7, 1.5, 3.1, 5.1, 7.1]


def test_an_event_does_not_cut_a_retry_delay_short():
    assert times(passes(refused_until(0.2), [(0, KEY), (0.15, KEY)], 9)) == [0, 0.1, 0.3]


def test_a_stale_pass_is_repeated_at_once():
    errors = [Stale()]

    async def behave(now):
        if errors:
            raise errors.pop()

    assert times(passes(behave, [(0, KEY)], 9)) == [0, 0]


def test_a_later_pass_cancels_the_timer_of_an_earlier_one():
    async def behave(now):
        return 5 if now < 1 else None

    assert times(passes(behave, [(0, KEY)], 9)) == [0, 5]
    assert times(passes(behave, [(0, KEY), (2, KEY)], 9)) == [0, 2]


@pytest.fixture
def outage():
    keys = [Key("ns", str(number)) for number in range(128)]
    return passes(refused_until(11), [(when, key) for when in (0, 0.5, 1) for key in keys], 60)


def test_many_failing_keys_share_one_limit(outage):
    assert sum(when < 11 for when in times(outage)) < 400


def test_the_backlog_clears_soon_after_an_outage(outage):
    assert len({key for when, key in outage if 11 <= when < 13.5}) == 128


def test_a_pass_that_a_terminating_namespace_refuses_is_retried_slowly():
    async def behave(now):
        raise ApiError(403, "unable to create new content in namespace ns because it is being terminated")

    assert times(passes(behave, [(0, KEY)], 12)) == [0, 5, 10]


def test_a_webhooks_refusal_is_not_taken_for_an_invalid_object():
    assert ApiError(400, "cannot unmarshal").invalid
    assert not ApiError(400, 'admission webhook "policy.example.com" denied the request').invalid
