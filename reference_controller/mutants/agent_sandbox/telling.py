"""Bugs in what is told to people, and in objects that earlier releases left."""

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.binding import Binder
from ...agent_sandbox.blueprints import Blueprints
from ...agent_sandbox.claims import ClaimReconciler
from ...agent_sandbox.conditions import Blocked
from ...agent_sandbox.objects import (
    Claim,
    Sandbox,
    Template,
    WarmPool,
)
from ...agent_sandbox.pods import Pods
from ...agent_sandbox.progress import Progress
from ...agent_sandbox.sandboxes import SandboxReconciler
from ...agent_sandbox.templates import TemplateReconciler
from ...runtime.events import EventRecorder
from ...runtime.objects import Json, KubeObject
from ..registry import mutant


@mutant("sends-only-warnings", caught_by=["as-events-claim"])
class SendsOnlyWarnings(EventRecorder):
    """Normal Events are dropped."""

    @override
    def record(self, subject: KubeObject, reason: str, message: str, *, warning: bool = False) -> None:
        if warning:
            super().record(subject, reason, message, warning=True)


@mutant("blocked-sandbox-is-silent", caught_by=["as-events-two-pods"])
class BlockedSandboxIsSilent(SandboxReconciler):
    """A sandbox that cannot go on says so in its status alone."""

    @override
    def warn(self, sandbox: Sandbox, blocked: Blocked) -> None:
        pass


@mutant("stuck-pool-is-silent", caught_by=["as-events-no-template", "as-events-no-room"])
class StuckPoolIsSilent(Progress):
    """A pool that is held up looks like one that is still warming."""

    @override
    def tell(self, pool: WarmPool, obstacle: str | None) -> None:
        pass


@mutant("every-launch-is-cold", caught_by=["as-origin-launch"])
class EveryLaunchIsCold(Blueprints):
    """An adopted member is labelled like a cold start."""

    @override
    def adoption(self, claim: Claim, template: Template, member: Sandbox) -> Json:
        patch = super().adoption(claim, template, member)
        patch["metadata"]["labels"][keys.LAUNCH_TYPE] = "cold"
        return patch


@mutant("template-lacks-its-label", caught_by=["as-origin-launch"])
class TemplateLacksItsLabel(TemplateReconciler):
    """A template is not labelled with the hash that its sandboxes carry."""

    @override
    async def label(self, template: Template) -> None:
        pass


@mutant("creator-is-copied-as-it-is", caught_by=["as-origin-creator"])
class CreatorIsCopiedAsItIs(Pods):
    """Any value of the creator's label reaches the pod."""

    @override
    def system_labels(self, sandbox: Sandbox) -> Json:
        return super().system_labels(sandbox) | {keys.CREATED_BY: sandbox.labels.get(keys.CREATED_BY)}


@mutant("ignores-old-reservation", caught_by=["as-old-reservation"])
class IgnoresOldReservation(Claim):
    """A reservation in a label is not read."""

    @property
    @override
    def reservation(self) -> str | None:
        return self.annotations.get(keys.RESERVATION)


@mutant("keeps-old-claim-policy", caught_by=["as-old-claim-policy"])
class KeepsOldClaimPolicy(ClaimReconciler):
    """The NetworkPolicy that an earlier release made for a claim stays in force."""

    @override
    async def drop_own_policy(self, claim: Claim) -> None:
        pass


@mutant("no-hash-means-stale", caught_by=["as-old-member"])
class NoHashMeansStale(Blueprints):
    """A member without the hash of its template's content counts as stale, with no look at its spec."""

    @override
    def is_stale(self, member: Sandbox, template: Template) -> bool:
        return keys.REVISION not in member.labels or super().is_stale(member, template)


@mutant("keeps-old-forged-keys", caught_by=["as-old-forged-keys"])
class KeepsOldForgedKeys(Pods):
    """A reserved label or annotation is never removed from a pod, though a pod template put it there."""

    @override
    def kept(self, present: Json, propagated_before: str) -> Json:
        reserved = {key: value for key, value in present.items() if key.startswith(keys.RESERVED_PREFIXES)}
        return reserved | super().kept(present, propagated_before)


@mutant("old-binding-stays-a-label", caught_by=["as-old-binding"])
class OldBindingStaysALabel(Binder):
    """The reservation of a claim that has its sandbox is not moved to the annotation."""

    @override
    async def reserve(self, claim: Claim, name: str | None) -> Claim:
        return claim if self.ledger.held_by(claim) else await super().reserve(claim, name)
