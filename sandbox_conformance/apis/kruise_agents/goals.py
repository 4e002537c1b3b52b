"""The desired state of the kinds of OpenKruise Agents. It asks only what core and the features promise."""

import math
import time

from ...history import State
from ...kube import objects
from ...kube.resources import PODS, VOLUME_CLAIMS
from ...kube.transport import Obj
from ..goals import Features, Goal
from ..pods import list_pods, listing
from . import checks, wire
from .wire import CLAIMS, SANDBOXES, SETS


def _versions(state: State, obj: Obj) -> list[Obj]:
    return [each.obj for each in state.life(obj)]


def _is_active(state: State, sandbox: Obj) -> bool:
    is_over = wire.finished(sandbox) or objects.terminating(sandbox)
    return not is_over and wire.template_of(state, sandbox) is not None


def _serving_pod(state: State, sandbox: Obj) -> Obj | None:
    """The running pod of a sandbox that has no reason to stop it."""
    pods = state.owned_by(PODS, sandbox) if _is_active(state, sandbox) else []
    runs = len(pods) == 1 and wire.phase(pods[0]) == "Running" and not objects.terminating(pods[0])
    return pods[0] if runs and not sandbox["spec"].get("paused") else None


def _expiry(state: State, obj: Obj, features: Features) -> str | None:
    due = wire.deletion_due(obj)
    is_late = due is not None and due < time.time() and not objects.terminating(obj)
    return "is past its time, and still there" if is_late else None


def _deletion(state: State, sandbox: Obj, features: Features) -> str | None:
    is_held_up = objects.terminating(sandbox) and wire.FINALIZER in objects.finalizers(sandbox)
    return "is deleted, and keeps the controller's finalizer" if is_held_up else None


def _sandbox_pod(state: State, sandbox: Obj, features: Features) -> str | None:
    if not _is_active(state, sandbox):
        return None
    spec, pods = sandbox["spec"], state.owned_by(PODS, sandbox)
    if not spec.get("paused") and (wire.pause_due(sandbox) or math.inf) < time.time():
        return "is past its pause time, and not paused"
    if not spec.get("paused"):
        fits = len(pods) == 1 and not objects.pod_dead(pods[0])
    elif pods:  # a pod is stopped only once it has started
        fits = wire.phase(sandbox) != "Paused" and not any(map(objects.pod_ready, pods))
    else:
        fits = wire.phase(sandbox) == "Paused" and wire.is_true(sandbox, "SandboxPaused")
    wish = "paused" if spec.get("paused") else "to run"
    return None if fits else f"is {wish}, reports {checks.standing(sandbox)}, and has: {list_pods(pods)}"


def _volumes(obj: Obj) -> set[str]:
    return {objects.dig(each, "metadata", "name") for each in obj["spec"].get("volumeClaimTemplates") or []}


def _sandbox_volumes(state: State, sandbox: Obj, features: Features) -> str | None:
    """Checks that the volumes that the sandbox has always asked for have been there."""
    asked = set.intersection(*map(_volumes, _versions(state, sandbox)))
    keys = [(objects.namespace(sandbox), f"{each}-{objects.name(sandbox)}") for each in sorted(asked)]
    missing = [key[1] for key in keys if not state.has_seen(key, VOLUME_CLAIMS)]
    return (
        f"has never had the volume {listing(missing)}" if missing and _serving_pod(state, sandbox) else None
    )


def _has_new_image(state: State, pod: Obj) -> bool:
    """Whether the sandbox may be waiting for an edited image to run, which our kubelets never report."""
    return any(wire.images(each) != wire.images(pod) for each in _versions(state, pod))


def _pod_images(state: State, sandbox: Obj, features: Features) -> str | None:
    pod, asked = _serving_pod(state, sandbox), wire.images(sandbox["spec"].get("template"))
    if pod is None or not asked or _has_new_image(state, pod) or wire.images(pod)[: len(asked)] == asked:
        return None
    return f"asks for the images {asked}, and its pod has {wire.images(pod)}"


def _pod_metadata(state: State, sandbox: Obj, features: Features) -> str | None:
    pod = _serving_pod(state, sandbox)
    if pod is None or _has_new_image(state, pod):
        return None
    for part in ("labels", "annotations"):
        for key, value in objects.dig(sandbox, "spec", "template", "metadata", part, default={}).items():
            if (found := objects.dig(pod, "metadata", part, key, default="")) != value:
                return f"has a pod whose {part[:-1]} {key} is {found or 'absent'}"
    return None


def _sandbox_status(state: State, sandbox: Obj, features: Features) -> str | None:
    pod = _serving_pod(state, sandbox)
    if pod is None or _has_new_image(state, pod):
        return None
    if wire.ready(sandbox) != objects.pod_ready(pod):
        return f"reports {checks.standing(sandbox)}, and its pods are: {list_pods([pod])}"
    said, real = objects.dig(sandbox, "status", "podInfo", "podIP"), objects.dig(pod, "status", "podIP")
    return (
        f"reports the address {said}, and its pod has {real}"
        if wire.ready(sandbox) and said != real
        else None
    )


def _recycling(state: State, sandbox: Obj, features: Features) -> str | None:
    pod = _serving_pod(state, sandbox)
    is_owed = objects.pod_ready(pod) and wire.is_given_back(sandbox) and not _volumes(sandbox)
    return "was given back, and is neither recycled nor deleted" if is_owed else None


