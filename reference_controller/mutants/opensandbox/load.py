"""Bugs that take many sandboxes to show."""

from functools import cached_property

from typing_extensions import override

from ...opensandbox.ledger import PodLedger
from ...opensandbox.objects import BatchSandbox, Pod
from ...opensandbox.slots import Slots
from ...runtime.objects import Key
from ..registry import mutant


@mutant("reads-one-page-of-sandboxes", caught_by=["load-steady-rate"])
class ReadsOnePageOfSandboxes(Slots):
    """A pool lists its sandboxes 32 at a time, and never asks for the second page."""

    @override
    def waiting(self, pool: Key) -> list[BatchSandbox]:
        page = sorted(each.name for each in self.ledger.borrowers(pool))[:32]
        return [each for each in super().waiting(pool) if each.name in page]


@mutant("remembers-8-grants", caught_by=["load-steady-rate"])
class Remembers8Grants(PodLedger):
    """The record of granted pods has room for 8, and the pod that drops out of it counts as idle."""

    @cached_property
    def _granted(self) -> dict[Key, None]:
        return {}

    @override
    def is_available(self, pod: Pod) -> bool:
        if self.is_used(pod):
            self._granted[pod.key] = None
        return super().is_available(pod) or pod.key in list(self._granted)[:-8]
