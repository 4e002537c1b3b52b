"""Tells the controller's own writes from those of the suite, the kubelet and the collector.

Every request passes the gateway, which reads the cluster's reply even if the controller never gets it.
"""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from ..gateway import Call
from ..kube import objects
from ..kube.transport import Obj
from .state import Change

Lives = Mapping[str, list[Change]]
"""For each object's UID, its changes before the change that is being judged."""

_COLLECTORS_FINALIZERS = frozenset({"foregroundDeletion", "orphan"})


def assign_blame(changes: Sequence[Change], calls: Iterable[Call], own_versions: Collection[int]) -> None:
    """Sets `call` on each change that the controller made, or caused the garbage collector to make.

    `own_versions` are the resourceVersions of the suite's writes.
    """
    by_version: dict[int | None, list[Call]] = defaultdict(list)
    deletions: dict[str, list[Call]] = defaultdict(list)
    for call in filter(_is_confirmed, calls):
        assert call.target
        by_version[call.version].append(call)
        if call.deleting:
            for uid_or_name in call.listed or [call.uid or call.target.name]:
                deletions[uid_or_name].append(call)

    for change, made_by, lives in _walk(changes, own_versions):
        uid, name = objects.uid(change.obj), objects.name(change.obj)
        authors = itertools.chain(
            (call for call in by_version[change.version] if _could_write(call, change)),
            (call for call in deletions[uid] + deletions[name] if _could_delete(call, change, lives[uid])),
        )
        # A write that changes nothing returns someone else's version, which was there before it began.
        change.call = next((call for call in authors if call.at <= made_by and _aims_at(call, change)), None)
        if change.call:
            change.answered = change.call.ended
            continue
        if cause := _collected_after(change, lives):
            change.call = cause.call
        # An owner may be of a kind that is not recorded.
        for owner in _lost_owners(change, lives):
            if not lives[owner]:
                change.call = next((call for call in deletions[owner] if call.at <= made_by), change.call)


def find_suspects(
    history: Sequence[Change], calls: Iterable[Call], own_versions: Collection[int]
) -> dict[Change, Call]:
    """Maps each unblamed change to a request of unknown outcome that may have caused it, if there is one.

    Call it after `assign_blame`.
    """
    unknown = [call for call in calls if _is_unknown(call)]
    suspects: dict[Change, Call] = {}
    for change, made_by, lives in _walk(history, own_versions):
        if change.call:
            continue
        authors = (call for call in unknown if _deletes(call) == change.deletes and call.at <= made_by)
        if call := next((call for call in authors if _aims_at(call, change)), None):
            suspects[change] = call
        elif (cause := _collected_after(change, lives)) and cause in suspects:
            suspects[change] = suspects[cause]
    return suspects


def _walk(history: Sequence[Change], own_versions: Collection[int]) -> Iterator[tuple[Change, float, Lives]]:
    """Yields each change but the suite's, a time by which it had been made, and the changes before it."""
    # Watches lag apart, and a version was there by the time that any later one was seen.
    moments = list(itertools.accumulate((change.at for change in reversed(history)), min))
    lives: dict[str, list[Change]] = defaultdict(list)
    for change in history:
        made_by = moments.pop()
        if change.version not in own_versions:
            yield change, made_by, lives
        lives[objects.uid(change.obj)].append(change)


def _deletes(call: Call) -> bool:
    return call.does == "delete"


def _is_confirmed(call: Call) -> bool:
    return call.does is not None and (call.deleting or call.version is not None)


def _is_unknown(call: Call) -> bool:
    """Whether the cluster may have applied this write, with no reply that says to what."""
    if call.does is None or call.is_chatter or _is_confirmed(call):
        return False
    if call.status is None or call.status >= 500:
        return not call.fault  # which kept it from the cluster
    # The form of the reply is refused only after the write, and a collection's deletion may stop half-way.
    return call.status < 300 or call.status == 406 or call.verb == "deletecollection"


def _aims_at(call: Call, change: Change) -> bool:
    """Whether the request addresses the changed object."""
    # Judged by the request, since a reply that is a Table or a Status need not name the object.
    assert call.target
    is_any = not call.target.name and (not call.creates or change.before is None)
    return (
        call.target.is_a(change.resource)
        and call.target.namespace == objects.namespace(change.obj)
        and (is_any or call.target.name == objects.name(change.obj))
    )


def _could_write(call: Call, change: Change) -> bool:
    """Whether a call whose reply carries the change's version can have made that change.

    Some replies carry the version of a list, or the one before their own.
    """
    if call.verb == "delete":
        return change.after is None or objects.terminating(change.after)
    removed_it = call.deleting and objects.finalizers(change.after)
    return call.verb != "deletecollection" and not change.deletes and not removed_it


def _could_delete(call: Call, change: Change, life: Sequence[Change]) -> bool:
    """Whether a call that deleted an object can have made this change.

    This covers a deletion whose reply is a bare Status, a list, or the object as it was before.
    """
    if not _deletes(call):
        return change.after is None and bool(objects.finalizers(change.before))
    # An eviction's reply has no UID, and the name may have passed to a new object since.
    creation = life[0].call if life else None
    return change.deletes and not (creation and call.ended is not None and creation.at > call.ended)


def _owners(obj: Obj | None) -> set[str]:
    return {owner["uid"] for owner in objects.dig(obj, "metadata", "ownerReferences", default=[])}


def _lost_owners(change: Change, lives: Lives) -> set[str]:
    """The UIDs of the owners whose deletion made the garbage collector delete or orphan the object."""
    if not _owners(change.after) <= _owners(change.before):
        return set()
    lost = _owners(change.before) - (set() if change.deletes else _owners(change.after))
    # One that is not on record may be gone.
    owners = (lives[uid][-1].after for uid in lost if lives[uid])
    are_gone = all(
        owner is None or _COLLECTORS_FINALIZERS.intersection(objects.finalizers(owner)) for owner in owners
    )
    return lost if are_gone else set()


def _collected_after(change: Change, lives: Lives) -> Change | None:
    """The change that set the garbage collector off: an owner's deletion, or a later change of owners."""
    lost = _lost_owners(change, lives)
    causes = [each for uid in lost for each in lives[uid] if each.deletes]
    own_life = lives[objects.uid(change.obj)] if lost else []
    causes += [each for each in own_life[1:] if _owners(each.before) != _owners(each.after)]
    return max(causes, key=lambda each: each.version, default=None)
