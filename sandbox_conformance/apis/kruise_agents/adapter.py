"""The adapter for OpenKruise Agents: its features, and how the suite makes and reads its objects."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from ...gateway import Writes
from ...history import Key, State
from ...kube import objects
from ...kube.resources import PODS, VOLUME_CLAIMS, Resource
from ...kube.transport import Obj
from ..adapter import SHARED_FEATURES, Feature
from ..goals import Goal
from ..measures import Measure
from ..ours import BundledAdapter
from ..pods import pod_state, short
from ..roles import Roles
from ..tables import Settings, merged, nested
from . import checks, wire
from .goals import GOALS
from .invariants import INVARIANTS
from .settings import SETTINGS
from .wire import CLAIMS, SANDBOXES, SETS, TEMPLATES


def _claims(before: Obj, after: Obj) -> bool:
    return wire.claimant(after) not in (None, wire.claimant(before))


def _returns(before: Obj, after: Obj) -> bool:
    return wire.is_member(after) and not wire.is_member(before)


class KruiseAgents(BundledAdapter):
    name = "kruise-agents"
    features: ClassVar[Mapping[str, Feature]] = {
        **SHARED_FEATURES,
        "long-names": Feature("names past a label's 63 characters work, up to 253"),
    }
    nouns: ClassVar[Mapping[str, Resource]] = {
        "claim": CLAIMS,
        "sandbox": SANDBOXES,
        "pool": SETS,
        "template": TEMPLATES,
        "volume": VOLUME_CLAIMS,
    }
    required = (SANDBOXES, SETS, CLAIMS, TEMPLATES)
    pod_templates: ClassVar[Mapping[Resource, str]] = dict.fromkeys(
        (SANDBOXES, SETS, TEMPLATES), "spec.template"
    )
    references = ("template", "pool")
    own_writes: ClassVar[Mapping[str, Callable[[], Writes]]] = {
        "claim a member": lambda: Writes(SANDBOXES, "change", _claims),
        "return a sandbox to its pool": lambda: Writes(SANDBOXES, "change", _returns),
    }
    invariants = INVARIANTS
    goal_features = ("resilience",)
    launch_flags = ("--health-probe-bind-address=0", "--metrics-bind-address=0", "--recycle-grace-period=1s")
    launch_env: ClassVar[Mapping[str, str]] = {"ENABLE_WEBHOOKS": "false"}
    leader_election: ClassVar[Mapping[str, Any]] = {
        "args": ["--leader-elect", "--leader-elect-namespace={namespace}"]
    }
    roles = Roles(holder="claim", grant="claim a member", spare="sandbox", reporter="sandbox")
    id_prefix = "ka-"
    # Claimed sandboxes outlive their claim.
    differs_in = ("upgrade-then-delete", "downgrade-then-delete")
    behaviours_in_core: ClassVar[Mapping[str, str]] = {
        "rebind": "ka-claim-no-rebind",
        "scale-down": "ka-shrink-stale",
        "identity-label": "ka-labels-refused",
    }
    bound_to = staticmethod(wire.bound_to)

    @property
    def goals(self) -> Sequence[Goal]:
        return GOALS

    def keeping(self, spares: int) -> Obj:
        return nested("spec.replicas", spares)

    def new_holder(self, pool: str) -> Obj:
        return merged(self.manifest(CLAIMS), nested("spec.templateName", pool))

    def new_reporter(self, pool: str) -> Obj:
        return self.manifest(SANDBOXES)

    def settings(self, resource: Resource) -> Settings:
        return {**super().settings(resource), **SETTINGS.get(resource, {})}

    def pods_of(self, state: State, resource: Resource, key: Key) -> list[Obj]:
        obj = state.get(resource, key)
        return wire.pods_of(state, obj) if obj else []

    def idle_pods(self, state: State, pool: Key) -> list[Obj]:
        return [pod for pod in self.pods_of(state, SETS, pool) if not objects.pod_dead(pod)]

    def reports_ready(self, obj: Obj) -> bool:
        return wire.fulfilled(obj) if obj["kind"] == CLAIMS.kind else wire.ready(obj)

    def spares(self, state: State, pool: Obj) -> list[Obj]:
        return wire.members(state, pool)

    def why_unready(self, state: State, resource: Resource, obj: Obj) -> str | None:
        return (checks.claimable if wire.is_member(obj) else checks.ready)(state, obj)

    def measures(self) -> Iterable[Measure]:
        def available(state: State, pool: Obj) -> list[Obj]:
            return [each for each in wire.members(state, pool) if not checks.ready(state, each)]

        yield from super().measures()
        yield Measure("has", "member", SANDBOXES, wire.members, ["pool"], "Terminating ones do not count")
        yield Measure("has", "available member", SANDBOXES, available, ["pool"], "Only ready ones count")
        living = "Terminating, finished and reserved ones do not count"
        yield Measure("holds", "sandbox", SANDBOXES, wire.held, ["claim"], living)

    def describe(self, resource: Resource, obj: Obj) -> str:
        if resource == PODS:
            return pod_state(obj)
        parts = ["terminating"] if objects.terminating(obj) else []
        if resource == CLAIMS:
            parts.append(f"is {checks.progress(obj)}")
        if resource == SANDBOXES:
            parts.append(f"is {checks.standing(obj)}")
            if wire.is_member(obj):
                parts.append(f"member of {short(objects.owner(obj)['name'])}")
            if objects.annotations(obj).get(wire.LOCK):
                parts.append(f"claimed by UID {uid[:8]}" if (uid := wire.claimant(obj)) else "locked")
        if resource == SETS:
            some, total = (
                objects.dig(obj, "status", key, default=0) for key in ("availableReplicas", "replicas")
            )
            parts.append(f"asks for {obj['spec'].get('replicas')}; reports {some} of {total} available")
        return "; ".join(parts) or "exists"
