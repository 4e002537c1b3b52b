"""Says field by field what one write changed in an object."""

import json
from collections.abc import Iterator
from typing import Any

from ..kube.transport import Obj

_SHOWN = 16
_LONGEST_VALUE = 240
_BOOKKEEPING = {"resourceVersion", "managedFields", "generation", "uid", "creationTimestamp", "namespace"}
_CLOCKS = ("lastTransitionTime", "lastProbeTime")
# A long list is cut short, and who owns or holds an object explains more than its spec does.
_FIRST = ("metadata.ownerReferences", "metadata.deletionTimestamp", "metadata", "status")


def changed_fields(before: Obj | None, after: Obj) -> list[str]:
    """A line for each field, as `PATH: OLD -> NEW`, or as `PATH: NEW` in a new object."""
    old, new = _fields(before or {}), _fields(after)
    paths = sorted((path for path in old | new if old.get(path) != new.get(path)), key=_rank)
    lines = [
        f"{path}: {_shown(old.get(path)) + ' -> ' if before else ''}{_shown(new.get(path))}"
        for path in paths[:_SHOWN]
    ]
    return lines + [f"and {len(paths) - _SHOWN} more fields"] * (len(paths) > _SHOWN)


def _fields(obj: Obj) -> dict[str, str]:
    metadata = {key: value for key, value in obj.get("metadata", {}).items() if key not in _BOOKKEEPING}
    if owners := metadata.get("ownerReferences"):
        metadata["ownerReferences"] = ", ".join(f"{each.get('kind')} {each.get('name')}" for each in owners)
    body = {key: value for key, value in obj.items() if key not in ("apiVersion", "kind", "metadata")}
    return dict(_leaves("", {"metadata": metadata, **body}))


def _leaves(path: str, value: Any) -> Iterator[tuple[str, str]]:
    """Each scalar, and each list of scalars, with its path as a step's table would write it."""
    if isinstance(value, dict):
        for key, each in value.items():
            if key not in _CLOCKS:
                yield from _leaves(f"{path}.{key}" if key.isalnum() else f'{path}["{key}"]', each)
    elif isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        for place, each in zip(_places(value), value, strict=True):
            yield from _leaves(f"{path}[{place}]", each)
    else:
        is_json_text = isinstance(value, str) and value.startswith(("{", "["))
        yield path.removeprefix("."), value if is_json_text else json.dumps(value, ensure_ascii=False)


def _places(items: list[Obj]) -> list[str]:
    for key in ("type", "name"):
        names = [f"{key}={item[key]}" for item in items if key in item]
        if len(set(names)) == len(items):
            return names
    return list(map(str, range(len(items))))


def _rank(path: str) -> int:
    return next((rank for rank, prefix in enumerate(_FIRST) if path.startswith(prefix)), len(_FIRST))


def _shown(value: str | None) -> str:
    if value is None:
        return "(absent)"
    left_out = len(value) - _LONGEST_VALUE
    return f"{value[:_LONGEST_VALUE]} [and {left_out} more characters]" if left_out > 0 else value
