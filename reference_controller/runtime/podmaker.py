"""Creates pods from a template that admission has not checked."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .errors import ApiError
from .events import EventRecorder
from .objects import Json, KubeObject
from .patches import strategic_merge
from .store import Store

log = logging.getLogger(__name__)


@dataclass
class PodMaker:
    pods: Store[Any]
    events: EventRecorder

    async def create(
        self, owner: KubeObject, name: str, labels: Json, template: Any, patches: Iterable[Any] = ()
    ) -> bool:
        """Creates one pod, and leaves out any label whose value is None.

        Returns False for an invalid template, which only an edit can cure.
        """
        try:
            await self.pods.create(self.manifest(owner, name, labels, self.patched(template, patches)))
        except (ValueError, ApiError) as error:
            self.events.record(owner, "FailedCreate", f"Cannot create pod {name}: {error}", warning=True)
            if isinstance(error, ApiError) and not error.invalid:
                raise
            log.info("%s: invalid template: %s", owner, error)
            return False
        log.info("%s: created pod %s", owner, name)
        self.events.record(owner, "SuccessfulCreate", f"Created pod {name}")
        return True

    def patched(self, template: Any, patches: Iterable[Any]) -> Any:
        for patch in patches:
            template = strategic_merge(template, patch)
        return template

    def manifest(self, owner: KubeObject, name: str, labels: Json, template: Any) -> Json:
        spec = _section(template, "spec")
        if not spec:
            raise ValueError("the template has no spec")
        given = _section(template, "metadata")
        labels = _section(given, "labels") | labels
        metadata = {
            "namespace": owner.namespace,
            "name": name,
            "labels": {label: value for label, value in labels.items() if value is not None},
            "ownerReferences": self.owner_references(owner),
            **{field: given[field] for field in ("annotations", "finalizers") if given.get(field)},
        }
        return {"metadata": metadata, "spec": spec}

    def owner_references(self, owner: KubeObject) -> list[Json]:
        return [owner.as_controller()]


def _section(parent: Any, field: str) -> Json:
    if not isinstance(parent, dict):
        raise ValueError("the template is missing or not an object")
    section = parent.get(field) or {}
    if not isinstance(section, dict):
        raise ValueError(f"the template's {field} is not an object")
    return section
