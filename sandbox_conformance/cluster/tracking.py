"""What the suite knows of one pod and wants of it, and so what is still due."""

import asyncio
from dataclasses import dataclass, field

from ..kube import objects
from ..kube.objects import dig
from ..kube.transport import Obj
from .cues import ADDRESS_ANNOTATION, HOLD_FINALIZER, START_ANNOTATION, Start


@dataclass(eq=False)
class TrackedPod:
    """One UID. A later pod of the same name is another TrackedPod."""

    pod: Obj
    """The newest version seen, in an event or a reply."""
    start: Start
    node: str
    hold: bool
    delayed: bool = False
    address: str = ""
    gone: bool = False
    foreign: bool = False
    """Bound to a node that is not the site's, where nothing will start or remove it."""
    may_be_ready: bool = False
    driven: bool = False
    """A task is making the writes that are due."""
    overdue: asyncio.TimerHandle | None = None
    writing: asyncio.Lock = field(default_factory=asyncio.Lock)
    settled: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def phase(self) -> str:
        return str(dig(self.pod, "status", "phase", default="Pending"))

    @property
    def bound_to(self) -> str:
        return str(dig(self.pod, "spec", "nodeName", default=""))

    @property
    def cue(self) -> dict[str, str]:
        return {START_ANNOTATION: self.start.value, ADDRESS_ANNOTATION: self.address}

    @property
    def needs_finalizer_change(self) -> bool:
        held = HOLD_FINALIZER in objects.finalizers(self.pod)
        # The API server lets nobody add a finalizer to a terminating object.
        return held != self.hold and not self.gone and (held or not objects.terminating(self.pod))

    @property
    def needs_cue(self) -> bool:
        if not self._waits_to_start or self.delayed:
            return False
        return not self.bound_to or not self.cue.items() <= objects.annotations(self.pod).items()

    @property
    def due(self) -> bool:
        """Whether the suite or the kubelet still has something to do to it."""
        if self.gone:
            return False
        if self.needs_finalizer_change or self.needs_cue:
            return True
        if objects.terminating(self.pod):
            if dig(self.pod, "metadata", "deletionGracePeriodSeconds"):
                return not self.foreign
            return not objects.finalizers(self.pod)
        return self._waits_to_start and (self.delayed or self.start.runs)

    @property
    def ignored_cue(self) -> bool:
        """Whether it got further than it was told to, as it does under KWOK's stock stages."""
        if self.foreign or self.phase != "Running":
            return False
        return not self.start.runs or (objects.pod_ready(self.pod) and not self.may_be_ready)

    @property
    def _waits_to_start(self) -> bool:
        if self.gone or self.foreign or objects.terminating(self.pod) or self.phase != "Pending":
            return False
        return self.start is not Start.UNSCHEDULED and not dig(self.pod, "spec", "schedulingGates")
