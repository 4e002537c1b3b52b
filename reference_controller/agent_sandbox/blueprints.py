"""Builds sandboxes from a template: pool members, a claim's own, and the patch that adopts a member."""

from dataclasses import dataclass

from ..runtime.documents import compact, difference
from ..runtime.objects import Json
from . import keys
from .extras import Extras
from .objects import Claim, Sandbox, Template, WarmPool, controlled_by

PUBLIC_RESOLVERS = ["8.8.8.8", "1.1.1.1"]


@dataclass
class Blueprints:
    extras: Extras

    def member(self, pool: WarmPool, template: Template, name: str) -> Json:
        labels = {
            keys.POOL_HASH: keys.name_hash(pool.name),
            keys.TEMPLATE_HASH: keys.name_hash(template.name),
        }
        pod_metadata = {
            "labels": template.pod_metadata["labels"] | labels,
            "annotations": self.member_annotations(template),
        }
        labels |= {keys.LAUNCH_TYPE: "warm", keys.CREATED_BY: "controller"}
        labels |= dict.fromkeys((keys.REVISION, keys.OLD_REVISION), template.revision)
        metadata = {
            "namespace": pool.namespace,
            "name": name,
            "labels": labels,
            "annotations": {keys.TEMPLATE_NAME: template.name},
            "ownerReferences": controlled_by(pool),
        }
        spec = self.spec(template, pod_metadata, self.pod_spec(template), template.volume_templates)
        return {"metadata": metadata, "spec": spec}

    def member_annotations(self, template: Template) -> Json:
        return {keys.SAFE_TO_EVICT: "true"} | template.pod_metadata["annotations"]

    def cold(self, claim: Claim, template: Template) -> Json:
        """The manifest of a new sandbox for the claim.

        Raises Blocked if the template forbids what it asks.
        """
        labels = {keys.TEMPLATE_HASH: keys.name_hash(template.name)}
        pod_metadata, records = self.claimed_pod_metadata(claim, template.pod_metadata, labels)
        metadata = {
            "namespace": claim.namespace,
            "name": claim.name,
            "labels": compact(labels | self.identity(claim) | {keys.LAUNCH_TYPE: "cold"}),
            "annotations": compact({keys.TEMPLATE_NAME: template.name} | records),
            "ownerReferences": controlled_by(claim),
        }
        pod_spec = self.extras.with_env(claim, template, self.pod_spec(template))
        spec = self.spec(template, pod_metadata, pod_spec, self.extras.volume_templates(claim, template))
        return {"metadata": metadata, "spec": spec}

    def adoption(self, claim: Claim, template: Template, member: Sandbox) -> Json:
        """The patch that hands a member to a claim.

        It changes owner and identity together, so that no failure can leave half of it.
        """
        origin = {keys.TEMPLATE_HASH: member.labels.get(keys.TEMPLATE_HASH) or keys.name_hash(template.name)}
        pod_metadata, records = self.claimed_pod_metadata(claim, template.pod_metadata, origin)
        pooled = dict.fromkeys((keys.POOL_HASH, keys.REVISION, keys.OLD_REVISION))
        metadata = {
            "labels": pooled | origin | self.identity(claim) | {keys.LAUNCH_TYPE: "warm"},
            "annotations": records,
            "ownerReferences": controlled_by(claim, member),
        }
        changes = difference(member.pod_metadata, pod_metadata)
        return {"metadata": metadata, "spec": {"podTemplate": {"metadata": changes}}}

    def relabelling(self, claim: Claim, sandbox: Sandbox) -> Json:
        """The patch, if any, that brings a sandbox's metadata in line with its edited claim.

        It uses no pool or template, since they may be long gone.
        """
        base = {}
        for field, present in sandbox.pod_metadata.items():
            added = sandbox.annotations.get(keys.FROM_CLAIM[field], "").split(",")
            base[field] = {key: value for key, value in present.items() if key not in added}
        pod_metadata, records = self.claimed_pod_metadata(claim, base, {})
        changes, identity = difference(sandbox.pod_metadata, pod_metadata), self.identity(claim)
        if changes or any(sandbox.labels.get(key) != value for key, value in identity.items()):
            metadata = {"labels": identity, "annotations": records}
            return {"metadata": metadata, "spec": {"podTemplate": {"metadata": changes}}}
        return {}

    def claimed_pod_metadata(self, claim: Claim, base: dict[str, Json], labels: Json) -> tuple[Json, Json]:
        """A claimed pod's metadata, and the annotations that record which keys came from the claim."""
        added = self.extras.added_metadata(claim, base)
        merged = {field: base[field] | added[field] for field in added}
        merged["labels"] |= labels | {keys.CLAIM_UID: claim.uid}
        return merged, {keys.FROM_CLAIM[field]: ",".join(sorted(added[field])) or None for field in added}

    def identity(self, claim: Claim) -> Json:
        return {keys.CLAIM_UID: claim.uid, keys.CREATED_BY: claim.labels.get(keys.CREATED_BY)}

    def spec(self, template: Template, pod_metadata: Json, pod_spec: Json, volumes: list[Json]) -> Json:
        service = {} if template.wants_service is None else {"service": template.wants_service}
        pod_template = {"metadata": compact(pod_metadata), "spec": pod_spec}
        return {"podTemplate": pod_template, **compact({"volumeClaimTemplates": volumes}), **service}

    def pod_spec(self, template: Template) -> Json:
        spec: Json = {"automountServiceAccountToken": False} | template.pod_spec
        if self.needs_public_dns(template):
            dns = (spec.get("dnsConfig") or {}) | {"nameservers": PUBLIC_RESOLVERS}
            return spec | {"dnsPolicy": "None", "dnsConfig": dns}
        return spec

    def needs_public_dns(self, template: Template) -> bool:
        """Whether pods need public resolvers, since the default NetworkPolicy shuts out the cluster's own."""
        default_policy = template.manages_network and "networkPolicy" not in template.spec
        return default_policy and not template.pod_spec.get("dnsPolicy")

    def is_stale(self, member: Sandbox, template: Template) -> bool:
        if member.labels.get(keys.TEMPLATE_HASH) != keys.name_hash(template.name):
            return True
        # Anyone can label a sandbox that has no owner.
        if member.pool_owner and member.labels.get(keys.REVISION) == template.revision:
            return False
        # Another controller, or another release, may have hashed the same content differently.
        wanted = self.pod_spec(template), template.volume_specs, template.wants_service
        return (member.pod_spec, member.volume_specs, member.wants_service) != wanted
