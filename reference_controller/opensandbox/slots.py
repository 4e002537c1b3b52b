"""How many pool pods a sandbox lacks, and which it has too many."""

from dataclasses import dataclass

from ..runtime.objects import Key
from .ledger import PodLedger
from .objects import BatchSandbox


@dataclass
class Slots:
    ledger: PodLedger

    def waiting(self, pool: Key) -> list[BatchSandbox]:
        """The sandboxes to be granted pods, oldest first."""
        borrowers = self.ledger.borrowers(pool)
        return sorted(filter(self.demand, borrowers), key=lambda sandbox: (sandbox.created, sandbox.name))

    def demand(self, sandbox: BatchSandbox) -> int:
        lacking = sandbox.replicas - self.filled(sandbox) - self.given_up(sandbox)
        return lacking if lacking > 0 and self.may_receive(sandbox) else 0

    def surplus(self, sandbox: BatchSandbox) -> list[str]:
        """The pods that a lower replica count sends back: the last granted."""
        extra = self.living(sandbox)[sandbox.replicas :]
        return extra if extra and not self.is_releasing(sandbox) else []

    def may_receive(self, sandbox: BatchSandbox) -> bool:
        return sandbox.allocation.readable and not sandbox.ending and not self.is_releasing(sandbox)

    def accepts(self, sandbox: BatchSandbox, name: str) -> bool:
        """Whether the sandbox may be granted this pod. One in its release request would go straight back."""
        return name not in sandbox.allocation.requested

    def filled(self, sandbox: BatchSandbox) -> int:
        return len(self.living(sandbox))

    def given_up(self, sandbox: BatchSandbox) -> int:
        """How many slots had their pods returned by the client. They are not refilled."""
        return len(sandbox.allocation.requested.intersection(sandbox.allocation.granted))

    def living(self, sandbox: BatchSandbox) -> list[str]:
        return [name for name in sandbox.allocation.serving if not self.is_lost(sandbox, name)]

    def is_releasing(self, sandbox: BatchSandbox) -> bool:
        """Whether a living pod of the sandbox is on its way back to the pool."""
        leaving = set(sandbox.allocation.held).difference(sandbox.allocation.serving)
        return any(not self.is_lost(sandbox, name) for name in leaving)

    def is_lost(self, sandbox: BatchSandbox, name: str) -> bool:
        pod = self.ledger.pod(sandbox, name)
        return pod is None or pod.dead
