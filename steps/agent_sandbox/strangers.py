"""Steps that put objects in the controller's way which it did not make, or does not own."""

from sandbox_conformance.apis.agent_sandbox import manifests, wire
from sandbox_conformance.apis.agent_sandbox.wire import SANDBOXES
from sandbox_conformance.apis.tables import merged, nested
from sandbox_conformance.authoring import PODS, PodsRef, Ref, Steps, World
from sandbox_conformance.engine.expectations import Past, Unmet
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import CONFIG_MAPS
from sandbox_conformance.kube.transport import Obj

steps = Steps("agent-sandbox")


def _owned_by_stranger(world: World) -> Obj:
    """The owner has to exist, or the garbage collector would delete what it owns."""
    if "stranger" not in world.notes:
        owner = nested("metadata.name", "someone-else")
        world.notes["stranger"] = world.run(world.rig.site.client.create(CONFIG_MAPS, world.namespace, owner))
    return nested("metadata.ownerReferences", [manifests.reference_to(world.notes["stranger"])])


def _make_pod(world: World, alias: str, patch: Obj) -> None:
    world.create(PODS, world.key(alias), merged(world.adapter.manifest(PODS), patch))
    world.those_pods = [world.get(Ref("pod", PODS, alias))]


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
def left_alone(world: World, ref: Ref) -> None:
    """The controller never changes or deletes it. It may write its status."""
    _left_alone(world, [world.last_seen(ref)])


@steps.then("{pods} is/are left alone")
def pods_left_alone(world: World, ref: PodsRef) -> None:
    _left_alone(world, world.select(ref))


def _left_alone(world: World, found: list[Obj]) -> None:
    uids = set(map(objects.uid, found))

    def essence(obj: Obj | None) -> object:
        owners = objects.dig(obj, "metadata", "ownerReferences")
        return objects.dig(obj, "spec"), objects.labels(obj), owners, objects.terminating(obj)

    def judge(past: Past) -> None:
        for change, _ in past.replay():
            mine = (
                change.call and change.version > past.span.first_version and objects.uid(change.obj) in uids
            )
            if mine and essence(change.before) != essence(change.after):
                raise Unmet(f"the controller {'deleted' if change.deletes else 'changed'} it", change)

    world.expect.outlast_timers()
    world.expect.afterwards(judge)
