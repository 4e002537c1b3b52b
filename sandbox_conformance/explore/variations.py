"""Plans that vary an object: its fields, its children and its counts."""

import dataclasses
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..apis import ADAPTERS, CORE
from ..apis.roles import plural
from ..engine import schemas
from ..engine.references import Grammar
from ..engine.served_kinds import ServedKinds
from ..engine.vocabulary import Vocabulary
from ..errors import UsageError
from ..inputs import read_yaml
from ..kube import paths
from ..kube.transport import Obj
from .marks import STRANGER, STRANGER_COMES, owned_by_stranger
from .plans import LIFT, PAUSE, RESTART, Move, Plan, Table
from .sweep import hold, move_of

_ABSENT = "(absent)"
_COUNTS = (0, 1, 11)


@dataclass(frozen=True)
class VariedField:
    path: str
    values: Sequence[str]
    setting: str = ""
    """The table key that takes the values, if that is not the path."""
    feature: str = CORE
    required: bool = False
    """Marks the field as required where the CRD does not."""
    fixed: bool = False
    """Marks a field that cannot be changed after creation."""

    def row(self, value: str) -> tuple[str, str]:
        return (self.path if value == _ABSENT else self.setting or self.path, value)


@dataclass(frozen=True)
class Child:
    kind: str
    name: str = ""
    """The child's name, if the controller has no choice of it."""


@dataclass(frozen=True)
class Subject:
    object: str
    feature: str
    scene: tuple[Move, ...]
    making: Move
    life: tuple[Move, ...]
    fields: Sequence[VariedField]
    children: Sequence[Child]
    counts: Sequence[str]

    def made_with(self, row: tuple[str, str], feature: str = CORE) -> Move:
        table = (*(each for each in self.making.table if each[0] != row[0]), row)
        return dataclasses.replace(self.making, table=table, features=(self.feature, feature))

    def changed(self, row: tuple[str, str], feature: str = CORE) -> Move:
        return Move(f"{self.object} is changed", table=(row,), features=(self.feature, feature))


def read_subjects(api: str) -> list[Subject]:
    """The objects to vary, from the API's variations.yaml. Empty for an API without that file."""
    file, vocabulary = ADAPTERS[api].fixtures / "variations.yaml", Vocabulary(api)

    def subject(entry: Mapping[str, Any]) -> Subject:
        def move(step: str, table: Mapping[str, str] | None = None) -> Move:
            return move_of(vocabulary, step, tuple((table or {}).items()), (feature,))

        def field(
            path: str,
            values: list[str],
            setting: str = "",
            feature: str = CORE,
            required: str = "false",
            fixed: str = "false",
        ) -> VariedField:
            return VariedField(path, values, setting, feature, required == "true", fixed == "true")

        feature = entry.get("feature", CORE)
        return Subject(
            entry["object"],
            feature,
            tuple(move(**each) for each in entry.get("scene", ())),
            move(entry.get("step", f"{entry['object']} is created"), entry.get("table")),
            tuple(move(**each) for each in entry.get("life", ())),
            [
                field(path, each) if isinstance(each, list) else field(path, **each)
                for path, each in entry.get("fields", {}).items()
            ],
            [Child(**each) for each in entry.get("children", ())],
            entry.get("counts", ()),
        )

    try:
        books = read_yaml(file, text_keys=["subjects"]) if file.exists() else []
        return [subject(entry) for book in books for entry in book["subjects"]]
    except (AttributeError, KeyError, TypeError) as error:
        raise UsageError(f"{file}: not as docs/exploring.md describes it: {error}") from None


