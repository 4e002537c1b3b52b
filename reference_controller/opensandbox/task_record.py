"""A sandbox's record of its tasks: for each index, the pod and the last known state."""

import json
from collections.abc import Mapping
from typing import NamedTuple

STATES = ("Pending", "Running", "Succeed", "Failed", "Unknown")


class Task(NamedTuple):
    pod: str = ""
    """The name of the task's pod. It is set before the first call to that pod, and cleared after the last."""
    state: str = "Pending"
    error: str = ""
    """What the executor said of a failure."""

    @property
    def finished(self) -> bool:
        return self.state in ("Succeed", "Failed")

    def unbound(self) -> "Task":
        """The task without its pod.

        An unfinished one waits for another, and a finished one keeps its result.
        """
        return self._replace(pod="") if self.finished else Task()


def parse_tasks(text: str | None) -> dict[int, Task]:
    try:
        entries = json.loads(text or "{}").items()
        return {
            int(index): Task(str(pod), str(state), *map(str, error))
            for index, (pod, state, *error) in entries
        }
    except (ValueError, TypeError, AttributeError, RecursionError):
        return {}


def format_tasks(tasks: Mapping[int, Task]) -> str | None:
    """The text of the tasks annotation.

    Only one error is kept, since a record that outgrew the limit on annotations could not be written.
    """
    last = max((index for index, task in tasks.items() if task.error), default=None)
    entries = {index: task if index == last else task[:2] for index, task in sorted(tasks.items())}
    return json.dumps(entries, separators=(",", ":")) if tasks else None
