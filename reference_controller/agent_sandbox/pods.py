"""A sandbox's pod. Its spec is fixed at creation; its labels and annotations follow the sandbox."""

from dataclasses import dataclass

from ..runtime.documents import compact, difference
from ..runtime.errors import ApiError
from ..runtime.objects import Json
from . import keys
from .children import Children
from .conditions import Blocked
from .ledger import OwnerLedger
from .objects import Sandbox, SandboxPod
from .volumes import Volumes

KNOWN_CREATORS = (None, "go-client", "python-client", "controller")


@dataclass
class Pods:
    ledger: OwnerLedger
    children: Children
    volumes: Volumes

    async def sync(self, sandbox: Sandbox) -> None:
        if len(self.ledger.pods_of(sandbox)) > 1:
            raise Blocked("MultiplePods", "The sandbox owns more than one pod")
        pod = self.ledger.pod_of(sandbox) or await self.start(sandbox)
        if not pod.terminating:
            await self.update(sandbox, pod)

    async def start(self, sandbox: Sandbox) -> SandboxPod:
        metadata = {"name": sandbox.name, **self.metadata(sandbox, {"labels": {}, "annotations": {}})}
        manifest = {"metadata": metadata, "spec": self.volumes.attached(sandbox)}
        return await self.children.obtain(self.ledger.pods, sandbox, manifest)

    async def stop(self, sandbox: Sandbox) -> None:
        for pod in self.ledger.pods_of(sandbox):
            await self.children.remove(self.ledger.pods, sandbox, pod)

    async def update(self, sandbox: Sandbox, pod: SandboxPod) -> None:
        present = {"labels": pod.labels, "annotations": pod.annotations}
        if changes := difference(present, self.metadata(sandbox, present)):
            try:
                await self.ledger.pods.patch(pod, {"metadata": changes})
            except ApiError as error:
                if error.invalid:
                    raise Blocked("ReconcilerError", str(error)) from error
                raise

    def metadata(self, sandbox: Sandbox, present: dict[str, Json]) -> dict[str, Json]:
        """The labels and annotations that the pod should carry. Keys that others put there stay."""
        wanted, records = {}, {}
        for field, record in keys.PROPAGATED.items():
            given = self.propagated(sandbox, field)
            wanted[field] = self.kept(present[field], present["annotations"].get(record, "")) | given
            records[record] = ",".join(sorted(given)) or None
        return {
            "labels": _without_none(wanted["labels"] | self.system_labels(sandbox)),
            "annotations": _without_none(wanted["annotations"] | records),
        }

    def propagated(self, sandbox: Sandbox, field: str) -> Json:
        given = sandbox.pod_metadata[field]
        return {key: value for key, value in given.items() if not key.startswith(keys.RESERVED_PREFIXES)}

    def kept(self, present: Json, propagated_before: str) -> Json:
        return {key: value for key, value in present.items() if key not in propagated_before.split(",")}

    def system_labels(self, sandbox: Sandbox) -> Json:
        """The labels that the controller itself sets on the pod. None removes a label."""
        # Identity comes from the owner, which a pod template cannot forge.
        pool, claim = sandbox.pool_owner, sandbox.claim_owner
        creator = sandbox.labels.get(keys.CREATED_BY)
        template = sandbox.labels.get(keys.TEMPLATE_HASH) if pool or claim else None
        return {
            keys.NAME_HASH: sandbox.name_hash,
            keys.SANDBOX_UID: sandbox.uid,
            keys.POOL_HASH: keys.name_hash(pool["name"]) if pool else None,
            keys.CLAIM_UID: claim["uid"] if claim else None,
            keys.CREATED_BY: creator if creator in KNOWN_CREATORS else "unknown",
            # Never removed: an orphaned pod stays under its template's NetworkPolicy.
            **compact({keys.TEMPLATE_HASH: template}),
        }


def _without_none(values: Json) -> Json:
    return {key: value for key, value in values.items() if value is not None}
