"""What the suite knows of one pod and wants of it, and so what is still due."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from ..kube import objects
from ..kube.objects import dig
from ..kube.transport import Obj
from . import statuses
from .cues import ADDRESS_ANNOTATION, HOLD_FINALIZER, START_ANNOTATION, Start


@dataclass(eq=False)
class TrackedPod:
    """The scheduler's record of one pod, by UID. A later pod of the same name is another TrackedPod."""

    pod: Obj
    """The newest version seen, in an event or a reply."""
    start: Start
    node: str
    hold: bool
    stuck_in: str = ""
    """The waiting reason that the pod's containers are still to be given."""
    delayed: bool = False
    address: str = ""
    gone: bool = False
    stranded: bool = False
    """Whether the pod's node is down or is not the site's, so that nothing will start or remove the pod."""
    may_be_ready: bool = False
    driven: bool = False
    """Whether a task is making the writes that are due."""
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
    def owed_report(self) -> Callable[[Obj], Obj] | None:
        """The function that gives the status which a kubelet would now report by itself, if there is one.

        KWOK does not report these, so the suite does on either cluster.
        """
        if self.gone or self.stranded or not self.bound_to or objects.pod_finished(self.pod):
            return None
        if objects.terminating(self.pod):
            return statuses.killed if self._is_in_grace_period and not self.hold else None
        if self.stuck_in and self.phase == ("Running" if self.start.runs else "Pending"):
            return lambda pod: statuses.waiting(pod, self.stuck_in, self.address)
        if self.phase == "Running" and statuses.outdated_containers(self.pod):
            return statuses.on_new_images
        return None

    @property
    def needs_write(self) -> bool:
        return self.needs_finalizer_change or self.needs_cue or self.owed_report is not None

    @property
    def due(self) -> bool:
        """Whether the suite or the kubelet still has something to do to the pod."""
        if self.gone:
            return False
        if self.needs_write:
            return True
        if objects.terminating(self.pod):
            if self._is_in_grace_period:
                return objects.pod_finished(self.pod) and not self.stranded
            return not objects.finalizers(self.pod)
        return self._waits_to_start and (self.delayed or self.start.runs)

    @property
    def ignored_cue(self) -> bool:
        """Whether the pod got further than it was told to, as it does under KWOK's stock stages."""
        if self.stranded or self.phase != "Running":
            return False
        return not self.start.runs or (objects.pod_ready(self.pod) and not self.may_be_ready)

    @property
    def _is_in_grace_period(self) -> bool:
        return bool(dig(self.pod, "metadata", "deletionGracePeriodSeconds"))

    @property
    def _waits_to_start(self) -> bool:
        if self.gone or self.stranded or objects.terminating(self.pod) or self.phase != "Pending":
            return False
        return self.start is not Start.UNSCHEDULED and not dig(self.pod, "spec", "schedulingGates")