class Variations:
    def __init__(
        self, api: str, claims: Collection[str], judged: tuple[str, ...], crds: Sequence[Obj]
    ) -> None:
        self._adapter = ADAPTERS[api]
        self._claims = claims
        self._judged = judged
        self._kinds = ServedKinds(self._adapter, crds)
        self._subjects = [each for each in read_subjects(api) if each.feature in claims]

    def fields(self) -> Iterator[Plan]:
        """Plans that set each value of a field at creation, or later change it to another or unset it."""
        for subject in self._subjects:
            for field in subject.fields:
                values = self._values(subject, field)
                made = {each: subject.made_with(field.row(each), field.feature) for each in values}
                edits = [(made[each],) for each in values] + [
                    (made[old], subject.changed(field.row(new), field.feature))
                    for old, new in itertools.permutations(values, 2)
                    if not field.fixed
                ]
                for moves in edits:
                    yield self._plan(
                        f"{field.path} of {subject.object}", *subject.scene, *moves, *subject.life
                    )

    def children(self) -> Iterator[Plan]:
        for subject in self._subjects:
            for child in subject.children:
                for moves in _with_intruders(subject, child):
                    yield self._plan(f"the {child.kind} of {subject.object}", *subject.scene, *moves)

    def counts(self) -> Iterator[Plan]:
        for subject in self._subjects:
            # From 12 to 11, an order by text takes 9 for the last.
            for key, (old, new) in itertools.product(
                subject.counts, [*itertools.permutations(_COUNTS, 2), (12, 11)]
            ):
                moves = subject.made_with((key, str(old))), subject.changed((key, str(new)))
                yield self._plan(f"{key} of {subject.object}", *subject.scene, *moves, *subject.life)
        holder = self._adapter.roles.holder
        for spares, holders in itertools.product(_COUNTS, _COUNTS[1:]):
            yield self._plan(
                f"a crowd of {plural(holder)}",
                Move(f"a pool with {spares} spares", "given"),
                Move(f"{holders} {plural(holder)} are created at once"),
                Move(f"every {holder} is deleted"),
            )

    def _values(self, subject: Subject, field: VariedField) -> list[str]:
        """The values to try for a field, with "(absent)" unless it is required.

        A field that the run's CRDs lack has no values.
        """
        schema = self._kinds.schema(Grammar(self._adapter).read_object(subject.object).resource)
        path = paths.parse(field.path)
        try:
            own, parent = schemas.at(schema, path), schemas.at(schema, path[:-1])
        except ValueError:
            return []
        is_required = field.required or (path[-1] in parent.get("required", ()) and "default" not in own)
        return [*field.values, *[_ABSENT] * (not is_required)] if field.feature in self._claims else []

    def _plan(self, origin: str, *moves: Move) -> Plan:
        return Plan(self._adapter.name, moves, self._judged, origin)


def _with_intruders(subject: Subject, child: Child) -> Iterator[tuple[Move, ...]]:
    """Move sequences in which someone else takes a child's name, copies the child, or takes it over.

    Where a child has one possible name, the desired state is checked only once the intruder is gone.
    """
    real, twin = f"the {child.kind} of {subject.object}", f'{child.kind} "twin"'
    making, life = subject.making, subject.life

    def copied(*fields: str) -> Table:
        return tuple((each, f"(same as {each} of {real})") for each in fields)

    def intruder(text: str, table: Table, goes_with: str) -> Move:
        if not child.name:
            return Move(text, table=table)
        # No watch tells an owner that its child's name is free again.
        undo = (Move(f"{goes_with} is deleted"), PAUSE, RESTART)
        return Move(text, "hold", table, undo=undo)

    def lives(*moves: Move) -> Iterator[tuple[Move, ...]]:
        yield (*moves, *life)
        if child.name:
            yield (*moves, LIFT, *life)

    for controls in (False, True):
        owner = owned_by_stranger(controls)
        if child.name:
            namesake = intruder(f'{child.kind} "{child.name}" is created', owner, STRANGER)
            yield from lives(STRANGER_COMES, namesake, making)
        else:
            lookalike = intruder(f"{twin} is created", (*copied("metadata.labels"), *owner), STRANGER)
            yield from lives(making, STRANGER_COMES, lookalike)
    taken = (("metadata.ownerReferences", "[]"), *owned_by_stranger(controls=True))
    handover = intruder(f"{real} is changed", taken, STRANGER)
    yield from lives(making, STRANGER_COMES, handover)
    if child.name:
        yield (making, STRANGER_COMES, hold(plural(child.kind)), handover, *life)
    surplus = intruder(f"{twin} is created", copied("metadata.labels", "metadata.ownerReferences"), twin)
    yield (making, surplus, *[LIFT] * bool(child.name), *life)
