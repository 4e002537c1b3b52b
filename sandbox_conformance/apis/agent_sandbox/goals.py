"""The desired state of agent-sandbox's kinds. It asks only what core and the given features promise."""

import re
import time

from ...history import State
from ...kube import objects
from ...kube.resources import NETWORK_POLICIES, PODS, SERVICES, VOLUME_CLAIMS
from ...kube.transport import Obj
from ..goals import Features, Goal, specs_behind
from ..pods import list_pods, listing
from ..tables import differences
from . import checks, network, wire
from .readers import STATUS
from .wire import CLAIMS, POOLS, SANDBOXES, TEMPLATES

_EGRESS = {"10.0.0.0/8": False, "203.0.113.0/24": True}
"""A private address range and a public one, and whether egress to each is open by default."""
_WORD = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_SAFE_LABEL = re.compile(rf"([a-z0-9]+\.)*sandbox\.users\.io/{_WORD}=({_WORD})?")
_SAFE_ANNOTATION = re.compile(rf"([a-z0-9]+(\.[a-z0-9]+)*(?<!k8s\.io)(?<!kubernetes\.io)/)?{_WORD}=(?s:.*)")
"""The labels and annotations, as `KEY=VALUE`, that a controller must accept from a claim."""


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


def _template_for(state: State, claim: Obj) -> Obj | None:
    return _template_of(state, state.get(POOLS, (objects.namespace(claim), wire.pool_name(claim))))


def _variables(containers: list[Obj]) -> dict[str, str | None]:
    return {each["name"]: each.get("value") for container in containers for each in container.get("env", [])}


def _volumes(obj: Obj) -> set[str]:
    return {objects.dig(each, "metadata", "name") for each in obj["spec"].get("volumeClaimTemplates", [])}


def _allows(template: Obj, claim: Obj) -> bool:
    """Whether the template's policies let the claim add its variables and volumes."""
    own_variables = _variables(template["spec"]["podTemplate"]["spec"]["containers"])
    extras = {
        "envVarsInjectionPolicy": (set(_variables([claim["spec"]])), set(own_variables)),
        "volumeClaimTemplatesPolicy": (_volumes(claim), _volumes(template)),
    }
    for key, (asked, given) in extras.items():
        policy = template["spec"].get(key)
        if asked and policy != "Overrides" and (policy != "Allowed" or asked & given):
            return False
    return True


def _has_doubtful_metadata(template: Obj | None, claim: Obj) -> bool:
    for part, is_safe in (("labels", _SAFE_LABEL), ("annotations", _SAFE_ANNOTATION)):
        given = objects.dig(template, "spec", "podTemplate", "metadata", part, default={})
        for key, value in objects.dig(claim, "spec", "additionalPodMetadata", part, default={}).items():
            if given.get(key, value) != value or not is_safe.fullmatch(f"{key}={value}"):
                return True
    return False


def _has_doubtful_extras(template: Obj, claim: Obj) -> bool:
    """Whether the claim has a variable or a volume that a controller may refuse.

    That is a variable for a container that is missing or uses `envFrom`, or a volume without a name of its
    own.
    """
    spec = template["spec"]["podTemplate"]["spec"]
    containers = [*spec["containers"], *spec.get("initContainers", [])]
    may_shadow = template["spec"].get("envVarsInjectionPolicy") == "Overrides"
    open_ones = [each.get("name") for each in containers if may_shadow or "envFrom" not in each]
    asked = (each.get("containerName", containers[0].get("name")) for each in claim["spec"].get("env", []))
    is_unnamed = len(_volumes(claim) - {None}) < len(claim["spec"].get("volumeClaimTemplates", []))
    return is_unnamed or any(name not in open_ones for name in asked)


def _must_serve(template: Obj, claim: Obj) -> bool:
    may_refuse = _has_doubtful_metadata(template, claim) or _has_doubtful_extras(template, claim)
    return _allows(template, claim) and not may_refuse


