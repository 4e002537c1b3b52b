"""Bugs that leave Events unrecorded."""

from typing_extensions import override

from ...runtime.events import EventRecorder
from ...runtime.objects import KubeObject
from ..registry import mutant


@mutant("announces-nothing", caught_by=["event-on-grant"])
class AnnouncesNothing(EventRecorder):
    """Only warnings are recorded."""

    @override
    def record(self, subject: KubeObject, reason: str, message: str, *, warning: bool = False) -> None:
        if warning:
            super().record(subject, reason, message, warning=True)


@mutant(
    "warns-only-the-log",
    caught_by=["warning-without-pool", "warning-on-refused-deletion", "warning-over-quota"],
)
class WarnsOnlyTheLog(EventRecorder):
    """No warning is recorded."""

    @override
    def record(self, subject: KubeObject, reason: str, message: str, *, warning: bool = False) -> None:
        if not warning:
            super().record(subject, reason, message)
