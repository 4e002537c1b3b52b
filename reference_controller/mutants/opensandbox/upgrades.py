"""Bugs that show only when another build has gone before."""

import asyncio
import hashlib
import json
from functools import cached_property

from typing_extensions import override

from ...opensandbox import keys
from ...opensandbox.direct import DirectPods
from ...opensandbox.ledger import PodLedger
from ...opensandbox.objects import BatchSandbox, Pod, Pool
from ...opensandbox.pausing import Pauser
from ...opensandbox.releases import Releaser
from ...opensandbox.scaler import Scaler
from ...runtime.api import Api
from ...runtime.manager import Manager, Settings
from ...runtime.objects import Json
from ...runtime.parts import Parts
from ..registry import mutant

FORMAT = "sandbox-conformance/format"


@mutant(
    "rehashes-template",
    caught_by=[
        "upgrade-at-rest",
        "upgrade-during-grant",
        "upgrade-during-fill",
        "downgrade-at-rest",
        "downgrade-during-grant",
    ],
)
class RehashesTemplate(Pool):
    """The same template hashes to another revision than before, so every idle pod is replaced."""

    @cached_property
    @override
    def revision(self) -> str:
        template = json.dumps(self.spec.get("template"), sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(template.encode()).hexdigest()[:16]


class StampsPods(Scaler):
    @override
    def labels(self, pool: Pool) -> Json:
        return super().labels(pool) | {FORMAT: "2"}


@mutant("grants-only-stamped-pods", caught_by=["upgrade-grants-old-spares"], also=[StampsPods])
class GrantsOnlyStampedPods(PodLedger):
    """Only pods with a label that is new in this build are granted."""

    @override
    def is_available(self, pod: Pod) -> bool:
        return FORMAT in pod.labels and super().is_available(pod)


class Renames(Manager):
    _KEY = ""

    @override
    def __init__(self, api: Api, parts: Parts, settings: Settings, tasks: asyncio.TaskGroup) -> None:
        setattr(keys, self._KEY, getattr(keys, self._KEY) + "-v2")
        super().__init__(api, parts, settings, tasks)


@mutant(
    "renames-finalizer", caught_by=["upgrade-then-delete", "upgrade-during-delete", "downgrade-then-delete"]
)
class RenamesFinalizer(Renames):
    """The pool's finalizer has a new name, and nothing removes the old one."""

    _KEY = "POOL_FINALIZER"


@mutant("renames-task-finalizer", caught_by=["upgrade-tasks"])
class RenamesTaskFinalizer(Renames):
    """The tasks' finalizer has a new name, and nothing removes the old one."""

    _KEY = "TASK_FINALIZER"


@mutant("records-only-own-releases", caught_by=["upgrade-during-release"])
class RecordsOnlyOwnReleases(Releaser):
    """A release is recorded only if this process has deleted the pod itself."""

    _recycled: frozenset[str] = frozenset()

    @override
    async def recycle(self, pool: Pool | None, sandbox: BatchSandbox, name: str) -> bool:
        if (pod := self.ledger.pod(sandbox, name)) and not pod.terminating:
            self._recycled |= {name}
        return await super().recycle(pool, sandbox, name) and name in self._recycled


@mutant("renames-direct-pods", caught_by=["upgrade-direct"])
class RenamesDirectPods(DirectPods):
    """Direct pods have names of a new form, and are looked for under those alone."""

    @override
    def pod_name(self, sandbox: BatchSandbox, index: int) -> str:
        return self.names.indexed(f"{sandbox.name}-pod", index)

    @override
    async def fill(self, sandbox: BatchSandbox, present: set[int | None]) -> None:
        await super().fill(sandbox, set())


@mutant("resumes-only-own-pauses", caught_by=["upgrade-paused"])
class ResumesOnlyOwnPauses(Pauser):
    """A resume needs an annotation that only this build writes when it pauses."""

    @override
    async def while_pausing(self, sandbox: BatchSandbox) -> None:
        if FORMAT not in sandbox.annotations:
            sandbox = await self.ledger.sandboxes.patch(sandbox, {"metadata": {"annotations": {FORMAT: "2"}}})
        await super().while_pausing(sandbox)

    @override
    def wants_resume(self, sandbox: BatchSandbox) -> bool:
        return FORMAT in sandbox.annotations and super().wants_resume(sandbox)
