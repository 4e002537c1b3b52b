"""Offers a load's claims on schedule, however far behind the controller is, and notes how the suite fared."""

import asyncio
import contextlib
import gc
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..kube.transport import Obj
from .rig import Rig

_PULSE_SECONDS = 0.05


class Offered(NamedTuple):
    obj: Obj
    due: float
    sent: float
    answered: float


class Pulse(NamedTuple):
    """One look at the suite's event loop, which also runs the gateway and the fake API server."""

    at: float
    late: float
    worked: float
    """The processor time of the loop's thread so far."""


@dataclass
class Offer:
    starved_before: float
    claims: list[Offered] = field(default_factory=list)
    pulses: list[Pulse] = field(default_factory=list)
    starved: float = 0
    """How long the controller and the suite have waited for a core since the first claim."""

    def make(self, rig: Rig, creates: Sequence[Callable[[], Awaitable[Obj]]], rate: float) -> list[Obj]:
        """Returns once every claim exists. The pulse is taken until the scenario ends."""
        sending = rig.enter(self._running(creates, rate))
        while not sending.done():
            # Not `rig.pause`, which would compete with the loop for the interpreter at every change.
            rig.loop.run(asyncio.wait([sending], timeout=rig.setup.limits.quiet))
            rig.pause(0)
        sending.result()
        return [each.obj for each in self.claims]

    @contextlib.asynccontextmanager
    async def _running(
        self, creates: Sequence[Callable[[], Awaitable[Obj]]], rate: float
    ) -> AsyncIterator[asyncio.Task[None]]:
        tasks = [asyncio.create_task(self._take_pulse()), asyncio.create_task(self._send_all(creates, rate))]
        try:
            yield tasks[-1]
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _send_all(self, creates: Sequence[Callable[[], Awaitable[Obj]]], rate: float) -> None:
        began, sends = time.monotonic(), []
        try:
            for number, create in enumerate(creates):
                due = began + number / rate
                if (early := due - time.monotonic()) > 0:
                    await asyncio.sleep(early)
                sends.append(asyncio.create_task(self._send(create, due)))
            await asyncio.gather(*sends)
        finally:
            for each in sends:
                each.cancel()

    async def _send(self, create: Callable[[], Awaitable[Obj]], due: float) -> None:
        sent = time.monotonic()
        obj = await create()
        self.claims.append(Offered(obj, due, sent, time.monotonic()))

    async def _take_pulse(self) -> None:
        due = time.monotonic()
        while True:
            now = time.monotonic()
            self.pulses.append(Pulse(now, now - due, time.thread_time()))
            due = now + _PULSE_SECONDS
            await asyncio.sleep(_PULSE_SECONDS)


@contextlib.contextmanager
def without_full_collections() -> Iterator[None]:
    """A full garbage collection walks the whole history, which would stop the loop for seconds."""
    thresholds = gc.get_threshold()
    gc.set_threshold(*thresholds[:2], 2**30)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
