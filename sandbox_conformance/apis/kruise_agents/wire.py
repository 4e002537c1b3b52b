"""The kinds and keys of OpenKruise Agents, and how its objects refer to each other."""

import re

from ...history import State
from ...kube import objects
from ...kube.resources import PODS, Resource
from ...kube.transport import Obj

GROUP = "agents.kruise.io"
SANDBOXES = Resource(GROUP, "v1alpha1", "sandboxes", "Sandbox")
SETS = Resource(GROUP, "v1alpha1", "sandboxsets", "SandboxSet")
CLAIMS = Resource(GROUP, "v1alpha1", "sandboxclaims", "SandboxClaim")
TEMPLATES = Resource(GROUP, "v1alpha1", "sandboxtemplates", "SandboxTemplate")

CLAIMED = f"{GROUP}/sandbox-claimed"
RESERVED = f"{GROUP}/reserved-failed-sandbox"
LOCK = f"{GROUP}/lock"
OWNER = f"{GROUP}/owner"
FINALIZER = f"{GROUP}/sandbox"
RECYCLING = (f"{GROUP}/cleanup-enabled", f"{GROUP}/cleanup")
"""The annotations that, both "true", give a sandbox back."""

_SCALE_DOWN = "__manager_scale_down"
"""Stands in place of a claim's UID while a set is deleting a member."""
_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}


def phase(obj: Obj | None) -> str:
    return str(objects.dig(obj, "status", "phase", default=""))


def is_true(obj: Obj | None, condition: str) -> bool:
    return objects.condition(obj, condition).get("status") == "True"


def ready(sandbox: Obj | None) -> bool:
    """Upstream leaves the condition as it was in other phases, so clients read both."""
    return phase(sandbox) == "Running" and is_true(sandbox, "Ready")


def finished(sandbox: Obj | None) -> bool:
    return phase(sandbox) in ("Failed", "Succeeded")


def outcome(claim: Obj | None) -> str | None:
    return objects.condition(claim, "Completed").get("reason") if phase(claim) == "Completed" else None


def count(claim: Obj | None) -> int:
    return int(objects.dig(claim, "status", "claimedReplicas", default=0))


def wanted(claim: Obj) -> int:
    return int(claim["spec"].get("replicas", 1))


def fulfilled(claim: Obj) -> bool:
    return phase(claim) == "Completed" and count(claim) >= wanted(claim)


def claimant(sandbox: Obj | None) -> str | None:
    """The UID of the claim that has the sandbox. Nothing else binds the two."""
    owner = objects.annotations(sandbox).get(OWNER)
    return owner if owner and owner != _SCALE_DOWN else None


def bound_to(obj: Obj) -> list[str]:
    return list(filter(None, [claimant(obj)])) if obj["kind"] == SANDBOXES.kind else []


def is_given_back(sandbox: Obj | None) -> bool:
    return all(objects.annotations(sandbox).get(key) == "true" for key in RECYCLING)


def is_member(sandbox: Obj | None) -> bool:
    return objects.owner(sandbox).get("kind") == SETS.kind


def members(state: State, pool: Obj) -> list[Obj]:
    """The set's sandboxes, oldest first, without the terminating ones."""
    return objects.staying(state.owned_by(SANDBOXES, pool))


def claimed_by(state: State, claim: Obj) -> list[Obj]:
    """The claim's sandboxes, without a failed start that is kept for inspection."""
    bound = state.find(SANDBOXES, bound_to, objects.uid(claim))
    own = (each for each in bound if objects.labels(each).get(RESERVED) != "true")
    return sorted(own, key=lambda each: state.life(each)[0].version)


def held(state: State, claim: Obj) -> list[Obj]:
    return [each for each in objects.staying(claimed_by(state, claim)) if not finished(each)]


def pods_of(state: State, obj: Obj) -> list[Obj]:
    """The pods of a sandbox, of a claim's sandboxes, or of a set's members."""
    if obj["kind"] == CLAIMS.kind:
        sandboxes = claimed_by(state, obj)
    else:
        sandboxes = [obj] if obj["kind"] == SANDBOXES.kind else state.owned_by(SANDBOXES, obj)
    return [pod for sandbox in sandboxes for pod in state.owned_by(PODS, sandbox)]


def template_of(state: State, obj: Obj) -> Obj | None:
    """The pod template that a set or a sandbox has, or names."""
    name = objects.dig(obj, "spec", "templateRef", "name")
    source = state.get(TEMPLATES, (objects.namespace(obj), name)) if name else obj
    template: Obj | None = objects.dig(source, "spec", "template")
    return template


def images(pod: Obj | None) -> list[str | None]:
    """Of a pod, or of a pod template."""
    return [each.get("image") for each in objects.dig(pod, "spec", "containers", default=[])]


def duration(text: str) -> float:
    """The seconds in a duration as Go writes it, such as 1m30s."""
    parts = re.findall(r"([\d.]+)([a-zµ]+)", text)
    seconds = sum(float(amount) * _SECONDS.get(unit, 0) for amount, unit in parts)
    return -seconds if text.startswith("-") else seconds


def pause_due(sandbox: Obj) -> float | None:
    return objects.epoch(time) if (time := sandbox["spec"].get("pauseTime")) else None


def deletion_due(obj: Obj) -> float | None:
    """When the controller is to delete a sandbox or a claim, as far as this version tells."""
    if obj["kind"] == SANDBOXES.kind:
        return objects.epoch(time) if (time := obj["spec"].get("shutdownTime")) else None
    completed, ttl = objects.dig(obj, "status", "completionTime"), obj["spec"].get("ttlAfterCompleted")
    return objects.epoch(completed) + duration(ttl) if completed and ttl and duration(ttl) >= 0 else None
