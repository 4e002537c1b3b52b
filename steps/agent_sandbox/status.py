"""Steps on what sandboxes, claims and pools report."""

import time

from sandbox_conformance.apis.agent_sandbox import checks, wire
from sandbox_conformance.apis.agent_sandbox.readers import STATUS
from sandbox_conformance.apis.pods import list_pods
from sandbox_conformance.apis.tables import differences
from sandbox_conformance.authoring import PodsRef, Ref, State, Steps, World
from sandbox_conformance.engine.expectations import Past, Unmet
from sandbox_conformance.history import Change
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj

steps = Steps("agent-sandbox")


@steps.then("{object} becomes ready")
def becomes_ready(world: World, ref: Ref) -> None:
    """One ready pod serves it, and its status says so."""
    world.eventually_of(ref, checks.ready)


@steps.then("{object} becomes ready on {pods}")
def ready_on(world: World, ref: Ref, pods: PodsRef) -> None:
    _ready_with(world, ref, pods, wanted=True)


@steps.then("{object} becomes ready without {pods}")
def ready_without(world: World, ref: Ref, pods: PodsRef) -> None:
    """A new pod of the same name is another pod."""
    _ready_with(world, ref, pods, wanted=False)


def _ready_with(world: World, ref: Ref, pods: PodsRef, wanted: bool) -> None:
    uids = set(map(objects.uid, world.select(pods)))

    def check(state: State, obj: Obj) -> str | None:
        own = wire.pods_of(state, obj)
        if own and any(objects.uid(pod) in uids for pod in own) != wanted:
            return f"it has {'another' if wanted else 'the same'} pod: {list_pods(own)}"
        return checks.ready(state, obj)

    world.eventually_of(ref, check)


@steps.then("{object} reports", keys=STATUS)
def reports(world: World, ref: Ref, table: dict[str, str]) -> None:
    """An absent condition reads as False, and an absent count as 0. "reason" is that of Ready."""
    world.eventually_of(ref, lambda state, obj: differences(STATUS, obj, table))


@steps.then("{object} never reports", keys=STATUS)
def never_reports(world: World, ref: Ref, table: dict[str, str]) -> None:
    """All the rows at once."""
    world.never_of(
        ref, lambda state, obj: None if differences(STATUS, obj, table) else world.describe(ref, obj)
    )


@steps.then("{object} reports the addresses of its pod")
def reports_addresses(world: World, ref: Ref) -> None:
    def check(state: State, obj: Obj) -> str | None:
        real = wire.pod_addresses(wire.pods_of(state, obj))
        listed = wire.addresses(obj)
        return None if real and listed == real else f"it reports {listed}, and its pod has {real}"

    world.eventually_of(ref, check)


@steps.then("the Ready condition of {object} is of its latest generation")
def ready_generation(world: World, ref: Ref) -> None:
    def check(state: State, obj: Obj) -> str | None:
        seen, latest = (
            objects.condition(obj, "Ready").get("observedGeneration"),
            obj["metadata"]["generation"],
        )
        return None if seen == latest else f"observedGeneration is {seen}, and generation is {latest}"

    world.eventually_of(ref, check)


@steps.then("the selector that {object} reports matches its pods alone")
def reports_selector(world: World, ref: Ref) -> None:
    def check(state: State, obj: Obj) -> str | None:
        terms = objects.dig(obj, "status", "selector", default="").split(",")
        return checks.selects_only(state, dict(term.partition("=")[::2] for term in terms if term), obj)

    world.eventually_of(ref, check)


@steps.then("{object} expires on time")
def expires(world: World, ref: Ref) -> None:
    """It says so, or is deleted, within 5 seconds of its time. Until then, it and its pod are spared."""
    obj, pods = world.last_seen(ref), world.adapter.pods_of(world.state, ref.resource, world.key(ref))

    def signs(state: State) -> list[Change]:
        return [
            each for each in state.life(obj) if each.deletes or wire.reason(each.obj) in wire.EXPIRED_REASONS
        ]

    world.expect.wait_for(lambda state: None if signs(state) else "it has not expired")
    first = signs(world.state)[0]
    times = [wire.expiry(each.obj) for each in world.state.life(obj) if each.version <= first.version]
    if not (known := list(filter(None, times))):
        raise Unmet("it expired with no time set", first)
    due = known[-1] - time.time() + time.monotonic()

    def not_early(past: Past) -> None:
        deletions = [each for pod in pods for each in world.state.life(pod) if each.deletes]
        for change in (first, *deletions):
            if change.at < due - 0.1:  # the two clocks drift a little
                raise Unmet(f"that began {due - change.at:.1f} s early", change)

    world.expect.afterwards(not_early)
    world.expect.within(5, first.at - max(due, world.expect.stimulus), "the expiry")