def _bound(state: State, claim: Obj, features: Features) -> str | None:
    template = _template_for(state, claim)
    is_servable = (template and _must_serve(template, claim)) or state.owned_by(SANDBOXES, claim)
    observed = checks.bound(state, claim) if is_servable and not _has_expired(claim) else None
    return f"has no sandbox: {observed}" if observed else None


def _versions(state: State, obj: Obj) -> list[Obj]:
    return [each.obj for each in state.life(obj)]


def _living_pods(state: State, obj: Obj) -> list[Obj]:
    return [pod for pod in wire.pods_of(state, obj) if not objects.pod_dead(pod)]


def _claim_extras(state: State, claim: Obj, features: Features) -> str | None:
    """Checks that the claim's sandbox has its variables and volumes, and that a template allows them.

    Only those that the claim has always asked for count: a running pod cannot be given more.
    """
    sandbox, versions = wire.sandbox_of(state, claim), _versions(state, claim)
    if sandbox is None:
        return None
    templates = [each.obj for each in state.changes(TEMPLATES)]
    if not any(_allows(template, each) for template in templates for each in versions):
        return "has a sandbox, though no template allows its variables or volumes"
    has = _variables(sandbox["spec"]["podTemplate"]["spec"]["containers"][:1])
    asked = (
        each
        for each in claim["spec"].get("env", [])
        if "containerName" not in each and all(each in old["spec"].get("env", []) for old in versions)
    )
    missing = [each["name"] for each in asked if has.get(each["name"]) != each["value"]]
    missing += sorted(set.intersection(*map(_volumes, versions)) - _volumes(sandbox))
    return f"has a sandbox without its {listing(missing)}" if missing else None


def _asked_of_pod(state: State, obj: Obj, *path: str) -> dict[str, str | None]:
    """The labels or annotations asked for at that spec path. A key that was removed maps to None."""
    asked = [objects.dig(each, "spec", *path, default={}) for each in _versions(state, obj)]
    keys = (key for each in asked for key in each if wire.SANDBOXES.group not in key)
    return {key: asked[-1].get(key) for key in keys}


def _wrong_metadata(pods: list[Obj], part: str, wanted: dict[str, str | None]) -> str | None:
    for pod in pods:
        for key, value in wanted.items():
            if (found := objects.dig(pod, "metadata", f"{part}s", key)) != value:
                return f"has a pod whose {part} {key} is {found or 'absent'}"
    return None


def _claimed_pod(state: State, claim: Obj, features: Features) -> str | None:
    identity = {wire.CLAIM_LABEL: objects.uid(claim)} if "claim-identity" in features else {}
    may_refuse = _has_doubtful_metadata(_template_for(state, claim), claim)
    for part, own in (("label", {wire.POOL_LABEL: None, **identity}), ("annotation", {})):
        templates = (objects.dig(each.obj, "spec", "podTemplate") for each in state.changes(TEMPLATES))
        theirs = {key for each in templates for key in objects.dig(each, "metadata", f"{part}s", default={})}
        asked = {} if may_refuse else _asked_of_pod(state, claim, "additionalPodMetadata", f"{part}s")
        wanted = {key: value for key, value in asked.items() if value or key not in theirs}
        if observed := _wrong_metadata(_living_pods(state, claim), part, {**wanted, **own}):
            return observed
    return None


def _observed_generation(sandbox: Obj) -> object:
    return objects.condition(sandbox, "Ready").get("observedGeneration")


