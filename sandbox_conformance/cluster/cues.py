"""What the suite writes on a pod to tell the kubelet, KWOK or our own, how to start it."""

import enum

from ..bundled import FIXTURES

STAGES = FIXTURES / "cluster" / "kwok-stages.yaml"
SCHEDULER_NAME = "sandbox-conformance"
MARKER_LABEL = "sandbox-conformance/marker"
START_ANNOTATION = "sandbox-conformance/start"
ADDRESS_ANNOTATION = "sandbox-conformance/address"
DOWN_ANNOTATION = "sandbox-conformance/down"
HOLD_FINALIZER = "sandbox-conformance/slow-termination"


class Start(enum.Enum):
    """How far a pod gets by itself, from least to most."""

    UNSCHEDULED = "unscheduled"
    """Left unbound."""
    PENDING = "pending"
    """Bound, with no address."""
    UNREADY = "unready"
    """Running with an address, but not Ready."""
    READY = "ready"

    @property
    def runs(self) -> bool:
        return self in (Start.UNREADY, Start.READY)

    def or_later(self, other: "Start") -> "Start":
        return max(self, other, key=list(Start).index)
