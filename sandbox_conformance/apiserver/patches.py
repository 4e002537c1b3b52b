"""JSON merge patch (RFC 7386) and JSON patch (RFC 6902).

Neither changes its input. The result shares every untouched part with it.
"""

import re
from collections.abc import Callable
from typing import Any

import orjson

from ..kube.transport import ApiError, Obj
from .refusals import bad_request

_MAX_OPERATIONS = 10_000
_MAX_COPIED_BYTES = 3 * 2**20
_INDEX = re.compile(r"-?[0-9]{1,9}")


def merge(target: Any, patch: Any) -> Any:
    if not isinstance(patch, dict):
        return patch
    result = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merge(result.get(key), value)
    return result


def apply_operations(target: Obj, operations: Any) -> Any:
    if not isinstance(operations, list) or not all(isinstance(operation, dict) for operation in operations):
        raise bad_request("a JSON patch must be a list of operations")
    if len(operations) > _MAX_OPERATIONS:
        limit = f"The allowed maximum operations in a JSON patch is {_MAX_OPERATIONS}, got {len(operations)}"
        raise ApiError(413, "RequestEntityTooLarge", f"Request entity too large: {limit}")
    copied_bytes = 0
    try:
        for operation in operations:
            if operation.get("op") == "copy":
                copied_bytes += len(orjson.dumps(_read(target, _pointer(operation["from"]))))
                if copied_bytes > _MAX_COPIED_BYTES:
                    raise ValueError("too much is copied")
            target = _apply(target, operation)
    except (LookupError, ValueError):
        message = "the server rejected our request due to an error in our request"
        raise ApiError(422, "Invalid", message) from None
    return target


def _apply(document: Any, operation: Obj) -> Any:
    path, value = _pointer(operation["path"]), operation.get("value")
    match operation["op"]:
        case "add":
            return _edit(document, path, lambda parent, key: _insert(parent, key, value))
        case "remove":
            return _edit(document, path, lambda parent, key: parent.pop(_slot(parent, key)))
        case "replace":
            # Unlike the RFC, Kubernetes lets `replace` add a key to a map.
            if not path:
                return value
            return _edit(document, path, lambda parent, key: parent.__setitem__(_slot(parent, key), value))
        case "copy" | "move":
            value = _read(document, _pointer(operation["from"]))
            if operation["op"] == "move":
                document = _apply(document, {"op": "remove", "path": operation["from"]})
            return _edit(document, path, lambda parent, key: _insert(parent, key, value))
        case "test" if same_json(_read(document, path), value):
            return document
    raise ValueError("a failed test or an unknown operation")


def same_json(one: Any, other: Any) -> bool:
    """Equality in which, unlike Python's, true is not 1."""
    sort = orjson.OPT_SORT_KEYS
    return bool(one == other) and orjson.dumps(one, option=sort) == orjson.dumps(other, option=sort)


def _pointer(text: Any) -> list[str]:
    if not isinstance(text, str):
        raise ValueError("not a JSON pointer")
    return [part.replace("~1", "/").replace("~0", "~") for part in text.split("/")[1:]]


def _slot(parent: Any, key: str) -> Any:
    if isinstance(parent, dict):
        return key
    if isinstance(parent, list) and _INDEX.fullmatch(key):
        return int(key)
    raise LookupError(key)


def _read(document: Any, path: list[str]) -> Any:
    """The value at a JSON pointer's path. A missing last key reads as null."""
    for depth, key in enumerate(path, 1):
        if depth == len(path) and isinstance(document, dict):
            return document.get(key)
        slot = _slot(document, key)
        document = document[slot]
    return document


def _insert(parent: Any, key: str, value: Any) -> None:
    if isinstance(parent, dict):
        parent[key] = value
        return
    index = -1 if key == "-" else _slot(parent, key)
    if not -len(parent) - 1 <= index <= len(parent):
        raise LookupError(key)
    parent.insert(index % (len(parent) + 1), value)


def _edit(document: Any, path: list[str], change: Callable[[Any, str], object]) -> Any:
    """Copies the containers along the path, and lets `change` alter the last of them."""
    if not isinstance(document, dict | list):
        raise LookupError(path)
    copy = document.copy()
    if len(path) == 1:
        change(copy, path[0])
    else:
        slot = _slot(copy, path[0])
        copy[slot] = _edit(copy[slot], path[1:], change)
    return copy
