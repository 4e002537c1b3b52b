"""How many pool pods a sandbox lacks, and which it has too many."""

from dataclasses import dataclass

from ..runtime.objects import Key
from .ledger import Ledger
from .objects import Sandbox


@dataclass
class Slots:
    ledger: Ledger

    def waiting(self, pool: Key) -> list[Sandbox]:
        """The sandboxes to be granted pods, oldest first."""
        borrowers = self.ledger.borrowers(pool)
        return sorted(filter(self.demand, borrowers), key=lambda sandbox: (sandbox.created, sandbox.name))

    def demand(self, sandbox: Sandbox) -> int:
        lacking = sandbox.replicas - self.filled(sandbox) - self.given_up(sandbox)
        return lacking if lacking > 0 and self.may_receive(sandbox) else 0

    def surplus(self, sandbox: Sandbox) -> list[str]:
        """The pods that a lower replica count sends back: the last granted."""
        extra = self.living(sandbox)[sandbox.replicas :]
        return extra if extra and not self.is_releasing(sandbox) else []

    def may_receive(self, sandbox: Sandbox) -> bool:
        return sandbox.allocation.readable and not sandbox.ending and not self.is_releasing(sandbox)

    def accepts(self, sandbox: Sandbox, name: str) -> bool:
        """A pod named in the client's release request would go straight back."""
        return name not in sandbox.allocation.requested

    def filled(self, sandbox: Sandbox) -> int:
        return len(self.living(sandbox))

    def given_up(self, sandbox: Sandbox) -> int:
        """Slots whose pods the client returned. They are not refilled."""
        return len(sandbox.allocation.requested.intersection(sandbox.allocation.granted))

    def living(self, sandbox: Sandbox) -> list[str]:
        return [name for name in sandbox.allocation.serving if not self.is_lost(sandbox, name)]

    def is_releasing(self, sandbox: Sandbox) -> bool:
        """A living pod is on its way back."""
        leaving = set(sandbox.allocation.held).difference(sandbox.allocation.serving)
        return any(not self.is_lost(sandbox, name) for name in leaving)

    def is_lost(self, sandbox: Sandbox, name: str) -> bool:
        pod = self.ledger.pod(sandbox, name)
        return pod is None or pod.dead
