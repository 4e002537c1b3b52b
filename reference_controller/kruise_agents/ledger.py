"""Who has what. A set owns its members, and a claim's UID is on its sandboxes: a restart loses nothing."""

from dataclasses import dataclass

from ..runtime.names import Names
from ..runtime.objects import Json, Key, KubeObject, Volume
from ..runtime.store import Store
from . import keys
from .objects import NamedTemplate, OwnedPod, PhasedSandbox, SandboxSet, SetClaim, Templated, section


@dataclass
class Ledger:
    sandboxes: Store[PhasedSandbox]
    sets: Store[SandboxSet]
    claims: Store[SetClaim]
    templates: Store[NamedTemplate]
    pods: Store[OwnedPod]
    volumes: Store[Volume]
    names: Names

    def __post_init__(self) -> None:
        # Members that a claim is taking right now. This only spares racing writers a conflict.
        self.picked: set[Key] = set()
        self._members = self.sandboxes.cache.index(
            lambda each: [each.set_owner["uid"]] if each.set_owner else []
        )
        self._stock = self.sandboxes.cache.index(
            lambda each: [each.set_owner["uid"]] if each.set_owner and each.available else []
        )
        self._held = self.sandboxes.cache.index(lambda each: [(each.namespace, each.claim_uid)])
        self._labelling = self.sets.cache.index(lambda each: [each.beside(self.names.label_value(each.name))])

    def members(self, pool: SandboxSet) -> list[PhasedSandbox]:
        return [each for each in self._members(pool.uid) if not each.terminating]

    def stock(self, pool: SandboxSet) -> list[PhasedSandbox]:
        return self._stock(pool.uid)

    def held_by(self, claim: SetClaim) -> list[PhasedSandbox]:
        """The claim's sandboxes, without the failed starts that it has given up."""
        bound = self._held((claim.namespace, claim.uid))
        return [each for each in bound if keys.RESERVED not in each.labels]

    def home_of(self, sandbox: PhasedSandbox) -> SandboxSet | None:
        """The set that a sandbox came from."""
        found = self._labelling(sandbox.beside(sandbox.labels.get(keys.POOL, "")))
        return next((each for each in found if not each.terminating), None)

    def pod_of(self, sandbox: PhasedSandbox) -> OwnedPod | None:
        pod = self.pods.get(sandbox.key)
        return pod if pod and self.owns(sandbox, pod) else None

    def owns(self, sandbox: PhasedSandbox, child: KubeObject) -> bool:
        return (child.controller(PhasedSandbox.resource) or {}).get("uid") == sandbox.uid

    def template_of(self, obj: Templated) -> Json:
        """The pod template that the object has or names. Empty if there is none."""
        source = self.templates.get(obj.template_key) if obj.template_key else obj
        return section(source.spec, "template") if source else {}
