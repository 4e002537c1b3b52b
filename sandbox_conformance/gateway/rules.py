"""RBAC rules, and the accesses that an API server checks against them."""

import dataclasses
import re
from dataclasses import dataclass

from ..kube.resources import Target
from ..kube.transport import Request


@dataclass(frozen=True)
class Access:
    """What a request needs permission for: a verb on a resource, or else on a URL."""

    verb: str
    group: str = ""
    resource: str = ""
    subresource: str = ""
    namespace: str = ""
    name: str = ""
    url: str | None = None

    @classmethod
    def of(cls, verb: str, target: Target | None, request: Request) -> "Access":
        if target is None:
            return cls(verb, url=request.path)
        subresource = target.subresource.partition("/")[0]
        access = cls(verb, target.group, target.plural, subresource, target.namespace, target.name)
        if verb in ("list", "watch"):
            return dataclasses.replace(access, name=_selected_name(request.query.get("fieldSelector", "")))
        if (target.group, target.plural) == ("", "namespaces"):  # a namespace lies in itself
            return dataclasses.replace(access, namespace=target.name)
        return access

    def __str__(self) -> str:
        """The access in words: `create pods/exec`, `patch pools.example.com/status` or `get /metrics`."""
        resource = ".".join(filter(None, (self.resource, self.group)))
        return f"{self.verb} {self.url or '/'.join(filter(None, (resource, self.subresource)))}"


@dataclass(frozen=True)
class Rule:
    verbs: frozenset[str]
    groups: frozenset[str] = frozenset()
    resources: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    urls: frozenset[str] = frozenset()
    namespace: str | None = None
    """The rule's scope: None for the whole cluster, and empty if the file leaves that to the installer."""

    def covers(self, access: Access) -> bool:
        """Whether the rule grants `access`, ignoring the namespace in which it is bound."""
        if self.verbs.isdisjoint((access.verb, "*")):
            return False
        if (url := access.url) is not None:
            return any(
                url.startswith(each.rstrip("*")) if each.endswith("*") else url == each for each in self.urls
            )
        sub = access.subresource
        resources = (f"{access.resource}/{sub}", f"*/{sub}") if sub else (access.resource,)
        return (
            not self.groups.isdisjoint((access.group, "*"))
            and not self.resources.isdisjoint((*resources, "*"))
            and (not self.names or access.name in self.names)
        )


def rule(verbs: str, groups: str = "", resources: str = "", urls: str = "") -> Rule:
    """Builds a Rule. Each argument is a space-separated list."""
    verb_set, group_set, resource_set = (frozenset(each.split()) for each in (verbs, groups, resources))
    return Rule(verb_set, group_set, resource_set, urls=frozenset(urls.split()))


def _selected_name(selector: str) -> str:
    """The one name to which a field selector narrows a list, if it does."""
    for term in sorted(re.split(r"(?<!\\),", selector)):
        field, _, value = term.replace("==", "=", 1).partition("=")
        if field == "metadata.name":
            return value
    return ""
