"""Runs the independent jobs of one pass concurrently."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable

from .errors import ApiError, Stale
from .objects import KubeObject

LARGEST_BATCH = 128

log = logging.getLogger(__name__)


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


async def fill_in_batches(pool: KubeObject, create_up_to: Callable[[int], Awaitable[bool]]) -> None:
    """Doubles the batch while there is work, so a server that refuses sees one create at a time."""
    batch = 1
    try:
        while await create_up_to(batch):
            batch = min(2 * batch, LARGEST_BATCH)
    except ApiError as error:
        if not error.invalid:
            raise
        log.info("%s: invalid template: %s", pool, error)
