"""Steps on how soon a ready pod is reported."""

from sandbox_conformance.apis.lag import ready_lag, ready_moment
from sandbox_conformance.authoring import Ref, Resource, State, Steps, World
from sandbox_conformance.engine.results import percentile

steps = Steps()


@steps.then("all {int} {kind} report ready")
def all_ready(world: World, count: int, resource: Resource) -> None:
    def check(state: State) -> str | None:
        ready = sum(map(world.adapter.reports_ready, state.all(resource)))
        return None if ready == count else f"{ready} do"

    world.eventually(check)


@steps.then("the lag from ready pods to ready {kind} has P50 under {int} seconds and P99 under {int} seconds")
def lag_percentiles(world: World, resource: Resource, p50: int, p99: int) -> None:
    """Measured from the history, for each one from its last pod's readiness to its own."""
    all_ready(world, len(world.state.all(resource)), resource)
    state = world.state
    lags = [ready_lag(state, world.adapter, resource, obj) for obj in state.all(resource)]
    world.measurements["ready lag"] = lags
    world.expect.within(p50, percentile(lags, 50), "P50")
    world.expect.within(p99, percentile(lags, 99), "P99")


@steps.then("{object} reports ready within {int} seconds of the last refusal")
def ready_after_refusal(world: World, ref: Ref, seconds: int) -> None:
    def check(state: State) -> str | None:
        obj = state.get(ref.resource, world.key(ref))
        if obj and world.adapter.reports_ready(obj):
            return None
        return world.describe(ref, obj) if obj else f"{ref} does not exist"

    world.expect.eventually(check, patience=seconds + world.rig.setup.limits.patience)
    if refusals := world.last_fault.fired:
        moment = ready_moment(world.state, world.get(ref), world.adapter.reports_ready)
        world.expect.within(seconds, moment - refusals[-1], "it")
