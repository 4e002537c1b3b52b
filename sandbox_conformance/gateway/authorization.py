"""Enforces the controller's RBAC roles as a cluster would, so that a missing permission shows early.

A scenario's first namespace plays two parts: sandboxes live in it, and it is the controller's own.
docs/roles.md says which Role counts for which.
"""

import dataclasses
import re
from collections.abc import Sequence

from ..kube import objects
from ..kube.resources import LEASES, is_built_in
from ..kube.transport import ApiError, Request
from . import bodies, effects
from .calls import Call
from .effects import Ask
from .rules import Access, Rule, rule

_FOR_EVERYONE = (
    rule("create", "authorization.k8s.io", "selfsubjectaccessreviews selfsubjectrulesreviews"),
    rule("create", "authentication.k8s.io", "selfsubjectreviews"),
    rule(
        "get", urls="/api /api/* /apis /apis/* /openapi /openapi/* /version /version/ /healthz /livez /readyz"
    ),
    rule("get", urls="/.well-known/openid-configuration /.well-known/openid-configuration/"),
    rule("get", urls="/openid/v1/jwks /openid/v1/jwks/"),
)
_STREAMS = ("exec", "attach", "portforward")
_STREAMS_NEED_CREATE_SINCE = (1, 35)
_EVENT_FORMS = {"": ("core.v1.Event", "involvedObject"), "events.k8s.io": ("events.v1.Event", "regarding")}


class Permissions:
    def __init__(self, rules: Sequence[Rule], namespace: str) -> None:
        """`namespace` is the controller's own."""
        self._rules = (*rules, *_FOR_EVERYONE)
        self._namespace = namespace
        self._served = _served_namespaces(rules)

    def allow(self, access: Access, *, is_own: bool = False) -> bool:
        """Whether the roles grant `access`.

        `is_own` says that the request is about something that the controller keeps for itself.
        """
        rules = self.in_namespace(access.namespace, is_own=is_own)
        return any(each.covers(access) for each in rules)

    def in_namespace(self, namespace: str, *, is_own: bool = False) -> list[Rule]:
        found = []
        for each in self._rules:
            if each.namespace is None or (namespace and each.namespace == namespace):
                found.append(each)
            elif namespace == self._namespace:
                counts_whole = is_own or each.names or each.namespace in self._served
                found += [each] if counts_whole else _for_leases(each)
        return found


class Authorization:
    def __init__(self, permissions: Permissions) -> None:
        self.permissions = permissions
        self._version: tuple[int, ...] | None = None

    async def missing(self, call: Call, request: Request, ask: Ask) -> Access | None:
        """The first permission that the request needs and lacks."""
        access = Access.of(call.verb, call.target, request)
        is_stream = request.method == "GET" and access.resource == "pods" and access.subresource in _STREAMS
        if is_stream:  # over WebSocket
            access = dataclasses.replace(access, verb="get")
        if not await self._allows(access, request, ask):
            return access
        creation = dataclasses.replace(access, verb="create")
        if not (is_stream or call.may_create) or await self._allows(creation, request, ask):
            return None
        if is_stream:
            return creation if await self._cluster_version(ask) >= _STREAMS_NEED_CREATE_SINCE else None
        # The server asks last of all, so any other refusal comes first.
        return creation if await effects.preview(ask, call, request) and call.creates else None

    def explain(self, access: Access) -> str:
        message = f"the controller's roles do not allow it to {access}"
        if self.permissions.allow(access, is_own=True):
            message += " where sandboxes live; a Role allows it only in the controller's own namespace"
        return message

    async def _allows(self, access: Access, request: Request, ask: Ask) -> bool:
        if self.permissions.allow(access):
            return True
        return self.permissions.allow(access, is_own=True) and await self._tells_of_a_lease(
            access, request, ask
        )

    async def _tells_of_a_lease(self, access: Access, request: Request, ask: Ask) -> bool:
        """Whether the request writes an Event about a Lease."""
        # An Event lies in the namespace of its subject, so this one belongs in the controller's own.
        if access.resource != "events" or access.group not in _EVENT_FORMS or request.method == "GET":
            return False
        message, subject = _EVENT_FORMS[access.group]
        if access.name and (stored := await ask(Request("GET", request.path))).ok:
            event = stored.json()
        else:
            event = bodies.read(request, message)
        return bool(objects.dig(event, subject, "kind") == LEASES.kind)

    async def _cluster_version(self, ask: Ask) -> tuple[int, ...]:
        if self._version is None:
            reply = await ask(Request("GET", "/version"))
            if not reply.ok:
                raise ApiError.from_response(reply)
            self._version = tuple(map(int, re.findall(r"\d+", reply.json()["gitVersion"])[:2]))
        return self._version


def _served_namespaces(rules: Sequence[Rule]) -> set[str | None]:
    """The namespaces of the RBAC file in which sandboxes live.

    A controller that serves the whole cluster has none: its Roles are only for its own namespace.
    """
    served = {each.namespace for each in rules if _lists_a_custom_kind(each)}
    sees_all_pods = any(each.namespace is None and each.covers(Access("list", "", "pods")) for each in rules)
    return set() if None in served and sees_all_pods else served


def _lists_a_custom_kind(each: Rule) -> bool:
    groups = (group for group in each.groups if group == "*" or not is_built_in(group))
    kinds = [resource for resource in each.resources if "/" not in resource]
    return any(each.covers(Access("list", group, kind)) for group in groups for kind in kinds)


def _for_leases(each: Rule) -> list[Rule]:
    """The rule narrowed to Leases, or nothing if it does not cover them."""
    if not any(each.covers(Access(verb, LEASES.group, LEASES.plural)) for verb in each.verbs):
        return []
    return [dataclasses.replace(each, groups=frozenset([LEASES.group]), resources=frozenset([LEASES.plural]))]
