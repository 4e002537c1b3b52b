"""Starts, edits and stops a sandbox's pod, and makes its volumes."""

import logging
from dataclasses import dataclass

from ..runtime.documents import compact, entries
from ..runtime.objects import Json, Key
from . import keys
from .blueprints import PARTS
from .ledger import Ledger
from .objects import OwnedPod, PhasedSandbox, section

log = logging.getLogger(__name__)


@dataclass
class PodKeeper:
    ledger: Ledger

    async def start(self, sandbox: PhasedSandbox) -> None:
        """Creates the pod, unless it must wait for a template, or for a namesake or its volumes to go."""
        template = self.ledger.template_of(sandbox)
        if self.ledger.pods.get(sandbox.key) or not template:
            return
        # A pod that the garbage collector has just deleted or orphaned must stay that way.
        await self.ledger.sandboxes.confirm(sandbox)
        await self.provide_volumes(sandbox)
        if all(self.may_use(sandbox, each) for each in self.volume_keys(sandbox)):
            pod = await self.ledger.pods.create(self.manifest(sandbox, template))
            log.info("%s: created %s", sandbox, pod)

    def manifest(self, sandbox: PhasedSandbox, template: Json) -> Json:
        spec = section(template, "spec")
        claimed = [
            {"name": _name(each), "persistentVolumeClaim": {"claimName": self.volume_name(sandbox, each)}}
            for each in sandbox.volume_templates
        ]
        names = {each["name"] for each in claimed}
        volumes = [each for each in entries(spec, "volumes") if each.get("name") not in names] + claimed
        metadata = self.child(sandbox, sandbox.name) | self.marks(sandbox, template)
        return {"metadata": metadata, "spec": spec | compact({"volumes": volumes})}

    def child(self, sandbox: PhasedSandbox, name: str) -> Json:
        return {"namespace": sandbox.namespace, "name": name, "ownerReferences": [sandbox.as_controller()]}

    def marks(self, sandbox: PhasedSandbox, template: Json) -> Json:
        labels, annotations = (section(template, "metadata", part) for part in PARTS)
        copied = " ".join(f"{part}:{key}" for part in PARTS for key in section(template, "metadata", part))
        return {
            "labels": labels | {keys.CREATED_BY: "sandbox", keys.POD_REVISION: sandbox.revision},
            "annotations": annotations | {keys.COPIED_KEYS: copied},
        }

    def volume_name(self, sandbox: PhasedSandbox, template: Json) -> str:
        return f"{_name(template)}-{sandbox.name}"

    def volume_keys(self, sandbox: PhasedSandbox) -> list[Key]:
        return [sandbox.beside(self.volume_name(sandbox, each)) for each in sandbox.volume_templates]

    async def provide_volumes(self, sandbox: PhasedSandbox) -> None:
        for key, template in zip(self.volume_keys(sandbox), sandbox.volume_templates, strict=True):
            if not self.ledger.volumes.get(key):
                manifest = {"metadata": self.child(sandbox, key.name), "spec": section(template, "spec")}
                await self.ledger.volumes.create(manifest)

    def may_use(self, sandbox: PhasedSandbox, key: Key) -> bool:
        """One without an owner was provided for this sandbox. Another owner's goes when that owner does."""
        volume = self.ledger.volumes.get(key)
        if volume is None or volume.terminating:
            return False
        return self.ledger.owns(sandbox, volume) or not volume.metadata.get("ownerReferences")

    def is_current(self, sandbox: PhasedSandbox, pod: OwnedPod) -> bool:
        return pod.labels.get(keys.POD_REVISION) == sandbox.revision

    async def update(self, sandbox: PhasedSandbox, pod: OwnedPod) -> None:
        """Brings the pod's labels, annotations and images up to date. Nothing else can change in place."""
        template = section(sandbox.spec, "template")
        if template and not self.is_current(sandbox, pod):
            wanted, dropped = self.marks(sandbox, template), self.copied(pod)
            metadata = {part: dropped[part] | wanted[part] for part in PARTS}
            await self.ledger.pods.patch(pod, {"metadata": metadata, **self.new_images(pod, template)})

    def copied(self, pod: OwnedPod) -> Json:
        """The patch that would remove all that the pod has from its template."""
        pairs = [each.partition(":") for each in pod.annotations.get(keys.COPIED_KEYS, "").split()]
        return {part: {key: None for of, _, key in pairs if of == part} for part in PARTS}

    def new_images(self, pod: OwnedPod, template: Json) -> Json:
        images = {
            each.get("name"): each.get("image") for each in entries(section(template, "spec"), "containers")
        }
        old = entries(pod.spec, "containers")
        new = [each | {"image": images.get(each["name"]) or each["image"]} for each in old]
        return {"spec": {"containers": new}} if new != old else {}

    async def stop(self, sandbox: PhasedSandbox) -> None:
        if (pod := self.ledger.pod_of(sandbox)) and not pod.terminating:
            await self.ledger.sandboxes.confirm(sandbox)
            await self.ledger.pods.delete(pod, if_unchanged=True)
            log.info("%s: deleted %s", sandbox, pod)


def _name(volume_template: Json) -> str:
    return str(section(volume_template, "metadata").get("name", ""))
