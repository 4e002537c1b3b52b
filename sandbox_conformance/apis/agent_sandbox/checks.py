"""Expectations of sandboxes and claims. Each returns what is observed instead, or None if it holds."""

from collections.abc import Iterable, Mapping

from ...history import Change, State
from ...kube import objects
from ...kube.resources import NETWORK_POLICIES, PODS, SERVICES, VOLUME_CLAIMS
from ...kube.transport import Obj
from ..pods import list_pods, listing, short
from . import AGENT_SANDBOX, network, wire
from .wire import CLAIMS, POOLS, SANDBOXES


def list_sandboxes(sandboxes: Iterable[Obj]) -> str:
    return listing(
        f"{short(objects.name(each))} ({'Ready' if wire.ready(each) else wire.reason(each) or 'no status'})"
        for each in sandboxes
    )


def bound(state: State, claim: Obj) -> str | None:
    if wire.sandbox_of(state, claim):
        return None
    owned = list_sandboxes(state.owned_by(SANDBOXES, claim))
    return f"it owns {owned}, and its state is: {AGENT_SANDBOX.describe(CLAIMS, claim)}"


def ready(state: State, obj: Obj) -> str | None:
    """Checks that a sandbox or a claim has one ready pod, and reports Ready."""
    if obj["kind"] == CLAIMS.kind and (observed := bound(state, obj)):
        return observed
    pods = wire.pods_of(state, obj)
    if sum(map(objects.pod_ready, pods)) == 1 and wire.ready(obj):
        return None
    said = "Ready" if wire.ready(obj) else wire.reason(obj) or "nothing"
    return f"it reports {said}, and its pods are: {list_pods(pods)}"


def started(state: State, claim: Obj, warm: bool) -> str | None:
    sandbox = wire.sandbox_of(state, claim)
    if sandbox is None:
        return bound(state, claim)
    was_member = wire.owner_uid(state.life(sandbox)[0].obj, POOLS) is not None
    if was_member == warm:
        return None
    return f"it got {short(objects.name(sandbox))}, {'a member of the pool' if was_member else 'a new one'}"


def expiry_of(state: State, obj: Obj) -> tuple[Change | None, float | None]:
    """The first change that shows the object as expired or deleted, and the expiry time last set by then."""
    due = None
    for change in state.life(obj):
        due = wire.expiry(change.obj) or due
        if change.deletes or wire.reason(change.obj) in wire.EXPIRED_REASONS:
            return change, due
    return None, due


def selected(state: State, selector: Obj, namespace: str) -> list[Obj]:
    pods = (pod for pod in state.all(PODS) if objects.namespace(pod) == namespace)
    return [pod for pod in pods if network.matches(selector, objects.labels(pod))]


def selects_only(state: State, selector: Mapping[str, str], owner: Obj) -> str | None:
    """Checks that the selector matches the owner's pods, of which there is one at least, and no others."""
    own = wire.pods_of(state, owner)
    found = selected(state, {"matchLabels": selector}, objects.namespace(owner))
    if selector and own and set(map(objects.uid, own)) == set(map(objects.uid, found)):
        return None
    return f"the selector {dict(selector)} matches {list_pods(found)}; its own pods are {list_pods(own)}"


def has_service(state: State, sandbox: Obj) -> str | None:
    services = state.owned_by(SERVICES, sandbox)
    if len(services) != 1:
        return f"it owns {len(services)} services"
    name, spec = objects.name(services[0]), services[0]["spec"]
    if spec.get("clusterIP") != "None":
        return "its service is not headless"
    reported = [objects.dig(sandbox, "status", key, default="") for key in ("service", "serviceFQDN")]
    # The cluster's domain is a setting of the controller.
    if reported[0] != name or not reported[1].startswith(f"{name}.{objects.namespace(sandbox)}.svc."):
        return f"its service is {name}, but it reports {reported}"
    return selects_only(state, spec.get("selector", {}), sandbox)


def mounts(state: State, obj: Obj, volume: str) -> str | None:
    """Checks that the pod mounts the only PersistentVolumeClaim that its sandbox ever owned."""
    pods = wire.pods_of(state, obj)
    if len(pods) != 1:
        return f"its pods are: {list_pods(pods)}"
    sources = {each["name"]: each for each in pods[0]["spec"].get("volumes", [])}
    name = objects.dig(sources, volume, "persistentVolumeClaim", "claimName")
    ever = state.find_ever(VOLUME_CLAIMS, _sandbox_uid, wire.owner_uid(pods[0], SANDBOXES))
    if [objects.name(each) for each in ever] != [name]:
        owned = listing(short(objects.name(each)) for each in ever)
        return f"its pod uses {short(name or 'no such volume')}, and it has owned {owned}"
    now = state.current(ever[0])
    return None if now and not objects.terminating(now) else f"{short(name)} was deleted"


def _sandbox_uid(obj: Obj) -> list[str | None]:
    return [wire.owner_uid(obj, SANDBOXES)]


def policy_of(state: State, template: Obj) -> Obj | None:
    policies = state.owned_by(NETWORK_POLICIES, template)
    return policies[0] if len(policies) == 1 else None
