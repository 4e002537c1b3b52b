"""Prunes, defaults and validates a custom object by its CRD's OpenAPI schema.

The schema is read in place and only where the object has a value, so a large CRD costs nothing to install.
"""

import functools
import re
from collections.abc import Iterator
from typing import Any

from ...kube.transport import Obj
from ..patches import same_json
from ..refusals import Cause, Unsupported, bad_value, not_one_of, quoted, required, too_long
from ..scalars import canonical_bytes, parse_time

_TYPE_NAMES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}
_OBJECT_HEADER = ("apiVersion", "kind", "metadata")
_FORMATS = {"date-time": parse_time, "byte": canonical_bytes}
_ABSENT = object()


def conform(schema: Obj, value: Any, unknown: list[str], known: Any = None, path: str = "") -> Any:
    """A copy of `value` with defaults, and without unknown fields and forbidden nulls.

    Parts that it shares with `known`, an earlier result, are skipped.
    """
    if value is known:
        return value
    if type(value) is list:
        items = schema.get("items")
        if items is None:
            return value
        filled = (items.get("default") if v is None and not items.get("nullable") else v for v in value)
        return [conform(items, v, unknown, None, f"{path[:-1]}[{index}].") for index, v in enumerate(filled)]
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if type(value) is not dict:
        return value
    properties, others = schema.get("properties", {}), schema.get("additionalProperties")
    whole_object = not path or schema.get("x-kubernetes-embedded-resource")
    known = known if type(known) is dict else {}
    result = {}
    for key, item in value.items():
        part = properties.get(key, others)
        if whole_object and key in _OBJECT_HEADER:
            result[key] = item
        elif type(part) is dict:
            if item is not None or part.get("nullable"):
                result[key] = conform(part, item, unknown, known.get(key), f"{path}{key}.")
            elif "default" in part:
                result[key] = part["default"]
        elif part or schema.get("x-kubernetes-preserve-unknown-fields"):
            result[key] = item
        else:
            unknown.append(path + key)
    for key, part in properties.items():
        if "default" in part and key not in result:
            result[key] = conform(part, part["default"], [], None, f"{path}{key}.")
    return result


def pruned(schema: Obj, value: Any, is_root: bool = True) -> Any:
    """A copy without unknown fields, and with no new defaults."""
    if type(value) is list:
        return [pruned(schema["items"], item, False) for item in value] if "items" in schema else value
    if type(value) is not dict:
        return value
    header = _OBJECT_HEADER if is_root or schema.get("x-kubernetes-embedded-resource") else ()
    keeps_all = schema.get("x-kubernetes-preserve-unknown-fields") or schema.get("additionalProperties")
    return {
        key: pruned(part, item, False) if part and key not in header else item
        for key, item in value.items()
        if (part := part_of(schema, key)) or keeps_all or key in header
    }


def part_of(schema: Obj, key: str) -> Obj:
    """The schema of one key of an object. Empty if the schema says nothing of that key."""
    part = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
    return part if type(part) is dict else {}


def identity(schema: Obj, item: Any) -> str:
    """The key that tells an item of a set, or of a list with keys, from the other items."""
    keys = schema.get("x-kubernetes-list-map-keys")
    return quoted({key: item.get(key) for key in keys} if keys and type(item) is dict else item)


def old_items(schema: Obj, items: list[Any], old: Any) -> list[Any]:
    """The earlier state of each item, or None. Only the items of a list with keys have one."""
    if schema.get("x-kubernetes-list-type") != "map" or type(old) is not list:
        return [None] * len(items)
    earlier = {identity(schema, item): item for item in old}
    return [earlier.get(identity(schema, item)) for item in items]


def check(schema: Obj, value: Any, old: Any = _ABSENT, path: str = "") -> Iterator[Cause]:
    """Yields each way in which `value` breaks the schema.

    A value that an update leaves alone is not judged again, as with the real server's ratcheting.
    """
    if value is old or same_json(value, old) or (value is None and schema.get("nullable")):
        return
    actual = _TYPE_NAMES.get(type(value), "null")
    expected = "integer,string" if schema.get("x-kubernetes-int-or-string") else schema.get("type", actual)
    if actual not in expected.split(",") and (actual, expected) != ("integer", "number"):
        yield _wrong_type(path, expected, actual)
        return
    if "enum" in schema and not any(same_json(value, choice) for choice in schema["enum"]):
        yield not_one_of(path, value, schema["enum"])
    if actual == "object":
        yield from _check_object(schema, value, old if type(old) is dict else {}, path)
    elif actual == "array":
        yield from _check_array(schema, value, old, path)
    elif actual == "string":
        yield from _check_string(schema, value, path)
    elif actual in ("integer", "number"):
        yield from _check_number(schema, value, path)
    if "allOf" in schema or "anyOf" in schema or "oneOf" in schema or "not" in schema:
        yield from _check_alternatives(schema, value, path)


