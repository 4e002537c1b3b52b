"""Bugs in the answer to 410."""

from typing_extensions import override

from ...runtime.errors import ApiError
from ...runtime.informer import Informer
from ...runtime.objects import KubeObject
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
class Ignores410(Informer[KubeObject]):
    """A 410 is taken for a broken connection, so the watch is resumed from the expired version for ever."""

    @override
    def lost_position(self, error: ApiError) -> bool:
        return False
