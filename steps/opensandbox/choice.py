"""Steps on automatic pool choice."""

from sandbox_conformance.apis.opensandbox import OPENSANDBOX, choice, manifests, wire
from sandbox_conformance.apis.opensandbox.wire import POOLS, SANDBOXES
from sandbox_conformance.apis.tables import merged
from sandbox_conformance.apis.values import rows
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    PODS,
    Eventually,
    Ever,
    Never,
    Ref,
    State,
    Steps,
    Then,
    World,
    accepts,
)

from ..objects import idle_count

steps = Steps("opensandbox")


def _refers_to(sandbox: Obj, name: str) -> str | None:
    return None if wire.pool_name(sandbox) == name else f'its poolRef is "{wire.pool_name(sandbox)}"'


@steps.given("{pool} offers 1 pod with", keys=choice.TRAITS)
@accepts(rows(choice.TRAITS))
def pool_with_traits(world: World, ref: Ref, table: dict[str, str]) -> None:
    """The label is the pool's own, and the rest is in its template."""
    size = manifests.pool_patch({"buffer": "0 to 1", "size": "1"}, {})
    traits = choice.traits_patch(OPENSANDBOX.manifest(PODS), table)
    world.create(POOLS, world.key(ref), OPENSANDBOX.pool_manifest(merged(size, traits)))
    world.judge(idle_count(world, ref, 1))


@steps.when("{sandbox} asks any pool for {int} pod(s)", keys=(*choice.TRAITS, *manifests.SANDBOX_SETTINGS))
@accepts(rows(choice.TRAITS, manifests.SANDBOX_SETTINGS))
def create(world: World, ref: Ref, replicas: int, table: dict[str, str]) -> None:
    """Creates it with poolRef "*". It has a template only if the table names a trait."""
    patch = merged(choice.traits_patch(OPENSANDBOX.manifest(PODS), table), manifests.sandbox_patch(table))
    world.create(SANDBOXES, world.key(ref), OPENSANDBOX.sandbox_manifest(replicas, choice.ANY_POOL, patch))


@steps.then("{pool} is chosen for {sandbox}")
def is_chosen(world: World, pool: Ref, ref: Ref) -> Then:
    return Eventually((ref, Ever(pool)), lambda state, sandbox, it: _refers_to(sandbox, objects.name(it)))


@steps.then("no pool is ever chosen for {sandbox}")
def none_chosen(world: World, ref: Ref) -> Then:
    def check(state: State, sandbox: Obj) -> str | None:
        return _refers_to(sandbox, choice.ANY_POOL)

    return Never(ref, check)
