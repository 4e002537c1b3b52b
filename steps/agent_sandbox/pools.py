"""Steps on a pool and its members."""

import contextlib
import math
import time

from sandbox_conformance.apis.agent_sandbox import checks, wire
from sandbox_conformance.apis.agent_sandbox.readers import STATUS
from sandbox_conformance.apis.agent_sandbox.wire import POOLS, SANDBOXES, TEMPLATES
from sandbox_conformance.apis.tables import differences
from sandbox_conformance.apis.values import on_a_node
from sandbox_conformance.cluster import Start
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    OTHER_NAMESPACE,
    Choice,
    Chosen,
    CutShort,
    Delay,
    Eventually,
    Past,
    Ref,
    State,
    Steps,
    Then,
    Unmet,
    Within,
    World,
    accepts,
    gives_a_name,
)

from ..making import change, create
from ..pods import a_start, place
from ..warm_pools import STOCK, fill

steps = Steps("agent-sandbox")

PLACEMENT = Choice("placement")
_GRACE_SECONDS = 20
"""The grace period that a controller which claims stuck-members is set to, in every scenario."""


@STOCK.wording("ready member(s)", "agent-sandbox")
def with_members(world: World, *, ref: Ref, count: int, table: dict[str, str]) -> None:
    """Its template is created if need be. The members of "the pool" are called "m1", "m2" and so on."""
    prefix = OTHER_NAMESPACE if ref.alias.startswith(OTHER_NAMESPACE) else ""
    template = Ref("template", TEMPLATES, prefix + table.get("template", "template"))
    if not world.state.get(TEMPLATES, world.key(template)):
        create(world, template, {})
    create(world, ref, {**table, "replicas": str(count)})
    fill(world, ref, count, "ready member")
    caught_up(world, ref)
    if ref.alias == "pool":
        for number, member in enumerate(wire.members(world.state, world.get(ref)), 1):
            world.names[f"m{number}"] = objects.name(member)


@steps.given("{pool} gains {sandbox}, {placement}")
@gives_a_name
def gain(world: World, ref: Ref, member: Ref, placement: Chosen) -> None:
    """The pool grows by one member, which is younger than the others. Later pods stay unscheduled."""
    [newcomer] = grow(world, ref, 1)
    world.names[member.alias] = objects.name(newcomer)
    if placement.values:
        world.remember(wire.pods_of(world.state, newcomer))
    placement(world, pool=ref, members=[newcomer])
    if "ready" in placement.values:
        world.judge(Eventually(member, checks.ready))


@PLACEMENT.wording("unscheduled", "agent-sandbox")
def unscheduled(world: World, *, pool: Ref, members: list[Obj]) -> None:
    """The new members' pods stay without a node."""


@PLACEMENT.wording("{word} on node {word}", "agent-sandbox")
@accepts(a_start, on_a_node)
def on_node(world: World, state: str, node: str, *, pool: Ref, members: list[Obj]) -> None:
    """Pending, unready or ready, on node a, b or c."""
    place(world, state, node, pods=[pod for each in members for pod in wire.pods_of(world.state, each)])
    caught_up(world, pool)


def grow(world: World, ref: Ref, count: int) -> list[Obj]:
    """Grows the pool by `count`, and returns the new members, each with an unscheduled pod."""
    world.treat_new_pods(start=Start.UNSCHEDULED)
    pool = world.get(ref)
    older = {objects.uid(each): each for each in world.state.owned_by(SANDBOXES, pool)}
    world.outwait(older.values())
    change(world, ref, {"replicas": str(pool["spec"]["replicas"] + count)})

    def newcomers(state: State) -> list[Obj]:
        return [each for each in wire.members(state, pool) if objects.uid(each) not in older]

    def grown(state: State) -> str | None:
        fresh = newcomers(state)
        with_pod = sum(bool(wire.pods_of(state, each)) for each in fresh)
        return None if len(fresh) == with_pod == count else f"it has {len(fresh)} new, {with_pod} with a pod"

    # A controller whose cache lags may create too many and then drop any of them. That is for other
    # scenarios to judge. Once its counts are true it has seen them all, so those that are left will stay.
    try:
        world.wait_for(grown)
        caught_up(world, ref)
        world.wait_for(grown)
    except Unmet:
        if len(newcomers(world.state)) > count:
            give_up_if_grace_ran_out(world)
        raise
    return newcomers(world.state)


def give_up_if_grace_ran_out(world: World, by: float = math.inf) -> None:
    """Ends the scenario as inconclusive if an unready member was deleted after its grace period.

    A controller is right to replace a stuck member, even one that the scene needs. That excuses no choice
    from before the period ran out, so `by` is the moment of the choice.
    """
    to_wall_clock = time.time() - time.monotonic()
    for each in world.state.changes(SANDBOXES):
        is_unready_member = wire.owner_uid(each.before, POOLS) and not wire.ready(each.before)
        if each.deletes and is_unready_member and not world.is_own_write(each.version):
            born = objects.epoch(each.obj["metadata"]["creationTimestamp"])
            if min(each.at, by) + to_wall_clock - born >= _GRACE_SECONDS:
                raise CutShort("the scene took so long that a member's grace period ran out; lower --jobs")


@steps.when("{pool} has taken note")
def caught_up(world: World, ref: Ref) -> None:
    """Waits for its counts to be true, which shows that the controller has seen its members as they are."""

    def check(state: State, pool: Obj) -> str | None:
        members = wire.members(state, pool)
        ready = sum(any(map(objects.pod_ready, wire.pods_of(state, each))) for each in members)
        return differences(STATUS, pool, {"replicas": str(len(members)), "ready replicas": str(ready)})

    # Wrong counts are for their own scenarios to judge. By then the controller has had time enough.
    with contextlib.suppress(Unmet):
        world.wait_for(world.check_of(ref, check), patience=world.limits.never)


@steps.then("{sandbox} is a member of {pool}")
def is_member(world: World, ref: Ref, pool_ref: Ref) -> Then:
    def check(state: State, sandbox: Obj, pool: Obj) -> str | None:
        fits = wire.owner_uid(sandbox, POOLS) == objects.uid(pool) and not objects.terminating(sandbox)
        return None if fits else f"it is {world.adapter.describe(SANDBOXES, sandbox)}"

    return Eventually((ref, pool_ref), check)


@steps.then("{sandbox} goes away after a grace period of {int} seconds")
def goes_after_grace(world: World, ref: Ref, seconds: int) -> list[Then]:
    """Counted from its creation. It may take twice as long: upstream spreads its timers by half."""
    sandbox = world.last_seen(ref)

    def delays(past: Past, _: object) -> list[Delay]:
        life = past.state.life(sandbox)
        due = life[0].made_at + seconds - 2  # its creation time is rounded down to the second
        return [Delay("the deletion", each.made_at - due, each) for each in life if each.deletes]

    return [
        Eventually(
            [sandbox], lambda state, _: "it is still there" if state.current(sandbox) else None, 2 * seconds
        ),
        Within([sandbox], math.inf, delays),
    ]
