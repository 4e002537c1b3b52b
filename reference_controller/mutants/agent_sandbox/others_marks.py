"""Bugs that lose what others have put on an object."""

from typing_extensions import override

from ...agent_sandbox import conditions
from ...agent_sandbox.blueprints import Blueprints
from ...agent_sandbox.conditions import Blocked
from ...agent_sandbox.objects import (
    Claim,
    Sandbox,
    SandboxPod,
    Template,
    controlled_by,
)
from ...agent_sandbox.pods import Pods
from ...agent_sandbox.sandbox_status import SandboxStatus
from ...agent_sandbox.templates import TemplateReconciler
from ...runtime.errors import ApiError
from ...runtime.objects import Json, KubeObject
from ...runtime.store import Store
from ..registry import mutant


@mutant("replaces-pod-metadata", caught_by=["as-marks-on-children"])
class ReplacesPodMetadata(Pods):
    """A pod's labels and annotations are made equal to those of the pod template."""

    @override
    def kept(self, present: Json, propagated_before: str) -> Json:
        return {}


@mutant("replaces-policy-whole", caught_by=["as-marks-on-policy"])
class ReplacesPolicyWhole(TemplateReconciler):
    """New rules are written as a whole new object, which has no annotations."""

    @override
    async def keep_policy(self, template: Template) -> None:
        policy = self.ledger.policies.get(template.beside(self.policy_name(template)))
        if policy and (changes := self.drift(policy.spec, self.policy_spec(template))):
            await self.ledger.policies.patch(policy, {"metadata": {"annotations": None}, "spec": changes})
        await super().keep_policy(template)


@mutant("conflict-is-forced", caught_by=["as-marks-during-adoption"])
class ConflictIsForced(Store[KubeObject]):
    """After a conflict, the old copy's finalizers are sent again under the new resourceVersion."""

    @override
    async def patch(self, obj: KubeObject, changes: Json, subresource: str = "") -> KubeObject:
        try:
            return await super().patch(obj, changes, subresource)
        except ApiError as error:
            if error.status != 409 or not (newest := self.get(obj.key)):
                raise
        metadata = changes.get("metadata", {}) | {"finalizers": obj.finalizers}
        return await super().patch(newest, changes | {"metadata": metadata}, subresource)


@mutant("adoption-drops-other-owners", caught_by=["as-marks-second-owner"])
class AdoptionDropsOtherOwners(Blueprints):
    """Adoption makes the claim the only owner."""

    @override
    def adoption(self, claim: Claim, template: Template, member: Sandbox) -> Json:
        patch = super().adoption(claim, template, member)
        patch["metadata"]["ownerReferences"] = controlled_by(claim)
        return patch


@mutant("drops-conditions-of-others", caught_by=["as-marks-conditions"])
class DropsConditionsOfOthers(SandboxStatus):
    """A sandbox's conditions are built anew at each pass, so those of other writers are lost."""

    @override
    def status(self, sandbox: Sandbox, pod: SandboxPod | None, blocked: Blocked | None) -> Json:
        status = super().status(sandbox, pod, blocked)
        return status | {
            "conditions": [each for each in status["conditions"] if each["type"] in conditions.MANAGED]
        }


@mutant("last-key-takes-all-annotations", caught_by=["as-marks-on-stale-sandbox"])
class LastKeyTakesAllAnnotations(Pods):
    """A sandbox that lost its pod has all its annotations cleared, even those too new to be cached."""

    @override
    async def start(self, sandbox: Sandbox) -> SandboxPod:
        if sandbox.ips and not sandbox.annotations:
            patch = {"metadata": {"annotations": None}}
            await self.ledger.sandboxes.api.patch(sandbox.resource, sandbox.key, patch)
        return await super().start(sandbox)
