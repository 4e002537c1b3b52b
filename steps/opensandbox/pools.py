"""Steps on a Pool."""

from sandbox_conformance.apis.opensandbox import OPENSANDBOX, checks, manifests, values, wire
from sandbox_conformance.apis.opensandbox.wire import POOLS
from sandbox_conformance.apis.tables import differences, nested
from sandbox_conformance.apis.values import rows
from sandbox_conformance.history import key_of
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    PODS,
    Eventually,
    PodsRef,
    Ref,
    State,
    Steps,
    Then,
    World,
    accepts,
)

from ..objects import idle_count

steps = Steps("opensandbox")


@steps.given("{pool} with {int} ready pod(s)", keys=manifests.POOL_KEYS)
@accepts(rows(values.POOL_SETTINGS))
def warm_pool(world: World, ref: Ref, count: int, table: dict[str, str]) -> None:
    """Unless the table says otherwise, it stays at that size, and so has none to spare once they are held."""
    create(world, ref, {"buffer": f"0 to {count}", "size": str(count), **table})
    world.judge(idle_count(world, ref, count))
    world.rest()  # or the controller may not have seen that all are ready


@steps.when("{pool} is created", keys=manifests.POOL_KEYS)
@accepts(rows(values.POOL_SETTINGS))
def create(world: World, ref: Ref, table: dict[str, str]) -> None:
    """By default: buffer 0, size 0 to 20, scale budget 100%."""
    world.create(
        POOLS, world.key(ref), OPENSANDBOX.pool_manifest(manifests.pool_patch(table, world.settings))
    )


@steps.when("{pool} is changed", keys=manifests.POOL_KEYS)
@accepts(rows(values.POOL_SETTINGS))
def change(world: World, ref: Ref, table: dict[str, str]) -> None:
    world.patch(POOLS, world.key(ref), manifests.pool_patch(table, world.settings))


@steps.when("{pods} is/are marked for eviction")
def mark_for_eviction(world: World, ref: PodsRef) -> None:
    for pod in world.select(ref):
        world.patch(PODS, key_of(pod), nested("metadata.labels", {wire.EVICT_LABEL: ""}))


@steps.then("the {int} idle pod(s) of {pool} run(s) {word}")
def idle_pods_run(world: World, count: int, ref: Ref, image: str) -> Then:
    """And they carry the revision that the pool reports."""

    def check(state: State, pool: Obj) -> str | None:
        idle = world.adapter.idle_pods(state, world.key(ref))
        return checks.run_images(idle, [image] * count) or checks.on_current_revision(pool, idle)

    return Eventually(ref, check)


@steps.then("{pool} reports", keys=manifests.POOL_STATUS)
@accepts(rows(values.POOL_STATUS))
def reports(world: World, ref: Ref, table: dict[str, str]) -> Then:
    return Eventually(ref, lambda state, pool: differences(manifests.POOL_STATUS, pool, table))
