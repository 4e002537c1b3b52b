"""Faults, and the writes that they hit.

Writes are chosen by their effect, never by their verb, so that a controller that uses PUT meets the same
test as one that uses PATCH or server-side apply.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal

from ..kube.resources import Resource
from ..kube.transport import ApiError, Obj, Response
from .calls import Call
from .calls import Does as Does

Forward = Callable[[], Awaitable[Response]]
Action = Callable[["Fault", Forward], Awaitable[Response]]

REFUSALS = {409: "Conflict", 429: "TooManyRequests", 500: "InternalError"}


@dataclass(frozen=True)
class Writes:
    """Selects the writes that a fault hits. A field that is None matches any write."""

    resource: Resource | None = None
    does: Does | Literal["edit"] | None = None
    """What the write does. "edit" matches both a change and an update of the status."""
    where: Callable[[Obj, Obj], bool] | None = None
    """A further test, which is given the object before and after the write."""
    keys: frozenset[tuple[str, str]] | None = None
    """The namespaces and names of the existing objects to match. A create never matches."""

    def may_include(self, call: Call) -> bool:
        return self._covers(call, call.does)

    def needs_preview(self, call: Call) -> bool:
        """Whether only a dry run can tell if the call is one of these writes."""
        if call.may_create and call.is_write:
            return self._covers(call, "create") or self._covers(call, "change")
        return self.where is not None and self.may_include(call)

    def _covers(self, call: Call, does: Does | None) -> bool:
        if call.target is None or does is None or call.is_chatter:
            return False
        of_kind = self.resource is None or call.target.is_a(self.resource)
        # A POST's path names no object, and other creates must fare alike.
        named = self.keys is None or (
            does != "create" and (call.target.namespace, call.target.name) in self.keys
        )
        effects = ("change", "status") if self.does == "edit" else (self.does or does,)
        return of_kind and named and does in effects


@dataclass(eq=False)
class Fault:
    """An injected fault: how often it fires, and what it has hit.

    Change it only on the gateway's event loop.
    """

    description: str
    skip: int = 0
    """How many matching writes pass before the first one is hit."""
    times: int | None = None
    lasts: float | None = None
    """Seconds from the first hit, after which the next hit is the last."""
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
