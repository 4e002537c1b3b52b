"""Gets a sandbox for a claim that has none.

Adoption takes two writes, each guarded by a resourceVersion. The first reserves a member on the claim,
which proves that the claim is current and tells a restarted controller what was under way. The second
changes the member's owner, and decides between claims that race.
"""

import logging
import time
from dataclasses import dataclass

from ..runtime.cache import T
from ..runtime.documents import seconds
from ..runtime.errors import ApiError, Stale
from ..runtime.events import EventRecorder
from ..runtime.objects import Json, Key
from ..runtime.store import Store
from . import keys
from .blueprints import Blueprints
from .conditions import Blocked
from .ledger import OwnerLedger
from .objects import Claim, Sandbox, Template, WarmPool, controller_of
from .selection import Selection

WAIT_FOR_ADDRESS_SECONDS = 2.0

log = logging.getLogger(__name__)


@dataclass
class Binder:
    ledger: OwnerLedger
    blueprints: Blueprints
    selection: Selection
    events: EventRecorder

    async def bind(self, claim: Claim) -> float | None:
        """Adopts a warm member for the claim, or creates a sandbox.

        Returns the seconds to wait instead, if a member is about to start.
        """
        pool = await self.require(self.ledger.pools, claim.pool_key, "WarmPoolNotFound")
        template = await self.require(self.ledger.templates, pool.template_key, "TemplateNotFound")
        # Built first, so that a claim which the template forbids touches no member.
        manifest = self.blueprints.cold(claim, template)
        self.check_name_is_free(claim)
        if self.may_start_warm(claim):
            if member := self.selection.choose(pool, template, claim.reservation):
                await self.adopt(claim, pool, template, member)
                return None
            if (remaining := self.patience(claim)) > 0 and self.selection.on_offer(pool, template):
                self.ledger.waiting.setdefault(pool.key, set()).add(claim.key)
                return remaining
        await self.start_cold(claim, manifest)
        return None

    async def require(self, store: Store[T], key: Key, reason: str) -> T:
        """The claim's pool or template.

        Raises Blocked with `reason` if it is missing or terminating. Clients give up on these reasons, so it
        is read live first: a late watch must not cause one.
        """
        found = store.get(key) or (await store.read_live(key) if key.is_addressable else None)
        if found is None or found.terminating:
            raise Blocked(reason, f"{store.kind.resource.kind} {key.name} does not exist")
        return found

    def check_name_is_free(self, claim: Claim) -> None:
        if namesake := self.ledger.sandboxes.get(claim.key):
            raise Blocked("ReconcilerError", f"{namesake} exists and does not belong to the claim")

    def may_start_warm(self, claim: Claim) -> bool:
        """Whether the claim can use a pool member. A running pod cannot take variables or volumes."""
        return not claim.env and not claim.volume_templates

    def patience(self, claim: Claim) -> float:
        return (seconds(claim.created) or 0) + WAIT_FOR_ADDRESS_SECONDS - time.time()

    async def adopt(self, claim: Claim, pool: WarmPool, template: Template, member: Sandbox) -> None:
        self.ledger.picked.add(member.key)
        try:
            await self.check_pod(member)
            claim = await self.reserve(claim, member.name)
            async with self.ledger.sandboxes.editing(member.key) as newest:
                if newest is None or not self.is_still_free(newest, member, pool, template):
                    raise Stale
                await self.hand_over(claim, template, newest)
        finally:
            self.ledger.picked.discard(member.key)
        log.info("%s: adopted %s", claim, member)
        self.events.record(claim, "SandboxAdopted", f"Adopted warm sandbox {member.name}")

    async def check_pod(self, member: Sandbox) -> None:
        """Raises Stale unless the member's cached pod is current."""
        # The watch of pods may be late, and no precondition on the member covers its pod.
        if pod := self.ledger.pod_of(member):
            await self.ledger.pods.confirm(pod)

    def is_still_free(self, newest: Sandbox, member: Sandbox, pool: WarmPool, template: Template) -> bool:
        return controller_of(newest) == controller_of(member) and self.selection.is_fit(
            newest, pool, template
        )

    async def hand_over(self, claim: Claim, template: Template, member: Sandbox) -> None:
        await self.ledger.sandboxes.patch(member, self.blueprints.adoption(claim, template, member))

    async def reserve(self, claim: Claim, name: str | None) -> Claim:
        """Records on the claim which member it is adopting, or with None drops that record.

        Raises unless the claim is current.
        """
        if claim.annotations.get(keys.RESERVATION) == name and keys.RESERVATION not in claim.labels:
            await self.ledger.claims.confirm(claim)
            return claim
        metadata = {"annotations": {keys.RESERVATION: name}, "labels": {keys.RESERVATION: None}}
        return await self.ledger.claims.patch(claim, {"metadata": metadata})

    async def start_cold(self, claim: Claim, manifest: Json) -> None:
        await self.reserve(claim, None)
        try:
            sandbox = await self.ledger.sandboxes.create(manifest)
        except ApiError as error:
            if error.invalid:
                raise Blocked("ReconcilerError", str(error)) from error
            raise
        log.info("%s: created %s", claim, sandbox)
        self.events.record(claim, "SandboxProvisioned", f"Created sandbox {sandbox.name}")
