"""Enforces the controller's own RBAC rules, so that a missing permission shows before a release does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import UsageError, unknown
from ..inputs import read_yaml
from ..kube import objects
from ..kube.resources import Target

_LISTS = ("verbs", "apiGroups", "resources", "resourceNames")


@dataclass(frozen=True)
class Rule:
    verbs: frozenset[str]
    groups: frozenset[str]
    resources: frozenset[str]
    names: frozenset[str]
    cluster_wide: bool

    def allows(self, verb: str, target: Target) -> bool:
        resource = "/".join(filter(None, (target.plural, target.subresource)))
        return (
            (self.cluster_wide or bool(target.namespace))
            and not self.verbs.isdisjoint((verb, "*"))
            and not self.groups.isdisjoint((target.group, "*"))
            and not self.resources.isdisjoint((resource, "*", f"*/{target.subresource}"))
            and (not self.names or target.name in self.names)
        )


def missing_permission(rules: Iterable[Rule], verb: str, target: Target) -> str | None:
    """Such as `create pods/exec`, or `patch pools.example.com/status`."""
    if any(rule.allows(verb, target) for rule in rules):
        return None
    resource = ".".join(filter(None, (target.plural, target.group)))
    return f"{verb} {'/'.join(filter(None, (resource, target.subresource)))}"


def load_rules(path: Path) -> Sequence[Rule]:
    """The rules of the file's roles. If it has bindings, only of the roles that are bound."""
    documents = [
        item
        for document in read_yaml(path)
        if isinstance(document, dict)
        for item in (
            document.get("items") or [] if str(document.get("kind")).endswith("List") else [document]
        )
        if isinstance(item, dict)
    ]
    roles = [each for each in documents if each.get("kind") in ("Role", "ClusterRole")]
    if not roles:
        raise UsageError(f"{path}: no Role or ClusterRole in this file")
    bindings = [each for each in documents if each.get("kind") in ("RoleBinding", "ClusterRoleBinding")]
    rules = []
    for role in roles:
        name = objects.dig(role, "metadata", "name")
        reference = (role["kind"], name)
        bound_by = {
            each["kind"]
            for each in bindings
            if (objects.dig(each, "roleRef", "kind"), objects.dig(each, "roleRef", "name")) == reference
        }
        if bound_by or not bindings:
            cluster_wide = role["kind"] == "ClusterRole" and bound_by != {"RoleBinding"}
            rules += _rules(role.get("rules") or [], cluster_wide, f"{path}: {role['kind']} {name}")
    return rules


def _rules(entries: Any, cluster_wide: bool, source: str) -> list[Rule]:
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise UsageError(f"{source}: rules must be a list of mappings")
    rules = []
    for entry in entries:
        if strange := entry.keys() - {*_LISTS, "nonResourceURLs"}:
            raise UsageError(f"{source}: {unknown('key', str(strange.pop()), _LISTS)}")
        lists = [entry.get(key) or [] for key in _LISTS]
        for key, values in zip(_LISTS, lists, strict=True):
            if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
                raise UsageError(f"{source}: {key} must be a list of strings")
        verbs, groups, resources, names = map(frozenset, lists)
        rules.append(Rule(verbs, groups, resources, names, cluster_wide))
    return rules
