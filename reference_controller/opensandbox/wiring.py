"""Builds the controller from its parts and sets it going."""

import asyncio

from ..runtime.manager import Manager
from ..runtime.names import Names
from ..runtime.podmaker import PodMaker
from .choice import PoolChooser
from .direct import DirectPods
from .executors import Executors
from .expiry import Expiry
from .fit import Fit
from .grants import Granter
from .identity import IdentityLabels
from .ledger import PodLedger
from .objects import BatchSandbox, CommitJob, ConfigMap, Pod, Pool, Snapshot
from .pausing import Pauser
from .reconcilers import BatchSandboxReconciler, PoolReconciler
from .recycling import Recycler
from .releases import Releaser
from .restarts import Restarter
from .scaler import Scaler
from .sizing import Sizing
from .slots import Slots
from .snapshots import Snapshotter
from .status import BatchSandboxStatus, PoolStatus
from .task_specs import TaskSpecs
from .tasks import TaskRunner
from .wakeups import MainWakeups, SideWakeups


async def start(manager: Manager) -> None:
    part = manager.parts
    pools, sandboxes, pods = await asyncio.gather(
        manager.store(Pool), manager.store(BatchSandbox), manager.store(Pod)
    )

    ledger = part(PodLedger)(pools, sandboxes, pods)
    names = part(Names)()
    maker = part(PodMaker)(pods, manager.events)
    slots = part(Slots)(ledger)
    labels = part(IdentityLabels)(ledger, names)
    restarter = part(Restarter)(ledger)

    pool_side = part(PoolReconciler)(
        ledger,
        part(Releaser)(ledger, slots, part(Recycler)(ledger, labels, restarter)),
        part(Granter)(ledger, slots, labels, manager.events),
        labels,
        part(Scaler)(ledger, slots, part(Sizing)(), maker, names, manager.events),
        part(PoolStatus)(ledger),
    )
    sandbox_side = part(BatchSandboxReconciler)(
        ledger, part(DirectPods)(ledger, maker, names), part(BatchSandboxStatus)(ledger)
    )
    part(MainWakeups)(
        ledger,
        pools=manager.queue("Pool", pool_side.reconcile),
        sandboxes=manager.queue("BatchSandbox", sandbox_side.reconcile),
        expiries=manager.queue("expiry of", part(Expiry)(sandboxes).reconcile),
    ).subscribe()

    side = part(SideWakeups)(ledger)
    side.restarts(manager.queue("restart of", restarter.reconcile))
    runner = part(TaskRunner)(ledger, part(TaskSpecs)(), part(Executors)(), manager.events)
    side.tasks(manager.queue("tasks of", runner.reconcile))

    # Last, so that nothing else waits for more caches. Early CRD sets have no snapshots.
    if await manager.api.serves([Snapshot.resource]):
        snapshots, jobs = await asyncio.gather(manager.store(Snapshot), manager.store(CommitJob))
        side.pauses(manager.queue("pause of", part(Pauser)(ledger, snapshots, names).reconcile), snapshots)
        snapshotter = part(Snapshotter)(ledger, snapshots, jobs, names)
        side.snapshots(manager.queue("SandboxSnapshot", snapshotter.reconcile), snapshots, jobs)
    config_maps = await manager.store(ConfigMap)
    chooser = part(PoolChooser)(ledger, slots, part(Fit)(), config_maps, manager.events)
    side.choices(manager.queue("pool choice of", chooser.reconcile), config_maps)
