"""Bugs that show only when another build has gone before. A restart of the same build hides them."""

import json
from functools import cached_property

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.binding import Binder
from ...agent_sandbox.blueprints import Blueprints
from ...agent_sandbox.claims import ClaimReconciler
from ...agent_sandbox.objects import Claim, Sandbox, SandboxPod, Template, WarmPool
from ...agent_sandbox.pods import Pods
from ...agent_sandbox.selection import Selection
from ...agent_sandbox.volumes import Volumes
from ...runtime.objects import Json, Key
from ..registry import mutant

FORMAT = "sandbox-conformance/format"


class TrustsTheHash(Blueprints):
    @override
    def is_stale(self, member: Sandbox, template: Template) -> bool:
        return member.labels.get(keys.REVISION) != template.revision


class Rehashes(Template):
    @cached_property
    @override
    def revision(self) -> str:
        return keys.name_hash(json.dumps(self.spec, sort_keys=True))


@mutant("rehash-makes-members-stale", caught_by=["as-upgrade-recreate"], also=[TrustsTheHash])
class RehashMakesMembersStale(Rehashes):
    """The same template hashes to another revision than before, so every member counts as stale."""


class OffersOnlyCurrentMembers(Selection):
    @override
    def is_fit(self, member: Sandbox, pool: WarmPool, template: Template) -> bool:
        return super().is_fit(member, pool, template) and not self.blueprints.is_stale(member, template)


@mutant(
    "adopts-only-rehashed-members",
    caught_by=["as-upgrade-grants-old-spares", "as-downgrade-at-rest"],
    also=[TrustsTheHash, OffersOnlyCurrentMembers],
)
class AdoptsOnlyRehashedMembers(Rehashes):
    """Members with the other build's hash are never offered, so claims start cold beside a full pool."""


@mutant(
    "replaces-unstamped-pods",
    caught_by=[
        "as-upgrade-at-rest",
        "as-upgrade-during-grant",
        "as-upgrade-during-fill",
        "as-downgrade-at-rest",
        "as-downgrade-during-grant",
    ],
)
class ReplacesUnstampedPods(Pods):
    """A pod without a label that is new in this build counts as outdated, and is replaced."""

    @override
    def system_labels(self, sandbox: Sandbox) -> Json:
        return super().system_labels(sandbox) | {FORMAT: "2"}

    @override
    async def update(self, sandbox: Sandbox, pod: SandboxPod) -> None:
        await (super().update(sandbox, pod) if FORMAT in pod.labels else self.stop(sandbox))


class StampsReservations(Binder):
    @override
    async def reserve(self, claim: Claim, name: str | None) -> Claim:
        stamped = await self.ledger.claims.patch(claim, {"metadata": {"annotations": {FORMAT: "2"}}})
        return await super().reserve(stamped, name)


@mutant("waits-on-unstamped-reservation", caught_by=["as-upgrade-during-reservation"])
class WaitsOnUnstampedReservation(StampsReservations):
    """A reservation without this build's mark is left for the build that made it."""

    @override
    async def bind(self, claim: Claim) -> float | None:
        return None if claim.reservation and FORMAT not in claim.annotations else await super().bind(claim)


@mutant(
    "relabels-only-stamped-claims",
    caught_by=["as-upgrade-labels"],
    also=[StampsReservations],
)
class RelabelsOnlyStampedClaims(ClaimReconciler):
    """An edit reaches the pod only if this build has bound the claim."""

    @override
    async def relabel(self, claim: Claim, sandbox: Sandbox) -> None:
        if FORMAT in claim.annotations:
            await super().relabel(claim, sandbox)


@mutant(
    "finalizes-only-stamped-claims",
    caught_by=["as-upgrade-then-delete", "as-downgrade-then-delete"],
    also=[StampsReservations],
)
class FinalizesOnlyStampedClaims(ClaimReconciler):
    """Every claim gets a new finalizer, which is removed only if this build has bound the claim."""

    @override
    async def reconcile(self, key: Key) -> float | None:
        claim = self.ledger.claims.get(key)
        if claim and not claim.terminating and FORMAT not in claim.finalizers:
            await self.ledger.claims.patch(claim, {"metadata": {"finalizers": [*claim.finalizers, FORMAT]}})
        elif claim and claim.terminating and FORMAT in claim.annotations:
            rest = [each for each in claim.finalizers if each != FORMAT]
            await self.ledger.claims.patch(claim, {"metadata": {"finalizers": rest}})
        return await super().reconcile(key)


@mutant("renames-volumes", caught_by=["as-upgrade-suspended"])
class RenamesVolumes(Volumes):
    """Volume claims have names of a new form, so a sandbox gets a new and empty one."""

    @override
    def claim_name(self, sandbox: Sandbox, template: Json) -> str:
        return f"data-{super().claim_name(sandbox, template)}"
