"""Builds the controller from its parts and sets it going."""

import asyncio

from ..runtime.manager import Manager
from ..runtime.names import Names
from .blueprints import Blueprints
from .claims import ClaimReconciler
from .cold_starts import ColdStarts
from .ledger import Ledger
from .objects import Claim, Pod, Sandbox, SandboxSet, Template, Volume
from .pods import Pods
from .recycling import Recycler
from .sandbox_status import SandboxStatus
from .sandboxes import SandboxReconciler
from .sets import SetReconciler
from .taking import Taker
from .wakeups import Wakeups


async def start(manager: Manager) -> None:
    part, store = manager.parts, manager.store
    stores = await asyncio.gather(
        store(Sandbox), store(SandboxSet), store(Claim), store(Template), store(Pod), store(Volume)
    )
    ledger = part(Ledger)(*stores, part(Names)())
    blueprints, pods, status = part(Blueprints)(ledger), part(Pods)(ledger), part(SandboxStatus)(ledger)
    cold_starts, recycler = part(ColdStarts)(ledger), part(Recycler)(ledger, blueprints, pods, status)

    sandbox_side = part(SandboxReconciler)(ledger, pods, status, recycler, cold_starts)
    set_side = part(SetReconciler)(ledger, blueprints)
    claim_side = part(ClaimReconciler)(ledger, part(Taker)(ledger, blueprints, cold_starts), cold_starts)
    part(Wakeups)(
        ledger,
        pods,
        sandboxes=manager.queue("Sandbox", sandbox_side.reconcile),
        sets=manager.queue("SandboxSet", set_side.reconcile),
        claims=manager.queue("SandboxClaim", claim_side.reconcile),
    ).subscribe()
