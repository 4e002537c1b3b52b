"""Steps that put objects in the controller's way which it did not make, or does not own."""

from collections.abc import Iterable

from sandbox_conformance.apis.agent_sandbox import manifests, wire
from sandbox_conformance.apis.agent_sandbox.wire import SANDBOXES
from sandbox_conformance.apis.tables import merged, nested
from sandbox_conformance.apis.values import rows
from sandbox_conformance.history import Change, key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import CONFIG_MAPS
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    PODS,
    Blamed,
    NeverInSpan,
    Past,
    PodsRef,
    Ref,
    Steps,
    Then,
    World,
    accepts,
)

steps = Steps("agent-sandbox")


def _owned_by_stranger(world: World) -> Obj:
    """The owner has to exist, or the garbage collector would delete what it owns."""
    if "stranger" not in world.notes:
        [world.notes["stranger"]] = world.create_all(CONFIG_MAPS, {world.key("someone-else"): {}})
    return nested("metadata.ownerReferences", [manifests.reference_to(world.notes["stranger"])])


def _make_pod(world: World, alias: str, patch: Obj) -> None:
    world.create(PODS, world.key(alias), merged(world.adapter.manifest(PODS), patch))
    world.remember([world.get(Ref("pod", PODS, alias))])


@steps.when("{object} belongs to someone else")
def foreign(world: World, ref: Ref) -> None:
    """It is created so, or changes hands if it exists."""
    key, patch = world.key(ref), _owned_by_stranger(world)
    if world.state.get(ref.resource, key):
        world.patch(ref.resource, key, patch)
    else:
        world.create(ref.resource, key, merged(world.adapter.manifest(ref.resource), patch))


@steps.given("a pod named {string} belongs to someone else")
def foreign_pod(world: World, alias: str) -> None:
    _make_pod(world, alias, _owned_by_stranger(world))


@steps.given("a pod named {string} belongs to nobody", keys=("labels",))
@accepts(rows({"labels": manifests.keyed}))
def ownerless_pod(world: World, alias: str, table: dict[str, str]) -> None:
    _make_pod(world, alias, {"metadata": {key: manifests.pairs(text) for key, text in table.items()}})


@steps.when("{sandbox} loses its owner")
def orphan(world: World, ref: Ref) -> None:
    world.patch(SANDBOXES, world.key(ref), nested("metadata.ownerReferences", None))


@steps.when("{sandbox} refers to its owner by the API version {word}")
def old_reference(world: World, ref: Ref, version: str) -> None:
    """As after an upgrade."""
    owner = objects.owner(world.get(ref))
    older = {**owner, "apiVersion": f"{wire.POOLS.group}/{version}"}
    world.patch(SANDBOXES, world.key(ref), nested("metadata.ownerReferences", [older]))


@steps.when("{sandbox} poses as a member of {pool}")
def impostor(world: World, ref: Ref, pool: Ref) -> None:
    """It has a member's label keys, and refers to the pool as an owner that does not control it."""
    metadata = {
        "labels": {wire.POOL_LABEL: "made-up", wire.TEMPLATE_LABEL: "made-up"},
        "ownerReferences": [manifests.reference_to(world.get(pool), controller=False)],
    }
    world.create(SANDBOXES, world.key(ref), {**world.adapter.manifest(SANDBOXES), "metadata": metadata})


@steps.when("{sandbox} is restored from a backup under the name {string}")
def rename(world: World, ref: Ref, alias: str) -> None:
    """A copy with its spec, labels and owner takes its place as the youngest. Stop the controller first."""
    world.outwait(world.state.all(SANDBOXES))
    original = world.get(ref)
    metadata = {key: original["metadata"].get(key) for key in ("labels", "ownerReferences")}
    world.delete(SANDBOXES, key_of(original))
    world.create(SANDBOXES, world.key(alias), {"metadata": metadata, "spec": original["spec"]})


@steps.then("{object} is left alone")
def left_alone(world: World, ref: Ref) -> Then:
    """The controller never changes or deletes it. It may write its status."""

    def check(past: Past, obj: Obj) -> str | None:
        same = (
            each
            for each in past.changes()
            if each.resource == ref.resource and key_of(each.obj) == key_of(obj)
        )
        return _meddling(same)

    return NeverInSpan(ref, check)


@steps.then("{pods} is/are left alone")
def pods_left_alone(world: World, ref: PodsRef) -> Then:
    def check(past: Past, pods: list[Obj]) -> str | None:
        uids = set(map(objects.uid, pods))
        return _meddling(each for each in past.changes() if objects.uid(each.obj) in uids)

    return NeverInSpan(ref, check)


def _meddling(changes: Iterable[Change]) -> str | None:
    def essence(obj: Obj | None) -> object:
        owners = objects.dig(obj, "metadata", "ownerReferences")
        return objects.dig(obj, "spec"), objects.labels(obj), owners, objects.terminating(obj)

    for change in changes:
        if change.call and essence(change.before) != essence(change.after):
            return Blamed(f"the controller {'deleted' if change.deletes else 'changed'} it", change)
    return None
