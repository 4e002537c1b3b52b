"""Validates a user's object by a dry run on the fake API server, before any cluster is up."""

import functools
from collections.abc import Mapping, Sequence

import orjson

from ..kube.resources import Resource
from ..kube.transport import ApiError, Obj, Request
from .kinds.catalog import KindCatalog
from .refusals import UNSUPPORTED_HEADER
from .server import ApiServer
from .store import ObjectStore


@functools.cache
def built_in_kinds() -> Mapping[Resource, str]:
    """The fake's built-in kinds, each with the name of its Go struct in the field table, if it has one."""
    return {kind.resource: kind.message for kind in KindCatalog(ObjectStore())}


class DryRun:
    def __init__(self, crds: Sequence[Obj] = ()) -> None:
        self._server = ApiServer(crds)

    def refusal(self, resource: Resource, obj: Obj) -> str | None:
        """Why the object could not be created, or None. As with kubectl, an unknown field is a reason."""
        typed = {**obj, "apiVersion": resource.api_version, "kind": resource.kind}
        query = {"dryRun": "All", "fieldValidation": "Strict"}
        reply = self._server.answer(Request("POST", resource.path("default"), query, orjson.dumps(typed)))
        # What the fake leaves out, a real server may take.
        return (
            None if reply.ok or UNSUPPORTED_HEADER in reply.headers else ApiError.from_response(reply).message
        )