def _check_object(schema: Obj, value: Obj, old: Obj, path: str) -> Iterator[Cause]:
    prefix = f"{path}." if path else ""
    properties, others = schema.get("properties", {}), schema.get("additionalProperties")
    for key, item in value.items():
        if type(part := properties.get(key, others)) is dict:
            yield from check(part, item, old.get(key, _ABSENT), prefix + key)
    yield from (required(prefix + key) for key in schema.get("required", ()) if key not in value)
    yield from _check_count(schema, len(value), "Properties", path)


def _check_array(schema: Obj, value: list[Any], old: Any, path: str) -> Iterator[Cause]:
    for index, earlier in enumerate(old_items(schema, value, old) if "items" in schema else ()):
        yield from check(schema["items"], value[index], earlier or _ABSENT, f"{path}[{index}]")
    yield from _check_count(schema, len(value), "Items", path)
    if schema.get("x-kubernetes-list-type") in ("set", "map"):
        seen = set()
        for index, item in enumerate(value):
            if (key := identity(schema, item)) in seen:
                yield Cause(f"{path}[{index}]", "FieldValueDuplicate", f"Duplicate value: {key}")
            seen.add(key)


def _check_count(schema: Obj, count: int, unit: str, path: str) -> Iterator[Cause]:
    if count < (least := schema.get(f"min{unit}", 0)):
        yield bad_value(path, count, f"{path} in body should have at least {least} {unit.lower()}")
    if count > (most := schema.get(f"max{unit}", count)):
        yield Cause(path, "FieldValueTooMany", f"Too many: {count}: must have at most {most} items")


def _check_string(schema: Obj, value: str, path: str) -> Iterator[Cause]:
    if len(value) > schema.get("maxLength", len(value)):
        yield too_long(path, schema["maxLength"])
    elif len(value) < schema.get("minLength", 0):
        yield bad_value(path, value, f"{path} in body should be at least {schema['minLength']} chars long")
    elif "pattern" in schema and not _pattern(schema["pattern"]).search(value):
        yield bad_value(path, value, f"{path} in body should match '{schema['pattern']}'")
    if parse := _FORMATS.get(schema.get("format", "")):
        try:
            parse(value)
        except ValueError:
            yield _wrong_type(path, schema["format"], value)


def _check_number(schema: Obj, value: float, path: str) -> Iterator[Cause]:
    for bound, sign, word in (("minimum", -1, "greater"), ("maximum", 1, "less")):
        if bound in schema:
            excess, exclusive = sign * (value - schema[bound]), schema.get(f"exclusive{bound.title()}")
            if excess > 0 or (exclusive and excess == 0):
                relation = f"{word} than" if exclusive else f"{word} than or equal to"
                yield bad_value(path, value, f"{path} in body should be {relation} {schema[bound]}")
    if schema.get("multipleOf") and value % schema["multipleOf"]:
        yield bad_value(path, value, f"{path} in body should be a multiple of {schema['multipleOf']}")


def _check_alternatives(schema: Obj, value: Any, path: str) -> Iterator[Cause]:
    def fits(part: Obj) -> bool:
        return next(check(part, value, _ABSENT, path), None) is None

    for part in schema.get("allOf", ()):
        yield from check(part, value, _ABSENT, path)
    if "anyOf" in schema and not any(map(fits, schema["anyOf"])):
        yield bad_value(path, value, "must validate at least one schema (anyOf)")
    if "oneOf" in schema and sum(map(fits, schema["oneOf"])) != 1:
        yield bad_value(path, value, "must validate one and only one schema (oneOf)")
    if "not" in schema and fits(schema["not"]):
        yield bad_value(path, value, "must not validate the schema (not)")


def _wrong_type(path: str, expected: str, actual: str) -> Cause:
    message = f'Invalid value: "{actual}": {path} in body must be of type {expected}: "{actual}"'
    return Cause(path, "FieldValueTypeInvalid", message)


@functools.lru_cache(maxsize=256)
def _pattern(text: str) -> re.Pattern[str]:
    # Go's `$` does not match before a final newline.
    anchored = text[:-1] + r"\Z" if text.endswith("$") and not text.endswith(r"\$") else text
    try:
        return re.compile(anchored, re.ASCII)
    except re.error:
        raise Unsupported(f"the CRD pattern {text}") from None
