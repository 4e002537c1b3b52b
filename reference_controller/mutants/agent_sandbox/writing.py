"""Bugs in when the controller writes: too seldom after a refusal, or too often."""

from typing_extensions import override

from ...agent_sandbox.claims import ClaimReconciler
from ...agent_sandbox.conditions import Blocked
from ...agent_sandbox.objects import Sandbox, Template
from ...agent_sandbox.pools import WarmPoolReconciler
from ...agent_sandbox.sandbox_status import SandboxStatus
from ...agent_sandbox.templates import TemplateReconciler
from ...runtime.errors import ApiError
from ...runtime.objects import Json, Key
from ...runtime.queue import WorkQueue
from ..registry import mutant


@mutant("admission-is-final", caught_by=["as-pod-refused", "as-child-refused", "as-cold-start-refused"])
class AdmissionIsFinal(WorkQueue):
    """A write that a quota or a webhook refuses is not tried again."""

    @override
    def should_retry(self, error: Exception) -> bool:
        return not (isinstance(error, ApiError) and error.status in (400, 403))


@mutant("hammers-terminating-namespace", caught_by=["as-namespace-terminating"])
class HammersTerminatingNamespace(WorkQueue):
    """A create that a terminating namespace refuses is tried again as any error is."""

    @override
    def is_futile(self, error: Exception) -> bool:
        return False


@mutant("rewrites-status-at-start", caught_by=["as-no-needless-writes"])
class RewritesStatusAtStart(SandboxStatus):
    """A status is compared with the last one written, which a restart forgets."""

    _written: frozenset[str] = frozenset()

    @override
    async def write(self, sandbox: Sandbox, status: Json) -> None:
        if sandbox.uid not in self._written:
            self._written |= {sandbox.uid}
            sandbox = await self.ledger.sandboxes.patch(sandbox, {"status": status}, "status")
        await super().write(sandbox, status)


@mutant("defaults-look-like-drift", caught_by=["as-policy-no-rewrite"])
class DefaultsLookLikeDrift(TemplateReconciler):
    """Rules are compared without the server's defaults, so each pass writes them again."""

    @override
    def policy_spec(self, template: Template) -> Json:
        return super().policy_spec(template) | self.rules(template)


@mutant("terminating-pool-refills", caught_by=["as-terminating-owners"])
class TerminatingPoolRefills(WarmPoolReconciler):
    """A pool that is being deleted still makes up for the members that it loses."""

    @override
    async def reconcile(self, key: Key) -> float | None:
        if (pool := self.ledger.pools.get(key)) and pool.terminating:
            await self.fill(pool)
        return await super().reconcile(key)


@mutant("terminating-claim-binds-again", caught_by=["as-foreground-deletion"])
class TerminatingClaimBindsAgain(ClaimReconciler):
    """A claim that is being deleted gets a new sandbox for each that the collector takes."""

    @override
    async def reconcile(self, key: Key) -> float | None:
        claim = self.ledger.claims.get(key)
        if claim and claim.terminating and all(each.terminating for each in self.ledger.held_by(claim)):
            await self.binder.bind(claim)
        return await super().reconcile(key)


@mutant("invalid-pod-is-not-reported", caught_by=["as-pod-invalid"])
class InvalidPodIsNotReported(SandboxStatus):
    """A pass whose pod the server finds invalid ends before it writes the status."""

    @override
    async def report(self, sandbox: Sandbox, blocked: Blocked | None) -> None:
        if not blocked:
            await super().report(sandbox, None)
