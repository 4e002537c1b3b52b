"""Refuses lists and watches from an expired resourceVersion, as a server does after compaction."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..kube import objects
from ..kube.resources import Resource, Target
from ..kube.transport import ApiError, Request, Response
from .calls import Call
from .faults import Fault


@dataclass
class _Expiry:
    fault: Fault
    oldest: int | None = None
    """The oldest version that is still served. It is learnt before the kind is next read."""


class Compaction:
    def __init__(self) -> None:
        self._expiries: dict[Resource, _Expiry] = {}

    def expire(self, resource: Resource, fault: Fault) -> None:
        self._expiries[resource] = _Expiry(fault)

    async def refuses(
        self, call: Call, request: Request, ask: Callable[[Request], Awaitable[Response]]
    ) -> bool:
        """Whether this list or watch needs a version that is gone."""
        target = Target.parse(request.path)
        expiry = next((each for kind, each in self._expiries.items() if target and target.is_a(kind)), None)
        if expiry is None:
            return False
        if expiry.oldest is None:
            # Version 0 gives the oldest that any later list can, even from a server's cache.
            reply = await ask(Request("GET", request.path, {"resourceVersion": "0", "limit": "1"}))
            if not reply.ok:
                raise ApiError.from_response(reply)
            expiry.oldest = expiry.oldest or objects.version(reply.json())
        if not 0 < _version_needed(call.verb, request) < expiry.oldest:
            return False
        call.fault = expiry.fault.description
        if not expiry.fault.fired:  # it came between two watches
            expiry.fault.fire()
        return True


def _version_needed(verb: str, request: Request) -> int:
    """The exact resourceVersion that a list or watch needs, or zero if a later one will do."""
    query = request.query
    if verb == "watch":
        is_exact = query.get("sendInitialEvents", "0").lower() in ("0", "false")
    else:
        match = query.get("resourceVersionMatch")
        is_exact = match == "Exact" or (not match and query.get("limit", "") not in ("", "0"))
    version = query.get("resourceVersion", "")
    return int(version) if is_exact and version.isdecimal() and len(version) < 20 else 0
