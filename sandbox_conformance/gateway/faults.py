"""Faults, and the writes that they hit.

Writes are chosen by their effect, never by their verb, so that a controller that uses PUT meets the same
test as one that uses PATCH. The effect is learnt by sending the write as a dry run first.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal

from ..kube.resources import Resource, Target
from ..kube.transport import ApiError, Obj, Response
from .calls import Call

Does = Literal["create", "change", "status", "delete"]
Forward = Callable[[], Awaitable[Response]]
Action = Callable[["Fault", Forward], Awaitable[Response]]

REFUSALS = {409: "Conflict", 429: "TooManyRequests", 500: "InternalError"}


def does(verb: str, target: Target) -> Does | None:
    """What a write does to its object. None for exec and the like, which store nothing."""
    if verb.startswith("delete") or target.subresource == "eviction":
        return "delete"
    if target.subresource == "status":
        return "status"
    if target.subresource not in ("", "scale"):
        return None
    return "create" if verb == "create" else "change"


@dataclass(frozen=True)
class Writes:
    """A class of writes. None stands for any."""

    resource: Resource | None = None
    does: Does | Literal["edit"] | None = None
    """An edit is a change, or an update of the status."""
    where: Callable[[Obj, Obj], bool] | None = None
    """Given the object before and after a change."""
    keys: frozenset[tuple[str, str]] | None = None
    """Namespaces and names."""

    def may_include(self, call: Call) -> bool:
        if call.target is None or not call.is_write or call.is_chatter:
            return False
        effect = does(call.verb, call.target)
        of_kind = self.resource is None or call.target.is_a(self.resource)
        named = self.keys is None or (call.target.namespace, call.target.name) in self.keys
        effects = ("change", "status") if self.does == "edit" else (self.does or effect,)
        return of_kind and named and effect is not None and effect in effects


@dataclass(eq=False)
class Fault:
    """Touch a fault only on the gateway's event loop, except to read it."""

    description: str
    skip: int = 0
    """Matching writes that pass before the first one is hit."""
    times: int | None = None
    lasts: float | None = None
    """The first hit that comes this many seconds after the very first is the last."""
    fired: list[float] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    lifted: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def armed(self) -> bool:
        return not self.lifted.is_set() and (self.times is None or len(self.fired) < self.times)

    def fire(self, call: Call | None = None) -> None:
        self.fired.append(time.monotonic())
        if call:
            call.fault = self.description
            self.calls.append(call)
        if self.lasts is not None and self.fired[-1] - self.fired[0] >= self.lasts:
            self.lifted.set()


def refuse(code: int) -> Action:
    # No Retry-After: client-go would retry by itself, and the reconciler would never see the refusal.
    async def act(fault: Fault, forward: Forward) -> Response:
        return ApiError(code, REFUSALS[code], "injected by sandbox-conformance").response()

    return act


async def lose_reply(fault: Fault, forward: Forward) -> Response:
    await forward()
    raise ConnectionResetError


async def hold_back(fault: Fault, forward: Forward) -> Response:
    await fault.lifted.wait()
    return await forward()


def after(prepare: Callable[[], None]) -> Action:
    async def act(fault: Fault, forward: Forward) -> Response:
        prepare()
        return await forward()

    return act


def crash(kill: Callable[[], None], *, after: bool) -> Action:
    async def act(fault: Fault, forward: Forward) -> Response:
        try:
            if after:
                await forward()
        finally:
            kill()
        raise ConnectionResetError

    return act
