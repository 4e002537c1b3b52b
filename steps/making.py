"""Steps that make, change and delete an object of any kind."""

import itertools

from sandbox_conformance.apis.tables import nested
from sandbox_conformance.apis.values import one_of, rows
from sandbox_conformance.history import key_of
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    FieldKeys,
    Group,
    Manifest,
    Objects,
    PodsRef,
    Ref,
    Steps,
    Unmet,
    World,
    accepts,
    check_name,
    gives_a_name,
    takes_a_manifest,
)

steps = Steps()

SETTINGS = FieldKeys(lambda ref: ref.resource, sets=True)
_OF_MANIFEST = FieldKeys(lambda manifest: manifest.only_kind, sets=True)


@steps.when("the manifest {string} is applied", keys=_OF_MANIFEST)
@takes_a_manifest
def apply_file(world: World, file: str, table: dict[str, str], manifest: Manifest) -> None:
    """The file is relative to the feature file. A table changes its only object first."""
    world.manifests.apply(manifest, table)


@steps.when("the/this (following )manifest is applied")
@takes_a_manifest
def apply_doc_string(world: World, manifest: Manifest) -> None:
    """The manifest is the step's doc string."""
    world.manifests.apply(manifest, {})


@steps.when("{object} is created", keys=SETTINGS)
def create(world: World, ref: Ref, table: dict[str, str]) -> None:
    """Creates the smallest useful object of its kind.

    One that draws on a pool asks the default for one pod.
    """
    world.edit.make([ref], table)


@steps.when("{int} {many} are created at once", keys=SETTINGS)
def create_many(world: World, count: int, ref: Ref, table: dict[str, str]) -> None:
    """They get the first free names of the API's series, which {many} gives."""
    names = (f"{world.adapter.numbered}{number}" for number in itertools.count(1))
    taken = set(map(key_of, world.state.all(ref.resource)))
    free = itertools.islice((name for name in names if world.key(name) not in taken), count)
    if refs := [Ref(ref.noun, ref.resource, name, ref.adjective) for name in free]:
        world.edit.make(refs, table)


def _some(ref: Objects) -> None:
    if not isinstance(ref, Ref) and ref.which == "no":
        raise ValueError('"no" names nothing to act on')


def _picked(world: World, ref: PodsRef | Group) -> list[Obj]:
    """The existing objects that a step acts on. For "any" that is the oldest, if there is one."""
    if isinstance(ref, PodsRef):
        return [pod for pod in world.select(ref) if world.state.current(pod)]
    if ref.owner:
        world.get(ref.owner)
    living = world.living(ref)
    if ref.which != "any":
        world.wait_for(lambda state: None if living(state) else f"there is no such {ref.noun}")
    found = living(world.state)
    if ref.which == "the" and len(found) > 1:
        raise Unmet(f"{ref.owner} has {len(found)} of them")
    return found[:1] if ref.which == "any" else found


@steps.when("{objects} is/are changed", keys=SETTINGS)
@accepts(_some)
def change(world: World, ref: Objects, table: dict[str, str]) -> None:
    """The value (absent) removes a field."""
    for key in [world.key(ref)] if isinstance(ref, Ref) else map(key_of, _picked(world, ref)):
        world.edit.change(ref.resource, key, table)


@steps.when("{object} is touched")
def touch(world: World, ref: Ref) -> None:
    """Edits an annotation that means nothing to the controller."""
    note = {"example.com/touched": str(world.version)}
    world.patch(ref.resource, world.key(ref), nested("metadata.annotations", note))


@steps.when("{objects} is/are deleted", keys=["propagation"])
@accepts(_some, rows({"propagation": one_of("Background", "Foreground", "Orphan")}))
def delete(world: World, ref: Objects, table: dict[str, str]) -> None:
    """Afterwards "those pods" are the ones that it had. Propagation is Background, Foreground or Orphan."""
    options = {"propagationPolicy": table["propagation"]} if table else {}
    keys = list(map(key_of, [world.get(ref)] if isinstance(ref, Ref) else _picked(world, ref)))
    pods = [pod for key in keys for pod in world.pods_of(ref.resource, key)]
    if pods and not isinstance(ref, PodsRef):
        world.remember(pods)
    for key in keys:
        world.delete(ref.resource, key, **options)


def _long_name(alias: str, length: int, table: dict[str, str]) -> str:
    first, _, last = table.get("dashes at", "1 to 0").partition(" to ")
    dashed = "n" * (int(first) - 1) + "-" * (int(last or first) - int(first) + 1)
    name = dashed.ljust(length - len(alias), "n") + alias
    check_name(name)
    if len(name) != length:
        raise ValueError(f"that does not fit into {length} characters")
    return name


@steps.given("{string} stands for a name of {int} characters", keys=["dashes at"])
@gives_a_name
@accepts(_long_name)
def long_name(world: World, alias: str, length: int, table: dict[str, str]) -> None:
    """Long names differ in their last character only. Dashes stand at characters such as "30 to 64"."""
    world.names[alias] = _long_name(alias, length, table)
