"""Parses and matches the value of a field in a table: YAML, or a form such as `(not V)`."""

import contextlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import yaml

from ..apiserver.patches import same_json
from ..apiserver.scalars import canonical_quantity
from ..errors import UsageError
from ..inputs import compose_yaml, construct_yaml
from ..kube import paths
from ..kube.transport import Obj
from . import schemas
from .references import Grammar, Objects

_WORDS = (
    "(absent), (present), (not V), (one of V, V), (in turn V, V), (same as PATH) or (same as PATH of OBJECT)"
)
_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}


@dataclass(frozen=True)
class Scalar:
    value: Any
    """The value as YAML reads it, or None for (absent)."""
    typed: str | None = None
    """The text as typed, if unquoted. A string field gets this, so `True`, `1.10` and `no` stay text."""


@dataclass(frozen=True)
class Not:
    value: "Value"


@dataclass(frozen=True)
class OneOf:
    values: list["Value"]


@dataclass(frozen=True)
class InTurn:
    """`(in turn V, V)`: one value for each of the step's objects, in order."""

    values: list["Value"]


@dataclass(frozen=True)
class SameAs:
    path: paths.Path
    of: Objects | None
    """The object to compare with, or None for the same object."""


Value = Scalar | Not | OneOf | InTurn | SameAs | dict[str, "Value"] | list["Value"]
Lookup = Callable[[SameAs], Any]

ABSENT = Scalar(None)


def read_value(text: str, grammar: Grammar) -> Value:
    """Parses a table cell. Raises ValueError."""
    if found := re.fullmatch(r"\(same as (\S+)(?: of (.+))?\)", text):
        if found[2] and not re.fullmatch(grammar.objects, found[2]):
            raise ValueError(f"{found[2]!r} names no object")
        return SameAs(paths.parse(found[1]), grammar.read_objects(found[2]) if found[2] else None)
    if found := re.fullmatch(r"\(not (.+)\)", text):
        return Not(read_value(found[1], grammar))
    if found := re.fullmatch(r"\((one of|in turn) (.+)\)", text):
        values = [_of_node(each) for each in _node(f"[{found[2]}]").value]
        return OneOf(values) if found[1] == "one of" else InTurn(values)
    return _of_node(_node(text))


def _node(text: str) -> yaml.Node:
    try:
        node = compose_yaml(text, "it")
    except UsageError as error:
        raise ValueError(f"{str(error).partition(': ')[2]}; if it is text, put it in quotes") from None
    if node is None or (node.tag.endswith(":null") and not node.value):
        raise ValueError('it has no value; write "" for an empty text, or (absent)')
    if text[node.end_mark.index :].strip():
        raise ValueError("YAML takes what follows # for a comment; put the text in quotes")
    return node


def _of_node(node: yaml.Node) -> Value:
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): _of_node(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return list(map(_of_node, node.value))
    value = construct_yaml(node)
    if not isinstance(value, str | int | float | None):
        raise ValueError(f"no field holds a {node.tag.rpartition(':')[2]}")
    if getattr(node, "style", None):
        return Scalar(value)
    if value is None or value == "(absent)":
        return ABSENT
    if value == "(present)":
        return Not(ABSENT)
    if re.fullmatch(r"\(.*\)", node.value):
        raise ValueError(f"in parentheses, write {_WORDS}; if it is text, put it in quotes")
    return Scalar(value, node.value)


def check_value(value: Value, schema: Obj) -> None:
    """Raises ValueError for a value that a field of this schema can never have."""
    if isinstance(value, Not):
        check_value(value.value, schema)
    elif isinstance(value, OneOf | InTurn):
        for each in value.values:
            check_value(each, schema)
    elif isinstance(value, dict):
        _check_type({}, schema)
        for key, item in value.items():
            check_value(item, schemas.at(schema, (key,)))
    elif isinstance(value, list):
        _check_type([], schema)
        for item in value:
            check_value(item, schemas.at(schema, (0,)))
    elif isinstance(value, Scalar) and (plain := _plain(value, schema)) is not None:
        _check_type(plain, schema)
        if "enum" in schema and plain not in schema["enum"]:
            raise ValueError(
                f"{plain!r} cannot occur here: write one of {', '.join(map(str, schema['enum']))}"
            )


def _check_type(value: object, schema: Obj) -> None:
    actual = _TYPES[type(value)]
    wanted = (
        ["integer", "number", "string"] if schema.get(schemas.INT_OR_STRING) else [schema.get("type", actual)]
    )
    if actual not in wanted and (actual, wanted) != ("integer", ["number"]):
        raise ValueError(f"the field's type is {' or '.join(wanted)}, and this value's is {actual}")


def is_settable(value: Value) -> bool:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return isinstance(value, Scalar | SameAs) if parts is None else all(map(is_settable, parts))


def _plain(value: Scalar, schema: Obj) -> Any:
    return value.typed if value.typed is not None and schema.get("type") == "string" else value.value


def built(value: Value, schema: Obj, lookup: Lookup) -> Any:
    """Returns the JSON to write for a value. Raises ValueError if `(same as ...)` names an absent field."""
    if isinstance(value, dict):
        return {key: built(item, schemas.below(schema, (key,)), lookup) for key, item in value.items()}
    if isinstance(value, list):
        return [built(item, schemas.below(schema, (0,)), lookup) for item in value]
    if isinstance(value, SameAs):
        if (other := lookup(value)) is None:
            raise ValueError("the field to copy is absent")
        return other
    assert isinstance(value, Scalar)
    return _plain(value, schema)


def fits(value: Value, actual: Any, schema: Obj, lookup: Lookup) -> bool:
    """Whether a field's actual value matches the table's.

    A map may have further keys. A list may have no further items, and an empty one may be absent.
    """
    if isinstance(value, Not):
        is_known = not isinstance(value.value, SameAs) or lookup(value.value) is not None
        return is_known and not fits(value.value, actual, schema, lookup)
    if isinstance(value, OneOf | InTurn):
        return any(fits(each, actual, schema, lookup) for each in value.values)
    if isinstance(value, SameAs):
        return actual is not None and same_json(lookup(value), actual)
    if isinstance(value, Scalar):
        return _is_same(value, actual, schema)
    if value == []:
        return actual in (None, [])
    if isinstance(value, dict):
        return isinstance(actual, dict | None if value else dict) and all(
            fits(item, (actual or {}).get(key), schemas.below(schema, (key,)), lookup)
            for key, item in value.items()
        )
    if not isinstance(actual, list) or len(actual) != len(value):
        return False
    items = schemas.below(schema, (0,))
    return all(fits(item, found, items, lookup) for item, found in zip(value, actual, strict=True))


def _is_same(value: Scalar, actual: Any, schema: Obj) -> bool:
    if actual is None and value.value is not None:
        actual = schema.get(schemas.LEFT_OUT)
    if actual == value.value and isinstance(actual, bool) == isinstance(value.value, bool):
        return True
    if schema.get(schemas.INT_OR_STRING):
        with contextlib.suppress(ValueError):  # a server spells the quantity 0.5 as 500m
            return canonical_quantity(str(value.value)) == canonical_quantity(str(actual))
    return isinstance(actual, str) and actual == value.typed


def shown(actual: Any) -> str:
    text = "absent" if actual is None else json.dumps(actual, ensure_ascii=False)
    return text if len(text) <= 200 else f"{text[:200]}..."
