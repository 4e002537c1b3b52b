"""Has a Job save the containers of a sandbox's pod as images, and reports the outcome on the snapshot."""

import json
import logging
from dataclasses import dataclass

from ..runtime.names import LABEL_LIMIT, Names
from ..runtime.objects import Json, Key, timestamp
from ..runtime.store import Store
from . import keys
from .ledger import PodLedger
from .objects import BatchSandbox, CommitJob, Pod, Snapshot

# Placeholders: the suite runs no Job and pulls no image.
REGISTRY = "registry.invalid/snapshots"
COMMITTER = "registry.invalid/image-committer"
SUFFIX = "-commit"
CONTAINER = "commit"

log = logging.getLogger(__name__)


@dataclass
class Snapshotter:
    ledger: PodLedger
    snapshots: Store[Snapshot]
    jobs: Store[CommitJob]
    names: Names

    async def reconcile(self, key: Key) -> None:
        snapshot = self.snapshots.get(key)
        if snapshot is None or snapshot.terminating:
            return
        if snapshot.phase == "Pending":
            await self.choose_source(snapshot)
        elif snapshot.phase == "Committing":
            await self.commit(snapshot)

    async def choose_source(self, snapshot: Snapshot) -> None:
        sandbox = self.ledger.sandboxes.get(snapshot.beside(snapshot.spec.get("sandboxName", "")))
        pods = self.sources(sandbox) if sandbox else []
        if not pods:
            await self.conclude(snapshot, "Failed", "SourcePodNotFound")
            return
        containers = [
            {"containerName": each["name"], "imageUri": self.image(snapshot, each["name"])}
            for each in pods[0].spec["containers"]
        ]
        source = {"sourcePodName": pods[0].name, "sourceNodeName": pods[0].spec.get("nodeName")}
        await self.snapshots.set_status(snapshot, {"phase": "Committing", "containers": containers, **source})

    def sources(self, sandbox: BatchSandbox) -> list[Pod]:
        return [pod for pod in self.ledger.living_pods(sandbox) if pod.phase == "Running"]

    def image(self, snapshot: Snapshot, container: str) -> str:
        return f"{REGISTRY}/{container}:snap-{snapshot.uid}"

    async def commit(self, snapshot: Snapshot) -> None:
        key = snapshot.beside(self.names.fit(snapshot.name, LABEL_LIMIT - len(SUFFIX)) + SUFFIX)
        job = self.jobs.get(key)
        if job is None:
            await self.jobs.create(self.new_job(snapshot, key))
        elif not self.is_own(snapshot, job):
            log.info("%s: waiting for an earlier snapshot's Job to go", snapshot)
        elif self.has_succeeded(job):
            await self.conclude(snapshot, "Succeed", "Committed", self.with_digests(snapshot, job))
        elif job.failed:
            await self.conclude(snapshot, "Failed", "CommitJobFailed")

    def is_own(self, snapshot: Snapshot, job: CommitJob) -> bool:
        return (job.controller(Snapshot.resource) or {}).get("uid") == snapshot.uid

    def with_digests(self, snapshot: Snapshot, job: CommitJob) -> Json:
        """The snapshot's container statuses, with the image digests from the committer's termination message.

        The Job's pod may be gone by now, and then there are none.
        """
        endings = (
            pod.container_states.get(CONTAINER, {}).get("terminated", {})
            for pod in self.ledger.pods_of_job(job.uid)
        )
        digests = next(
            (_digests(each.get("message", "")) for each in endings if each.get("exitCode") == 0), {}
        )
        containers = [
            each | {"imageDigest": digest} if (digest := digests.get(each["containerName"])) else each
            for each in snapshot.status.get("containers") or []
        ]
        return {"containers": containers}

    def has_succeeded(self, job: CommitJob) -> bool:
        return job.succeeded

    def new_job(self, snapshot: Snapshot, key: Key) -> Json:
        images = [f"{name}:{image}" for name, image in snapshot.images.items()]
        arguments = [snapshot.status["sourcePodName"], snapshot.namespace, *images]
        pod = {
            "nodeName": snapshot.status.get("sourceNodeName"),
            "restartPolicy": "Never",
            "containers": [{"name": CONTAINER, "image": COMMITTER, "args": arguments}],
        }
        metadata = {
            **key._asdict(),
            "labels": {keys.SNAPSHOT_NAME: self.names.label_value(snapshot.name)},
            "ownerReferences": [snapshot.as_controller()],
        }
        return {"metadata": metadata, "spec": {"backoffLimit": 3, "template": {"spec": pod}}}

    async def conclude(self, snapshot: Snapshot, phase: str, reason: str, more: Json | None = None) -> None:
        kind = "Ready" if phase == "Succeed" else "Failed"
        condition = {"type": kind, "status": "True", "reason": reason, "lastTransitionTime": timestamp()}
        await self.snapshots.set_status(snapshot, {"phase": phase, "conditions": [condition], **(more or {})})
        log.info("%s: %s", snapshot, reason)


def _digests(message: str) -> dict[str, str]:
    try:
        return {each["name"]: str(each["digest"]) for each in json.loads(message)["containers"]}
    except (ValueError, TypeError, KeyError, RecursionError):
        return {}
