"""A step's table whose keys are field paths: what it sets, and what it asks of an object."""

import difflib
import functools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..apis import Adapter
from ..apis.values import reading_row
from ..errors import unknown
from ..history import State
from ..kube import paths
from ..kube.resources import Resource
from ..kube.transport import Obj
from . import field_values, schemas
from .field_values import InTurn, SameAs, Scalar, Value
from .references import Grammar, Objects

_TOP_LEVEL = ("metadata", "spec", "status", "data")
_GIVEN_BY_THE_STEP = [("metadata", "name"), ("metadata", "namespace"), ("kind",), ("apiVersion",)]

Find = Callable[[Objects], list[Obj]]


@dataclass(frozen=True)
class FieldKeys(Collection[str]):
    """The `keys` of a step that takes field paths."""

    kind: Callable[..., Resource]
    """Gives the kind of the step's objects. It takes, by name, any of the step's arguments."""
    sets: bool = False
    """Whether the step sets fields. Its table may then hold the kind's settings too."""
    is_optional: bool = False
    own: Collection[str] = ()
    """The keys that the step reads itself, which are not field paths."""

    def __contains__(self, key: object) -> bool:
        return True

    def __iter__(self) -> Iterator[str]:
        return iter([*self.own, *["the settings of its kind"] * self.sets, "any field path"])

    def __len__(self) -> int:
        return len(self.own) + self.sets + 1


@dataclass(frozen=True)
class FieldRow:
    key: str
    text: str
    path: paths.Path
    value: Value


class FieldTable:
    """The parsed field-path rows of a table. Raises ValueError for a row that is wrong under any schema."""

    def __init__(self, adapter: Adapter, resource: Resource, table: Mapping[str, str], sets: bool) -> None:
        self.resource = resource
        settings = adapter.settings(resource) if sets else {}
        self.rows = []
        for key, text in table.items():
            if key in settings:
                continue
            if sets and key not in _TOP_LEVEL and not {".", "["} & set(key):
                raise ValueError(unknown("table key", key, [*settings, *_TOP_LEVEL]))
            with reading_row(key, text):
                row = FieldRow(key, text, paths.parse(key), field_values.read_value(text, Grammar(adapter)))
                _check_reference(row)
                (_check_settable if sets else _check_readable)(row)
            self.rows.append(row)

    @property
    def references(self) -> list[SameAs]:
        values = (
            row.value.value if isinstance(row.value, field_values.Not) else row.value for row in self.rows
        )
        return [value for value in values if isinstance(value, SameAs)]

    def check_against(self, schema_of: Callable[[Resource], Obj]) -> None:
        """Raises ValueError for a field that the schema does not know, or a value that it cannot have."""
        for row in self.rows:
            with reading_row(row.key, row.text):
                field_values.check_value(row.value, schemas.at(schema_of(self.resource), row.path))
        for each in self.references:
            schemas.at(schema_of(each.of.resource if each.of else self.resource), each.path)

    def applied(self, obj: Obj, schema: Obj, find: Find) -> Obj:
        """Returns a copy of `obj` with the table's values set. Raises ValueError."""
        for row in self.rows:
            with reading_row(row.key, row.text):
                lookup = functools.partial(_lookup, find, obj)
                obj = paths.written(
                    obj, row.path, field_values.built(row.value, schemas.below(schema, row.path), lookup)
                )
        return obj


@dataclass(frozen=True)
class FieldCheck:
    table: FieldTable
    schema: Obj
    finder: Callable[[State], Find]

    def differences(self, state: State, found: Sequence[Obj]) -> list[str]:
        """For each object, its actual values for the rows that it does not match, or "" if it matches all."""
        rows, find = self.table.rows, self.finder(state)
        return [
            ", ".join(filter(None, (_difference(row, found, index, self.schema, find) for row in rows)))
            for index in range(len(found))
        ]

    def near_misses(self, state: State, found: Sequence[Obj]) -> list[str]:
        """For each object that matches all the rows except in spelling, its own spelling; for others, ""."""
        misses = []
        for obj in found:
            rows, find = [_respelt(row, obj) for row in self.table.rows], self.finder(state)
            respelt = [row for row in rows if row not in self.table.rows]
            fits = respelt and not any(_difference(row, [obj], 0, self.schema, find) for row in rows)
            misses.append(", ".join(f"{row.key} is {row.text}" for row in respelt) if fits else "")
        return misses

    def values_in(self, obj: Obj) -> str:
        rows = self.table.rows
        return ", ".join(f"{row.key} is {field_values.shown(paths.read(obj, row.path))}" for row in rows)


def _respelt(row: FieldRow, obj: Obj) -> FieldRow:
    """Returns the row with each word that nearly matches one of the object's spelt as the object does."""
    path, key = list(row.path), row.key
    for index, segment in enumerate(path):
        items = paths.read(obj, tuple(path[:index]))
        if isinstance(segment, paths.Where) and isinstance(items, list) and not any(map(segment.fits, items)):
            words = (paths.read(item, (segment.key,)) for item in items)
            if word := next((each for each in words if _is_misspelt(segment.text, each)), None):
                path[index], key = paths.Where(segment.key, word), key.replace(segment.text, word)
    value, text, actual = row.value, row.text, paths.read(obj, tuple(path))
    if isinstance(value, Scalar) and _is_misspelt(value.typed or str(value.value), actual):
        value, text = Scalar(actual), actual
    return FieldRow(key, text, tuple(path), value)


def _is_misspelt(typed: str, actual: object) -> bool:
    """Whether two words differ only in case, or by a letter or so.

    A name with a digit never counts, since it may differ that little on purpose.
    """
    if not (isinstance(actual, str) and actual.isalpha() and typed.isalpha()) or typed == actual:
        return False
    likeness = difflib.SequenceMatcher(None, typed.lower(), actual.lower()).ratio()
    return likeness >= 0.85 and abs(len(typed) - len(actual)) <= 1


def _difference(row: FieldRow, found: Sequence[Obj], index: int, schema: Obj, find: Find) -> str | None:
    value, obj = row.value, found[index]
    actual, lookup = paths.read(obj, row.path), functools.partial(_lookup, find, obj)
    if isinstance(value, InTurn):
        if len(value.values) != len(found):
            return f"it is one of {len(found)}, and the row has {len(value.values)} values"
        value = value.values[index]
    if field_values.fits(value, actual, schemas.below(schema, row.path), lookup):
        return None
    other = f", and the other is {field_values.shown(lookup(value))}" if isinstance(value, SameAs) else ""
    return f"{row.key} is {field_values.shown(actual)}{other}"


def _lookup(find: Find, own: Obj, reference: SameAs) -> Any:
    found = find(reference.of) if reference.of else [own]
    return paths.read(found[0], reference.path) if len(found) == 1 else None


def _check_reference(row: FieldRow) -> None:
    value = row.value.value if isinstance(row.value, field_values.Not) else row.value
    if isinstance(value, SameAs) and (value.path, value.of) == (row.path, None):
        raise ValueError("a field is always the same as itself")
    if isinstance(value, SameAs) and getattr(value.of, "which", "") in ("every", "no"):
        raise ValueError("name one object to compare with")


def _check_settable(row: FieldRow) -> None:
    if row.path in _GIVEN_BY_THE_STEP:
        raise ValueError("the step's own words give that")
    if not field_values.is_settable(row.value):
        raise ValueError("that can be checked, but not set")


def _check_readable(row: FieldRow) -> None:
    if any(isinstance(segment, paths.NewItem) for segment in row.path):
        raise ValueError("[+] adds an item, and so reads none; the last one is [-1]")
