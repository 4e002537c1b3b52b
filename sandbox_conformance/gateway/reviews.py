"""Answers a controller that asks what it may do. The cluster would answer for the suite's own user."""

from collections.abc import Sequence

import orjson

from ..kube.resources import Target
from ..kube.transport import ApiError, Obj, Request, Response
from . import bodies
from .authorization import Permissions
from .rules import Access, Rule

_GROUP = "authorization.k8s.io"
_KINDS = {
    "selfsubjectaccessreviews": "SelfSubjectAccessReview",
    "selfsubjectrulesreviews": "SelfSubjectRulesReview",
}
_ATTRIBUTES = {
    "resourceAttributes": ("namespace", "verb", "group", "resource", "subresource", "name"),
    "nonResourceAttributes": ("path", "verb"),
}


def is_about_self(verb: str, target: Target) -> bool:
    return verb == "create" and target.plural in _KINDS and target == Target(_GROUP, "v1", target.plural)


def answer(permissions: Permissions, request: Request, target: Target) -> Response:
    kind = _KINDS[target.plural]
    is_access = kind == "SelfSubjectAccessReview"
    try:
        spec = _spec(request, kind)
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


def _spec(request: Request, kind: str) -> Obj:
    review = bodies.decode(request, f"authorization.v1.{kind}")
    if not isinstance(review, dict) or not isinstance(spec := review.get("spec") or {}, dict):
        raise ValueError("it and its spec must be objects")
    return spec
