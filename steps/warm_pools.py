"""Steps on what every warm pool does. The adapter says which kinds play the parts, and how to read them."""

from sandbox_conformance.apis.holding import shared_pod, was_made_by
from sandbox_conformance.apis.pods import list_pods, listing, pod_state, short
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    PODS,
    Blamed,
    Eventually,
    Every,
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

    def check(state: State, found: list[Obj]) -> str | None:
        holders = []
        for each in found:
            holder = state.current(each)
            if observed := adapter.why_unready(state, kind, holder) if holder else "it is gone":
                return f'{adapter.noun(kind)} "{objects.name(each)}": {observed}'
            holders.append(each)
        pods = {objects.uid(each): adapter.pods_of(state, kind, key_of(each)) for each in holders}
        warm = sum(
            all(was_made_by(state, pod, adapter.nouns["pool"]) for pod in own) for own in pods.values()
        )
        shared = shared_pod(holders, lambda holder: pods[objects.uid(holder)])
        return shared or (None if warm >= least else f"{warm} came from the pool")

    return Eventually(Every(kind), check)


@steps.then("no {holder noun} ever shares a pod, or loses one once it is ready")
def pods_stay(world: World, kind: Resource) -> Then:
    """Unless it is being deleted itself."""

    def check(past: Past, _: object) -> str | None:
        served: dict[str, dict[str, Obj]] = {}
        for change, state in past.replay():
            observed = _shared_or_lost(world, state, kind, served)
            if observed:
                return Blamed(observed, change) if change else observed
        return None

    return NeverInSpan(Every(kind), check)


def _shared_or_lost(
    world: World, state: State, kind: Resource, served: dict[str, dict[str, Obj]]
) -> str | None:
    """`served` remembers the pods that each holder had while it reported ready, all by UID."""
    holders = [each for each in state.all(kind) if not objects.terminating(each)]
    pods = {objects.uid(each): world.adapter.pods_of(state, kind, key_of(each)) for each in holders}
    for holder in holders:
        uid = objects.uid(holder)
        now = {objects.uid(pod): pod for pod in pods[uid] if not objects.terminating(pod)}
        had = served.setdefault(uid, {})
        if lost := [short(objects.name(had[each])) for each in had if each not in now]:
            name = f'{world.adapter.noun(kind)} "{objects.name(holder)}"'
            return f"{name} has lost {listing(lost)}; its pods are: {list_pods(pods[uid])}"
        if world.adapter.reports_ready(holder):
            had |= now
    return shared_pod(holders, lambda holder: pods[objects.uid(holder)])
