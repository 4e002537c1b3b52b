"""The published JSON Schemas, and checking a user's file against one."""

import functools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import UsageError, unknown

_NUMERIC = [("type", "number"), ("const", 1)]


@functools.cache
def load_schema(name: str) -> dict[str, Any]:
    schema: dict[str, Any] = json.loads((Path(__file__).parent / f"{name}.schema.json").read_text())
    return schema


def validate(document: object, schema: Mapping[str, Any], path: Path) -> None:
    import jsonschema  # slow to import, and most runs never need it

    validator = jsonschema.Draft202012Validator(schema)
    errors = sorted(validator.iter_errors(document), key=lambda e: e.validator != "additionalProperties")
    if not errors:
        return
    error: Any = errors[0]
    cause = error.message
    if error.validator == "additionalProperties":
        valid = error.schema["properties"]
        cause = unknown("key", next(str(key) for key in error.instance if key not in valid), valid)
    elif error.instance is None:
        cause = "it has no value"
    elif isinstance(error.instance, str) and (error.validator, error.validator_value) in _NUMERIC:
        cause = f"{error.instance[:50]!r} is text; write a plain number, such as 1, without quotes"
    elif error.validator == "type":
        expected = error.validator_value
        cause = f"must be of type {expected if isinstance(expected, str) else ' or '.join(expected)}"
    elif error.validator in ("oneOf", "anyOf"):
        cause = error.schema.get("description", cause)
    place = error.json_path.removeprefix("$").removeprefix(".")
    raise UsageError(f"{path}: {place + ': ' if place else ''}{cause[:300]}")
