"""Reads what is sent to a task executor as Go would: null fits any field, and a wrong type fits none."""

from typing import Any

import orjson

from ...kube.transport import Obj

_HOOK = {"exec": {"command": [str]}, "execMode": str, "timeoutSeconds": int}
_PROCESS = {
    "command": [str],
    "args": [str],
    "env": [{"name": str, "value": str}],
    "workingDir": str,
    "timeoutSeconds": int,
    "execMode": str,
    "lifecycle": {"preStart": _HOOK, "postStop": _HOOK},
}
_TASK = {"name": str, "process": _PROCESS}


def read_tasks(body: bytes) -> dict[str, Obj]:
    """Parses a /setTasks body into each named task's process. Raises ValueError."""
    tasks = orjson.loads(body)
    _check(tasks, [_TASK], "tasks")
    return {task["name"]: task.get("process") or {} for task in tasks or [] if task and task.get("name")}


def read_task(body: bytes) -> tuple[str, Obj]:
    task = orjson.loads(body)
    _check(task, _TASK, "task")
    if not task or not task.get("name"):
        raise ValueError("the task has no name")
    return task["name"], task.get("process") or {}


def _check(value: Any, shape: Any, path: str) -> None:
    if value is None:
        return
    if isinstance(shape, dict) and isinstance(value, dict):
        for key, inner in shape.items():
            _check(value.get(key), inner, f"{path}.{key}")
    elif isinstance(shape, list) and isinstance(value, list):
        for index, item in enumerate(value):
            _check(item, shape[0], f"{path}[{index}]")
    elif type(value) is not shape:
        raise ValueError(f"{path} has the wrong type")
