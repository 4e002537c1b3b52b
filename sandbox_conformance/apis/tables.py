"""Between a step's table and an object's fields."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from ..errors import SuiteError
from ..kube import objects
from ..kube.transport import Obj
from .values import count

Settings = Mapping[str, Callable[[str], Obj]]
"""For each table key, from the value's text to a merge patch."""


def nested(path: str, value: Any) -> Obj:
    first, _, rest = path.partition(".")
    return {first: nested(rest, value) if rest else value}


def merged(base: Obj, patch: Obj, keep_nulls: bool = False) -> Obj:
    """Applies a JSON merge patch. With `keep_nulls`, joins two patches."""
    result = dict(base)
    for key, value in patch.items():
        if isinstance(value, dict):
            inner = result.get(key)
            result[key] = merged(inner if isinstance(inner, dict) else {}, value, keep_nulls)
        elif value is None and not keep_nulls:
            result.pop(key, None)
        else:
            result[key] = value
    return result


def settings_patch(settings: Settings, table: Mapping[str, str]) -> Obj:
    patch: Obj = {}
    for key, text in table.items():
        if key in settings:
            try:
                patch = merged(patch, settings[key](text), keep_nulls=True)
            except ValueError as error:
                raise SuiteError(f"the table row '{key} | {text}' cannot be read: {error}") from None
    return patch


def differences(
    readers: Mapping[str, Callable[[Obj], object]], obj: Obj, table: Mapping[str, str]
) -> str | None:
    """The rows of the table that the object does not show, as it shows them."""
    seen = {key: readers[key](obj) for key in table}
    wrong = (key for key, value in seen.items() if str(value) != table[key])
    return ", ".join(f"{key} {'absent' if seen[key] is None else seen[key]}" for key in wrong) or None


def moment(text: str) -> str | None:
    """`in 3 seconds`, `60 seconds ago` or `never`. Timestamps hold whole seconds, so this rounds up."""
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
