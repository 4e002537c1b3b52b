"""Expectations of sandboxes and claims. Each returns what is observed instead, or None if it holds."""

from collections.abc import Iterable

from ...history import State
from ...kube import objects
from ...kube.transport import Obj
from ..pods import list_pods, listing, short
from . import wire
from .wire import CLAIMS


def standing(sandbox: Obj) -> str:
    said = wire.phase(sandbox) or "without a status"
    return said + (", Ready" if wire.is_true(sandbox, "Ready") else ", not Ready" * (said == "Running"))


def progress(claim: Obj) -> str:
    why = f" ({reason})" if (reason := wire.outcome(claim)) else ""
    return f"{wire.phase(claim) or 'without a status'}{why} with {wire.count(claim)} of {wire.wanted(claim)}"


def list_sandboxes(sandboxes: Iterable[Obj]) -> str:
    return listing(f"{short(objects.name(each))} ({standing(each)})" for each in sandboxes)


def ready(state: State, obj: Obj) -> str | None:
    """Checks that a sandbox is ready on one ready pod, or that a claim has completed with such sandboxes."""
    if obj["kind"] == CLAIMS.kind:
        held = wire.held(state, obj)
        if wire.fulfilled(obj) and len(held) == wire.wanted(obj):
            return next(filter(None, (ready(state, each) for each in held)), None)
        return f"it is {progress(obj)}, and holds: {list_sandboxes(held)}"
    pods = wire.pods_of(state, obj)
    if sum(map(objects.pod_ready, pods)) == 1 and wire.ready(obj):
        return None
    return f"{short(objects.name(obj))} is {standing(obj)}, and its pods are: {list_pods(pods)}"


def claimable(state: State, member: Obj) -> str | None:
    return "is locked" if objects.annotations(member).get(wire.LOCK) else ready(state, member)
