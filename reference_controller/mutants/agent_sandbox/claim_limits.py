"""Bugs in how far a claim may depart from its template."""

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.blueprints import Blueprints
from ...agent_sandbox.extras import LABEL_DOMAINS, Extras
from ...agent_sandbox.objects import Claim, Template, WarmPool
from ...agent_sandbox.wakeups import Wakeups
from ...runtime.documents import entries
from ...runtime.objects import Json
from ..registry import mutant


@mutant("ignores-container-name", caught_by=["as-env-containers"])
class IgnoresContainerName(Extras):
    """Every variable goes to the first container."""

    @override
    def container_for(self, variable: Json, pod_spec: Json) -> Json:
        return entries(pod_spec, "containers")[0]


@mutant("sources-bar-overrides", caught_by=["as-env-overrides"])
class SourcesBarOverrides(Extras):
    """A container with envFrom takes no variable, even under Overrides."""

    @override
    def guards_sources(self, template: Template) -> bool:
        return True


@mutant("claim-volumes-replace-all", caught_by=["as-volume-overrides"])
class ClaimVolumesReplaceAll(Extras):
    """A claim with a volume of its own gets none of the template's."""

    @override
    def volume_templates(self, claim: Claim, template: Template) -> list[Json]:
        merged = super().volume_templates(claim, template)
        return claim.volume_templates or merged


@mutant("env-shadows-sources", caught_by=["as-env-shadows-source", "as-reason-env-source"])
class EnvShadowsSources(Extras):
    """Under Allowed, a claim's variable may hide one that comes from a Secret."""

    @override
    def guards_sources(self, template: Template) -> bool:
        return False


@mutant("allowed-means-overrides", caught_by=["as-env-refused", "as-volume-refused"])
class AllowedMeansOverrides(Extras):
    """A template that lets a claim add variables or volumes lets it replace them too."""

    @override
    def env_policy(self, template: Template) -> str:
        return super().env_policy(template).replace("Allowed", "Overrides")

    @override
    def volume_policy(self, template: Template) -> str:
        return super().volume_policy(template).replace("Allowed", "Overrides")


@mutant("label-domain-by-suffix", caught_by=["as-metadata-refused"])
class LabelDomainBySuffix(Extras):
    """Any domain that ends like the users' passes for a subdomain of it."""

    @override
    def allows_label(self, key: str) -> bool:
        return key.rpartition("/")[0].endswith(LABEL_DOMAINS)


@mutant("no-label-subdomains", caught_by=["as-metadata-allowed"])
class NoLabelSubdomains(Extras):
    """Only the users' domain itself is allowed."""

    @override
    def allows_label(self, key: str) -> bool:
        return key.rpartition("/")[0] in LABEL_DOMAINS


@mutant("checks-only-new-claims", caught_by=["as-metadata-edit-refused"])
class ChecksOnlyNewClaims(Extras):
    """The labels of a claim that has a sandbox are not checked again."""

    @override
    def check_metadata(self, claim: Claim) -> None:
        if not claim.status.get("sandbox"):
            super().check_metadata(claim)


@mutant("claim-overrides-template-metadata", caught_by=["as-metadata-conflict"])
class ClaimOverridesTemplateMetadata(Extras):
    """Where a claim and its template differ on a label or annotation, the claim wins."""

    @override
    def added_metadata(self, claim: Claim, base: dict[str, Json]) -> dict[str, Json]:
        self.check_metadata(claim)
        return claim.pod_metadata


@mutant("every-member-is-evictable", caught_by=["as-evictable-by-template"])
class EveryMemberIsEvictable(Blueprints):
    """A member is marked as safe to evict, though its template says otherwise."""

    @override
    def member_annotations(self, template: Template) -> Json:
        return super().member_annotations(template) | {keys.SAFE_TO_EVICT: "true"}


@mutant("eviction-key-is-not-exempt", caught_by=["as-evictable-by-claim"])
class EvictionKeyIsNotExempt(Extras):
    """The autoscaler's annotation is refused with the others of its domain."""

    @override
    def allows_annotation(self, key: str) -> bool:
        return key != keys.SAFE_TO_EVICT and super().allows_annotation(key)


@mutant("template-edit-wakes-no-claim", caught_by=["as-policy-loosened"])
class TemplateEditWakesNoClaim(Wakeups):
    """Only a template's first version wakes the claims that wait."""

    @override
    def template_of_pool_changed(self, pool: WarmPool) -> None:
        template = self.ledger.templates.get(pool.template_key)
        if template and template.generation > 1:
            self.pools.add(pool.key)
        else:
            super().template_of_pool_changed(pool)
