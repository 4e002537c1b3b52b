"""Converts between a step's table and an object's fields."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from ..kube import objects, paths
from ..kube.paths import merged as merged
from ..kube.transport import Obj
from .values import count, reading_row

Settings = Mapping[str, Callable[[str], Obj]]
"""For each table key, a function from the cell's text to the field paths that it sets and their values."""


def nested(path: str, value: Any) -> Obj:
    first, _, rest = path.partition(".")
    return {first: nested(rest, value) if rest else value}


def with_settings(obj: Obj, settings: Settings, table: Mapping[str, str]) -> Obj:
    """The object with the table's settings applied. Other rows are ignored. Raises ValueError."""
    for key, text in table.items():
        with reading_row(key, text):
            for path, value in settings[key](text).items() if key in settings else ():
                obj = paths.written(obj, paths.parse(path), value)
    return obj


def differences(
    readers: Mapping[str, Callable[[Obj], object]], obj: Obj, table: Mapping[str, str]
) -> str | None:
    """Describes the object's actual value for each table row that it does not match, or returns None."""
    seen = {key: readers[key](obj) for key in table}
    wrong = (key for key, value in seen.items() if str(value) != table[key])
    return ", ".join(f"{key} {'absent' if seen[key] is None else seen[key]}" for key in wrong) or None


def moment(text: str) -> str | None:
    """The timestamp for `in 3 seconds` or `60 seconds ago`, or None for `never`.

    Timestamps hold whole seconds, so a future one is rounded up.
    """
    match text.split():
        case ["never"]:
            return None
        case ["in", seconds, "seconds"]:
            return objects.timestamp(time.time() + count(seconds) + 1)
        case [seconds, "seconds", "ago"]:
            return objects.timestamp(time.time() - count(seconds))
    raise ValueError("write 'in N seconds', 'N seconds ago' or 'never'")


def flag(text: str) -> bool | None:
    if text not in ("true", "false", "unset"):
        raise ValueError("write true, false or unset")
    return None if text == "unset" else text == "true"
