"""Steps on what every warm pool does. The adapter says which kinds play the parts, and how to read them."""

from collections.abc import Callable, Iterator

from sandbox_conformance.apis.holding import shared_pod, was_made_by
from sandbox_conformance.apis.pods import list_pods, listing, pod_state, short
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    PODS,
    Blamed,
    Eventually,
    Never,
    NeverInSpan,
    Past,
    Ref,
    Resource,
    State,
    Steps,
    Then,
    Unmet,
    World,
)

steps = Steps()


@steps.given("{pool} that keeps {int} pod(s) warm")
def warm_pool(world: World, ref: Ref, count: int) -> None:
    """It makes up for each that it grants."""
    keep(world, ref, count)
    world.judge(has_spares(world, ref, count, world.adapter.kinds[world.adapter.roles.spare]))
    world.rest()  # or the controller may not have seen that all are ready


@steps.when("{pool} is told to keep {int} pod(s) warm")
def keep(world: World, ref: Ref, count: int) -> None:
    """It is created if need be."""
    key = world.key(ref)
    if world.state.get(ref.resource, key):
        world.patch(ref.resource, key, world.adapter.keeping(count))
        return
    for resource, obj in world.adapter.new_pool(key[1], count):
        if not world.state.get(resource, key):
            world.create(resource, key, obj)


def _asker(world: World, ref: Ref) -> Obj:
    adapter, pool = world.adapter, world.key("pool")[1]
    is_holder = (ref.adjective, ref.noun) == ("", adapter.roles.holder)
    return adapter.new_holder(pool) if is_holder else adapter.new_reporter(pool)


@steps.when("{asker} asks for a pod")
def ask(world: World, ref: Ref) -> None:
    """Creates it. If it draws on a pool, that is the default one."""
    world.create(ref.resource, world.key(ref), _asker(world, ref))


@steps.when("{int} {askers} ask for a pod each")
def ask_at_once(world: World, count: int, ref: Ref) -> None:
    """All at once. They are named "n1", "n2" and so on, after any that are already so named."""
    first = world.notes.get("askers", 0) + 1
    world.notes["askers"] = first + count - 1
    manifest = _asker(world, ref)
    world.create_all(ref.resource, {world.key(f"n{n}"): manifest for n in range(first, first + count)})


@steps.when("a spare {spare noun} of {pool} is deleted")
def delete_spare(world: World, kind: Resource, ref: Ref) -> None:
    """The oldest. From here on, "that pod" is its pod."""
    spares = world.adapter.spares(world.state, world.get(ref))
    if not spares:
        raise Unmet(f"{ref} has no spare")
    key = key_of(spares[0])
    world.remember(spares[:1] if kind == PODS else world.adapter.pods_of(world.state, kind, key))
    world.delete(kind, key)


@steps.then("{pool} has {int} spare {spare noun}")
def has_spares(world: World, ref: Ref, count: int, kind: Resource) -> Then:
    """All ready, and held by nobody."""

    def condition(state: State, spare: Obj) -> str:
        return pod_state(spare) if kind == PODS else world.adapter.why_unready(state, kind, spare) or "ready"

    def check(state: State, pool: Obj) -> str | None:
        spares = world.adapter.spares(state, pool)
        if [condition(state, each) for each in spares] == ["ready"] * count:
            return None
        told = (f"{short(objects.name(each))} ({condition(state, each)})" for each in spares)
        return f"it has {len(spares)}: {listing(told)}"

    return Eventually(ref, check)


@steps.then("{pool} never owns more than {int} {spare noun}")
def never_owns_more(world: World, ref: Ref, most: int, kind: Resource) -> Then:
    """Terminating ones count."""

    def check(state: State, pool: Obj) -> str | None:
        owned = [short(objects.name(each)) for each in state.owned_by(kind, pool)]
        return f"it owns {len(owned)}: {listing(owned)}" if len(owned) > most else None

    return Never(ref, check)


@steps.then("every {holder noun} is served, at least {int} from the pool")
def all_served(world: World, kind: Resource, least: int) -> Then:
    """Each has ready pods of its own, and says so. An API may serve the rest with pods made for them."""
    adapter = world.adapter

    def check(state: State, holders: list[Obj]) -> str | None:
        for each in holders:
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
    """Those that the scenario has deleted do not count."""

    def losses(state: State, holders: list[Obj], owed: dict[str, dict[str, Obj]]) -> Iterator[str]:
        """`owed` remembers the pods that each had while it reported ready, all by UID."""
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
    """A holder that is gone has none, whatever a namesake has."""
    return lambda holder: world.adapter.pods_of(state, kind, key_of(holder)) if state.current(holder) else []


def _name(world: World, kind: Resource, obj: Obj) -> str:
    return f'{world.adapter.noun(kind)} "{short(objects.name(obj))}"'
