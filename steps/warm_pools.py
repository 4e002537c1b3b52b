"""Steps on what every warm pool does. The adapter says which kinds play the parts, and how to read them."""

import itertools
from collections.abc import Callable, Iterator

from sandbox_conformance.apis.holding import shared_pod, was_made_by
from sandbox_conformance.apis.pods import list_pods, listing, short
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    Blamed,
    Choice,
    Chosen,
    Eventually,
    NeverInSpan,
    Past,
    Ref,
    Resource,
    State,
    Steps,
    Then,
    World,
)

from .counts import has
from .making import SETTINGS

steps = Steps()

STOCK = Choice("stock")


@steps.given("{pool} with {int} {stock}", keys=SETTINGS)
def warm_pool(world: World, ref: Ref, count: int, stock: Chosen, table: dict[str, str]) -> None:
    """Creates the pool, and waits until it has that stock."""
    stock(world, ref=ref, count=count, table=table)


@STOCK.wording("spare(s)")
def with_spares(world: World, *, ref: Ref, count: int, table: dict[str, str]) -> None:
    """The pool replaces each spare that it grants."""
    world.edit.make_pool(ref, count, table)
    fill(world, ref, count, f"spare {world.adapter.roles.spare}")
    world.rest()  # or the controller may not have seen that all are ready


def fill(world: World, pool: Ref, count: int, things: str) -> None:
    world.judge(has(world, pool, "has", range(count, count + 1), things, {}))


@steps.then("every {holder noun} is served, at least {int} from the pool")
def all_served(world: World, kind: Resource, least: int) -> Then:
    """Each has ready pods of its own, and says so. An API may serve the rest with pods made for them."""
    adapter, awaited = world.adapter, 0

    def check(state: State, holders: list[Obj]) -> str | None:
        nonlocal awaited
        # Each look begins where the last one stopped, so that the wait for a crowd costs one pass.
        for index in itertools.chain(range(awaited, len(holders)), range(awaited)):
            awaited, each = index, holders[index]
            holder = state.current(each)
            if observed := adapter.why_unready(state, kind, holder) if holder else "it is gone":
                return f"{_name(world, kind, each)}: {observed}"
        pods_of = _pods_in(world, state, kind)
        warm = sum(
            all(was_made_by(state, pod, adapter.nouns["pool"]) for pod in pods_of(each)) for each in holders
        )
        return shared_pod(holders, pods_of) or (None if warm >= least else f"{warm} came from the pool")

    return Eventually(world.kept(kind), check)


@steps.then("no {holder noun} ever shares a pod, or loses one once it is ready")
def pods_stay(world: World, kind: Resource) -> Then:
    """Holders that the scenario has deleted do not count."""

    def losses(state: State, holders: list[Obj], owed: dict[str, dict[str, Obj]]) -> Iterator[str]:
        """Describes each holder that has lost a pod.

        `owed` remembers the pods that each had while it reported ready, all by UID.
        """
        for each in holders:
            holder, pods = state.current(each), _pods_in(world, state, kind)(each)
            staying = {objects.uid(pod): pod for pod in pods if not objects.terminating(pod)}
            had = owed.setdefault(objects.uid(each), {})
            if lost := [short(objects.name(pod)) for uid, pod in had.items() if uid not in staying]:
                yield f"{_name(world, kind, each)} has lost {listing(lost)}; its pods are: {list_pods(pods)}"
            if holder and world.adapter.reports_ready(holder):
                had |= staying

    def check(past: Past, holders: list[Obj]) -> str | None:
        owed: dict[str, dict[str, Obj]] = {}
        for change, state in past.replay():
            lost = next(losses(state, holders, owed), None)
            if observed := lost or shared_pod(holders, _pods_in(world, state, kind)):
                return Blamed(observed, change) if change else observed
        return None

    return NeverInSpan(world.kept(kind), check)


def _pods_in(world: World, state: State, kind: Resource) -> Callable[[Obj], list[Obj]]:
    """A function from a holder to its pods. One that is gone has none, whatever a namesake has."""
    return lambda holder: world.adapter.pods_of(state, kind, key_of(holder)) if state.current(holder) else []


def _name(world: World, kind: Resource, obj: Obj) -> str:
    return f'{world.adapter.noun(kind)} "{short(objects.name(obj))}"'
