"""Creates, takes over and deletes the objects that a sandbox or a template owns.

The owner is read live first. Its child's watch may be ahead of its own, and a child that the garbage
collector has just deleted or orphaned must stay that way.
"""

import logging
from dataclasses import dataclass
from typing import Any

from ..runtime.cache import T
from ..runtime.errors import ApiError
from ..runtime.objects import Json, KubeObject
from ..runtime.store import Store
from . import keys
from .conditions import Blocked
from .ledger import OwnerLedger
from .objects import Sandbox, Service, controlled_by, controller_of

log = logging.getLogger(__name__)


@dataclass
class Children:
    ledger: OwnerLedger

    async def obtain(self, store: Store[T], owner: KubeObject, manifest: Json) -> T:
        """The child that `manifest` names, which is created or taken over if need be."""
        child = store.get(owner.beside(manifest["metadata"]["name"]))
        if child is None:
            return await self.create(store, owner, manifest)
        if self.owns(owner, child):
            return child
        if not self.may_take_over(owner, child):
            raise Blocked("ReconcilerError", f"{child} exists and does not belong to {owner}")
        await self.confirm(owner)
        log.info("%s: taking over %s", owner, child)
        metadata = {"ownerReferences": controlled_by(owner, child), "labels": self.labels(owner)}
        return await store.patch(child, {"metadata": metadata})

    async def create(self, store: Store[T], owner: KubeObject, manifest: Json) -> T:
        await self.confirm(owner)
        metadata = manifest["metadata"] | {
            "namespace": owner.namespace,
            "labels": (manifest["metadata"].get("labels") or {}) | self.labels(owner),
            "ownerReferences": self.owner_references(owner, store),
        }
        try:
            child = await store.create(manifest | {"metadata": metadata})
        except ApiError as error:
            if error.invalid:
                raise Blocked("ReconcilerError", str(error)) from error
            raise
        log.info("%s: created %s", owner, child)
        return child

    async def remove(self, store: Store[T], owner: KubeObject, child: T | None) -> None:
        if child and self.owns(owner, child) and not child.terminating:
            await self.confirm(owner)
            await store.delete(child, if_unchanged=True)
            log.info("%s: deleted %s", owner, child)

    def owns(self, owner: KubeObject, child: KubeObject) -> bool:
        return controller_of(child).get("uid") == owner.uid

    def may_take_over(self, owner: KubeObject, child: KubeObject) -> bool:
        is_free = not controller_of(child) and not child.terminating
        return is_free and self.is_offered(owner, child) and self.is_usable(child)

    def is_usable(self, child: KubeObject) -> bool:
        """Whether the child could serve if taken over. A Service must be headless, and cannot be made so."""
        return not isinstance(child, Service) or child.spec.get("clusterIP") == "None"

    def is_offered(self, owner: KubeObject, child: KubeObject) -> bool:
        return (
            child.labels.get(keys.ADOPTABLE) == "true" or self.labels(owner).items() <= child.labels.items()
        )

    def labels(self, owner: KubeObject) -> Json:
        label = keys.NAME_HASH if isinstance(owner, Sandbox) else keys.TEMPLATE_HASH
        return {label: keys.name_hash(owner.name)}

    def owner_references(self, owner: KubeObject, store: Store[T]) -> list[Json]:
        return controlled_by(owner)

    async def confirm(self, owner: KubeObject) -> None:
        store: Store[Any] = self.ledger.sandboxes if isinstance(owner, Sandbox) else self.ledger.templates
        await store.confirm(owner)
