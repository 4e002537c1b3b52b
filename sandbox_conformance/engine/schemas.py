"""Looks field paths up in OpenAPI schemas. The empty schema allows anything."""

import functools

from ..apiserver import fields
from ..errors import unknown
from ..kube import objects, paths
from ..kube.transport import Obj

ANYTHING: Obj = {}
INT_OR_STRING = "x-kubernetes-int-or-string"
LEFT_OUT = "left out"
"""A schema key for the zero value that Go omits from JSON, where an absent field can mean nothing else."""

_TEXT: Obj = {"type": "string"}
_SCALARS: dict[str, Obj] = {
    **dict.fromkeys(("string", "bytes", "Time", "MicroTime"), _TEXT),
    **{name: {"type": "integer"} for name in ("int32", "int64")},
    **{name: {INT_OR_STRING: True} for name in ("IntOrString", "Quantity")},
    "bool": {"type": "boolean"},
}


@functools.cache
def of_struct(name: str) -> Obj:
    """The schema of a Go struct in the fake server's field table."""
    properties = {}
    for key, field in fields.by_name(name).items():
        item = _SCALARS.get(field.type) or of_struct(field.type)
        if field.omit and not field.shape and field.type in ("string", "bool", "int32", "int64"):
            item = {**item, LEFT_OUT: _zero(item)}
        shapes = {
            "list": {"type": "array", "items": item},
            "map": {"type": "object", "additionalProperties": item},
        }
        properties[key] = shapes.get(field.shape, item)
    return {"type": "object", "properties": properties} if properties else ANYTHING


def of_object(schema: Obj, pod_template: paths.Path | None) -> Obj:
    """Completes a kind's schema with apiVersion, kind, metadata, and a pod template that it leaves open."""
    if pod_template:
        for path, struct in ((pod_template, "PodTemplateSpec"), ((*pod_template, "spec"), "PodSpec")):
            place = tuple(part for key in path for part in ("properties", key))
            if (found := paths.read(schema, place)) and "properties" not in found:
                schema = _replaced(schema, place, of_struct(f"core.v1.{struct}"))
    header = {"apiVersion": _TEXT, "kind": _TEXT, "metadata": of_struct(fields.OBJECT_META)}
    return {**schema, "properties": {**schema.get("properties", {}), **header}} if schema else ANYTHING


def _replaced(schema: Obj, place: paths.Path, new: Obj) -> Obj:
    key = str(place[0])
    return {**schema, key: _replaced(schema[key], place[1:], new) if place[1:] else new}


def at(schema: Obj, path: paths.Path) -> Obj:
    """The schema of the field at `path`. Raises ValueError if there is no such field."""
    for number, segment in enumerate(path):
        parent = next((each for each in reversed(path[:number]) if isinstance(each, str)), "the object")
        schema = (
            _field(schema, segment, parent) if isinstance(segment, str) else _item(schema, segment, parent)
        )
    return schema


def below(schema: Obj, path: paths.Path) -> Obj:
    """As `at`, but an unknown field allows anything: a bundled scenario may meet a CRD that lacks it."""
    try:
        return at(schema, path)
    except ValueError:
        return ANYTHING


def is_open(schema: Obj) -> bool:
    return "type" not in schema and "properties" not in schema and not schema.get(INT_OR_STRING)


def _field(schema: Obj, key: str, parent: str) -> Obj:
    properties, others = schema.get("properties", {}), schema.get("additionalProperties")
    if key in properties:
        return properties[key] or ANYTHING
    if isinstance(others, dict):
        return others
    if schema.get("type") == "array":
        raise ValueError(f"{parent} is a list; choose an item, as in {parent}[0] or {parent}[name=x]")
    if is_open(schema) or others or schema.get("x-kubernetes-preserve-unknown-fields"):
        return ANYTHING
    if schema.get("type", "object") != "object" or schema.get(INT_OR_STRING):
        hint = 'write a key that holds dots as in labels["example.com/team"]'
        raise ValueError(f"{parent} is a single value, and has no field {key!r}; {hint}")
    raise ValueError(f"in {parent}, {unknown('field', key, properties)}")


def _item(schema: Obj, segment: paths.Segment, parent: str) -> Obj:
    if is_open(schema):
        return ANYTHING
    if schema.get("type") != "array":
        raise ValueError(f"{parent} is no list")
    items: Obj = schema.get("items", ANYTHING)
    if isinstance(segment, paths.Where):
        _field(items, segment.key, parent)
    return items


def with_required(schema: Obj, value: object) -> object:
    """Adds a zero value for each missing required field, as a Go controller does when it writes."""
    if isinstance(value, list):
        return [with_required(schema.get("items", ANYTHING), item) for item in value]
    if not isinstance(value, dict):
        return value
    properties = schema.get("properties", {})
    given = {**{key: _zero(properties.get(key, ANYTHING)) for key in schema.get("required", ())}, **value}
    return {key: with_required(properties.get(key, ANYTHING), item) for key, item in given.items()}


def _zero(schema: Obj) -> object:
    if schema.get("format") == "date-time":
        return objects.timestamp()
    if schema.get("minLength"):
        return "Unknown"
    return {"integer": 0, "number": 0, "boolean": False, "object": {}, "array": []}.get(
        schema.get("type", ""), ""
    )
