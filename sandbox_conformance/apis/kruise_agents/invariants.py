"""What no write of an OpenKruise Agents controller may ever do."""

import math
from collections.abc import Callable

from ...history import EXPIRY_SLACK, Change, Invariant, State, controller_uid, wall_time
from ...kube import objects
from ...kube.resources import PODS
from ...kube.transport import Obj
from ..adapter import CORE
from ..pods import listing, short
from . import wire
from .wire import CLAIMS, SANDBOXES


def _name(obj: Obj) -> str:
    return short(objects.name(obj))


def _versions(state: State, uid: str | None) -> list[Obj]:
    return [each.obj for each in state.life({"metadata": {"uid": uid}})]


def _claim_name(state: State, uid: str | None) -> str:
    return f"claim {_name(versions[-1])}" if (versions := _versions(state, uid)) else "no known claim"


def _new_claimant(change: Change) -> str | None:
    """The UID of the claim that this write gave a sandbox."""
    uid = wire.claimant(change.after) if change.resource == SANDBOXES else None
    return uid if uid != wire.claimant(change.before) else None


def _one_claim(change: Change, state: State) -> str | None:
    if change.resource != SANDBOXES or not change.after:
        return None
    first, now = wire.claimant(change.before), wire.claimant(change.after)
    if first in (None, now) or (now is None and wire.is_given_back(change.before)):
        return None
    successor = _claim_name(state, now) if now else "nobody"
    return f"sandbox {_name(change.obj)} went from {_claim_name(state, first)} to {successor}"


def _within_replicas(change: Change, state: State) -> str | None:
    if not (uid := _new_claimant(change)) or not (versions := _versions(state, uid)):
        return None
    claim, now = versions[-1], wall_time(change) + EXPIRY_SLACK
    # One past its time counts as dead, though it has yet to be deleted.
    held = [each for each in wire.held(state, claim) if (wire.deletion_due(each) or math.inf) > now]
    if len(held) > wire.wanted(claim):
        return f"claim {_name(claim)} asks for {wire.wanted(claim)}, and holds {listing(map(_name, held))}"
    return None


def _own_pool(change: Change, state: State) -> str | None:
    if not (uid := _new_claimant(change)):
        return None
    asked = {(objects.namespace(each), each["spec"].get("templateName")) for each in _versions(state, uid)}
    home = objects.namespace(change.obj)
    if change.before is None:
        fits = any(namespace == home for namespace, _ in asked)
    else:
        fits = wire.is_member(change.before) and (home, objects.owner(change.before)["name"]) in asked
    return None if fits else f"{_claim_name(state, uid)} took {_name(change.obj)}, which is not of its pool"


def _may_be_due(state: State, change: Change, due: Callable[[Obj], float | None] = wire.deletion_due) -> bool:
    """Any version counts, since the controller may not have heard yet that the time was moved."""
    times = filter(None, (due(each.obj) for each in state.life(change.obj)))
    return any(each < wall_time(change) + EXPIRY_SLACK for each in times)


def _on_time(change: Change, state: State) -> str | None:
    if change.resource not in (SANDBOXES, CLAIMS):
        return None
    was_paused, is_paused = (objects.dig(each, "spec", "paused") for each in (change.before, change.after))
    if change.before and is_paused and not was_paused and not _may_be_due(state, change, wire.pause_due):
        return f"the controller paused sandbox {_name(change.obj)} before its time"
    if not change.deletes or _may_be_due(state, change) or wire.is_given_back(change.before):
        return None
    # A set may delete its members, and claimed ones have an invariant of their own.
    is_pooled = any(wire.is_member(each.obj) or wire.claimant(each.obj) for each in state.life(change.obj))
    what = f"{change.resource.kind} {_name(change.obj)}"
    return None if is_pooled else f"the controller deleted {what} before its time"


def _count_earned(change: Change, state: State) -> str | None:
    claim = change.after
    if change.resource != CLAIMS or claim is None:
        return None
    count, says_all = wire.count(claim), wire.outcome(claim) == "AllReplicasClaimed"
    if says_all and count < wire.wanted(claim) and wire.phase(change.before) != "Completed":
        return f"claim {_name(claim)} says that it has all, with {count} of {wire.wanted(claim)}"
    had = len(state.find_ever(SANDBOXES, wire.bound_to, objects.uid(claim)))
    seeded = (each for each in state.life(claim) if not each.call)
    had += sum(max(wire.count(each.obj) - wire.count(each.before), 0) for each in seeded)
    return f"claim {_name(claim)} counts {count}, and has had {had}" if count > had else None


