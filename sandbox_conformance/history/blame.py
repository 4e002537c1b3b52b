"""Tells the controller's own writes from those of the suite, the kubelet and the collector."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from ..gateway import Call
from ..kube import objects
from .state import Change


def assign_blame(changes: Iterable[Change], calls: Iterable[Call], own_versions: Collection[int]) -> None:
    """Sets `call` on each change that the controller made. `own_versions` are the suite's writes."""
    by_version: dict[int | None, list[Call]] = defaultdict(list)
    deletions: dict[tuple[str, str], list[Call]] = defaultdict(list)
    for call in calls:
        if call.target and call.is_write and call.status and call.status < 300:
            by_version[call.version].append(call)
            if call.deleting:
                deletions[call.target.plural, call.target.name].append(call)

    for change in changes:
        if change.version in own_versions:
            continue
        uid = objects.uid(change.obj)
        # A write that changes nothing returns someone else's version, which was there before it began.
        authors = [call for call in by_version[change.version] if call.uid == uid and call.at <= change.at]
        if not authors and (change.deletes or change.after is None):
            plural = change.resource.plural
            candidates = deletions[plural, objects.name(change.obj)] + deletions[plural, ""]
            authors = [call for call in candidates if _could_delete(call, change)]
        change.call = authors[0] if authors else None


def _could_delete(call: Call, change: Change) -> bool:
    """For deletions whose reply is a bare Status, or the object as it was before."""
    assert call.target is not None and change.before is not None
    if call.at > change.at or call.target.namespace != objects.namespace(change.obj):
        return False
    if change.deletes:
        # An eviction or a collection's deletion names no UID, so only time ties it to the change.
        return call.uid == objects.uid(change.obj) if call.uid else change.at - (call.ended or change.at) < 1
    return (
        call.uid == objects.uid(change.obj)
        and call.verb != "delete"
        and bool(objects.finalizers(change.before))
    )
