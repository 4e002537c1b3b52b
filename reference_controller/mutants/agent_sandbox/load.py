"""Bugs that take many claims to show."""

from typing_extensions import override

from ...agent_sandbox.binding import Binder
from ...agent_sandbox.objects import Claim, Sandbox, Template, WarmPool
from ..registry import mutant


@mutant("adoption-keeps-its-slot", caught_by=["as-load-steady-rate"])
class AdoptionKeepsItsSlot(Binder):
    """At most 32 adoptions may be under way, and one that has ended never frees its slot."""

    _slots = 32

    @override
    async def adopt(self, claim: Claim, pool: WarmPool, template: Template, member: Sandbox) -> None:
        if self._slots > 0:
            self._slots -= 1
            await super().adopt(claim, pool, template, member)
