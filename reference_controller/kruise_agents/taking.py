"""Gets one more sandbox for a claim, warm or cold."""

import itertools
import logging
from dataclasses import dataclass

from ..runtime.documents import entries
from ..runtime.names import LABEL_LIMIT
from ..runtime.objects import Json
from ..runtime.patches import strategic_merge
from . import keys
from .blueprints import MemberBlueprints
from .cold_starts import ColdStarts
from .ledger import Ledger
from .objects import PhasedSandbox, SandboxSet, SetClaim, digest

log = logging.getLogger(__name__)


@dataclass
class Taker:
    ledger: Ledger
    blueprints: MemberBlueprints
    cold_starts: ColdStarts

    async def take(self, claim: SetClaim, pool: SandboxSet) -> bool:
        """Says whether there was a sandbox to be had."""
        if member := self.choose(pool):
            self.ledger.picked.add(member.key)
            try:
                await self.hand_over(claim, member)
            finally:
                self.ledger.picked.discard(member.key)
            log.info("%s: took %s", claim, member)
        elif self.may_start_cold(claim, pool):
            log.info("%s: created %s", claim, await self.ledger.sandboxes.create(self.cold(claim, pool)))
        else:
            return False
        return True

    def candidates(self, pool: SandboxSet) -> list[PhasedSandbox]:
        return self.ledger.stock(pool)

    def is_fit(self, member: PhasedSandbox) -> bool:
        """Whether the pod is still ready, which the member's status may not have caught up with."""
        pod = self.ledger.pod_of(member)
        return member.key not in self.ledger.picked and pod is not None and pod.ready

    def choose(self, pool: SandboxSet) -> PhasedSandbox | None:
        """A member of the newest revision, or else any."""
        revision, fallback = self.blueprints.revision(pool), None
        for member in filter(self.is_fit, self.candidates(pool)):
            if self.blueprints.is_current(member, revision):
                return member
            fallback = fallback or member
        return fallback

    async def hand_over(self, claim: SetClaim, member: PhasedSandbox) -> None:
        await self.ledger.sandboxes.patch(member, self.blueprints.claiming(claim, self.other_owners(member)))

    def other_owners(self, member: PhasedSandbox) -> list[Json]:
        return [each for each in entries(member.metadata, "ownerReferences") if not each.get("controller")]

    def may_start_cold(self, claim: SetClaim, pool: SandboxSet) -> bool:
        return claim.may_start_cold and bool(self.ledger.template_of(pool))

    def cold(self, claim: SetClaim, pool: SandboxSet) -> Json:
        manifest = strategic_merge(self.blueprints.member(pool), self.blueprints.claiming(claim, []))
        manifest["metadata"]["annotations"][keys.STARTING] = self.cold_starts.terms(claim)
        manifest["metadata"]["name"] = self.cold_name(claim, pool)
        del manifest["metadata"]["ownerReferences"]
        return manifest

    def cold_name(self, claim: SetClaim, pool: SandboxSet) -> str:
        """The claim's first free name. Two replicas at work on it pick the same, so one is refused."""
        stem = f"{pool.name}-"[: LABEL_LIMIT - 10]
        names = (stem + digest([claim.uid, number]) for number in itertools.count())
        return next(name for name in names if not self.ledger.sandboxes.get(claim.beside(name)))
