"""Follows the objects of a collection without end."""

import contextlib
from collections.abc import AsyncGenerator

from ..kube import objects
from ..kube.client import Client
from ..kube.resources import Resource
from ..kube.transport import ApiError, Obj


async def follow(
    client: Client, resource: Resource, namespace: str, listing: Obj
) -> AsyncGenerator[tuple[Obj, bool], None]:
    """Yields (object, whether it is gone) for the listing and each later change.

    Versions may be skipped, but never a deletion.
    """
    present: dict[str, Obj] = {}
    while True:
        before, present = present, {objects.uid(obj): obj for obj in listing["items"]}
        for uid in before.keys() - present.keys():
            yield before[uid], True
        for obj in listing["items"]:
            yield obj, False
        try:
            events = client.watch(resource, namespace, listing["metadata"]["resourceVersion"])
            async with contextlib.aclosing(events):
                async for type_, obj in events:
                    present[objects.uid(obj)] = obj
                    if type_ == "DELETED":
                        del present[objects.uid(obj)]
                    yield obj, type_ == "DELETED"
        except ApiError as error:
            if error.code != 410:
                raise
        listing = await client.list(resource, namespace)
