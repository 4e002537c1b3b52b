"""The adapter for agent-sandbox: its features, and how the suite makes and reads its objects."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from ...gateway import Writes
from ...history import Key, State
from ...kube import objects
from ...kube.resources import NETWORK_POLICIES, PODS, SERVICES, VOLUME_CLAIMS, Resource
from ...kube.transport import Obj
from ..adapter import SHARED_FEATURES, Feature
from ..goals import Goal
from ..measures import Measure, owned
from ..ours import BundledAdapter
from ..pods import pod_state, short
from ..roles import Roles
from ..tables import Settings, merged, nested
from . import wire
from .invariants import INVARIANTS
from .wire import CLAIMS, POOLS, SANDBOXES, TEMPLATES


def _reserves(before: Obj, after: Obj) -> bool:
    return wire.reservation(after) not in (None, wire.reservation(before))


def _adopts(before: Obj, after: Obj) -> bool:
    return wire.owner_uid(after, CLAIMS) not in (None, wire.owner_uid(before, CLAIMS))


class AgentSandbox(BundledAdapter):
    name = "agent-sandbox"
    features: ClassVar[Mapping[str, Feature]] = {
        **SHARED_FEATURES,
        "select-least-loaded": Feature(
            "a claim gets the member on the node with the fewest sandboxes in use",
            excludes=("select-most-warm",),
        ),
        "select-most-warm": Feature(
            "a claim gets a member from the node with the most members",
            excludes=("select-least-loaded",),
            reference_flags=("--select=most-warm",),
        ),
        "claim-identity": Feature("a claimed pod carries its claim's UID"),
        "claim-reasons": Feature("a claim without a sandbox gives the reasons that upstream's client reads"),
        "stuck-members": Feature(
            "a member that stays unready is replaced; set the grace period to 20 s",
            reference_flags=("--member-grace=20",),
        ),
        "events": Feature("Events tell how a claim started and ended, and warn of what is stuck"),
        "origin-labels": Feature(
            "labels tell how a sandbox started, from which template and for which client"
        ),
        "old-objects": Feature("objects in the forms of earlier releases are taken over or cleared away"),
        "long-names": Feature("names past a label's 63 characters work, up to 253"),
    }
    nouns: ClassVar[Mapping[str, Resource]] = {
        "claim": CLAIMS,
        "sandbox": SANDBOXES,
        "pool": POOLS,
        "template": TEMPLATES,
        "service": SERVICES,
        "volume": VOLUME_CLAIMS,
        "network policy": NETWORK_POLICIES,
    }
    required = (SANDBOXES, TEMPLATES, POOLS, CLAIMS)
    switched_on_by: ClassVar[Mapping[str, Sequence[Resource]]] = {"--extensions": (CLAIMS, POOLS, TEMPLATES)}
    pod_templates: ClassVar[Mapping[Resource, str]] = dict.fromkeys(
        (SANDBOXES, TEMPLATES), "spec.podTemplate"
    )
    references = ("template", "pool", "reserved sandbox")
    own_writes: ClassVar[Mapping[str, Callable[[], Writes]]] = {
        "reserve a member": lambda: Writes(CLAIMS, "change", _reserves),
        "adopt a member": lambda: Writes(SANDBOXES, "change", _adopts),
    }
    invariants = INVARIANTS
    goal_features = ("claim-identity",)
    launch_flags = (
        "--extensions",
        "--leader-elect=false",
        "--enable-webhook=false",
        "--metrics-bind-address=0",
        "--health-probe-bind-address=0",
        "--sandbox-warm-pool-readiness-grace-period=20s",
    )
    leader_election: ClassVar[Mapping[str, Any]] = {
        "args": ["--leader-elect=true", "--leader-election-namespace={namespace}"]
    }
    roles = Roles(holder="claim", grant="adopt a member", spare="sandbox", reporter="sandbox")
    id_prefix = "as-"
    shared_ids: ClassVar[Mapping[str, str]] = {
        "pool-refills-after-deletion": "as-pool-refill-deleted",
        "restart-keeps-pods": "as-restart",
        "restart-after-grant": "as-adoption-crash.adopt-a-member",
        "watch-expired": "as-watch-expired-in-pool",
        "stale-spares": "as-pool-stale-cache",
        "stale-grants": "as-stale-sandboxes",
        "lost-reply-grant": "as-lost-reply-adoption",
        "lag-outage": "as-lag-sandbox-outage",
    }
    promised = ("stale-spares",)

    @property
    def goals(self) -> Sequence[Goal]:
        from .goals import GOALS  # they use this adapter

        return GOALS

    def keeping(self, spares: int) -> Obj:
        return nested("spec.replicas", spares)

    def new_pool(self, name: str, spares: int) -> list[tuple[Resource, Obj]]:
        pool = merged(self.manifest(POOLS), nested("spec.sandboxTemplateRef.name", name))
        return [(TEMPLATES, self.manifest(TEMPLATES)), (POOLS, merged(pool, self.keeping(spares)))]

    def new_holder(self, pool: str) -> Obj:
        return merged(self.manifest(CLAIMS), nested("spec.warmPoolRef.name", pool))

    def new_reporter(self, pool: str) -> Obj:
        return self.manifest(SANDBOXES)

    def blank(self, resource: Resource, adjective: str, name_of: Callable[[str], str]) -> Obj:
        if resource == POOLS:
            return merged(self.manifest(POOLS), nested("spec.sandboxTemplateRef.name", name_of("template")))
        return super().blank(resource, adjective, name_of)

    def settings(self, resource: Resource) -> Settings:
        from .manifests import SETTINGS  # they use this adapter

        return {**super().settings(resource), **SETTINGS.get(resource, {})}

    def edited(self, resource: Resource, obj: Obj, table: Mapping[str, str]) -> Obj:
        from .manifests import without_ports

        return super().edited(resource, without_ports(obj) if "ports" in table else obj, table)

    def canary(self, name: str) -> list[tuple[Resource, Obj]]:
        return [(SANDBOXES, self.manifest(SANDBOXES))]

    def pods_of(self, state: State, resource: Resource, key: Key) -> list[Obj]:
        obj = state.get(resource, key)
        return wire.pods_of(state, obj) if obj else []

    def idle_pods(self, state: State, pool: Key) -> list[Obj]:
        return [pod for pod in self.pods_of(state, POOLS, pool) if not objects.pod_dead(pod)]

    def reports_ready(self, obj: Obj) -> bool:
        return wire.ready(obj)

    def spares(self, state: State, pool: Obj) -> list[Obj]:
        return wire.members(state, pool)

    def why_unready(self, state: State, resource: Resource, obj: Obj) -> str | None:
        from . import checks  # they use this adapter

        return checks.ready(state, obj)

    def measures(self) -> Iterable[Measure]:
        def unready(state: State, member: Obj) -> str | None:
            return self.why_unready(state, SANDBOXES, member)

        ready = "Terminating ones do not count; all must be ready"
        yield from super().measures()
        yield Measure("has", "member", SANDBOXES, owned(SANDBOXES), ["pool"], "Terminating ones count")
        yield Measure("has", "ready member", SANDBOXES, wire.members, ["pool"], ready, unready)

    def describe(self, resource: Resource, obj: Obj) -> str:
        if resource == PODS:
            node = objects.dig(obj, "spec", "nodeName")
            return pod_state(obj) + (f" on node {node.rpartition('-')[2]}" if node else "")
        parts = ["terminating"] if objects.terminating(obj) else []
        if owner := objects.owner(obj):
            parts.append(f"owned by {owner['kind']} {short(owner['name'])}")
        if resource == CLAIMS:
            names = {"reserves": wire.reservation(obj), "names": wire.bound_name(obj)}
            parts += [f"{verb} {short(name)}" for verb, name in names.items() if name]
        if resource == POOLS:
            ready, total = (
                objects.dig(obj, "status", key, default=0) for key in ("readyReplicas", "replicas")
            )
            parts.append(f"asks for {obj['spec'].get('replicas')}; reports {ready} of {total} ready")
        if objects.condition(obj, "Ready"):
            parts.append("Ready" if wire.ready(obj) else f"not Ready ({wire.reason(obj)})")
        return "; ".join(parts) or "exists"
