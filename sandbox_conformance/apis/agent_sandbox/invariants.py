"""What no write of an agent-sandbox controller may ever do."""

import itertools

from ...history import EXPIRY_SLACK, Change, Invariant, State, wall_time
from ...kube import objects
from ...kube.resources import PODS
from ...kube.transport import Obj
from ..adapter import CORE
from ..pods import listing, short
from . import wire
from .wire import CLAIMS, POOLS, SANDBOXES


def _name(obj: Obj) -> str:
    return short(objects.name(obj))


def _new_claimant(change: Change, state: State) -> Obj | None:
    """The claim that this write made the owner of a sandbox."""
    if change.resource != SANDBOXES or objects.owner(change.before) == objects.owner(change.obj):
        return None
    return wire.owner_of(state, change.after, CLAIMS)


def _binding(claim: Obj) -> list[tuple[str, str]]:
    return [(objects.namespace(claim), wire.bound_name(claim))]


def _one_claim(change: Change, state: State) -> str | None:
    if change.resource == SANDBOXES and (first := wire.owner_uid(change.before, CLAIMS)):
        owner = objects.owner(change.obj)
        if owner.get("uid") != first:
            was, now = objects.owner(change.before)["name"], owner.get("name", "nobody")
            return f"sandbox {_name(change.obj)} went from claim {short(was)} to {short(now)}"
    if change.resource == CLAIMS and wire.bound_name(change.after) not in (
        "",
        wire.bound_name(change.before),
    ):
        [key] = _binding(change.obj)
        if len(claims := state.find(CLAIMS, _binding, key)) > 1:
            return f"the claims {listing(map(_name, claims))} name sandbox {short(key[1])}"
        if wire.owner_uid(state.get(SANDBOXES, key), CLAIMS) not in (None, objects.uid(change.obj)):
            return f"claim {_name(change.obj)} names sandbox {short(key[1])}, which another claim owns"
    return None


def _one_sandbox(change: Change, state: State) -> str | None:
    if claim := _new_claimant(change, state):
        owned = objects.staying(state.owned_by(SANDBOXES, claim))
        if len(owned) > 1:
            return f"claim {_name(claim)} owns the sandboxes {listing(map(_name, owned))}"
    return None


def _idle_anonymous(change: Change, state: State) -> str | None:
    if change.resource not in (SANDBOXES, PODS):
        return None
    sandbox = wire.owner_of(state, change.after, SANDBOXES) or change.after
    if sandbox is None or not wire.owner_uid(sandbox, POOLS):
        return None
    carriers = (change.obj, objects.dig(change.obj, "spec", "podTemplate"))
    if any(wire.CLAIM_LABEL in objects.labels(each) for each in carriers):
        return f"member {_name(sandbox)} is in its pool, but its {change.resource.kind} has a claim's UID"
    return None


def _own_pool(change: Change, state: State) -> str | None:
    claim = _new_claimant(change, state)
    if claim is None or change.before is None:
        return None
    asked = {wire.pool_name(each.obj) for each in state.life(claim)}
    named = wire.owner_uid(change.before, POOLS) and objects.owner(change.before)["name"] in asked
    if named and objects.namespace(claim) == objects.namespace(change.obj):
        return None
    return f"claim {_name(claim)} took sandbox {_name(change.obj)}, which is no member of its pool"


def _owner_if_finished(pod: Obj) -> list[str | None]:
    return [wire.owner_uid(pod, SANDBOXES)] if objects.pod_finished(pod) else []


def _was_stopped_by_controller(state: State, pod: Obj) -> bool:
    """Whether the controller deleted the pod before it had finished, as for a suspension.

    Such a pod only seems to finish: a kubelet gives a last phase to every pod that is deleted.
    """
    return any(each.deletes and each.call and not objects.pod_finished(each.obj) for each in state.life(pod))


def _may_have_expired(state: State, claim: Obj, sandbox: Obj, deletion: Change) -> bool:
    """Whether the claim or its sandbox may have expired by the time of the deletion.

    Any version counts, since the controller may not have heard yet that the time was moved.
    """
    changes = [*state.life(claim), *state.life(sandbox)]
    times = filter(None, (wire.shutdown_time(each.obj) for each in changes))
    if any(due < wall_time(deletion) + EXPIRY_SLACK for due in times):
        return True
    # The controller's own word that the pod has finished is no excuse. A seeded status is one.
    is_seeded = any(
        wire.finished(each.obj) and not (each.call or wire.finished(each.before)) for each in changes
    )
    finished = state.find_ever(PODS, _owner_if_finished, objects.uid(sandbox))
    has_finished = is_seeded or not all(_was_stopped_by_controller(state, pod) for pod in finished)
    # The time to live may run out before the claim says Finished. The scenarios judge its length.
    return has_finished and any(wire.time_to_live(each.obj) is not None for each in changes)


