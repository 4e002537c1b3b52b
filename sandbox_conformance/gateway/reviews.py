"""Answers a controller that asks what it may do. The cluster would answer for the suite's own user."""

from collections.abc import Sequence

import orjson

from ..apiserver import protobuf
from ..kube.resources import Target
from ..kube.transport import PROTOBUF, ApiError, Obj, Request, Response
from .authorization import Permissions
from .rules import Access, Rule

_GROUP = "authorization.k8s.io"
_KINDS = {
    "selfsubjectaccessreviews": "SelfSubjectAccessReview",
    "selfsubjectrulesreviews": "SelfSubjectRulesReview",
}
# In the order of their protobuf numbers.
_ATTRIBUTES = {
    "resourceAttributes": ("namespace", "verb", "group", "version", "resource", "subresource", "name"),
    "nonResourceAttributes": ("path", "verb"),
}


def is_about_self(verb: str, target: Target) -> bool:
    return verb == "create" and target.plural in _KINDS and target == Target(_GROUP, "v1", target.plural)


def answer(permissions: Permissions, request: Request, target: Target) -> Response:
    kind = _KINDS[target.plural]
    is_access = kind == "SelfSubjectAccessReview"
    try:
        spec = (
            _from_protobuf(request.body, is_access)
            if request.content_type == PROTOBUF
            else _from_json(request.body)
        )
        status = _access(permissions, spec) if is_access else _rules(permissions, spec)
    except ValueError as error:
        raise ApiError(400, "BadRequest", f"this is no {kind}: {error}") from None
    review = {"kind": kind, "apiVersion": f"{_GROUP}/v1", "metadata": {}, "spec": spec, "status": status}
    return Response(201, orjson.dumps(review))


def _access(permissions: Permissions, spec: Obj) -> Obj:
    given = [key for key in _ATTRIBUTES if spec.get(key) is not None]
    if len(given) != 1:
        raise ApiError(422, "Invalid", f"exactly one of {' and '.join(_ATTRIBUTES)} must be given")
    asked = _texts(spec[given[0]], _ATTRIBUTES[given[0]])
    asked.pop("version", None)
    url = asked.pop("path", None)
    return {"allowed": permissions.allow(Access(**asked, url=url))}


def _rules(permissions: Permissions, spec: Obj) -> Obj:
    if not (namespace := _texts(spec, ["namespace"])["namespace"]):
        raise ValueError("it names no namespace")
    rules = permissions.in_namespace(namespace)
    return {
        "resourceRules": [_shown(each) for each in rules if each.resources],
        "nonResourceRules": [_shown(each) for each in rules if each.urls],
        "incomplete": False,
    }


def _shown(rule: Rule) -> Obj:
    lists = {
        "verbs": rule.verbs,
        "apiGroups": rule.groups,
        "resources": rule.resources,
        "resourceNames": rule.names,
        "nonResourceURLs": rule.urls,
    }
    return {key: sorted(values) for key, values in lists.items() if values}


def _texts(value: object, keys: Sequence[str]) -> dict[str, str]:
    if not isinstance(value, dict) or not all(isinstance(value.get(key) or "", str) for key in keys):
        raise ValueError(f"each of {', '.join(keys)} must be a string")
    return {key: value.get(key) or "" for key in keys}


def _from_json(body: bytes) -> Obj:
    review = orjson.loads(body)
    if not isinstance(review, dict) or not isinstance(spec := review.get("spec") or {}, dict):
        raise ValueError("it and its spec must be objects")
    return spec


def _from_protobuf(body: bytes, is_access: bool) -> Obj:
    """The fake server's field table lacks the reviews, since it serves none."""
    review = _parts(body.removeprefix(b"k8s\0")).get(2, b"")
    spec = _parts(review).get(2, b"")
    if not is_access:
        return _strings(spec, ["namespace"])
    parts = _parts(spec)
    numbered = enumerate(_ATTRIBUTES.items(), 1)
    return {key: _strings(parts[number], names) for number, (key, names) in numbered if number in parts}


def _strings(message: bytes, names: Sequence[str]) -> Obj:
    parts = _parts(message)
    return {name: parts[number].decode() for number, name in enumerate(names, 1) if parts.get(number)}


def _parts(message: bytes) -> dict[int, bytes]:
    return {number: value for number, value in protobuf.records(message) if isinstance(value, bytes)}
