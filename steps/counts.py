"""Steps on how many there are of something."""

import sys

from sandbox_conformance.apis import Adapter
from sandbox_conformance.apis.measures import CLUSTER, Measure
from sandbox_conformance.apis.pods import listing, pod_state, short
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    PODS,
    Eventually,
    FieldKeys,
    Never,
    Ref,
    Resource,
    State,
    Steps,
    Then,
    World,
    accepts,
    varies,
)

from .fields import told

steps = Steps()


def _measure(adapter: Adapter, owner: Ref | None, verb: str, things: str) -> Measure:
    own = [each for each in adapter.measures() if (owner.noun if owner else CLUSTER) in each.owners]
    for each in own:
        if each.verb == verb and things in (each.thing, each.things):
            return each
    known = "; ".join(dict.fromkeys(each.name for each in own)) or "nothing"
    raise ValueError(f'"{verb} N {things}" cannot be said of {owner or "the cluster"}, but: {known}')


def _name(adapter: Adapter, owner: Ref | None, verb: str, things: str) -> str:
    return _measure(adapter, owner, verb, things).name


def _kind(adapter: Adapter, owner: Ref | None, verb: str, things: str) -> Resource:
    return _measure(adapter, owner, verb, things).kind


def _tells_apart(amount: range) -> None:
    if len(amount) in (0, sys.maxsize):
        raise ValueError("every number is that many, or none is, so this step cannot fail or cannot pass")


def _has_some(amount: range, table: dict[str, str]) -> None:
    if table and amount == range(1):
        raise ValueError(
            'a table asks something of each of them, and there is none; write "no ... has the fields"'
        )


def _account(state: State, measure: Measure, found: list[Obj]) -> str:
    def condition(obj: Obj) -> str | None:
        if measure.kind == PODS:
            return pod_state(state.current(obj) if "uid" in obj["metadata"] else None)
        return (measure.flaw(state, obj) or "ready") if measure.flaw else None

    names = (short(objects.name(obj)) + (f" ({how})" if (how := condition(obj)) else "") for obj in found)
    return f"it {measure.verb} {len(found)}: {listing(names)}"


@steps.then("{owner} {has} {amount} {things}", keys=FieldKeys(_kind, is_optional=True))
@accepts(_measure, _tells_apart, _has_some)
@varies(_name)
def has(
    world: World, owner: Ref | None, verb: str, amount: range, things: str, table: dict[str, str]
) -> Then:
    """Each counted object must have the fields of the table, if there is one."""
    measure = _measure(world.adapter, owner, verb, things)
    fields = world.fields(measure.kind, table)

    def check(state: State, obj: Obj) -> str | None:
        found = measure.find(state, obj)
        if len(found) not in amount or any(measure.flaw(state, each) for each in found if measure.flaw):
            return _account(state, measure, found)
        if table and not all("uid" in each["metadata"] for each in found):  # recorded as held, but gone
            return _account(state, measure, found)
        return told(found, fields.differences(state, found)) if table else None

    return Eventually(owner or world.scene, check)


@steps.then("{owner} never {has} {amount} {things}")
@accepts(_measure, _tells_apart)
@varies(_name)
def never_has(world: World, owner: Ref | None, verb: str, amount: range, things: str) -> Then:
    """Where all must be ready, it is counted with and without the unready ones. A deleted owner has 0."""
    measure = _measure(world.adapter, owner, verb, things)

    def check(state: State, obj: Obj) -> str | None:
        if owner and not state.current(obj):
            return f"{owner} does not exist" if 0 in amount else None
        found = measure.find(state, obj)
        sound = sum(not measure.flaw(state, each) for each in found) if measure.flaw else len(found)
        return _account(state, measure, found) if len(found) in amount or sound in amount else None

    return Never(owner or world.scene, check)