def _claimed_kept(change: Change, state: State) -> str | None:
    if change.resource == CLAIMS and change.deletes:
        for sandbox in objects.staying(state.owned_by(SANDBOXES, change.obj)):
            if not _may_have_expired(state, change.obj, sandbox, change):
                return (
                    f"the controller deleted claim {_name(change.obj)}, which owns sandbox {_name(sandbox)}"
                )
    if change.resource != SANDBOXES or not change.deletes:
        return None
    claim = wire.owner_of(state, change.before, CLAIMS)
    if claim is None or objects.terminating(claim) or _may_have_expired(state, claim, change.obj, change):
        return None
    in_use = wire.sandbox_of(state, claim)
    if in_use and not objects.terminating(in_use):  # so this one was one too many
        return None
    return f"the controller deleted sandbox {_name(change.obj)}, which claim {_name(claim)} owns"


def _one_pod(change: Change, state: State) -> str | None:
    if change.resource != PODS or objects.owner(change.before) == objects.owner(change.obj):
        return None
    if sandbox := wire.owner_of(state, change.after, SANDBOXES):
        living = [pod for pod in state.owned_by(PODS, sandbox) if not objects.pod_dead(pod)]
        if len(living) > 1:
            return f"sandbox {_name(sandbox)} has the pods {listing(map(_name, living))}"
    return None


def _owner_if_ready(pod: Obj) -> list[str | None]:
    return [wire.owner_uid(pod, SANDBOXES)] if objects.condition(pod, "Ready").get("status") == "True" else []


def _claimant(sandbox: Obj) -> list[str | None]:
    return [wire.owner_uid(sandbox, CLAIMS)]


def _owner(pod: Obj) -> list[str | None]:
    return [wire.owner_uid(pod, SANDBOXES)]


def _turns_ready(change: Change) -> bool:
    return wire.ready(change.after) and not wire.ready(change.before)


def _spent_pods(state: State, sandbox: Obj) -> int:
    """How often the controller made a new pod after reporting Ready, and so knew a ready one to be gone."""
    reports = {each.version for each in state.life(sandbox) if each.call and _turns_ready(each)}
    births = [state.life(pod)[0] for pod in state.find_ever(PODS, _owner, objects.uid(sandbox))]
    versions = sorted(reports.union(each.version for each in births if each.call))
    return sum(first in reports and second not in reports for first, second in itertools.pairwise(versions))


def _ready_earned(change: Change, state: State) -> str | None:
    # "Has been", since the controller may not have heard yet that it no longer is.
    if change.resource not in (SANDBOXES, CLAIMS) or not _turns_ready(change):
        return None
    if change.resource == SANDBOXES:
        sandboxes, spent = [change.obj], _spent_pods(state, change.obj)
    else:
        owned = state.find_ever(SANDBOXES, _claimant, objects.uid(change.obj))
        sandboxes = [each for each in owned if wire.bound_name(change.obj) in ("", objects.name(each))]
        spent = 0
    if sum(len(state.find_ever(PODS, _owner_if_ready, objects.uid(each))) for each in sandboxes) > spent:
        return None
    pod = "its new pod has never" if spent else "no pod of its own has ever"
    return f"{change.resource.kind} {_name(change.obj)} is Ready, but {pod} been"


INVARIANTS = (
    Invariant("one-claim-per-sandbox", CORE, "A sandbox serves one claim, and no other after it", _one_claim),
    Invariant("one-sandbox-per-claim", CORE, "A claim never owns two sandboxes", _one_sandbox),
    Invariant("idle-member-anonymous", CORE, "No idle member has a claim's identity", _idle_anonymous),
    Invariant("adopted-from-own-pool", CORE, "A claim adopts members of its own pool only", _own_pool),
    Invariant(
        "claimed-sandbox-kept", CORE, "A sandbox is not deleted while its claim wants it", _claimed_kept
    ),
    Invariant("one-pod-per-sandbox", CORE, "A sandbox never has two living pods", _one_pod),
    Invariant("ready-is-earned", CORE, "Nothing is Ready before its pod has been", _ready_earned),
)
