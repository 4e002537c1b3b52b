"""Which change wakes which reconciler. Nothing polls, so every dependency has a line here."""

from dataclasses import dataclass

from ..runtime.objects import Key, Volume
from ..runtime.queue import WorkQueue
from .ledger import Ledger
from .objects import NamedTemplate, OwnedPod, PhasedSandbox, SandboxSet, SetClaim
from .pods import PodKeeper


@dataclass
class StockWakeups:
    ledger: Ledger
    pods: PodKeeper
    sandboxes: WorkQueue
    sets: WorkQueue
    claims: WorkQueue

    def __post_init__(self) -> None:
        claims = self.ledger.claims.cache
        self.with_uid = claims.index(lambda claim: [claim.uid])
        self.open_on = claims.index(lambda claim: [claim.set_key] * (claim.phase != "Completed"))
        self.sets_using = self.ledger.sets.cache.index(lambda pool: [pool.template_key])
        self.sandboxes_using = self.ledger.sandboxes.cache.index(lambda sandbox: [sandbox.template_key])
        self.mounting = self.ledger.sandboxes.cache.index(self.pods.volume_keys)

    def subscribe(self) -> None:
        self.ledger.sandboxes.cache.on_each_version(self.sandbox_changed)
        self.ledger.sandboxes.cache.subscribe(self.notice_new_stock)
        self.ledger.sets.cache.subscribe(self.set_changed)
        self.ledger.claims.cache.on_each_version(self.claim_changed)
        self.ledger.templates.cache.on_each_version(self.template_changed)
        self.ledger.pods.cache.on_each_version(self.pod_changed)
        self.ledger.volumes.cache.on_each_version(self.volume_changed)

    def sandbox_changed(self, sandbox: PhasedSandbox) -> None:
        self.sandboxes.add(sandbox.key)
        self.wake_set(sandbox)
        for claim in self.with_uid(sandbox.claim_uid):
            self.claims.add(claim.key)

    def wake_set(self, sandbox: PhasedSandbox) -> None:
        if sandbox.set_owner:
            self.sets.add(sandbox.beside(sandbox.set_owner["name"]))

    def notice_new_stock(self, old: PhasedSandbox | None, new: PhasedSandbox | None) -> None:
        if new and new.set_owner and new.available and not (old and old.set_owner and old.available):
            for claim in self.open_on(new.beside(new.set_owner["name"])):
                if not claim.may_start_cold:
                    self.claims.add(claim.key)

    def set_changed(self, old: SandboxSet | None, new: SandboxSet | None) -> None:
        only_status = old and new and (old.uid, old.generation) == (new.uid, new.generation)
        for pool in filter(None, (old, new)):
            self.sets.add(pool.key)
            if not only_status:
                self.wake_open_claims(pool.key)

    def wake_open_claims(self, pool: Key) -> None:
        for claim in self.open_on(pool):
            self.claims.add(claim.key)

    def claim_changed(self, claim: SetClaim) -> None:
        self.claims.add(claim.key)

    def template_changed(self, template: NamedTemplate) -> None:
        for pool in self.sets_using(template.key):
            self.sets.add(pool.key)
            self.wake_open_claims(pool.key)
        for sandbox in self.sandboxes_using(template.key):
            self.sandboxes.add(sandbox.key)

    def volume_changed(self, volume: Volume) -> None:
        for sandbox in self.mounting(volume.key):
            self.sandboxes.add(sandbox.key)

    def pod_changed(self, pod: OwnedPod) -> None:
        # By name, not by owner: a sandbox may be waiting for a namesake's pod to go.
        if self.ledger.sandboxes.get(pod.key):
            self.sandboxes.add(pod.key)
