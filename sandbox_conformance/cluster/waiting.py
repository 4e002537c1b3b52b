"""How long the cluster itself may take. These limits end in an `error`, never in a verdict."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from ..errors import SuiteError

PATIENCE_SECONDS = 60.0


async def poll(
    done: Callable[[], Awaitable[bool]],
    problem: str,
    *,
    seconds: float = PATIENCE_SECONDS,
    longest_pause: float = 0.1,
) -> None:
    deadline = time.monotonic() + seconds
    pause = longest_pause / 20
    while not await done():
        if time.monotonic() > deadline:
            raise SuiteError(f"after {seconds:g} s, {problem}")
        await asyncio.sleep(pause)
        pause = min(2 * pause, longest_pause)
