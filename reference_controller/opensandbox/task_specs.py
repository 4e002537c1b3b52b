"""Builds each task from the template and its shard's patch. Admission has checked neither."""

from typing import Any

from ..runtime.objects import Json
from ..runtime.patches import strategic_merge
from .objects import BatchSandbox


class TaskSpecs:
    def name(self, sandbox: BatchSandbox, index: int) -> str:
        return f"{sandbox.name}-{index}"

    def task(self, sandbox: BatchSandbox, index: int) -> Json:
        """The task of that index, as the executor takes it. Raises ValueError for a bad template or patch."""
        template = strategic_merge(sandbox.spec.get("taskTemplate"), self.patch(sandbox, index))
        spec = _checked(template.get("spec"), dict, "spec")
        given = _checked(spec.get("process"), dict, "process")
        process = {
            "command": _words(given.get("command"), "command"),
            "args": _words(given.get("args") or [], "args"),
            "env": _checked(given.get("env") or [], list, "env"),
            "workingDir": _checked(given.get("workingDir") or "", str, "workingDir"),
            "timeoutSeconds": _checked(spec.get("timeoutSeconds") or 0, int, "timeoutSeconds"),
            "execMode": _checked(given.get("execMode") or "", str, "execMode"),
            "lifecycle": _checked(given.get("lifecycle") or {}, dict, "lifecycle"),
        }
        return {"name": self.name(sandbox, index), "process": {k: v for k, v in process.items() if v}}

    def patch(self, sandbox: BatchSandbox, index: int) -> Any:
        shards = _checked(sandbox.spec.get("shardTaskPatches") or [], list, "shardTaskPatches")
        return (shards[index] if index < len(shards) else None) or {}


def _words(value: Any, field: str) -> list[str]:
    """A command or its arguments as strings. Numbers are accepted: YAML makes one of an unquoted 3600."""
    return [str(_checked(word, str | int | float, field)) for word in _checked(value, list, field)]


def _checked(value: Any, kind: Any, field: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{field} is missing or of the wrong type")
    return value