def _sandbox_pod(state: State, sandbox: Obj, features: Features) -> str | None:
    pods = _living_pods(state, sandbox)
    for pod in pods:
        # One that it took over was built by someone else.
        is_own = objects.owner(state.life(pod)[0].obj).get("uid") == objects.uid(sandbox)
        images = [each.get("image") for each in state.life(pod)[0].obj["spec"]["containers"]]
        if is_own and images not in map(_images, specs_behind(state, sandbox, pod, _observed_generation)):
            return f"has a pod with the images {images}, which it did not ask for then"
    for part in ("label", "annotation"):
        wanted = _asked_of_pod(state, sandbox, "podTemplate", "metadata", f"{part}s")
        if observed := _wrong_metadata(pods, part, wanted):
            return observed
    return None


def _owner_uid(obj: Obj) -> list[str | None]:
    return [wire.owner_uid(obj, SANDBOXES)]


def _ports(sandbox: Obj) -> set[int]:
    containers = sandbox["spec"]["podTemplate"]["spec"]["containers"]
    return {port["containerPort"] for each in containers for port in each.get("ports", [])}


def _sandbox_extras(state: State, sandbox: Obj, features: Features) -> str | None:
    """Checks that the sandbox has the volumes, and its service the ports, that it has always asked for."""
    versions = _versions(state, sandbox)
    if not _living_pods(state, sandbox):
        return None
    volumes = set.intersection(*map(_volumes, versions))
    if len(state.find_ever(VOLUME_CLAIMS, _owner_uid, objects.uid(sandbox))) < len(volumes):
        return f"has not had all of the volumes {listing(sorted(volumes))}"
    for service in state.owned_by(SERVICES, sandbox) if sandbox["spec"].get("service") else ():
        served = {port["port"] for port in service["spec"].get("ports", [])}
        if missing := set.intersection(*map(_ports, versions)) - served:
            return f"has a service without the port {min(missing)}"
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


def _policy_rules(state: State, template: Obj, features: Features) -> str | None:
    policy, custom = checks.policy_of(state, template), template["spec"].get("networkPolicy")
    if policy is None:
        return None
    asked = {"spec": {**(custom or {}), "policyTypes": ["Ingress", "Egress"]}}
    if custom is not None and (ports := network.ingress_ports(policy)) != network.ingress_ports(asked):
        return f"has a network policy that lets in the ports {listing(sorted(ports))}"
    for addresses, by_default in _EGRESS.items():
        wanted = by_default if custom is None else network.reaches_any_of(asked, addresses)
        if network.reaches_any_of(policy, addresses) != wanted:
            return f"has a network policy that {'closes' if wanted else 'opens'} egress to {addresses}"
    return None


GOALS = (
    Goal("sandbox-expired", SANDBOXES, "An expired sandbox is gone, or owns no pod or service", _expiry),
    Goal("claim-expired", CLAIMS, "An expired claim is gone, or owns no sandbox", _expiry),
    Goal("sandbox-children", SANDBOXES, "A sandbox has the pod and service it asks for", _sandbox_children),
    Goal("claim-bound", CLAIMS, "A claim names and owns a sandbox, if its template lets it", _bound),
    Goal("pool-members", POOLS, "A pool has its members, and under Recreate no stale one", _members),
    Goal("template-policy", TEMPLATES, "A template has a network policy if it is Managed", _policy),
    Goal("policy-rules", TEMPLATES, "A network policy has its template's rules", _policy_rules),
    Goal("claim-extras", CLAIMS, "A claim's variables and volumes are given or refused", _claim_extras),
    Goal("claimed-pod", CLAIMS, "A claimed pod has its claim's metadata, and not its pool's", _claimed_pod),
    Goal("sandbox-pod", SANDBOXES, "A pod has its sandbox's images, labels and annotations", _sandbox_pod),
    Goal(
        "sandbox-extras", SANDBOXES, "A sandbox has its volumes, and its service its ports", _sandbox_extras
    ),
    Goal("sandbox-status", SANDBOXES, "A sandbox's readiness and addresses are true", _status),
    Goal("claim-status", CLAIMS, "A claim's readiness and addresses are true", _status),
    Goal("pool-status", POOLS, "A pool's counts are true", _pool_status),
)
