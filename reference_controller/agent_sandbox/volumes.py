"""A sandbox's PersistentVolumeClaims. They last as long as the Sandbox object does."""

from dataclasses import dataclass

from ..runtime.documents import entries
from ..runtime.names import NAME_LIMIT, Names
from ..runtime.objects import Json
from .children import Children
from .ledger import OwnerLedger
from .objects import Sandbox, volume_name


@dataclass
class Volumes:
    ledger: OwnerLedger
    children: Children
    names: Names

    async def sync(self, sandbox: Sandbox) -> None:
        for template in sandbox.volume_templates:
            metadata = (template.get("metadata") or {}) | {"name": self.claim_name(sandbox, template)}
            manifest = {"metadata": metadata, "spec": template.get("spec") or {}}
            await self.children.obtain(self.ledger.volumes, sandbox, manifest)

    def claim_name(self, sandbox: Sandbox, template: Json) -> str:
        return self.names.fit(f"{volume_name(template)}-{sandbox.name}", NAME_LIMIT)

    def attached(self, sandbox: Sandbox) -> Json:
        """The pod spec with a volume for each PersistentVolumeClaim, in place of any of the same name."""
        claimed = {volume_name(each): self.claim_name(sandbox, each) for each in sandbox.volume_templates}
        if not claimed:
            return sandbox.pod_spec
        others = [each for each in entries(sandbox.pod_spec, "volumes") if each.get("name") not in claimed]
        ours = [{"name": name, "persistentVolumeClaim": {"claimName": pvc}} for name, pvc in claimed.items()]
        return sandbox.pod_spec | {"volumes": others + ours}
