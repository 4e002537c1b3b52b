"""Steps on how soon a ready pod is reported."""

from collections.abc import Iterator
from functools import partial

from sandbox_conformance.apis.lag import ready_lag, ready_moment
from sandbox_conformance.gateway import Fault
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    LAST_FAULT,
    Delay,
    Eventually,
    Every,
    Past,
    Ref,
    Resource,
    State,
    Steps,
    Then,
    Within,
    World,
    percentile,
)

steps = Steps()


@steps.then("the lag from ready pods to ready {kind} has P50 under {int} seconds and P99 under {int} seconds")
def lag_percentiles(world: World, resource: Resource, p50: int, p99: int) -> list[Then]:
    """Measured from the history, for each one from its last pod's readiness to its own."""

    def check(state: State, found: list[Obj]) -> str | None:
        ready = sum(map(world.adapter.reports_ready, filter(None, map(state.current, found))))
        return None if ready == len(found) else f"{ready} of {len(found)} report ready"

    def lag(rank: int, past: Past, found: list[Obj]) -> Iterator[Delay]:
        state = past.state
        lags = world.measurements["ready lag"] = [
            ready_lag(state, world.adapter, resource, it) for it in found
        ]
        yield Delay(f"P{rank}", percentile(lags, rank))

    world.bounds["ready lag"] = {"p50": p50, "p99": p99}
    every = Every(resource)
    return [
        Eventually(every, check),
        Within(every, p50, partial(lag, 50)),
        Within(every, p99, partial(lag, 99)),
    ]


@steps.then("{object} reports ready within {int} seconds of the last refusal")
def ready_after_refusal(world: World, ref: Ref, seconds: int) -> list[Then]:
    def check(state: State, obj: Obj) -> str | None:
        return None if world.adapter.reports_ready(obj) else world.describe(ref, obj)

    def delays(past: Past, obj: Obj, fault: Fault) -> Iterator[Delay]:
        refused = max(at for at in fault.fired if at <= past.watched_until)
        yield Delay("it", max(0, ready_moment(past.state, obj, world.adapter.reports_ready) - refused))

    return [Eventually(ref, check, slack=seconds), Within((ref, LAST_FAULT), seconds, delays)]
