"""Bugs in the answer to a watch that ends or expires."""

from .. import watches
from ..registry import mutant


@mutant("resumes-an-expired-watch", caught_by=["as-watch-expired", "as-watch-expired-in-pool"])
class ResumesAnExpiredWatch(watches.ResumesExpired):
    pass


@mutant("watches-only-once", caught_by=["as-watch-cut"])
class WatchesOnlyOnce(watches.WatchesOnce):
    pass
