"""Keeps the controller inside the scenario's namespaces, so that scenarios can share a control plane."""

import dataclasses
from collections.abc import Sequence

import orjson

from ..kube import objects
from ..kube.resources import Target
from ..kube.transport import ApiError, Obj, Request, Response, Transport
from .calls import REVIEW_GROUPS


class Confinement:
    def __init__(self, cluster: Transport, namespaces: Sequence[str]) -> None:
        self._cluster = cluster
        self._namespaces = namespaces
        self._namespaced: dict[tuple[str, str], set[str]] = {}

    def check(self, verb: str, target: Target | None, method: str) -> None:
        """Raises 403 for a request that reaches outside. Cluster-scoped objects may be read."""
        if target and ".." in target.path.split("/"):
            allowed = False
        elif target and target.namespace:
            allowed = target.namespace in self._namespaces
        elif target and target.subresource not in ("", "status"):
            allowed = False
        else:
            allowed = method == "GET" or bool(target and target.group in REVIEW_GROUPS)
        if not allowed:
            message = (
                f"sandbox-conformance confines the controller to namespace {self._namespaces[0]}, and this "
                f"{verb} reaches outside it; {{namespace}} in the command or its environment gives the name"
            )
            raise ApiError(403, "Forbidden", message)

    async def narrow(self, request: Request, target: Target) -> tuple[Request, bool]:
        """Narrows a list or watch to the scenario's namespaces.

        Returns the request to send, and whether its reply still needs filtering.
        """
        if target.namespace or not await self._is_namespaced(target):
            return request, False
        if len(self._namespaces) > 1:
            return request, True
        path = dataclasses.replace(target, namespace=self._namespaces[0]).path
        return dataclasses.replace(request, path=path), False

    def filter_list(self, response: Response) -> Response:
        if not response.ok:
            return response
        listing = response.json()
        if "rows" in listing:
            listing["rows"] = [row for row in listing["rows"] or [] if self._inside(row.get("object"))]
        else:
            listing["items"] = [item for item in listing["items"] or [] if self._inside(item)]
        return dataclasses.replace(response, body=orjson.dumps(listing))

    def shows(self, line: bytes) -> bool:
        event = orjson.loads(line)
        return event["type"] in ("BOOKMARK", "ERROR") or self._inside(event["object"])

    def _inside(self, obj: Obj | None) -> bool:
        return objects.dig(obj, "metadata", "namespace") in self._namespaces

    async def _is_namespaced(self, target: Target) -> bool:
        key = (target.group, target.version)
        if key not in self._namespaced:
            discovery = await self._cluster.send(Request("GET", Target(*key, plural="").path))
            if discovery.status == 404:
                return False
            if not discovery.ok:
                raise ApiError.from_response(discovery)
            self._namespaced[key] = {r["name"] for r in discovery.json()["resources"] if r["namespaced"]}
        return target.plural in self._namespaced[key]
