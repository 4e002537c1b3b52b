"""Short descriptions of pods for messages, which all APIs share."""

from collections.abc import Iterable

from ..kube import objects
from ..kube.transport import Obj


def pod_state(pod: Obj | None) -> str:
    if pod is None:
        return "gone"
    if objects.terminating(pod):
        return "terminating"
    if objects.pod_ready(pod):
        return "ready"
    phase: str = objects.dig(pod, "status", "phase", default="Pending")
    if phase == "Pending" and not objects.dig(pod, "spec", "nodeName"):
        return "unscheduled"
    return "unready" if phase == "Running" else phase.lower()


def short(name: str) -> str:
    return name if len(name) <= 40 else f"{name[:16]}...{name[-12:]}"


def listing(items: Iterable[str]) -> str:
    """Joins the first six items with commas, and counts the rest."""
    items = list(items)
    more = f" and {len(items) - 6} more" if len(items) > 6 else ""
    return ", ".join(items[:6]) + more or "none"


def list_pods(pods: Iterable[Obj]) -> str:
    return listing(f"{short(objects.name(pod))} ({pod_state(pod)})" for pod in pods)