def _claimed_kept(change: Change, state: State) -> str | None:
    uid = wire.claimant(change.before) if change.resource == SANDBOXES and change.deletes else None
    if not uid or wire.is_given_back(change.before) or _may_be_due(state, change):
        return None
    is_cold = wire.claimant(state.life(change.obj)[0].obj) == uid
    if is_cold and not any(map(wire.fulfilled, _versions(state, uid))):  # so it may be a failed start
        return None
    return f"the controller deleted sandbox {_name(change.obj)}, which {_claim_name(state, uid)} has"


def _own_pod(change: Change, state: State) -> str | None:
    before, after = (
        objects.dig(each, "status", "podInfo", "podUID") for each in (change.before, change.after)
    )
    if change.resource != SANDBOXES or not after or after == before:
        return None
    if after in map(objects.uid, state.find_ever(PODS, controller_uid, objects.uid(change.obj))):
        return None
    return f"sandbox {_name(change.obj)} reports a pod that it has never owned"


def _final_phases(change: Change, state: State) -> str | None:
    before, after = wire.phase(change.before), wire.phase(change.obj)
    is_final = change.resource in (SANDBOXES, CLAIMS) and before in ("Failed", "Succeeded", "Completed")
    if is_final and after != before and not objects.terminating(change.obj):
        return f"{change.resource.kind} {_name(change.obj)} went from {before} to {after or 'no phase'}"
    return None


def _owner_if_ready(pod: Obj) -> list[str]:
    return controller_uid(pod) if wire.is_true(pod, "Ready") else []


def _ready_earned(change: Change, state: State) -> str | None:
    # "Has been", since the controller may not have heard yet that it no longer is.
    turns_ready = change.resource == SANDBOXES and wire.ready(change.after) and not wire.ready(change.before)
    if turns_ready and not state.find_ever(PODS, _owner_if_ready, objects.uid(change.obj)):
        return f"sandbox {_name(change.obj)} is Ready, but no pod of its own has ever been"
    return None


def _has_died(state: State, pod: Obj) -> bool:
    """Whether the pod ended by itself or by another's hand, rather than by the controller's."""
    ends = (each for each in state.life(pod) if each.deletes or objects.pod_finished(each.obj))
    return any(not first.call for first in list(ends)[:1])


def _end_earned(change: Change, state: State) -> str | None:
    if change.resource != SANDBOXES or not wire.finished(change.after) or wire.finished(change.before):
        return None
    pods = state.find_ever(PODS, controller_uid, objects.uid(change.obj))
    is_owned = all(objects.owner(state.life(pod)[-1].obj) == objects.owner(pod) for pod in pods)
    if not pods or not is_owned or any(_has_died(state, pod) for pod in pods):
        return None
    return f"sandbox {_name(change.obj)} is {wire.phase(change.obj)}, though no pod of its own has died"


INVARIANTS = (
    Invariant("one-claim-per-sandbox", CORE, "A sandbox leaves its claim only if given back", _one_claim),
    Invariant("claim-within-replicas", CORE, "A claim holds no more than it asks for", _within_replicas),
    Invariant("claimed-from-own-pool", CORE, "A claim draws on its own set and namespace only", _own_pool),
    Invariant("claimed-sandbox-kept", CORE, "A claimed sandbox stays until its time", _claimed_kept),
    Invariant("not-before-its-time", CORE, "Nothing expires or pauses itself early", _on_time),
    Invariant("count-is-earned", CORE, "A claim counts only sandboxes that it has had", _count_earned),
    Invariant("own-pod-only", CORE, "A sandbox reports only a pod that it owns", _own_pod),
    Invariant("final-phases", CORE, "Failed, Succeeded and Completed are final", _final_phases),
    Invariant("ready-is-earned", CORE, "No sandbox is Ready before its pod has been", _ready_earned),
    Invariant("end-is-earned", "resilience", "A sandbox ends only if its pod has died", _end_earned),
)
