"""Bugs in what a claim adds to its pod."""

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.binding import Binder
from ...agent_sandbox.blueprints import Blueprints
from ...agent_sandbox.extras import Extras
from ...agent_sandbox.objects import Claim, Sandbox, Template
from ...agent_sandbox.pods import Pods
from ...runtime.documents import compact
from ...runtime.objects import Json
from ..registry import mutant


@mutant("claim-edits-are-ignored", caught_by=["as-claim-metadata"])
class ClaimEditsAreIgnored(Blueprints):
    """A claim's labels reach its pod at adoption, and never again."""

    @override
    def relabelling(self, claim: Claim, sandbox: Sandbox) -> Json:
        return {}


@mutant("claimed-pod-stays-evictable", caught_by=["as-claim-not-evictable"])
class ClaimedPodStaysEvictable(Blueprints):
    """Adoption adds to the member's pod annotations, and removes none."""

    @override
    def adoption(self, claim: Claim, template: Template, member: Sandbox) -> Json:
        patch = super().adoption(claim, template, member)
        metadata = patch["spec"]["podTemplate"]["metadata"]
        metadata["annotations"] = compact(metadata.get("annotations", {}))
        return patch


@mutant("starts-warm-despite-env", caught_by=["as-claim-env"])
class StartsWarmDespiteEnv(Binder):
    """A claim with variables adopts a member, which lacks them."""

    @override
    def may_start_warm(self, claim: Claim) -> bool:
        return not claim.volume_templates


@mutant("starts-warm-despite-volumes", caught_by=["as-claim-volume"])
class StartsWarmDespiteVolumes(Binder):
    """A claim with volumes adopts a member, which lacks them."""

    @override
    def may_start_warm(self, claim: Claim) -> bool:
        return not claim.env


@mutant("allows-labels-without-domain", caught_by=["as-claim-refused.labels"])
class AllowsLabelsWithoutDomain(Extras):
    """Only labels with a domain are checked, so a claim can pose as the router."""

    @override
    def allows_label(self, key: str) -> bool:
        return "/" not in key or super().allows_label(key)


@mutant("allows-system-annotations", caught_by=["as-claim-refused.annotations"])
class AllowsSystemAnnotations(Extras):
    """A claim may set any annotation."""

    @override
    def allows_annotation(self, key: str) -> bool:
        return True


@mutant("ignores-env-policy", caught_by=["as-claim-refused.env"])
class IgnoresEnvPolicy(Extras):
    """A claim may set variables whatever the template says."""

    @override
    def env_policy(self, template: Template) -> str:
        return "Overrides"


@mutant("ignores-volume-policy", caught_by=["as-claim-refused.volume"])
class IgnoresVolumePolicy(Extras):
    """A claim may add volumes whatever the template says."""

    @override
    def volume_policy(self, template: Template) -> str:
        return "Overrides"


@mutant("claim-uid-never-reaches-pod", caught_by=["as-claim-identity"])
class ClaimUidNeverReachesPod(Pods):
    """The claim's UID is filtered out with the other reserved labels."""

    @override
    def system_labels(self, sandbox: Sandbox) -> Json:
        return super().system_labels(sandbox) | {keys.CLAIM_UID: None}
