"""Pool, BatchSandbox, their pods and their snapshots, in the controller's terms."""

import hashlib
import json
import time
from datetime import datetime
from functools import cached_property

from ..runtime.objects import Json, Key, KubeObject, Resource
from ..runtime.pods import BasePod
from . import keys
from .allocation import AllocationRecord
from .pause_record import Pause, parse_pause
from .task_record import Task, parse_tasks

API_VERSION = "sandbox.opensandbox.io/v1alpha1"


class Pool(KubeObject):
    resource = Resource(API_VERSION, "pools", "Pool")

    @cached_property
    def revision(self) -> str:
        template = json.dumps(self.spec.get("template"), sort_keys=True)
        return hashlib.sha256(template.encode()).hexdigest()[:16]

    @property
    def recycle_strategy(self) -> str:
        return str(self.spec.get("recycleStrategy", {}).get("type", "Delete"))

    @property
    def wants_identity_labels(self) -> bool:
        return self.annotations.get(keys.IDENTITY_OPT_IN) == "true"


class BatchSandbox(KubeObject):
    resource = Resource(API_VERSION, "batchsandboxes", "BatchSandbox")

    @property
    def replicas(self) -> int:
        return int(self.spec.get("replicas", 0))

    @property
    def pooled(self) -> bool:
        return bool(self.spec.get("poolRef"))

    @cached_property
    def pool_key(self) -> Key | None:
        """The pool whose passes handle this sandbox.

        After poolRef is cleared it is a nameless one, whose passes tidy up.
        """
        if self.pooled or keys.POOL_FINALIZER in self.finalizers or self.allocation.held:
            return self.beside(self.spec.get("poolRef", ""))
        return None

    @cached_property
    def allocation(self) -> AllocationRecord:
        return AllocationRecord(self.annotations)

    @cached_property
    def tasks(self) -> dict[int, Task]:
        return parse_tasks(self.annotations.get(keys.TASKS))

    @property
    def has_task_template(self) -> bool:
        return self.spec.get("taskTemplate") is not None

    @cached_property
    def occupied(self) -> set[str]:
        """The names of the pods that may have one of the sandbox's tasks."""
        return {task.pod for task in self.tasks.values() if task.pod}

    @cached_property
    def pause(self) -> Pause:
        return parse_pause(self.annotations.get(keys.PAUSE))

    @cached_property
    def expires_at(self) -> float | None:
        try:
            return datetime.fromisoformat(self.spec.get("expireTime", "").upper()).timestamp()
        except ValueError:
            return None

    @property
    def ending(self) -> bool:
        """Whether the sandbox is being deleted or has expired, and so gets no more pods."""
        return self.terminating or (self.expires_at is not None and self.expires_at <= time.time())


class Pod(BasePod):
    @cached_property
    def pool_key(self) -> Key | None:
        owner = self.controller(Pool.resource)
        return self.beside(owner["name"]) if owner else None

    @cached_property
    def sandbox_key(self) -> Key | None:
        owner = self.controller(BatchSandbox.resource)
        return self.beside(owner["name"]) if owner else None

    @cached_property
    def owner_uid(self) -> str | None:
        owner = self.controller(Pool.resource) or self.controller(BatchSandbox.resource)
        return owner["uid"] if owner else None

    @cached_property
    def job_uid(self) -> str | None:
        owner = self.controller(CommitJob.resource)
        return owner["uid"] if owner else None

    @cached_property
    def index(self) -> int | None:
        """A direct pod's place in its sandbox."""
        texts = (self.labels.get(keys.POD_INDEX, ""), self.name.rpartition("-")[2])
        return next((int(text) for text in texts if text.isdecimal()), None)

    @property
    def revision(self) -> str | None:
        return self.labels.get(keys.POOL_REVISION)

    @property
    def evicted(self) -> bool:
        return keys.EVICT in self.labels

    @property
    def restarting(self) -> bool:
        return keys.RESTARTING in self.annotations

    @property
    def container_ids(self) -> dict[str, str]:
        statuses = self.status.get("containerStatuses") or []
        return {each["name"]: each.get("containerID", "") for each in statuses}


class Snapshot(KubeObject):
    resource = Resource(API_VERSION, "sandboxsnapshots", "SandboxSnapshot")

    @property
    def phase(self) -> str:
        return str(self.status.get("phase", "Pending"))

    @property
    def images(self) -> dict[str, str]:
        return {each["containerName"]: each["imageUri"] for each in self.status.get("containers") or []}


class CommitJob(KubeObject):
    resource = Resource("batch/v1", "jobs", "Job")

    @property
    def succeeded(self) -> bool:
        return bool(self.status.get("succeeded"))

    @property
    def failed(self) -> bool:
        return self.is_true("Failed")


class ConfigMap(KubeObject):
    resource = Resource("v1", "configmaps", "ConfigMap")

    def __init__(self, raw: Json) -> None:
        super().__init__(raw)
        self.data: dict[str, str] = raw.get("data") or {}
