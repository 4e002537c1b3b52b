"""Bugs in handing out pool pods, and in waiting for them."""

from collections import deque

from typing_extensions import override

from ...opensandbox.grants import Granter
from ...opensandbox.identity import IdentityLabels
from ...opensandbox.ledger import PodLedger
from ...opensandbox.objects import BatchSandbox, Pod, Pool
from ...opensandbox.sizing import Census, Sizing
from ...opensandbox.slots import Slots
from ...opensandbox.wakeups import MainWakeups
from ...runtime.events import EventRecorder
from ..registry import mutant


@mutant("grants-unready-pods", caught_by=["grant-waits-for-ready", "grant-skips-spoilt-pod.unready"])
class GrantsUnreadyPods(Granter):
    """A pod is granted before it is ready."""

    @override
    def is_grantable(self, pod: Pod) -> bool:
        return not pod.dead and self.ledger.is_idle(pod)


@mutant("grants-held-pods", caught_by=["wait-for-returned-pod", "grant-overlap", "stale-grants"])
class GrantsHeldPods(Granter):
    """A pod that one sandbox holds is granted to another."""

    @override
    def is_grantable(self, pod: Pod) -> bool:
        return pod.ready

    @override
    def take(self, sandbox: BatchSandbox, supply: deque[Pod]) -> list[Pod]:
        return super().take(sandbox, deque(pod for pod in supply if pod.name not in sandbox.allocation.held))


@mutant("grants-one-pod-twice", caught_by=["grant-competing-sandboxes"])
class GrantsOnePodTwice(Granter):
    """Sandboxes that are served in the same pass are given the same pods."""

    @override
    def take(self, sandbox: BatchSandbox, supply: deque[Pod]) -> list[Pod]:
        return super().take(sandbox, supply.copy())


@mutant("grants-one-too-many", caught_by=["grant-warm-pods.1"])
class GrantsOneTooMany(Slots):
    """A sandbox is granted one pod more than it asks for."""

    @override
    def filled(self, sandbox: BatchSandbox) -> int:
        return super().filled(sandbox) - 1

    @override
    def surplus(self, sandbox: BatchSandbox) -> list[str]:
        return super().surplus(sandbox)[1:]


@mutant("grants-only-once", caught_by=["grant-on-scale-up"])
class GrantsOnlyOnce(Slots):
    """A sandbox that has been granted any pod gets no more."""

    @override
    def may_receive(self, sandbox: BatchSandbox) -> bool:
        return not sandbox.allocation.granted and super().may_receive(sandbox)


@mutant("grants-pod-by-pod", caught_by=["grant-write-count"])
class GrantsPodByPod(Granter):
    """Each pod of a grant costs its own write to the sandbox."""

    @override
    async def deliver(self, pool: Pool, sandbox: BatchSandbox, pods: list[Pod]) -> None:
        await super().deliver(pool, sandbox, pods[:1])


@mutant("grants-without-finalizer", caught_by=["restart-catches-up"])
class GrantsWithoutFinalizer(Granter):
    """A sandbox is granted pods without the finalizer that guards their return."""

    @override
    def finalizers(self, sandbox: BatchSandbox) -> list[str]:
        return sandbox.finalizers


@mutant("ignores-waiting-sandboxes", caught_by=["wait-pool-grows"])
class IgnoresWaitingSandboxes(Sizing):
    """The pool does not grow for sandboxes that wait."""

    @override
    def target(self, pool: Pool, census: Census) -> int:
        return super().target(pool, Census(census.busy, census.idle, census.terminating, census.objects, 0))


@mutant("ready-pod-wakes-no-pool", caught_by=["grant-waits-for-ready"])
class ReadyPodWakesNoPool(MainWakeups):
    """A pool pod that turns ready is not offered to the sandboxes that wait."""

    @override
    def pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if not (new and new.pool_key and self.ledger.borrowers(new.pool_key) and self.ledger.is_idle(new)):
            super().pod_changed(old, new)


@mutant("forgets-sandbox-without-pool", caught_by=["wait-for-pool"])
class ForgetsSandboxWithoutPool(Slots):
    """A sandbox that was seen before its pool existed is never served."""

    @override
    def __init__(self, ledger: PodLedger) -> None:
        super().__init__(ledger)
        self.early: set[str] = set()
        ledger.sandboxes.cache.subscribe(self._note_early)

    def _note_early(self, old: BatchSandbox | None, new: BatchSandbox | None) -> None:
        if new and new.pool_key and not self.ledger.pools.get(new.pool_key):
            self.early.add(new.uid)

    @override
    def may_receive(self, sandbox: BatchSandbox) -> bool:
        return sandbox.uid not in self.early and super().may_receive(sandbox)


@mutant("withholds-last-pod", caught_by=["grant-warm-pods.3"])
class WithholdsLastPod(Granter):
    """The last idle pod is never granted."""

    @override
    def supply(self, pool: Pool) -> list[Pod]:
        return super().supply(pool)[:-1]


@mutant("grants-terminating-pods", caught_by=["grant-skips-spoilt-pod.terminating"])
class GrantsTerminatingPods(Granter):
    """A pod that is still running is granted though it is being deleted."""

    @override
    def is_grantable(self, pod: Pod) -> bool:
        return pod.phase == "Running" and self.ledger.is_idle(pod)


@mutant("grants-pods-due-for-eviction", caught_by=["evicted-pod-not-granted"])
class GrantsPodsDueForEviction(Granter):
    """A pod with the eviction label can be granted until it is deleted."""

    @override
    def is_grantable(self, pod: Pod) -> bool:
        return pod.ready and self.ledger.is_idle(pod)


@mutant("grants-from-any-pool", caught_by=["grant-from-own-pool"])
class GrantsFromAnyPool(Granter):
    """The supply is every idle pod of the namespace, whichever pool owns it."""

    @override
    def __init__(
        self, ledger: PodLedger, slots: Slots, labels: IdentityLabels, events: EventRecorder
    ) -> None:
        super().__init__(ledger, slots, labels, events)
        self.pods_in = ledger.pods.cache.index(lambda pod: [pod.namespace])

    @override
    def supply(self, pool: Pool) -> list[Pod]:
        return list(filter(self.is_grantable, self.pods_in(pool.namespace)))
