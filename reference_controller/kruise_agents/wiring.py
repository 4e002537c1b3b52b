"""Builds the controller from its parts and sets it going."""

import asyncio

from ..runtime.manager import Manager
from ..runtime.names import Names
from ..runtime.objects import Volume
from .blueprints import MemberBlueprints
from .claims import SetClaimReconciler
from .cold_starts import ColdStarts
from .ledger import Ledger
from .objects import NamedTemplate, OwnedPod, PhasedSandbox, SandboxSet, SetClaim
from .pods import PodKeeper
from .recycling import SandboxRecycler
from .sandbox_status import PhaseStatus
from .sandboxes import PhaseReconciler
from .sets import SetReconciler
from .taking import Taker
from .wakeups import StockWakeups


async def start(manager: Manager) -> None:
    part, store = manager.parts, manager.store
    stores = await asyncio.gather(
        store(PhasedSandbox),
        store(SandboxSet),
        store(SetClaim),
        store(NamedTemplate),
        store(OwnedPod),
        store(Volume),
    )
    ledger = part(Ledger)(*stores, part(Names)())
    blueprints, pods, status = (
        part(MemberBlueprints)(ledger),
        part(PodKeeper)(ledger),
        part(PhaseStatus)(ledger),
    )
    cold_starts, recycler = part(ColdStarts)(ledger), part(SandboxRecycler)(ledger, blueprints, pods, status)

    sandbox_side = part(PhaseReconciler)(ledger, pods, status, recycler, cold_starts)
    set_side = part(SetReconciler)(ledger, blueprints)
    claim_side = part(SetClaimReconciler)(ledger, part(Taker)(ledger, blueprints, cold_starts), cold_starts)
    part(StockWakeups)(
        ledger,
        pods,
        sandboxes=manager.queue("Sandbox", sandbox_side.reconcile),
        sets=manager.queue("SandboxSet", set_side.reconcile),
        claims=manager.queue("SandboxClaim", claim_side.reconcile),
    ).subscribe()
