"""Takes a sandbox through Pausing, Paused and Resuming, one recorded step to a pass.

The write that records Paused also puts the snapshot's images into the template and leaves the pool. Only
then does the pod go, by the ordinary paths, so no crash can lose both the pod and the way back to it.
"""

import logging
from dataclasses import dataclass

from ..runtime.names import NAME_LIMIT, Names
from ..runtime.objects import Json, Key
from ..runtime.store import Store
from . import keys
from .ledger import PodLedger
from .objects import BatchSandbox, Pod, Snapshot
from .pause_record import AWAKE, PAUSED, PAUSING, RESUMING, Pause, format_pause

SUFFIX = "-pause"
OWN_LABELS = (keys.POOL_NAME, keys.POOL_REVISION, keys.EVICT, keys.SANDBOX_NAME, keys.POD_INDEX)

log = logging.getLogger(__name__)


@dataclass
class Pauser:
    ledger: PodLedger
    snapshots: Store[Snapshot]
    names: Names

    async def reconcile(self, key: Key) -> None:
        steps = {PAUSING: self.while_pausing, PAUSED: self.while_paused, RESUMING: self.while_resuming}
        async with self.ledger.sandboxes.editing(key) as sandbox:
            if sandbox and not sandbox.terminating:
                await steps.get(sandbox.pause.stage, self.while_awake)(sandbox)

    async def while_awake(self, sandbox: BatchSandbox) -> None:
        if spent := self.spent_snapshot(sandbox):
            await self.snapshots.delete(spent)
        elif not self.wants_pause(sandbox):
            return
        elif not self.can_pause(sandbox):
            await self.enter(sandbox, AWAKE, failure="UnsupportedReplicas")
        elif any(pod.phase == "Running" for pod in self.ledger.living_pods(sandbox)):
            await self.enter(sandbox, PAUSING)

    async def while_pausing(self, sandbox: BatchSandbox) -> None:
        snapshot = self.snapshots.get(self.snapshot_key(sandbox))
        if snapshot is None:
            if self.is_quiet(sandbox):
                await self.snapshots.create(self.new_snapshot(sandbox))
        elif not self.is_own(sandbox, snapshot):
            await self.enter(sandbox, AWAKE, failure="SnapshotNameTaken")
        elif self.is_saved(snapshot):
            await self.let_go(sandbox, snapshot)
        elif snapshot.phase == "Failed":
            await self.enter(sandbox, AWAKE, failure="SnapshotFailed")

    async def while_paused(self, sandbox: BatchSandbox) -> None:
        # The old pod must be on its way out first, or it would pass for the resumed one.
        if self.wants_resume(sandbox) and all(pod.terminating for pod in self.ledger.owned_by(sandbox)):
            await self.enter(sandbox, RESUMING)

    async def while_resuming(self, sandbox: BatchSandbox) -> None:
        if not sandbox.replicas or any(pod.ready for pod in self.ledger.living_pods(sandbox)):
            await self.enter(sandbox, AWAKE)

    def wants_pause(self, sandbox: BatchSandbox) -> bool:
        refused = sandbox.pause.failure and sandbox.pause.generation == sandbox.generation
        return sandbox.spec.get("pause") is True and not refused

    def wants_resume(self, sandbox: BatchSandbox) -> bool:
        return sandbox.spec.get("pause") is False

    def can_pause(self, sandbox: BatchSandbox) -> bool:
        """Whether the sandbox has exactly one replica, since a snapshot holds one pod."""
        return sandbox.replicas == 1

    def is_quiet(self, sandbox: BatchSandbox) -> bool:
        return not sandbox.occupied

    def is_saved(self, snapshot: Snapshot) -> bool:
        return snapshot.phase == "Succeed"

    def is_own(self, sandbox: BatchSandbox, snapshot: Snapshot) -> bool:
        return (snapshot.controller(BatchSandbox.resource) or {}).get("uid") == sandbox.uid

    def spent_snapshot(self, sandbox: BatchSandbox) -> Snapshot | None:
        """The snapshot left by an earlier pause, which the next pause must not take for its own."""
        snapshot = self.snapshots.get(self.snapshot_key(sandbox))
        return snapshot if snapshot and self.is_own(sandbox, snapshot) else None

    def snapshot_key(self, sandbox: BatchSandbox) -> Key:
        return sandbox.beside(self.names.fit(sandbox.name, NAME_LIMIT - len(SUFFIX)) + SUFFIX)

    def new_snapshot(self, sandbox: BatchSandbox) -> Json:
        owners = [sandbox.as_controller()]
        metadata = {**self.snapshot_key(sandbox)._asdict(), "ownerReferences": owners}
        return {"metadata": metadata, "spec": {"sandboxName": sandbox.name}}

    async def let_go(self, sandbox: BatchSandbox, snapshot: Snapshot) -> None:
        template = sandbox.spec.get("template")
        if sandbox.pooled:
            if not (pods := self.ledger.living_pods(sandbox)):
                await self.enter(sandbox, AWAKE, failure="PodNotFound")
                return
            template = self.template_from(pods[0])
        saved = self.with_images(template or {}, snapshot.images)
        spec = {"poolRef": None, "template": _replacing(sandbox.spec.get("template"), saved)}
        await self.enter(sandbox, PAUSED, spec=spec)

    def template_from(self, pod: Pod) -> Json:
        labels = {key: value for key, value in pod.labels.items() if key not in OWN_LABELS}
        spec = {field: value for field, value in pod.spec.items() if field != "nodeName"}
        return {"metadata": {"labels": labels, "annotations": pod.annotations}, "spec": spec}

    def with_images(self, template: Json, images: dict[str, str]) -> Json:
        containers = [
            each | {"image": images[each["name"]]} if each["name"] in images else each
            for each in template["spec"]["containers"]
        ]
        return template | {"spec": template["spec"] | {"containers": containers}}

    async def enter(
        self, sandbox: BatchSandbox, stage: str, failure: str = "", spec: Json | None = None
    ) -> None:
        annotations = {keys.PAUSE: format_pause(Pause(stage, sandbox.generation, failure))}
        await self.ledger.sandboxes.patch(
            sandbox, {"metadata": {"annotations": annotations}, "spec": spec or {}}
        )
        log.info("%s: %s", sandbox, f"not paused: {failure}" if failure else stage or "resumed")


def _replacing(old: object, new: Json) -> Json:
    """The merge patch that replaces `old` with `new`, and leaves nothing of `old`."""
    before = old if isinstance(old, dict) else {}
    inner = {key: _replacing(before.get(key), value) for key, value in new.items() if isinstance(value, dict)}
    return dict.fromkeys(before) | new | inner
