"""Steps on a pool and its members."""

import contextlib

from sandbox_conformance.apis.agent_sandbox import checks, wire
from sandbox_conformance.apis.agent_sandbox.manifests import SETTINGS
from sandbox_conformance.apis.agent_sandbox.readers import STATUS
from sandbox_conformance.apis.agent_sandbox.wire import POOLS, SANDBOXES, TEMPLATES
from sandbox_conformance.apis.tables import differences
from sandbox_conformance.authoring import PodsRef, Ref, State, Steps, World
from sandbox_conformance.cluster import Start
from sandbox_conformance.engine.expectations import Unmet
from sandbox_conformance.engine.scenario import OTHER_NAMESPACE
from sandbox_conformance.errors import SuiteError, unknown
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj

from .making import change, create

steps = Steps("agent-sandbox")

_STARTS = {start.value: start for start in Start if start is not Start.UNSCHEDULED}


@steps.given("{pool} with {int} ready member(s)", keys=SETTINGS[POOLS])
def warm_pool(world: World, ref: Ref, count: int, table: dict[str, str]) -> None:
    """Its template is created if need be. The members of "the pool" are called "m1", "m2" and so on."""
    prefix = OTHER_NAMESPACE if ref.alias.startswith(OTHER_NAMESPACE) else ""
    template = Ref("template", TEMPLATES, prefix + table.get("template", "template"))
    if not world.state.get(TEMPLATES, world.key(template)):
        create(world, template, {})
    create(world, ref, {**table, "replicas": str(count)})
    ready_members(world, ref, count)
    caught_up(world, ref)
    if ref.alias == "pool":
        for number, member in enumerate(wire.members(world.state, world.get(ref)), 1):
            world.names[f"m{number}"] = objects.name(member)


@steps.given("{pool} gains {sandbox}, unscheduled")
def gain(world: World, ref: Ref, member: Ref) -> None:
    """The pool grows by one member, which is younger than the others. Later pods stay unscheduled too."""
    world.treat_new_pods(start=Start.UNSCHEDULED)
    pool = world.get(ref)
    older = {objects.uid(each): each for each in world.state.owned_by(SANDBOXES, pool)}
    world.outwait(older.values())
    change(world, ref, {"replicas": str(pool["spec"]["replicas"] + 1)})

    def newcomers(state: State) -> list[Obj]:
        fresh = (each for each in wire.members(state, pool) if objects.uid(each) not in older)
        return [each for each in fresh if wire.pods_of(state, each)]

    world.expect.wait_for(lambda state: None if newcomers(state) else "it has no new member with a pod")
    world.names[member.alias] = objects.name(newcomers(world.state)[0])


@steps.given("{pool} gains {sandbox}, {word} on node {word}")
def gain_on_node(world: World, ref: Ref, member: Ref, state: str, node: str) -> None:
    """As "unscheduled", and then its pod is pending, unready or ready on node a, b or c."""
    gain(world, ref, member)
    place(world, PodsRef("the", owner=member), state, node)
    if state == "ready":
        world.eventually_of(member, checks.ready)
    caught_up(world, ref)


@steps.when("{pool} has taken note")
def caught_up(world: World, ref: Ref) -> None:
    """Waits for its counts to be true, which shows that the controller has seen its members as they are."""

    def check(state: State, pool: Obj) -> str | None:
        members = wire.members(state, pool)
        ready = sum(any(map(objects.pod_ready, wire.pods_of(state, each))) for each in members)
        return differences(STATUS, pool, {"replicas": str(len(members)), "ready replicas": str(ready)})

    # Wrong counts are for their own scenarios to judge. By then the controller has had time enough.
    with contextlib.suppress(Unmet):
        world.expect.wait_for(world.check_of(ref, check), patience=world.rig.setup.limits.never)


@steps.when("{pods} is/are {word} on node {word}")
def place(world: World, pods: PodsRef, state: str, node: str) -> None:
    """For unscheduled pods: pending has no address yet, unready has one, and ready is ready."""
    if state not in _STARTS:
        raise SuiteError(unknown("state", state, _STARTS))
    world.on_pods(world.select(pods), lambda pod: world.pods.advance(pod, _STARTS[state], node))


@steps.when("new pods start on node {word}")
def start_on(world: World, node: str) -> None:
    world.treat_new_pods(start=Start.READY, node=node)


@steps.when("the scheduler reports {pods} as {word}")
def refuse_to_schedule(world: World, pods: PodsRef, reason: str) -> None:
    """PodScheduled is False with that reason, such as Unschedulable."""
    world.on_pods(world.select(pods), lambda pod: world.pods.mark_unschedulable(pod, reason))


@steps.then("{pool} has {int} ready member(s)")
def ready_members(world: World, ref: Ref, count: int) -> None:
    """And no others, terminating ones aside."""

    def check(state: State, pool: Obj) -> str | None:
        members = wire.members(state, pool)
        fits = len(members) == count and not any(checks.ready(state, each) for each in members)
        return None if fits else f"its members are: {checks.list_sandboxes(members)}"

    world.eventually_of(ref, check)


@steps.then("{pool} never has more than {int} member(s)")
def never_more(world: World, ref: Ref, most: int) -> None:
    """Terminating ones count."""

    def check(state: State, pool: Obj) -> str | None:
        members = state.owned_by(SANDBOXES, pool)
        return f"it has {len(members)}: {checks.list_sandboxes(members)}" if len(members) > most else None

    world.never_of(ref, check)


@steps.then("{sandbox} is a member of {pool}")
def is_member(world: World, ref: Ref, pool_ref: Ref) -> None:
    pool = world.get(pool_ref)

    def check(state: State, sandbox: Obj) -> str | None:
        fits = wire.owner_uid(sandbox, POOLS) == objects.uid(pool) and not objects.terminating(sandbox)
        return None if fits else f"it is {world.adapter.describe(SANDBOXES, sandbox)}"

    world.eventually_of(ref, check)


@steps.then("{sandbox} goes away after a grace period of {int} seconds")
def goes_after_grace(world: World, ref: Ref, seconds: int) -> None:
    """Counted from its creation. It may take twice as long: upstream spreads its timers by half."""
    sandbox = world.last_seen(ref)
    world.expect.eventually(
        lambda state: "it is still there" if state.current(sandbox) else None,
        patience=2 * seconds + world.rig.setup.limits.patience,
    )
    life = world.state.life(sandbox)
    deletion = next(each for each in life if each.deletes)
    # Its creation time is rounded down to the second.
    if (age := deletion.at - life[0].at) < seconds - 2:
        raise Unmet(f"it was deleted after {age:.1f} s", deletion)
