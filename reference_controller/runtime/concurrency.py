"""Runs the independent jobs of one pass concurrently."""

import asyncio
from collections.abc import Awaitable, Iterable

from .errors import Stale


async def run_all(jobs: Iterable[Awaitable[object]], *, at_once: int = 16) -> None:
    """Runs every job, starting them in order. A failure stops no other job, and is raised at the end."""
    waiting = list(jobs)
    remaining = iter(waiting)
    errors: list[Exception] = []

    async def work() -> None:
        for job in remaining:
            try:
                await job
            except Exception as error:
                errors.append(error)

    workers = min(at_once, len(waiting))
    await (asyncio.gather(*(work() for _ in range(workers))) if workers > 1 else work())
    if errors:
        # Stale is retried without delay, so it must not hide a real failure.
        raise min(errors, key=lambda error: isinstance(error, Stale))
