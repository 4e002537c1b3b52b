"""Learns what a write would do, by sending it as a dry run."""

import dataclasses
from collections.abc import Awaitable, Callable

from ..kube import objects
from ..kube.resources import Target
from ..kube.transport import Obj, Request, Response
from . import bodies
from .calls import Call

Ask = Callable[[Request], Awaitable[Response]]
Effect = tuple[Obj, Obj]
"""The object before and after a write. Before its creation it is empty."""

_ATTEMPTS = 5


async def preview(ask: Ask, call: Call, request: Request) -> Effect | None:
    """Dry-runs a write, and returns its effect, or None if it would be refused or the effect is unknown.

    Either way, `call.creates` is then set.
    """
    assert call.target
    for _ in range(_ATTEMPTS):
        reply = await ask(bodies.as_dry_run(request))
        await note_creation(ask, call, reply)
        if not reply.ok or call.target.subresource == "eviction":
            return None
        after = reply.json()
        if (before := {} if call.creates else await _basis(ask, call.target, after)) is not None:
            return before, after
    return None


async def note_creation(ask: Ask, call: Call, reply: Response) -> None:
    """Sets `call.creates` for a write that may either create or change its object.

    A refused write counts as what it would have been, as a refused POST is still a create.
    """
    if not call.may_create or call.target is None:
        return
    if reply.ok or reply.status in (404, 409):  # these two say that it was meant for an existing object
        call.creates = reply.status == 201
    else:
        call.creates = (await ask(Request("GET", call.target.path))).status == 404


async def _basis(ask: Ask, target: Target, result: Obj) -> Obj | None:
    """Fetches the version of the object that a dry run began with, whose number `result` still carries.

    With any other, a change that somebody else made meanwhile would pass for the write's own.
    """
    version = objects.dig(result, "metadata", "resourceVersion")
    current = await ask(Request("GET", target.path))
    if current.ok and version in (None, objects.dig(obj := current.json(), "metadata", "resourceVersion")):
        return dict(obj)
    if not version or target.subresource == "scale":  # a Scale cannot be listed
        return None
    then = {"resourceVersion": version, "resourceVersionMatch": "Exact"}
    path = dataclasses.replace(target, name="", subresource="").path
    listing = await ask(Request("GET", path, {**then, "fieldSelector": f"metadata.name={target.name}"}))
    items = listing.json().get("items") if listing.ok else None
    return {"apiVersion": result.get("apiVersion"), "kind": result.get("kind"), **items[0]} if items else None
