"""The kinds and keys of agent-sandbox, and how its objects refer to each other."""

from ...history import State
from ...kube import objects
from ...kube.resources import PODS, Resource
from ...kube.transport import Obj

_EXTENSIONS = "extensions.agents.x-k8s.io"
SANDBOXES = Resource("agents.x-k8s.io", "v1beta1", "sandboxes", "Sandbox")
TEMPLATES = Resource(_EXTENSIONS, "v1beta1", "sandboxtemplates", "SandboxTemplate")
POOLS = Resource(_EXTENSIONS, "v1beta1", "sandboxwarmpools", "SandboxWarmPool")
CLAIMS = Resource(_EXTENSIONS, "v1beta1", "sandboxclaims", "SandboxClaim")

CLAIM_LABEL = "agents.x-k8s.io/claim-uid"
POOL_LABEL = "agents.x-k8s.io/warm-pool-sandbox"
TEMPLATE_LABEL = "agents.x-k8s.io/sandbox-template-ref-hash"
RESERVATION = "agents.x-k8s.io/sandbox-name"
EXPIRED_REASONS = ("SandboxExpired", "ClaimExpired")


def ready(obj: Obj | None) -> bool:
    return objects.condition(obj, "Ready").get("status") == "True"


def reason(obj: Obj | None) -> str | None:
    return objects.condition(obj, "Ready").get("reason")


def addresses(obj: Obj) -> list[str]:
    """The pod IPs that a sandbox or a claim reports in its status."""
    return objects.dig(obj, "status", "podIPs") or objects.dig(obj, "status", "sandbox", "podIPs") or []


def pod_addresses(pods: list[Obj]) -> list[str]:
    return [each["ip"] for pod in pods for each in objects.dig(pod, "status", "podIPs", default=[])]


def bound_name(claim: Obj | None) -> str:
    return str(objects.dig(claim, "status", "sandbox", "name", default=""))


def reservation(claim: Obj | None) -> str | None:
    """The name of the sandbox reserved for a claim: an annotation, or before v0.5.0 a label."""
    return objects.annotations(claim).get(RESERVATION) or objects.labels(claim).get(RESERVATION)


def pool_name(claim: Obj | None) -> str:
    return str(objects.dig(claim, "spec", "warmPoolRef", "name", default=""))


def owner_uid(obj: Obj | None, kind: Resource) -> str | None:
    """The UID of the controlling owner, if it is of that kind."""
    owner = objects.owner(obj)
    return owner["uid"] if owner.get("kind") == kind.kind else None


def owner_of(state: State, obj: Obj | None, kind: Resource) -> Obj | None:
    uid = owner_uid(obj, kind)
    return state.current({"metadata": {"uid": uid}}) if uid else None


def sandbox_of(state: State, claim: Obj) -> Obj | None:
    """The sandbox that the claim both names and owns."""
    sandbox = state.get(SANDBOXES, (objects.namespace(claim), bound_name(claim)))
    return sandbox if owner_uid(sandbox, CLAIMS) == objects.uid(claim) else None


def members(state: State, pool: Obj) -> list[Obj]:
    """The pool's sandboxes, oldest first, without the terminating ones."""
    return objects.staying(state.owned_by(SANDBOXES, pool))


def pods_of(state: State, obj: Obj) -> list[Obj]:
    """The pods of a sandbox, or of the sandboxes that a claim or a pool owns."""
    sandboxes = [obj] if obj["kind"] == SANDBOXES.kind else state.owned_by(SANDBOXES, obj)
    return [pod for sandbox in sandboxes for pod in state.owned_by(PODS, sandbox)]


def finished(obj: Obj | None) -> bool:
    return objects.condition(obj, "Finished").get("status") == "True"


def time_to_live(obj: Obj) -> int | None:
    ttl: int | None = objects.dig(obj, "spec", "lifecycle", "ttlSecondsAfterFinished")
    return ttl


def shutdown_time(obj: Obj) -> float | None:
    time = obj["spec"].get("lifecycle", obj["spec"]).get("shutdownTime")
    return objects.epoch(time) if time else None


def expiry(obj: Obj) -> float | None:
    """When a sandbox or a claim is due to expire, as far as this version tells."""
    times, ttl = [shutdown_time(obj)], time_to_live(obj)
    if ttl is not None and finished(obj):
        times.append(objects.epoch(objects.condition(obj, "Finished")["lastTransitionTime"]) + ttl)
    return min((each for each in times if each is not None), default=None)
