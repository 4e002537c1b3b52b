"""When a failed pass may be tried again."""

import asyncio


def backoff(failures: int, *, first: float, longest: float) -> float:
    return min(first * 2.0 ** min(max(failures - 1, 0), 32), longest)


class RetryLimiter:
    """Paces retries: a growing delay for each item, then a token from a bucket that all items share.

    A retry that fails keeps its token for a second, and one that succeeds hands it on at once. So an
    outage sees TOKENS retries a second, however many items wait, and the backlog clears when it ends.
    """

    FIRST_DELAY = 0.1
    LONGEST_DELAY = 2.0
    TOKENS = 20
    REFILL_SECONDS = 1.0

    def __init__(self) -> None:
        self._tokens = asyncio.Semaphore(self.TOKENS)

    def delay(self, failures: int) -> float:
        return backoff(failures, first=self.FIRST_DELAY, longest=self.LONGEST_DELAY)

    async def begin_retry(self, failures: int) -> None:
        await asyncio.sleep(self.delay(failures))
        await self._tokens.acquire()

    def end_retry(self, succeeded: bool) -> None:
        asyncio.get_running_loop().call_later(0 if succeeded else self.REFILL_SECONDS, self._tokens.release)
