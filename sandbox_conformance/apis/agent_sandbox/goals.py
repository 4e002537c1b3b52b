"""The desired state of the four kinds. It asks only what core and the given features promise."""

import time

from ...history import State
from ...kube import objects
from ...kube.resources import NETWORK_POLICIES, PODS, SERVICES
from ...kube.transport import Obj
from ..goals import Features, Goal
from ..pods import list_pods
from ..tables import differences
from . import checks, wire
from .readers import STATUS
from .wire import CLAIMS, POOLS, SANDBOXES, TEMPLATES


def _has_expired(obj: Obj) -> bool:
    due = wire.expiry(obj)
    return due is not None and due < time.time()


def _template_of(state: State, pool: Obj | None) -> Obj | None:
    name = objects.dig(pool, "spec", "sandboxTemplateRef", "name")
    return state.get(TEMPLATES, (objects.namespace(pool), name)) if pool else None


def _expiry(state: State, obj: Obj, features: Features) -> str | None:
    if not _has_expired(obj):
        return None
    if obj["spec"].get("lifecycle", obj["spec"]).get("shutdownPolicy", "Retain") != "Retain":
        return "has expired, and is still there"
    left = [each for kind in (SANDBOXES, PODS, SERVICES) for each in state.owned_by(kind, obj)]
    return f"has expired, and still owns a {left[0]['kind']}" if left else None


def _sandbox_children(state: State, sandbox: Obj, features: Features) -> str | None:
    if _has_expired(sandbox):
        return None
    pods, mode = state.owned_by(PODS, sandbox), sandbox["spec"].get("operatingMode", "Running")
    if len(pods) != (mode == "Running"):
        return f"is {mode}, and its pods are: {list_pods(pods)}"
    wants_service = sandbox["spec"].get("service")
    if wants_service is False and state.owned_by(SERVICES, sandbox):
        return "wants no service, and has one"
    observed = checks.has_service(state, sandbox) if wants_service and pods else None
    return f"wants a service, but {observed}" if observed else None


def _status(state: State, obj: Obj, features: Features) -> str | None:
    pods = wire.pods_of(state, obj)
    ready = len(pods) == 1 and objects.pod_ready(pods[0])
    if wire.ready(obj) != ready:
        return (
            f"reports {'Ready' if wire.ready(obj) else wire.reason(obj)}, and its pods are: {list_pods(pods)}"
        )
    real = wire.pod_addresses(pods)
    if ready and wire.addresses(obj) != real:
        return f"reports the addresses {wire.addresses(obj)}, and its pod has {real}"
    return None


def _bound(state: State, claim: Obj, features: Features) -> str | None:
    pool = state.get(POOLS, (objects.namespace(claim), wire.pool_name(claim)))
    is_servable = _template_of(state, pool) or state.owned_by(SANDBOXES, claim)
    observed = checks.bound(state, claim) if is_servable and not _has_expired(claim) else None
    return f"has no sandbox: {observed}" if observed else None


def _claimed_pod(state: State, claim: Obj, features: Features) -> str | None:
    wanted = dict(objects.dig(claim, "spec", "additionalPodMetadata", "labels", default={}))
    wanted[wire.POOL_LABEL] = None
    if "claim-identity" in features:
        wanted[wire.CLAIM_LABEL] = objects.uid(claim)
    for pod in wire.pods_of(state, claim):
        for key, value in wanted.items():
            if (found := objects.labels(pod).get(key)) != value and not objects.pod_dead(pod):
                return f"has a pod whose label {key} is {found or 'absent'}"
    return None


def _images(obj: Obj) -> object:
    return [each.get("image") for each in obj["spec"]["podTemplate"]["spec"]["containers"]]


def _members(state: State, pool: Obj, features: Features) -> str | None:
    template, members = _template_of(state, pool), wire.members(state, pool)
    if template is None:
        return None
    if len(members) != pool["spec"]["replicas"]:
        return f"asks for {pool['spec']['replicas']}, and its members are: {checks.list_sandboxes(members)}"
    stale = [member for member in members if _images(member) != _images(template)]
    if stale and objects.dig(pool, "spec", "updateStrategy", "type") == "Recreate":
        return f"keeps members of an old template: {checks.list_sandboxes(stale)}"
    return None


def _pool_status(state: State, pool: Obj, features: Features) -> str | None:
    members = wire.members(state, pool)
    counts = {"replicas": str(len(members)), "ready replicas": str(sum(map(wire.ready, members)))}
    observed = differences(STATUS, pool, counts) if _template_of(state, pool) else None
    return f"has the members {checks.list_sandboxes(members)}, but {observed}" if observed else None


def _policy(state: State, template: Obj, features: Features) -> str | None:
    count = len(state.owned_by(NETWORK_POLICIES, template))
    mode = template["spec"].get("networkPolicyManagement", "Managed")
    return None if count == (mode == "Managed") else f"is {mode}, and owns {count} network policies"


GOALS = (
    Goal("sandbox-expired", SANDBOXES, "An expired sandbox is gone, or owns no pod or service", _expiry),
    Goal("claim-expired", CLAIMS, "An expired claim is gone, or owns no sandbox", _expiry),
    Goal("sandbox-children", SANDBOXES, "A sandbox has the pod and service it asks for", _sandbox_children),
    Goal("claim-bound", CLAIMS, "A claim names and owns a sandbox, if its template exists", _bound),
    Goal("pool-members", POOLS, "A pool has its members, and under Recreate no stale one", _members),
    Goal("template-policy", TEMPLATES, "A template has a network policy if it is Managed", _policy),
    Goal("claimed-pod", CLAIMS, "A claimed pod has its claim's labels, and not its pool's", _claimed_pod),
    Goal("sandbox-status", SANDBOXES, "A sandbox's readiness and addresses are true", _status),
    Goal("claim-status", CLAIMS, "A claim's readiness and addresses are true", _status),
    Goal("pool-status", POOLS, "A pool's counts are true", _pool_status),
)
