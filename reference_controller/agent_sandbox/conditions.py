"""Status conditions, and the exception that becomes one."""

from collections.abc import Iterable

from ..runtime.objects import Json, KubeObject, condition, timestamp

MANAGED = ("Ready", "Suspended", "Finished", "PodScheduled")


class Blocked(Exception):
    """An object cannot proceed, and reports Ready False with `reason`.

    Only a change to some object can help, so it is not retried.
    """

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason

    def as_condition(self) -> Json:
        return condition("Ready", False, self.reason, str(self))


def stamped(obj: KubeObject, wanted: Iterable[Json]) -> list[Json]:
    """The next conditions of `obj`: `wanted`, with transition times and the generation.

    Empty entries are skipped, and other writers' conditions stay.
    """
    conditions = []
    for each in filter(None, wanted):
        old = obj.condition(each["type"])
        since = old.get("lastTransitionTime") if old.get("status") == each["status"] else None
        conditions.append(
            {"lastTransitionTime": since or timestamp(), **each, "observedGeneration": obj.generation}
        )
    return conditions + [each for each in obj.status.get("conditions") or [] if each["type"] not in MANAGED]
