"""Bugs in the answer to 410."""

from .. import watches
from ..registry import mutant


@mutant(
    "ignores-410",
    caught_by=[
        "watch-expired",
        "recreated-pool-fills",
        "recreated-direct-sandbox",
        "unseen-pool-pod",
        "unseen-pool-pod-then-edit",
        "unseen-direct-pod",
    ],
)
class Ignores410(watches.ResumesExpired):
    pass
