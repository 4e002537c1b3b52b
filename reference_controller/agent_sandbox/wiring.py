"""Builds the controller from its parts and sets it going."""

import asyncio
from typing import Any

from ..runtime.manager import Manager
from ..runtime.names import Names
from ..runtime.objects import Volume
from ..runtime.store import Store
from .binding import Binder
from .blueprints import Blueprints
from .children import Children
from .claim_status import ClaimStatus
from .claims import ClaimReconciler
from .extras import Extras
from .ledger import OwnerLedger
from .objects import Claim, NetworkPolicy, Sandbox, SandboxPod, Service, Template, WarmPool
from .pods import Pods
from .pools import WarmPoolReconciler
from .progress import Progress
from .sandbox_status import SandboxStatus
from .sandboxes import SandboxReconciler
from .selection import NODE_RULES, Selection
from .services import Services
from .templates import TemplateReconciler
from .volumes import Volumes
from .wakeups import Wakeups

KINDS = (Sandbox, Template, WarmPool, Claim, SandboxPod, Service, Volume, NetworkPolicy)


async def start(manager: Manager) -> None:
    part, settings = manager.parts, manager.settings
    stores: list[Store[Any]] = await asyncio.gather(*map(manager.store, KINDS))

    ledger = part(OwnerLedger)(*stores)
    names = part(Names)()
    children = part(Children)(ledger)
    volumes = part(Volumes)(ledger, children, names)
    blueprints = part(Blueprints)(part(Extras)())
    selection = part(Selection)(ledger, blueprints, part(NODE_RULES[settings.select])(ledger))

    sandbox_side = part(SandboxReconciler)(
        ledger,
        volumes,
        part(Pods)(ledger, children, volumes),
        part(Services)(ledger, children),
        part(SandboxStatus)(ledger),
        manager.events,
    )
    template_side = part(TemplateReconciler)(ledger, children, names)
    progress = part(Progress)(manager.events)
    pool_side = part(WarmPoolReconciler)(ledger, blueprints, names, settings.member_grace, progress)
    claim_side = part(ClaimReconciler)(
        ledger,
        blueprints,
        part(Binder)(ledger, blueprints, selection, manager.events),
        part(ClaimStatus)(ledger),
        manager.events,
    )
    part(Wakeups)(
        ledger,
        volumes,
        template_side,
        sandboxes=manager.queue("Sandbox", sandbox_side.reconcile),
        templates=manager.queue("SandboxTemplate", template_side.reconcile),
        pools=manager.queue("SandboxWarmPool", pool_side.reconcile),
        claims=manager.queue("SandboxClaim", claim_side.reconcile),
    ).subscribe()
