"""Reads the controller's RBAC rules from the manifests that install it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import UsageError, unknown
from ..inputs import read_yaml
from ..kube import objects
from ..kube.transport import Obj
from .rules import Rule as Rule
from .rules import rule

_LISTS = ("verbs", "apiGroups", "resources", "resourceNames", "nonResourceURLs")
_BUILT_IN_ROLES = {
    "cluster-admin": [rule("*", "*", "*"), rule("*", urls="*")],
    "system:auth-delegator": [
        rule("create", "authentication.k8s.io", "tokenreviews"),
        rule("create", "authorization.k8s.io", "subjectaccessreviews"),
    ],
}


def load_rules(path: Path) -> Sequence[Rule]:
    """The rules of the file's roles. If it has bindings, only of those that are bound to the controller."""
    try:
        return _granted([each for document in read_yaml(path) for each in _unlisted(document)])
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def _unlisted(document: Any) -> list[Obj]:
    if not isinstance(document, dict):
        return []
    is_list = str(document.get("kind")).endswith("List")
    return _mappings(document, document.get("items"), "items") if is_list else [document]


def _granted(documents: Sequence[Obj]) -> list[Rule]:
    roles = [each for each in documents if each.get("kind") in ("Role", "ClusterRole")]
    if not roles:
        raise ValueError("no Role or ClusterRole in this file")
    bindings = [each for each in documents if each.get("kind") in ("RoleBinding", "ClusterRoleBinding")]
    if bindings:
        account = _account(documents, bindings)
        return [each for binding in bindings if _binds(binding, account) for each in _bound(binding, roles)]
    return [
        replace(each, namespace=_text(role, "metadata", "namespace") if role["kind"] == "Role" else None)
        for role in roles
        for each in _rules(role, roles)
    ]


def _account(documents: Sequence[Obj], bindings: Sequence[Obj]) -> str | None:
    """The name of the controller's service account, if the file leaves no doubt about it."""
    bound = {
        _text(subject, "name")
        for binding in bindings
        for subject in _subjects(binding)
        if subject.get("kind") == "ServiceAccount"
    }
    running = {
        _text(each, "spec", "template", "spec", "serviceAccountName") or "default"
        for each in documents
        if each.get("kind") in ("Deployment", "StatefulSet")
    }
    candidates = bound & running or bound
    return candidates.pop() if len(candidates) == 1 else None


def _binds(binding: Obj, account: str | None) -> bool:
    """Whether the binding applies to the controller's service account, as any does if that is unknown."""
    # By name alone, since the installer often sets the namespace.
    if account is None:
        return True
    for subject in _subjects(binding):
        match subject.get("kind"), _text(subject, "name").split(":"):
            case ("ServiceAccount", [name]) | ("User", ["system", "serviceaccount", _, name]) if (
                name == account
            ):
                return True
            case "Group", ["system", "authenticated" | "serviceaccounts", *_]:
                return True
    return False


def _subjects(binding: Obj) -> list[Obj]:
    return _mappings(binding, binding.get("subjects"), "subjects")


def _bound(binding: Obj, roles: Sequence[Obj]) -> Iterator[Rule]:
    kind, name = _text(binding, "roleRef", "kind"), _text(binding, "roleRef", "name")
    is_local, namespace = binding["kind"] == "RoleBinding", _text(binding, "metadata", "namespace")
    kinds = ("Role", "ClusterRole") if is_local else ("ClusterRole",)
    if kind not in kinds or not name:
        raise ValueError(f"{_title(binding)}: roleRef must name a {' or a '.join(kinds)}")
    for role in roles:
        home = _text(role, "metadata", "namespace") if kind == "Role" else ""
        if (role["kind"], _text(role, "metadata", "name")) == (kind, name) and home in (
            "",
            namespace or home,
        ):
            where = (namespace or home) if is_local else None
            yield from (replace(each, namespace=where) for each in _rules(role, roles))
    if kind == "ClusterRole":
        yield from (
            replace(each, namespace=namespace if is_local else None) for each in _BUILT_IN_ROLES.get(name, ())
        )


def _rules(role: Obj, roles: Sequence[Obj]) -> list[Rule]:
    """A role's rules. For an aggregated role, these are the rules of the roles that it selects."""
    reached, rules = [role], list[Rule]()
    for each in reached:
        if each["kind"] == "ClusterRole" and each.get("aggregationRule"):
            reached += [part for part in roles if part not in reached and _aggregates(each, part)]
        else:
            rules += (_rule(each, entry) for entry in _mappings(each, each.get("rules"), "rules"))
    return rules


def _rule(role: Obj, entry: Obj) -> Rule:
    if strange := entry.keys() - set(_LISTS):
        raise ValueError(f"{_title(role)}: {unknown('key', str(strange.pop()), _LISTS)}")
    verbs, groups, resources, names, urls = (_strings(role, entry, key) for key in _LISTS)
    return Rule(verbs, groups, resources, names, urls)


def _aggregates(role: Obj, part: Obj) -> bool:
    selectors = objects.dig(role, "aggregationRule", "clusterRoleSelectors")
    labels = _labels(part, objects.dig(part, "metadata", "labels"), "labels")
    return part["kind"] == "ClusterRole" and any(
        _labels(role, selector.get("matchLabels"), "matchLabels").items() <= labels.items()
        and all(
            _meets(role, labels, each)
            for each in _mappings(role, selector.get("matchExpressions"), "matchExpressions")
        )
        for selector in _mappings(role, selectors, "clusterRoleSelectors")
    )


def _meets(role: Obj, labels: dict[str, str], expression: Obj) -> bool:
    value = labels.get(_text(expression, "key"))
    is_in = value in _strings(role, expression, "values")
    answers = {"In": is_in, "NotIn": not is_in, "Exists": value is not None, "DoesNotExist": value is None}
    if (operator := _text(expression, "operator")) not in answers:
        raise ValueError(f"{_title(role)}: {unknown('operator', operator, answers)}")
    return answers[operator]


def _labels(owner: Obj, value: Any, key: str) -> dict[str, str]:
    if not isinstance(value or {}, dict) or not all(isinstance(each, str) for each in (value or {}).values()):
        raise ValueError(f"{_title(owner)}: {key} must be a mapping of strings")
    return dict(value or {})


def _strings(owner: Obj, entry: Obj, key: str) -> frozenset[str]:
    values = entry.get(key) or []
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise ValueError(f"{_title(owner)}: {key} must be a list of strings")
    return frozenset(values)


def _mappings(owner: Obj, value: Any, key: str) -> list[Obj]:
    if not isinstance(value or [], list) or not all(isinstance(each, dict) for each in value or []):
        raise ValueError(f"{_title(owner)}: {key} must be a list of mappings")
    return list(value or [])


def _text(obj: Obj, *path: str) -> str:
    return str(objects.dig(obj, *path) or "")


def _title(obj: Obj) -> str:
    return f"{obj['kind']} {_text(obj, 'metadata', 'name')}".strip()
