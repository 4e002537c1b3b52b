"""The suite's own Kubernetes client: plain JSON over any Transport."""

import contextlib
from collections.abc import AsyncGenerator, Mapping
from typing import Any

import orjson

from .resources import Resource, Target
from .transport import JSON, MERGE_PATCH, ApiError, Obj, Request, Transport


class Client:
    """Reads, writes and watches objects. Every method raises ApiError when the server refuses."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self.pruned: list[tuple[Target | None, str]] = []
        """Each field that the server dropped from a write."""

    async def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        query: Mapping[str, str] | None = None,
        content_type: str = JSON,
    ) -> Obj:
        data = b"" if body is None else orjson.dumps(body)
        response = await self._transport.send(Request(method, path, query or {}, data, content_type))
        if not response.ok:
            raise ApiError.from_response(response)
        self.pruned += [(Target.parse(path), field) for field in response.unknown_fields]
        reply: Obj = response.json()
        return reply

    async def get(self, resource: Resource, namespace: str, name: str) -> Obj:
        return await self.request("GET", resource.path(namespace, name))

    async def list(self, resource: Resource, namespace: str = "", **query: str) -> Obj:
        return await self.request("GET", resource.path(namespace), query=query)

    async def create(self, resource: Resource, namespace: str, obj: Obj) -> Obj:
        typed = {"apiVersion": resource.api_version, "kind": resource.kind, **obj}
        return await self.request("POST", resource.path(namespace), typed)

    async def patch(
        self,
        resource: Resource,
        namespace: str,
        name: str,
        patch: Any,
        *,
        subresource: str = "",
        content_type: str = MERGE_PATCH,
    ) -> Obj:
        path = resource.path(namespace, name, subresource)
        return await self.request("PATCH", path, patch, content_type=content_type)

    async def delete(self, resource: Resource, namespace: str, name: str, **options: Any) -> Obj:
        """Deletes an object. `options` are DeleteOptions fields, such as gracePeriodSeconds."""
        return await self.request("DELETE", resource.path(namespace, name), options or None)

    async def watch(
        self, resource: Resource, namespace: str, resource_version: str, **query: str
    ) -> AsyncGenerator[tuple[str, Obj], None]:
        """Yields each event's type and object after `resource_version`, and reconnects without end.

        A gap raises ApiError 410.
        """
        while True:
            parameters = {**query, "watch": "true", "resourceVersion": resource_version}
            response = await self._transport.send(Request("GET", resource.path(namespace), parameters))
            if response.stream is None:
                raise ApiError.from_response(response)
            async with contextlib.aclosing(response.stream) as lines:
                async for line in lines:
                    event = orjson.loads(line)
                    obj = event["object"]
                    if event["type"] == "ERROR":
                        raise ApiError(obj.get("code", 500), obj.get("reason", ""), obj.get("message", ""))
                    resource_version = obj["metadata"]["resourceVersion"]
                    if event["type"] != "BOOKMARK":
                        yield event["type"], obj
