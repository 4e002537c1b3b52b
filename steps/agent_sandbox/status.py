"""Steps on what sandboxes, claims and pools report."""

from collections.abc import Iterator

from sandbox_conformance.apis.agent_sandbox import checks, values, wire
from sandbox_conformance.apis.agent_sandbox.readers import STATUS
from sandbox_conformance.apis.pods import list_pods
from sandbox_conformance.apis.tables import differences
from sandbox_conformance.apis.values import reported
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    Delay,
    Eventually,
    Never,
    Past,
    PodsRef,
    Ref,
    State,
    Steps,
    Then,
    Within,
    World,
    accepts,
    varies,
)

from ..objects import by_subject

steps = Steps("agent-sandbox")


def _reportable(ref: Ref, table: dict[str, str]) -> None:
    reported(values.STATUS, ref.resource, table)


@steps.then("{object} becomes ready")
def becomes_ready(world: World, ref: Ref) -> Then:
    """One ready pod serves it, and its status says so."""
    return Eventually(ref, checks.ready)


@steps.then("{object} becomes ready on {pods}")
def ready_on(world: World, ref: Ref, pods: PodsRef) -> Then:
    return _ready_with(ref, pods, wanted=True)


def _of_pods_or_sandbox(ref: Ref, other: Ref | PodsRef) -> str:
    if isinstance(other, Ref) and (ref.resource, other.resource) != (wire.CLAIMS, wire.SANDBOXES):
        raise ValueError("write pods, or for a claim a sandbox")
    return by_subject(other)


@steps.then("{object} becomes ready without {subject}")
@varies(_of_pods_or_sandbox)
def ready_without(world: World, ref: Ref, other: Ref | PodsRef) -> Then:
    """The subject is pods, or a sandbox that the claim does not reserve either.

    A new object of the same name does not count as the subject.
    """
    if isinstance(other, PodsRef):
        return _ready_with(ref, other, wanted=False)
    unwanted = world.last_seen(other)

    def check(state: State, claim: Obj) -> str | None:
        if state.current(unwanted) and objects.name(unwanted) in (
            wire.bound_name(claim),
            wire.reservation(claim),
        ):
            return f"it {world.adapter.describe(wire.CLAIMS, claim)}"
        return checks.ready(state, claim)

    return Eventually(ref, check)


def _ready_with(ref: Ref, pods: PodsRef, wanted: bool) -> Then:
    def check(state: State, obj: Obj, named: list[Obj]) -> str | None:
        own, uids = wire.pods_of(state, obj), set(map(objects.uid, named))
        if own and any(objects.uid(pod) in uids for pod in own) != wanted:
            return f"it has {'another' if wanted else 'the same'} pod: {list_pods(own)}"
        return checks.ready(state, obj)

    return Eventually((ref, pods), check)


@steps.then("{object} reports", keys=STATUS)
@accepts(_reportable)
def reports(world: World, ref: Ref, table: dict[str, str]) -> Then:
    """An absent condition reads as False, and an absent count as 0. "reason" is that of Ready."""
    return Eventually(ref, lambda state, obj: differences(STATUS, obj, table))


@steps.then("{object} never reports", keys=STATUS)
@accepts(_reportable)
def never_reports(world: World, ref: Ref, table: dict[str, str]) -> Then:
    """The status never matches all the rows at once."""
    return Never(
        ref, lambda state, obj: None if differences(STATUS, obj, table) else world.describe(ref, obj)
    )


@steps.then("{object} reports the addresses of its pod")
def reports_addresses(world: World, ref: Ref) -> Then:
    def check(state: State, obj: Obj) -> str | None:
        real = wire.pod_addresses(wire.pods_of(state, obj))
        listed = wire.addresses(obj)
        return None if real and listed == real else f"it reports {listed}, and its pod has {real}"

    return Eventually(ref, check)


@steps.then("the selector that {object} reports matches its pods alone")
def reports_selector(world: World, ref: Ref) -> Then:
    def check(state: State, obj: Obj) -> str | None:
        terms = objects.dig(obj, "status", "selector", default="").split(",")
        return checks.selects_only(state, dict(term.partition("=")[::2] for term in terms if term), obj)

    return Eventually(ref, check)


@steps.then("{object} expires on time")
def expires(world: World, ref: Ref) -> list[Then]:
    """It says so, or is deleted, within 5 seconds of its time. Until then, it and its pod are spared."""
    obj, pods = world.last_seen(ref), world.adapter.pods_of(world.state, ref.resource, world.key(ref))

    def check(state: State, _: object) -> str | None:
        sign, due = checks.expiry_of(state, obj)
        return "it has not expired" if not sign else None if due else "it expired with no time set"

    def delays(past: Past, _: object) -> Iterator[Delay]:
        state = past.state
        sign, due = checks.expiry_of(state, obj)
        if sign and due:
            yield past.delay("the expiry", sign, due)
            ends = (
                past.delay("its pod's end", each, due)
                for pod in pods
                for each in state.life(pod)
                if each.deletes
            )
            yield from (each for each in ends if each.seconds < 0)

    return [Eventually([obj], check), Within([obj], 5, delays)]
