"""Steps that put objects in the controller's way which it did not make, or does not own."""

from collections.abc import Iterable

from sandbox_conformance.apis.agent_sandbox import manifests, wire
from sandbox_conformance.apis.agent_sandbox.wire import SANDBOXES
from sandbox_conformance.apis.tables import nested
from sandbox_conformance.history import Change, key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import CONFIG_MAPS
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    Blamed,
    NeverInSpan,
    Past,
    PodsRef,
    Ref,
    Steps,
    Then,
    World,
    varies,
)

from ..objects import by_subject

steps = Steps("agent-sandbox")


def _owned_by_stranger(world: World) -> Obj:
    """A patch that gives an object a ConfigMap as its controlling owner."""
    # The owner has to exist, or the garbage collector would delete what it owns.
    if "stranger" not in world.notes:
        [world.notes["stranger"]] = world.create_all(CONFIG_MAPS, {world.key("someone-else"): {}})
    return nested("metadata.ownerReferences", [manifests.reference_to(world.notes["stranger"])])


@steps.when("{object} belongs to someone else")
def foreign(world: World, ref: Ref) -> None:
    """The object is created with a foreign owner, or is given one if it exists."""
    key, patch = world.key(ref), _owned_by_stranger(world)
    if world.state.get(ref.resource, key):
        world.patch(ref.resource, key, patch)
    else:
        world.edit.make([ref], {}, patch)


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


@steps.then("{subject} is/are left alone")
@varies(by_subject)
def left_alone(world: World, ref: Ref | PodsRef) -> Then:
    """The controller never changes or deletes it. It may write its status."""

    def of_object(past: Past, obj: Obj) -> str | None:
        of_kind = (each for each in past.changes() if each.resource == ref.resource)
        return _meddling(each for each in of_kind if key_of(each.obj) == key_of(obj))

    def of_pods(past: Past, pods: list[Obj]) -> str | None:
        uids = set(map(objects.uid, pods))
        return _meddling(each for each in past.changes() if objects.uid(each.obj) in uids)

    return NeverInSpan(ref, of_pods if isinstance(ref, PodsRef) else of_object)


def _meddling(changes: Iterable[Change]) -> str | None:
    def essence(obj: Obj | None) -> object:
        owners = objects.dig(obj, "metadata", "ownerReferences")
        return objects.dig(obj, "spec"), objects.labels(obj), owners, objects.terminating(obj)

    for change in changes:
        if change.call and essence(change.before) != essence(change.after):
            return Blamed(f"the controller {'deleted' if change.deletes else 'changed'} it", change)
    return None
