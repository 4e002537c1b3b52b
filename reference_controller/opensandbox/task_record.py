"""A sandbox's record of its tasks: for each index, the pod and the last known state."""

import json
from collections.abc import Mapping
from typing import NamedTuple

STATES = ("Pending", "Running", "Succeed", "Failed", "Unknown")


class Task(NamedTuple):
    pod: str = ""
    """Set before the first call to that pod, and cleared after the last."""
    state: str = "Pending"

    @property
    def finished(self) -> bool:
        return self.state in ("Succeed", "Failed")

    def unbound(self) -> "Task":
        """An unfinished task waits for another pod. A finished one keeps its result."""
        return Task(state=self.state) if self.finished else Task()


def parse_tasks(text: str | None) -> dict[int, Task]:
    try:
        entries = json.loads(text or "{}").items()
        return {int(index): Task(str(pod), str(state)) for index, (pod, state) in entries}
    except (ValueError, TypeError, AttributeError, RecursionError):
        return {}


def format_tasks(tasks: Mapping[int, Task]) -> str | None:
    return json.dumps(dict(sorted(tasks.items())), separators=(",", ":")) if tasks else None
