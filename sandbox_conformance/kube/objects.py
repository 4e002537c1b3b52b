"""Small readers for the fields that all objects, or all pods, share."""

from datetime import UTC, datetime
from typing import Any

from .transport import Obj


def dig(value: Any, *path: str, default: Any = None) -> Any:
    """A nested field, or `default` where it is null or the path does not lead there."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return default if value is None else value


def name(obj: Obj) -> str:
    return str(obj["metadata"]["name"])


def namespace(obj: Obj) -> str:
    return str(obj["metadata"].get("namespace", ""))


def uid(obj: Obj) -> str:
    return str(obj["metadata"]["uid"])


def version(obj: Obj) -> int:
    return int(obj["metadata"]["resourceVersion"])


def labels(obj: Obj | None) -> dict[str, str]:
    return dig(obj, "metadata", "labels") or {}


def annotations(obj: Obj | None) -> dict[str, str]:
    return dig(obj, "metadata", "annotations") or {}


def finalizers(obj: Obj | None) -> list[str]:
    return dig(obj, "metadata", "finalizers") or []


def terminating(obj: Obj | None) -> bool:
    return dig(obj, "metadata", "deletionTimestamp") is not None


def staying(found: list[Obj]) -> list[Obj]:
    return [obj for obj in found if not terminating(obj)]


def owner(obj: Obj | None) -> Obj:
    """The controlling owner reference, or an empty one."""
    return next((ref for ref in dig(obj, "metadata", "ownerReferences") or [] if ref.get("controller")), {})


def condition(obj: Obj | None, type_: str) -> Obj:
    """The status condition of that type, or an empty one."""
    return next((c for c in dig(obj, "status", "conditions") or [] if c.get("type") == type_), {})


def pod_finished(pod: Obj) -> bool:
    return dig(pod, "status", "phase") in ("Failed", "Succeeded")


def pod_dead(pod: Obj | None) -> bool:
    """Whether the pod is deleted, terminating, Failed or Succeeded. A merely unready pod is alive."""
    return pod is None or terminating(pod) or pod_finished(pod)


def pod_ready(pod: Obj | None) -> bool:
    running = dig(pod, "status", "phase") == "Running" and not terminating(pod)
    return running and condition(pod, "Ready").get("status") == "True"


def epoch(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def timestamp(seconds: float | None = None) -> str:
    """An RFC 3339 timestamp in whole seconds, of now by default."""
    moment = datetime.now(UTC) if seconds is None else datetime.fromtimestamp(seconds, UTC)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")
