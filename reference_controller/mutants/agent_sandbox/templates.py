"""Bugs in a template's safe defaults and its NetworkPolicy."""

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.blueprints import Blueprints
from ...agent_sandbox.extras import Extras
from ...agent_sandbox.objects import Claim, Sandbox, Template
from ...agent_sandbox.pods import Pods
from ...agent_sandbox.templates import PRIVATE_RANGES, ROUTER, TemplateReconciler
from ...runtime.documents import compact
from ...runtime.objects import Json
from ..registry import mutant


@mutant("mounts-service-account-token", caught_by=["as-template-defaults.warm"])
class MountsServiceAccountToken(Blueprints):
    """Pods get a service account token though the template asks for none."""

    @override
    def pod_spec(self, template: Template) -> Json:
        spec = super().pod_spec(template)
        del spec["automountServiceAccountToken"]
        return spec | template.pod_spec


@mutant("cold-start-skips-defaults", caught_by=["as-template-defaults.cold"])
class ColdStartSkipsDefaults(Extras):
    """Only members get the safe defaults."""

    @override
    def with_env(self, claim: Claim, template: Template, pod_spec: Json) -> Json:
        return super().with_env(claim, template, template.pod_spec)


@mutant("pods-lack-template-label", caught_by=["as-policy-selects.warm"])
class PodsLackTemplateLabel(Pods):
    """The label that the NetworkPolicy selects by never reaches a pod."""

    @override
    def system_labels(self, sandbox: Sandbox) -> Json:
        return super().system_labels(sandbox) | {keys.TEMPLATE_HASH: None}


@mutant("policy-selects-every-pod", caught_by=["as-policy-selects.cold"])
class PolicySelectsEveryPod(TemplateReconciler):
    """The NetworkPolicy has an empty selector, so it covers the whole namespace."""

    @override
    def policy_spec(self, template: Template) -> Json:
        return super().policy_spec(template) | {"podSelector": {}}


@mutant("leaves-link-local-open", caught_by=["as-policy-default"])
class LeavesLinkLocalOpen(TemplateReconciler):
    """The default rules close the private ranges, but not the link-local one."""

    @override
    def default_rules(self) -> Json:
        closed = [each for each in PRIVATE_RANGES["0.0.0.0/0"] if not each.startswith("169.254.")]
        public = {"ipBlock": {"cidr": "0.0.0.0/0", "except": closed}}
        return super().default_rules() | {"egress": [{"to": [public]}]}


@mutant("admits-the-routers-neighbours", caught_by=["as-policy-default"])
class AdmitsTheRoutersNeighbours(TemplateReconciler):
    """The router's two selectors are two peers, so every pod of its namespace gets in."""

    @override
    def default_rules(self) -> Json:
        peers = [{kind: selector} for kind, selector in ROUTER.items()]
        return super().default_rules() | {"ingress": [{"from": peers}]}


@mutant("policy-keeps-dropped-rules", caught_by=["as-policy-edit"])
class PolicyKeepsDroppedRules(TemplateReconciler):
    """New rules are merged into the NetworkPolicy, so the default egress stays open."""

    @override
    def drift(self, present: Json, wanted: Json) -> Json:
        return compact(super().drift(present, wanted))


@mutant("unmanaged-keeps-policy", caught_by=["as-policy-unmanaged"])
class UnmanagedKeepsPolicy(TemplateReconciler):
    """A template that turns Unmanaged leaves its NetworkPolicy in force."""

    @override
    async def remove_policy(self, template: Template) -> None:
        pass
