"""Field paths, such as `status.conditions[type=Ready].status` and `metadata.labels["example.com/team"]`."""

import functools
import re
from dataclasses import dataclass
from typing import Any

from .transport import Obj

_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_SEGMENT = re.compile(rf"""(?:^\.?|\.)({_QUOTED}|[^.\[\]"'\s]+)|\[((?:{_QUOTED}|[^\[\]"'])+)\]""")


@dataclass(frozen=True)
class Where:
    """The path segment `[key=text]`: the first item of a list whose field has that value."""

    key: str
    text: str

    def fits(self, item: Any) -> bool:
        value = item.get(self.key) if isinstance(item, dict) else None
        return value is not None and self.text == (str(value).lower() if type(value) is bool else str(value))


class NewItem:
    """The path segment `[+]`: a new item at the end of a list."""


Segment = str | int | Where | NewItem
Path = tuple[Segment, ...]


@functools.cache
def parse(text: str) -> Path:
    """Splits a field path into segments. Raises ValueError if it is malformed."""
    segments: list[Segment] = []
    position = 0
    while position < len(text) or not segments:
        if not (found := _SEGMENT.match(text, position)):
            example = 'spec.containers[0].env[name=A] or metadata.labels["example.com/team"]'
            raise ValueError(
                f"{text!r} is no field path from character {position + 1} on; write as in {example}"
            )
        segments.append(_unquoted(found[1]) if found[1] else _bracketed(found[2].strip()))
        position = found.end()
    return tuple(segments)


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text


def _bracketed(text: str) -> Segment:
    if text == "+":
        return NewItem()
    if re.fullmatch("-?[0-9]+", text):
        return int(text)
    if text == "*" or text.startswith("?"):
        raise ValueError(f"[{text}] is JSONPath; choose an item as in [0] or [type=Ready]")
    if found := re.fullmatch(r"([\w-]+) *==? *(.*)", text):
        return Where(found[1], _unquoted(found[2]))
    return _unquoted(text)


def read(value: Any, path: Path) -> Any:
    """The value at `path`, or None where the path leads to nothing."""
    for segment in path:
        if isinstance(segment, str):
            value = value.get(segment) if isinstance(value, dict) else None
        else:
            index = _index(value, segment) if isinstance(value, list) else None
            value = None if index is None else value[index]
    return value


def written(old: Any, path: Path, value: Any) -> Any:
    """A copy of `old` with `value` at `path`.

    As in a merge patch, None removes a field and a map is merged into one. Raises ValueError for an index
    that the list does not reach.
    """
    if not path:
        return merged(old if isinstance(old, dict) else {}, value) if isinstance(value, dict) else value
    if value is None and read(old, path) is None:
        return old
    segment, rest = path[0], path[1:]
    if isinstance(segment, str):
        fields = old if isinstance(old, dict) else {}
        new = written(fields.get(segment), rest, value)
        return {
            key: item for key, item in {**fields, segment: new}.items() if key != segment or new is not None
        }
    items = list(old) if isinstance(old, list) else []
    if (index := _index(items, segment)) is None:
        if isinstance(segment, int) and segment != len(items):
            raise ValueError(f"there is no item {segment} in a list of {len(items)}")
        index = len(items)
        items.append(_first_item(segment) if isinstance(segment, Where) else None)
    new = written(items[index], rest, value)
    items[index : index + 1] = [] if new is None else [new]
    return items


def _first_item(where: Where) -> Obj:
    return {where.key: int(where.text) if where.text.isdecimal() else where.text}


def _index(items: list[Any], segment: int | Where | NewItem) -> int | None:
    if isinstance(segment, Where):
        return next((index for index, item in enumerate(items) if segment.fits(item)), None)
    return segment % len(items) if isinstance(segment, int) and -len(items) <= segment < len(items) else None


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


def patch_between(old: Obj, new: Obj) -> Obj:
    """The JSON merge patch that turns `old` into `new`."""
    patch: Obj = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            if inner := patch_between(old[key], value):
                patch[key] = inner
        elif value != old.get(key) or type(value) is not type(old.get(key)):
            patch[key] = value
    return patch
