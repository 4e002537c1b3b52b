"""Small operations on raw JSON."""

from datetime import datetime
from typing import Any

from .objects import Json


def difference(old: Json, new: Json) -> Json:
    """The merge patch that turns `old` into `new`. Empty if they are equal."""
    patch: Json = {field: None for field in old if field not in new}
    for field, value in new.items():
        if value != old.get(field):
            nested = isinstance(value, dict) and isinstance(old.get(field), dict)
            patch[field] = difference(old[field], value) if nested else value
    return patch


def compact(fields: Json) -> Json:
    """The fields without the empty ones, as the API writes them."""
    return {field: value for field, value in fields.items() if value}


def entries(parent: Json, field: str) -> list[Json]:
    """The objects in a list field. No schema has checked the field, so anything else is ignored."""
    value = parent.get(field)
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def seconds(moment: Any) -> float | None:
    return datetime.fromisoformat(moment.upper()).timestamp() if moment else None
