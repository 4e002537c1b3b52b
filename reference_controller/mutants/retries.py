"""Bugs in the work queue, which the APIs share. Each API declares them as mutants of its own."""

from typing_extensions import override

from ..runtime.errors import ApiError
from ..runtime.queue import WorkQueue
from ..runtime.ratelimit import RetryLimiter


class NoCap(RetryLimiter):
    """The retry delay doubles up to 1000 seconds, so recovery takes as long as the outage did."""

    LONGEST_DELAY = 1000.0


class NoSharedLimit(RetryLimiter):
    """Each sandbox retries at its own pace, with no limit on all of them together."""

    TOKENS = 1_000_000


class DropsConflicts(WorkQueue):
    """A write that meets a 409 is not tried again."""

    @override
    def should_retry(self, error: Exception) -> bool:
        return not (isinstance(error, ApiError) and error.status == 409)


class DropsThrottled(WorkQueue):
    """A write that meets a 429 is not tried again."""

    @override
    def should_retry(self, error: Exception) -> bool:
        return not (isinstance(error, ApiError) and error.status == 429)


class DropsServerErrors(WorkQueue):
    """A write that meets a 500 is not tried again."""

    @override
    def should_retry(self, error: Exception) -> bool:
        return not (isinstance(error, ApiError) and error.status == 500)


class DropsForbidden(WorkQueue):
    """A write that meets a 403 is not tried again, though a quota may come free."""

    @override
    def should_retry(self, error: Exception) -> bool:
        return not (isinstance(error, ApiError) and error.status == 403)


class DropsDenied(WorkQueue):
    """A write that meets a 400 is not tried again, though a webhook may change its mind."""

    @override
    def should_retry(self, error: Exception) -> bool:
        return not (isinstance(error, ApiError) and error.status == 400)