def _claim_served(state: State, claim: Obj, features: Features) -> str | None:
    if wire.phase(claim) == "Completed" or objects.terminating(claim):
        return None
    held, pool = wire.held(state, claim), state.get(SETS, (objects.namespace(claim), _set_name(claim)))
    if not all(objects.pod_ready(_serving_pod(state, each)) for each in held):
        return None
    had = state.find_ever(SANDBOXES, wire.bound_to, objects.uid(claim))
    if not all(any(map(wire.ready, _versions(state, each))) for each in had):
        return None  # it may wait out its waitReadyTimeout, even for a cold start that has died
    if pool and len(held) < wire.wanted(claim):
        may_start = claim["spec"].get("createOnNoStock", True) and wire.template_of(state, pool)
        if not may_start and all(checks.claimable(state, each) for each in wire.members(state, pool)):
            return None
    return f"is {checks.progress(claim)}, and holds: {checks.list_sandboxes(held)}"


def _set_name(claim: Obj) -> str:
    return str(claim["spec"].get("templateName"))


def _claimed_marks(state: State, claim: Obj, features: Features) -> str | None:
    """Checks that the claim's sandboxes have the labels and annotations that it has always asked for."""
    versions = _versions(state, claim)
    for sandbox in wire.held(state, claim):
        if wire.is_member(sandbox) or objects.labels(sandbox).get(wire.CLAIMED) != "true":
            return f"holds {checks.list_sandboxes([sandbox])}, which still counts as idle"
        for part in ("labels", "annotations"):
            for key, value in claim["spec"].get(part, {}).items():
                is_owed = all(objects.dig(each, "spec", part, key) == value for each in versions)
                if is_owed and wire.GROUP not in key and objects.dig(sandbox, "metadata", part, key) != value:
                    return f"holds a sandbox without its {part[:-1]} {key}"
    return None


def _members(state: State, pool: Obj, features: Features) -> str | None:
    template, members = wire.template_of(state, pool), wire.members(state, pool)
    if template is None or objects.terminating(pool):
        return None
    size, is_waiting = pool["spec"]["replicas"], not all(map(wire.ready, members))
    cap = objects.dig(pool, "spec", "scaleStrategy", "maxUnavailable")
    is_capped = cap is not None and (is_waiting or cap in (0, "0%")) and len(members) < size
    if (len(members) != size and not is_capped) or any(map(wire.finished, members)):
        return f"asks for {size}, and its members are: {checks.list_sandboxes(members)}"
    locked = [
        each for each in members if objects.annotations(each).get(wire.LOCK) or each["spec"].get("paused")
    ]
    if locked and "resilience" in features:
        return f"keeps members that no claim can take: {checks.list_sandboxes(locked)}"
    rolls = objects.dig(pool, "spec", "updateStrategy", "maxUnavailable") not in (None, 0, "0%")
    pods = (pod for each in members for pod in state.owned_by(PODS, each))
    stale = [pod for pod in pods if wire.images(state.life(pod)[0].obj) != wire.images(template)]
    # Upstream has not promised that an edit of a named template starts a rollout.
    is_owed = rolls and not is_waiting and ("template" in pool["spec"] or "resilience" in features)
    return f"keeps pods of an old template: {list_pods(stale)}" if stale and is_owed else None


def _pool_status(state: State, pool: Obj, features: Features) -> str | None:
    members = wire.members(state, pool)
    said = [objects.dig(pool, "status", key, default=0) for key in ("availableReplicas", "replicas")]
    is_idle = wire.template_of(state, pool) is None or objects.terminating(pool)
    if is_idle or said == [sum(map(wire.ready, members)), len(members)]:
        return None
    return f"reports {said[0]} of {said[1]} available, and has: {checks.list_sandboxes(members)}"


GOALS = (
    Goal("sandbox-expired", SANDBOXES, "A sandbox past its shutdown time is gone", _expiry),
    Goal("claim-expired", CLAIMS, "A completed claim past its time to live is gone", _expiry),
    Goal("sandbox-deleted", SANDBOXES, "The controller lets a deleted sandbox go", _deletion),
    Goal("sandbox-pod", SANDBOXES, "A sandbox has a living pod, or is paused, or has ended", _sandbox_pod),
    Goal("sandbox-volumes", SANDBOXES, "A sandbox has its volumes", _sandbox_volumes),
    Goal("sandbox-status", SANDBOXES, "A sandbox's readiness and address are true", _sandbox_status),
    Goal("sandbox-recycled", SANDBOXES, "A sandbox that is given back returns or goes", _recycling),
    Goal("pod-images", SANDBOXES, "A pod has its sandbox's images", _pod_images),
    Goal("pod-metadata", SANDBOXES, "A pod has its sandbox's labels and annotations", _pod_metadata),
    Goal("claim-served", CLAIMS, "A claim completes, unless it waits for a pod or for stock", _claim_served),
    Goal("claimed-marks", CLAIMS, "A claimed sandbox has its claim's marks, and no set", _claimed_marks),
    Goal("pool-members", SETS, "A set has its members, all living and of its template", _members),
    Goal("pool-status", SETS, "A set's counts are true", _pool_status),
)
