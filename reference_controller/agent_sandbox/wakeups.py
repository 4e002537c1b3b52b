"""Which change wakes which reconciler. Nothing polls, so every dependency has a line here."""

from dataclasses import dataclass

from ..runtime.objects import KubeObject, Volume
from ..runtime.queue import WorkQueue
from . import keys
from .ledger import OwnerLedger
from .objects import Claim, NetworkPolicy, Sandbox, SandboxPod, Service, Template, WarmPool
from .templates import TemplateReconciler
from .volumes import Volumes


@dataclass
class Wakeups:
    ledger: OwnerLedger
    volumes: Volumes
    template_side: TemplateReconciler
    sandboxes: WorkQueue
    templates: WorkQueue
    pools: WorkQueue
    claims: WorkQueue

    def __post_init__(self) -> None:
        # By name, not by owner: someone may be waiting for a stranger's object to go.
        self.mounting = self.ledger.sandboxes.cache.index(
            lambda sandbox: [
                sandbox.beside(self.volumes.claim_name(sandbox, each)) for each in sandbox.volume_templates
            ]
        )
        self.guarded_by = self.ledger.templates.cache.index(
            lambda template: [template.beside(self.template_side.policy_name(template))]
        )

    def subscribe(self) -> None:
        self.ledger.sandboxes.cache.on_each_version(self.sandbox_changed)
        self.ledger.templates.cache.on_each_version(self.template_changed)
        self.ledger.claims.cache.on_each_version(self.claim_changed)
        self.ledger.pods.cache.on_each_version(self.pod_changed)
        self.ledger.services.cache.on_each_version(self.service_changed)
        self.ledger.volumes.cache.on_each_version(self.volume_changed)
        self.ledger.policies.cache.on_each_version(self.policy_changed)
        self.ledger.pools.cache.subscribe(self.pool_changed)
        self.ledger.sandboxes.cache.subscribe(self.notice_started_member)

    def sandbox_changed(self, sandbox: Sandbox) -> None:
        self.sandboxes.add(sandbox.key)
        self.wake_pool(sandbox)
        self.wake_claim(sandbox)

    def wake_pool(self, sandbox: Sandbox) -> None:
        if sandbox.pool_owner:
            self.pools.add(sandbox.beside(sandbox.pool_owner["name"]))
        for pool in self.ledger.pools_labelling((sandbox.namespace, sandbox.labels.get(keys.POOL_HASH))):
            self.pools.add(pool.key)

    def wake_claim(self, sandbox: Sandbox) -> None:
        if sandbox.claim_owner:
            self.claims.add(sandbox.beside(sandbox.claim_owner["name"]))
        if self.ledger.claims.get(sandbox.key):
            self.claims.add(sandbox.key)

    def notice_started_member(self, old: Sandbox | None, new: Sandbox | None) -> None:
        if new and new.pool_owner and new.ips and not (old and old.ips):
            waiting = self.ledger.waiting.pop(new.beside(new.pool_owner["name"]), ())
            self.wake_unbound(list(filter(None, map(self.ledger.claims.get, waiting))))

    def template_changed(self, template: Template) -> None:
        self.templates.add(template.key)
        for pool in self.ledger.pools_using(template.key):
            self.template_of_pool_changed(pool)

    def template_of_pool_changed(self, pool: WarmPool) -> None:
        self.pools.add(pool.key)
        self.wake_unbound(self.ledger.claims_on(pool.key))

    def pool_changed(self, old: WarmPool | None, new: WarmPool | None) -> None:
        only_status = old and new and (old.uid, old.generation) == (new.uid, new.generation)
        for pool in filter(None, (old, new)):
            self.pools.add(pool.key)
            if not only_status:
                self.wake_unbound(self.ledger.claims_on(pool.key))

    def wake_unbound(self, claims: list[Claim]) -> None:
        for claim in claims:
            if not self.ledger.held_by(claim):
                self.claims.add(claim.key)

    def claim_changed(self, claim: Claim) -> None:
        self.claims.add(claim.key)

    def pod_changed(self, pod: SandboxPod) -> None:
        self.wake_namesake(pod)
        if owner := pod.controller(Sandbox.resource):
            self.sandboxes.add(pod.beside(owner["name"]))

    def service_changed(self, service: Service) -> None:
        self.wake_namesake(service)

    def wake_namesake(self, child: KubeObject) -> None:
        if self.ledger.sandboxes.get(child.key):
            self.sandboxes.add(child.key)

    def volume_changed(self, volume: Volume) -> None:
        for sandbox in self.mounting(volume.key):
            self.sandboxes.add(sandbox.key)

    def policy_changed(self, policy: NetworkPolicy) -> None:
        for template in self.guarded_by(policy.key):
            self.templates.add(template.key)
