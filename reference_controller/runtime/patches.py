"""Strategic merge patches of a pod template."""

from typing import Any

from .objects import Json

# The lists of a pod template that merge item by item, and the field that identifies an item.
MERGE_KEYS = {
    "containers": "name",
    "env": "name",
    "ephemeralContainers": "name",
    "hostAliases": "ip",
    "imagePullSecrets": "name",
    "initContainers": "name",
    "ownerReferences": "uid",
    "ports": "containerPort",
    "resourceClaims": "name",
    "schedulingGates": "name",
    "topologySpreadConstraints": "topologyKey",
    "volumeDevices": "devicePath",
    "volumeMounts": "mountPath",
    "volumes": "name",
}


def strategic_merge(original: Any, patch: Any) -> Json:
    """Returns a patched copy. Raises ValueError for a malformed patch."""
    if not isinstance(patch, dict):
        raise ValueError("a patch must be an object")
    directive = patch.get("$patch")
    if directive == "delete":
        return {}
    merged = dict(original) if isinstance(original, dict) and directive != "replace" else {}
    for field, value in patch.items():
        if value is None:
            merged.pop(field, None)
        elif not field.startswith("$"):
            merged[field] = _merge_field(field, merged.get(field), value)
    for field, value in patch.items():
        _apply_directive(merged, field, value)
    return merged


def _merge_field(field: str, original: Any, patch: Any) -> Any:
    if isinstance(patch, dict):
        return strategic_merge(original, patch)
    if isinstance(patch, list) and field in MERGE_KEYS:
        return _merge_items(_as_list(original), patch, MERGE_KEYS[field])
    if isinstance(patch, list) and field == "finalizers":
        return [*_as_list(original), *(each for each in patch if each not in _as_list(original))]
    return patch


def _merge_items(original: list[Any], patch: list[Any], key: str) -> list[Any]:
    if {"$patch": "replace"} in patch:
        return [item for item in patch if item != {"$patch": "replace"}]
    merged = list(original)
    for item in patch:
        identity = _identity(item, key)
        known = [_identity(each, key) for each in merged]
        if item.get("$patch") == "delete":
            merged = [each for each in merged if each[key] != identity]
        elif identity in known:
            position = known.index(identity)
            merged[position] = strategic_merge(merged[position], item)
        else:
            merged.append(strategic_merge({}, item))
    return merged


def _apply_directive(merged: Json, name: str, argument: Any) -> None:
    directive, _, field = name.partition("/")
    if directive == "$retainKeys":
        for dropped in [each for each in merged if each not in _as_list(argument)]:
            del merged[dropped]
    elif directive == "$deleteFromPrimitiveList" and field in merged:
        merged[field] = [each for each in _as_list(merged[field]) if each not in _as_list(argument)]
    elif directive == "$setElementOrder" and field in merged and field in MERGE_KEYS:
        key = MERGE_KEYS[field]
        order = [_identity(each, key) for each in [*_as_list(argument), *_as_list(merged[field])]]
        merged[field] = sorted(_as_list(merged[field]), key=lambda item: order.index(item[key]))


def _identity(item: Any, key: str) -> Any:
    if not isinstance(item, dict) or key not in item:
        raise ValueError(f"a list item lacks its {key!r}")
    return item[key]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
