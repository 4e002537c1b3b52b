"""Bugs in keeping a NetworkPolicy, and in the defaults that go with it."""

import contextlib

from typing_extensions import override

from ...agent_sandbox.blueprints import PUBLIC_RESOLVERS, Blueprints
from ...agent_sandbox.objects import (
    NetworkPolicy,
    Template,
)
from ...agent_sandbox.templates import PRIVATE_RANGES, ROUTER, TemplateReconciler
from ...agent_sandbox.wakeups import Wakeups
from ...runtime.errors import ApiError
from ...runtime.objects import Json, Key
from ..registry import mutant


@mutant("any-pod-may-be-the-router", caught_by=["as-policy-router-namespace"])
class AnyPodMayBeTheRouter(TemplateReconciler):
    """The router is known by its label alone, which a tenant's pod can wear."""

    @override
    def default_rules(self) -> Json:
        return super().default_rules() | {"ingress": [{"from": [{"podSelector": ROUTER["podSelector"]}]}]}


@mutant("leaves-ipv6-link-local-open", caught_by=["as-policy-ipv6"])
class LeavesIpv6LinkLocalOpen(TemplateReconciler):
    """The default rules close the private range of IPv6, but not the link-local one."""

    @override
    def default_rules(self) -> Json:
        ranges = PRIVATE_RANGES | {"::/0": ["fc00::/7"]}
        public = [{"ipBlock": {"cidr": cidr, "except": inner}} for cidr, inner in ranges.items()]
        return super().default_rules() | {"egress": [{"to": public}]}


@mutant("empty-rules-mean-default", caught_by=["as-policy-rules-removed"])
class EmptyRulesMeanDefault(TemplateReconciler):
    """A template that allows nothing gets the default rules."""

    @override
    def rules(self, template: Template) -> Json:
        return super().rules(template) or self.default_rules()


@mutant("policies-are-not-watched", caught_by=["as-policy-repaired"])
class PoliciesAreNotWatched(Wakeups):
    """A change to a NetworkPolicy does not wake its template."""

    @override
    def policy_changed(self, policy: NetworkPolicy) -> None:
        pass


@mutant("failed-policy-write-is-final", caught_by=["as-policy-repaired"])
class FailedPolicyWriteIsFinal(TemplateReconciler):
    """An error in a pass over a template is dropped."""

    @override
    async def reconcile(self, key: Key) -> None:
        with contextlib.suppress(ApiError):
            await super().reconcile(key)


@mutant("never-mounts-a-token", caught_by=["as-template-own-choices"])
class NeverMountsAToken(Blueprints):
    """The default for the service account token beats the template's own choice."""

    @override
    def pod_spec(self, template: Template) -> Json:
        return super().pod_spec(template) | {"automountServiceAccountToken": False}


@mutant("always-public-dns", caught_by=["as-template-cluster-dns"])
class AlwaysPublicDns(Blueprints):
    """Pods get the public resolvers, whatever their network policy."""

    @override
    def needs_public_dns(self, template: Template) -> bool:
        return not template.pod_spec.get("dnsPolicy")


@mutant("resolvers-replace-dns-config", caught_by=["as-template-dns-options"])
class ResolversReplaceDnsConfig(Blueprints):
    """The public resolvers take the place of the template's whole dnsConfig."""

    @override
    def pod_spec(self, template: Template) -> Json:
        spec = super().pod_spec(template)
        return (
            spec | {"dnsConfig": {"nameservers": PUBLIC_RESOLVERS}}
            if self.needs_public_dns(template)
            else spec
        )
