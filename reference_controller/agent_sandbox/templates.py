"""Reconciles a template: its own label, and the NetworkPolicy of its pods."""

import logging
from dataclasses import dataclass

from ..runtime.documents import compact, difference, entries
from ..runtime.names import NAME_LIMIT, Names
from ..runtime.objects import Json, Key
from . import keys
from .children import Children
from .conditions import Blocked
from .ledger import OwnerLedger
from .objects import Template

POLICY_SUFFIX = "-network-policy"
ROUTER = {
    "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "agent-sandbox-system"}},
    "podSelector": {"matchLabels": {"app": "sandbox-router"}},
}
PRIVATE_RANGES = {
    "0.0.0.0/0": ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16"],
    "::/0": ["fc00::/7", "fe80::/10"],
}

log = logging.getLogger(__name__)


@dataclass
class TemplateReconciler:
    ledger: OwnerLedger
    children: Children
    names: Names

    async def reconcile(self, key: Key) -> None:
        template = self.ledger.templates.get(key)
        if template is None or template.terminating:
            return
        try:
            await (self.keep_policy if self.is_managed(template) else self.remove_policy)(template)
        except Blocked as blocked:
            log.info("%s: %s", template, blocked)
        await self.label(template)

    def is_managed(self, template: Template) -> bool:
        return template.manages_network

    async def label(self, template: Template) -> None:
        labels = self.children.labels(template)
        if not labels.items() <= template.labels.items():
            await self.ledger.templates.patch(template, {"metadata": {"labels": labels}})

    async def keep_policy(self, template: Template) -> None:
        spec = self.policy_spec(template)
        manifest = {"metadata": {"name": self.policy_name(template)}, "spec": spec}
        policy = await self.children.obtain(self.ledger.policies, template, manifest)
        if changes := self.drift(policy.spec, spec):
            await self.ledger.policies.patch(policy, {"spec": changes})

    def drift(self, present: Json, wanted: Json) -> Json:
        return difference(present, wanted)

    async def remove_policy(self, template: Template) -> None:
        policy = self.ledger.policies.get(template.beside(self.policy_name(template)))
        await self.children.remove(self.ledger.policies, template, policy)

    def policy_name(self, template: Template) -> str:
        return self.names.fit(template.name, NAME_LIMIT - len(POLICY_SUFFIX)) + POLICY_SUFFIX

    def policy_spec(self, template: Template) -> Json:
        rules = self.rules(template)
        return {
            "podSelector": {"matchLabels": {keys.TEMPLATE_HASH: keys.name_hash(template.name)}},
            "policyTypes": ["Ingress", "Egress"],
            **compact({way: [_as_stored(each) for each in entries(rules, way)] for way in rules}),
        }

    def rules(self, template: Template) -> Json:
        """The template's own network rules, or else the default ones. Empty own rules allow nothing."""
        custom: Json | None = template.spec.get("networkPolicy")
        return self.default_rules() if custom is None else custom

    def default_rules(self) -> Json:
        public = [{"ipBlock": {"cidr": cidr, "except": inner}} for cidr, inner in PRIVATE_RANGES.items()]
        return {"ingress": [{"from": [ROUTER]}], "egress": [{"to": public}]}


def _as_stored(rule: Json) -> Json:
    """The rule with the server's defaults, without which every pass would find a difference."""
    return compact(rule | {"ports": [{"protocol": "TCP"} | each for each in entries(rule, "ports")]})
