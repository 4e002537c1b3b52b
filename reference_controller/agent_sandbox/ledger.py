"""Who owns what. Owner references are the only record, so a restart loses nothing."""

from collections.abc import Hashable
from dataclasses import dataclass

from ..runtime.objects import Key, KubeObject, Volume
from ..runtime.store import Store
from . import keys
from .objects import Claim, NetworkPolicy, Sandbox, SandboxPod, Service, Template, WarmPool, controller_of
from .ready_members import ReadyMembers


@dataclass
class OwnerLedger:
    sandboxes: Store[Sandbox]
    templates: Store[Template]
    pools: Store[WarmPool]
    claims: Store[Claim]
    pods: Store[SandboxPod]
    services: Store[Service]
    volumes: Store[Volume]
    policies: Store[NetworkPolicy]

    def __post_init__(self) -> None:
        # Members that a claim is adopting right now. This only spares racing claims a conflict.
        self.picked: set[Key] = set()
        # By pool, the claims that wait for a member to start.
        self.waiting: dict[Key, set[Key]] = {}
        self.ready_members = ReadyMembers(self.sandboxes.cache)
        self.claims_on = self.claims.cache.index(lambda claim: [claim.pool_key])
        self.pools_using = self.pools.cache.index(lambda pool: [pool.template_key])
        self.pools_labelling = self.pools.cache.index(
            lambda pool: [(pool.namespace, keys.name_hash(pool.name))]
        )
        self._pods = self.pods.cache.index(_by_owner)
        self._sandboxes = self.sandboxes.cache.index(_by_owner)
        self._labelled = self.sandboxes.cache.index(
            lambda sandbox: [(sandbox.namespace, sandbox.labels.get(keys.POOL_HASH))]
        )
        self._in_use = self.sandboxes.cache.index(
            lambda sandbox: [] if sandbox.pool_owner else [(sandbox.namespace, sandbox.node)]
        )

    def pods_of(self, sandbox: Sandbox) -> list[SandboxPod]:
        return self._pods((sandbox.namespace, sandbox.uid))

    def pod_of(self, sandbox: Sandbox) -> SandboxPod | None:
        pods = self.pods_of(sandbox)
        return pods[0] if len(pods) == 1 else None

    def service_of(self, sandbox: Sandbox) -> Service | None:
        service = self.services.get(sandbox.key)
        return service if service and controller_of(service).get("uid") == sandbox.uid else None

    def members(self, pool: WarmPool) -> list[Sandbox]:
        """The sandboxes that the pool owns, terminating ones included."""
        return self._sandboxes((pool.namespace, pool.uid))

    def labelled_for(self, pool: WarmPool) -> list[Sandbox]:
        """The sandboxes with the pool's label. Anyone can set a label, so they need not be members."""
        return self._labelled((pool.namespace, keys.name_hash(pool.name)))

    def held_by(self, claim: Claim) -> list[Sandbox]:
        return self._sandboxes((claim.namespace, claim.uid))

    def sandbox_of(self, claim: Claim) -> Sandbox | None:
        """The sandbox that the claim uses. Should it own several, that is the one in its status."""
        named = (claim.status.get("sandbox") or {}).get("name")
        return min(self.held_by(claim), key=lambda each: (each.name != named, each.name), default=None)

    def in_use_on(self, namespace: str, node: str) -> list[Sandbox]:
        """The sandboxes on a node that are in no pool: claimed or standalone."""
        return self._in_use((namespace, node))

    def count_in_use_on(self, namespace: str, node: str) -> int:
        return self._in_use.count((namespace, node))


def _by_owner(obj: KubeObject) -> list[Hashable]:
    owner = controller_of(obj)
    return [(obj.namespace, owner["uid"])] if owner else []
