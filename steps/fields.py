"""Steps on any field of any object."""

from collections.abc import Callable, Iterable

from sandbox_conformance.apis.pods import listing, short
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    Eventually,
    FieldCheck,
    FieldKeys,
    Found,
    Never,
    Objects,
    PodsRef,
    Ref,
    State,
    Steps,
    Then,
    World,
    accepts,
)

steps = Steps()

FIELDS = FieldKeys(lambda ref: ref.resource)


def told(found: Iterable[Obj], observations: Iterable[str]) -> str | None:
    pairs = zip(found, observations, strict=True)
    lines = [f"in {obj['kind']} {short(objects.name(obj))}, {words}" for obj, words in pairs if words]
    return listing(lines) if lines else None


def _those_that_have(world: World, fields: FieldCheck, state: State, found: list[Obj]) -> str | None:
    """Describes the objects that have all the fields, if any do.

    A misspelt value never occurs, whatever the controller does, so a near miss casts doubt on a pass.
    """
    if observed := told(found, fields.near_misses(state, found)):
        world.doubt(f"a row may be misspelt: {observed}")
    pairs = zip(found, fields.differences(state, found), strict=True)
    return told(found, ("" if wrong else fields.values_in(obj) for obj, wrong in pairs))


@steps.then("{objects} has/have the fields", keys=FIELDS)
def has_fields(world: World, ref: Objects, table: dict[str, str]) -> Then:
    """Each object must have them, and one must exist.

    With "an" or "any", one object is enough. With "no", none may have them, and one must have existed.
    """
    fields = world.fields(ref.resource, table)
    if isinstance(ref, Ref):
        return Eventually(ref, lambda state, obj: fields.differences(state, [obj])[0] or None)
    selected = world.select(ref) if isinstance(ref, PodsRef) and ref.is_remembered else []
    living = world.living(ref)

    def check(state: State, _: object) -> str | None:
        found = living(state)
        if ref.which == "no":
            return _those_that_have(world, fields, state, found)
        differences = fields.differences(state, found)
        if not found or len(found) < len(selected):
            return "it is gone" if selected else f"there is no such {ref.resource.kind}"
        return None if ref.which in ("an", "any") and not all(differences) else told(found, differences)

    if ref.which == "no":
        return Eventually(next(filter(None, map(living, world.states_so_far())), []), check)
    return Eventually(selected or world.owner_of(ref) or world.scene, check)


def _plainly(ref: Objects, table: dict[str, str]) -> None:
    if not isinstance(ref, Ref) and ref.which == "no":
        raise ValueError('write "every" in place of "no"')
    if any(text.startswith("(in turn ") for text in table.values()):
        raise ValueError('(in turn ...) is for "has the fields": the number of objects may change meanwhile')


def _at_every_version(world: World, ref: Objects, check: Callable[[State, list[Obj]], str | None]) -> Then:
    half_made = set(map(objects.version, world.edit.half_made))

    def of_whole_ones(state: State, found: list[Obj]) -> str | None:
        return check(state, [each for each in found if objects.version(each) not in half_made])

    if isinstance(ref, Ref):
        return Never(ref, lambda state, obj: of_whole_ones(state, [obj]))
    if isinstance(ref, PodsRef) and ref.is_remembered:
        return Never(ref, of_whole_ones)
    missing = f"there was no such {ref.resource.kind}"
    return Never(Found(world.living(ref, terminating=True), missing), of_whole_ones)


@steps.then("{objects} never has/have the fields", keys=FIELDS)
@accepts(_plainly)
def never_has_fields(world: World, ref: Objects, table: dict[str, str]) -> Then:
    """No object ever matches all the rows at once. A match but for a misspelling is inconclusive."""
    fields = world.fields(ref.resource, table)
    return _at_every_version(world, ref, lambda state, found: _those_that_have(world, fields, state, found))


@steps.then("{objects} keep(s) the fields", keys=FIELDS)
@accepts(_plainly)
def keeps_fields(world: World, ref: Objects, table: dict[str, str]) -> list[Then]:
    """Each object matches every row, at every version. A named one must stay, and of a group at least one."""
    fields = world.fields(ref.resource, table)

    def check(state: State, found: list[Obj]) -> str | None:
        if not all(map(state.current, found)):
            return "it is gone"
        return told(found, fields.differences(state, found))

    kept = _at_every_version(world, ref, check)
    if isinstance(ref, Ref) or (isinstance(ref, PodsRef) and ref.is_remembered):
        return [kept]
    living = world.living(ref, terminating=True)

    def is_left(state: State, _: object) -> str | None:
        return "none is left" if not living(state) and any(map(living, world.states_so_far())) else None

    return [kept, Eventually(world.scene, is_left)]
