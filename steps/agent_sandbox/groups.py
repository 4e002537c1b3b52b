"""Steps on groups of members and runs of claims. One right choice may be luck; ten in a row are not."""

import contextlib
import itertools

from sandbox_conformance.apis.agent_sandbox import checks, wire
from sandbox_conformance.apis.agent_sandbox.wire import CLAIMS, POOLS
from sandbox_conformance.errors import SuiteError, unknown
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import Chosen, Eventually, Ref, State, Steps, Then, Unmet, World

from ..making import create
from .pools import caught_up, give_up_if_grace_ran_out, grow

steps = Steps("agent-sandbox")


@steps.given("{pool} gains {int} member(s) called {string}, {placement}")
def gain_group(world: World, ref: Ref, count: int, group: str, placement: Chosen) -> None:
    """The new members are younger than the others, and join any group of that name."""
    members = grow(world, ref, count)
    world.notes.setdefault("groups", {}).update({objects.name(each): group for each in members})
    placement(world, pool=ref, members=members)


@steps.when("{int} claims are created one after another")
def claims_in_turn(world: World, count: int) -> None:
    """Named "c1", "c2" and so on. Each waits until the one before has a sandbox, and the pool knows."""
    first = len(world.state.all(CLAIMS)) + 1
    claims = [Ref("claim", CLAIMS, f"c{number}") for number in range(first, first + count)]
    world.notes["those claims"] = claims
    left = iter(claims)
    with contextlib.suppress(Unmet):  # a claim that gets nothing is for the Then to report
        for claim in left:
            create(world, claim, {})
            world.wait_for(world.check_of(claim, checks.bound))
            caught_up(world, Ref("pool", POOLS, "pool"))
    for claim in left:
        create(world, claim, {})


@steps.then("those claims get members called {string}")
def claims_get(world: World, names: str) -> Then:
    """With several names, such as "x, y", the claims take turns: x, y, x, y and so on."""
    claims, groups = world.notes.get("those claims"), world.notes.get("groups", {})
    if not claims:
        raise SuiteError('"those claims" must follow a step that creates claims one after another')
    wanted = [name.strip() for name in names.split(",")]
    for name in set(wanted) - set(groups.values()):
        raise SuiteError(unknown("group of members", name, set(groups.values())))
    for ref, group in zip(claims, itertools.cycle(wanted)):
        claim = world.state.get(CLAIMS, world.key(ref))
        if claim and (name := wire.bound_name(claim)) and groups.get(name) != group:
            chosen = next(each for each in world.state.life(claim) if wire.bound_name(each.after) == name)
            give_up_if_grace_ran_out(world, by=chosen.at)
            break

    def check(state: State, *found: Obj) -> str | None:
        for ref, claim, group in zip(claims, found, itertools.cycle(wanted)):
            if observed := checks.bound(state, claim):
                return f"{ref}: {observed}"
            got = groups.get(wire.bound_name(claim))
            if got != group:
                return f"{ref} got " + (f'a member called "{got}"' if got else "a sandbox of no group")
        return None

    return Eventually(tuple(claims), check)
