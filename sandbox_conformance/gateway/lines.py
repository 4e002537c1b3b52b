"""Each replica's own connection to the gateway, which marks its requests with the sender and can be cut."""

import asyncio
import contextlib
import dataclasses
import time
from collections.abc import AsyncGenerator, Callable

from ..kube.transport import Request, Response
from .election import Election
from .faults import Action, Fault, Forward
from .gateway import Gateway


class Line:
    """One replica's Transport to the gateway. Cut it and mend it only on the gateway's event loop."""

    def __init__(self, gateway: Gateway, sender: str, election: Election | None) -> None:
        self.sender = sender
        self._gateway = gateway
        self._election = election
        self._whole = asyncio.Event()
        self._whole.set()

    def cut(self) -> None:
        """Stalls all traffic until `mend`, like a network that loses every packet: nothing is refused."""
        self._whole.clear()

    def mend(self) -> None:
        self._whole.set()

    async def passable(self) -> None:
        await self._whole.wait()

    async def send(self, request: Request) -> Response:
        await self.passable()
        at = time.monotonic()
        response = await self._gateway.send(request, self.sender)
        if self._election:
            self._election.note(self.sender, at, request, response)
        if response.stream:
            return dataclasses.replace(response, stream=self._relay(response.stream))
        await self.passable()
        return response

    async def _relay(self, source: AsyncGenerator[bytes, None]) -> AsyncGenerator[bytes, None]:
        async with contextlib.aclosing(source):
            async for lines in source:
                await self.passable()
                yield lines


def strand(cut: Callable[[str], Line]) -> Action:
    """A fault action that cuts the sender's line with the write under way, and delivers it once mended."""

    async def act(fault: Fault, forward: Forward) -> Response:
        await cut(fault.calls[-1].sender).passable()
        return await forward()

    return act
