"""Strategic merge patch, steered by the field table. It never changes its input."""

from typing import Any

from ..kube.transport import ApiError, Obj
from .fields import Field, by_name
from .refusals import bad_request

_ORDER = "$setElementOrder/"
_REMOVE = "$deleteFromPrimitiveList/"


def merge(message: str, target: Any, patch: Obj) -> Obj:
    match patch.get("$patch"):
        case "replace":
            return {key: value for key, value in patch.items() if key != "$patch"}
        case "delete":
            return {}
        case None:
            result: Obj = dict(target) if isinstance(target, dict) else {}
        case other:
            raise _unmergeable(f"unknown patch type: {other}")
    if "$retainKeys" in patch:
        retained = _list(patch, "$retainKeys")
        result = {key: value for key, value in result.items() if key in retained}
    fields = by_name(message)
    ordered_only: Obj = {key.removeprefix(_ORDER): [] for key in patch if key.startswith(_ORDER)}
    for key, value in (ordered_only | patch).items():
        field = fields.get(key)
        if key.startswith("$"):
            continue
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict) and not (field and field.replace):
            result[key] = merge(field.type if field else "", result.get(key), value)
        elif isinstance(value, list) and field and field.merge and field.shape == "list":
            order = _list(patch, _ORDER + key) if _ORDER + key in patch else None
            result[key] = _merge_list(field, result.get(key) or [], value, order)
        elif key in patch:
            result[key] = value
    for key in patch:
        if key.startswith(_REMOVE) and isinstance(items := result.get(key.removeprefix(_REMOVE)), list):
            unwanted = _list(patch, key)
            result[key.removeprefix(_REMOVE)] = [item for item in items if item not in unwanted]
    return result


def _merge_list(field: Field, current: list[Any], patch: list[Any], order: list[Any] | None) -> list[Any]:
    directives = [item for item in patch if isinstance(item, dict) and "$patch" in item]
    additions = [item for item in patch if not (isinstance(item, dict) and "$patch" in item)]
    for directive in directives:
        if directive["$patch"] == "replace":
            return additions
        if directive["$patch"] != "delete":
            raise _unmergeable(f"unknown patch type: {directive['$patch']}")
    deleted = {_identity(field, directive) for directive in directives}
    merged = [item for item in current if _identity(field, item) not in deleted]
    if not field.merge_key:
        merged = list(dict.fromkeys(merged))
    before = _positions(field, merged)
    slots = dict(before)
    for item in additions:
        slot = slots.setdefault(_identity(field, item), len(merged))
        if slot == len(merged):
            merged.append(None)
        merged[slot] = merge(field.type, merged[slot], item) if field.merge_key else item
    return _arrange(field, merged, _positions(field, additions if order is None else order), before)


def _arrange(field: Field, items: list[Any], wanted: dict[Any, int], before: dict[Any, int]) -> list[Any]:
    """Orders a merged list.

    Items that the patch names take its order. Any other stays ahead of those that it was ahead of.
    """
    named = [item for item in items if _identity(field, item) in wanted]
    others = [item for item in reversed(items) if _identity(field, item) not in wanted]
    result = []
    for item in sorted(named, key=lambda item: wanted[_identity(field, item)]):
        while others and before.get(_identity(field, others[-1]), 0) < before.get(_identity(field, item), -1):
            result.append(others.pop())
        result.append(item)
    return result + others[::-1]


def _positions(field: Field, items: list[Any]) -> dict[Any, int]:
    return {_identity(field, item): index for index, item in reversed(list(enumerate(items)))}


def _identity(field: Field, item: Any) -> Any:
    if field.merge_key:
        item = item.get(field.merge_key) if isinstance(item, dict) else None
    if item is None or isinstance(item, dict | list):
        raise _unmergeable(f"an item of {field.name} does not contain declared merge key: {field.merge_key}")
    return item


def _list(patch: Obj, key: str) -> list[Any]:
    if not isinstance(items := patch[key], list):
        raise bad_request(f"invalid patch format of {key}")
    return items


def _unmergeable(message: str) -> ApiError:
    return ApiError(500, "", message)
