"""The adapter for OpenSandbox: its features, and how the suite makes and reads its objects."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

from ...cluster.pods import PodControl
from ...gateway import Writes
from ...history import Key, State, key_of
from ...kube import objects
from ...kube.client import Client
from ...kube.resources import JOBS, PODS, Resource
from ...kube.transport import Obj
from ..adapter import SHARED_FEATURES, ConfigKey, Feature, StandIn
from ..measures import CLUSTER, Measure
from ..ours import BundledAdapter
from ..pods import listing, pod_state, short
from ..roles import Roles
from ..tables import Settings, merged, nested, with_settings
from . import checks, choice, manifests, pause, restarts, wire
from .choice import TRAITS
from .exec_stand_in import ExecStandIn
from .goals import GOALS
from .invariants import INVARIANTS
from .pause import SNAPSHOTS
from .wire import POOLS, SANDBOXES


def _labels_a_pod(before: Obj, after: Obj) -> bool:
    return wire.identity(after) not in (None, wire.identity(before))


def _labels_a_third_pod() -> Writes:
    """Matches the writes that label the third pod to be labelled, so that two have their label by then."""
    order: dict[str, int] = {}

    def where(before: Obj, after: Obj) -> bool:
        return _labels_a_pod(before, after) and order.setdefault(objects.uid(after), len(order)) == 2

    return Writes(PODS, "change", where)


def _records_a_release(before: Obj, after: Obj) -> bool:
    return bool(set(wire.allocation(after).released) - set(wire.allocation(before).released))


class OpenSandbox(BundledAdapter):
    name = "opensandbox"
    features: ClassVar[Mapping[str, Feature]] = {
        **SHARED_FEATURES,
        "rebind": Feature("a dead pod is replaced from the pool", implies=("rebind-early",)),
        "rebind-early": Feature("the same, but only until the sandbox is first ready"),
        "scale-down": Feature("lowering replicas gives pods up, and no grant comes before their release"),
        "identity-label": Feature("a granted pod carries its sandbox's name; a failed grant takes it off"),
        "long-names": Feature("names past a label's 63 characters work, up to 253"),
        "slow-first-retry": Feature("retries begin at about 100 ms, not 5 ms"),
        "tasks": Feature("each replica runs a task, through the executor in its pod"),
        "restart-recycle": Feature("a returned pod is reused once its containers have restarted"),
        "pool-choice": Feature('with poolRef "*", the controller chooses a pool that fits'),
        "choice-by-room": Feature("a pool is chosen only if it can hold the sandbox's pods"),
        "choice-profiles": Feature("a ConfigMap sets how a pool is chosen; set POD_NAMESPACE to {namespace}"),
        "task-hooks": Feature("a task has hooks and an exec mode, and its error is reported"),
        "events": Feature("Events tell of a grant, and of why a sandbox or a pool is stuck"),
        "snapshots": Feature("a client's SandboxSnapshot saves a pod that goes on running"),
        "pause": Feature("a sandbox's pod is saved as images and removed, and later brought back"),
    }
    nouns: ClassVar[Mapping[str, Resource]] = {"sandbox": SANDBOXES, "pool": POOLS, "snapshot": SNAPSHOTS}
    adjectives = ("direct", "pooled")
    required = (POOLS, SANDBOXES)
    pod_templates: ClassVar[Mapping[Resource, str]] = {POOLS: "spec.template", SANDBOXES: "spec.template"}
    numbered = "s"
    references = (manifests.POOL,)
    own_writes: ClassVar[Mapping[str, Callable[[], Writes]]] = {
        "label a pod": lambda: Writes(PODS, "change", _labels_a_pod),
        "label a third pod": _labels_a_third_pod,
        "publish a grant": lambda: Writes(
            SANDBOXES, "change", lambda old, new: bool(wire.newly_granted(old, new))
        ),
        "create a commit Job": lambda: Writes(JOBS, "create"),
        "record a release": lambda: Writes(SANDBOXES, "change", _records_a_release),
    }
    invariants = (*INVARIANTS, restarts.RESTARTED_BEFORE_REUSE)
    goals = GOALS
    goal_features = ("rebind", "scale-down", "identity-label", "resilience")
    launch_flags = (
        "--health-probe-bind-address=0",
        "--metrics-bind-address=0",
        "--snapshot-registry=registry.invalid/snapshots",
    )
    leader_election: ClassVar[Mapping[str, Any]] = {
        "args": ["--leader-elect"],
        "namespaceFrom": "service-account",
    }
    config_keys: ClassVar[Mapping[str, ConfigKey]] = {
        manifests.LABEL_PATCH_KEY: ConfigKey(
            "The JSON merge patch that opts a Pool in to identity labels; {} if they are always on.",
            {"type": "object"},
            manifests.LABEL_OPT_IN,
        )
    }
    roles = Roles(holder="sandbox", grant="publish a grant", reporter_adjective="direct")
    id_prefix = ""
    shared_ids: ClassVar[Mapping[str, str]] = {
        "stale-spares": "stale-pods",
        "lost-reply-grant": "lost-reply-single-grant",
        "lag-burst": "lag-burst-pooled",
        "lag-passing-429": "lag-passing-refusal.429",
    }

    def keeping(self, spares: int) -> Obj:
        sizes = {"buffer": str(spares), "size": f"0 to {spares + self.most_holders}"}
        return with_settings({}, manifests.POOL_SETTINGS, sizes)

    def new_pool(self, name: str, spares: int) -> list[tuple[Resource, Obj]]:
        return [(POOLS, merged(self._with_template(POOLS), self.keeping(spares)))]

    def new_holder(self, pool: str) -> Obj:
        return merged(self.manifest(SANDBOXES), nested("spec.poolRef", pool))

    def new_reporter(self, pool: str) -> Obj:
        return self._with_template(SANDBOXES)

    def blank(self, resource: Resource, adjective: str, name_of: Callable[[str], str]) -> Obj:
        if resource == POOLS:
            return self._with_template(POOLS)
        return super().blank(resource, adjective.removeprefix("pooled"), name_of)

    def settings(self, resource: Resource) -> Settings:
        if resource == POOLS:
            return {**super().settings(resource), **manifests.POOL_SETTINGS, **restarts.SETTINGS, **TRAITS}
        return {**manifests.SANDBOX_SETTINGS, **TRAITS} if resource == SANDBOXES else {}

    def edited(self, resource: Resource, obj: Obj, table: Mapping[str, str]) -> Obj:
        """Applies the table's settings. A pooled sandbox gets a template only if the table mentions one."""
        needs_template = any(key in TRAITS or key.startswith("spec.template.") for key in table)
        if resource == SANDBOXES and needs_template and not objects.dig(obj, "spec", "template"):
            obj = merged(obj, nested("spec.template", choice.wish(self.manifest(PODS))))
        if "cpu" in table:
            obj = choice.without_cpu(obj)
        obj = super().edited(resource, obj, table)
        if manifests.SHARD_IMAGES in table:
            obj = manifests.with_shard_images(obj, table[manifests.SHARD_IMAGES])
        if manifests.IDENTITY_LABELS in table:
            obj = merged(obj, self.config.get(manifests.LABEL_PATCH_KEY, {}))
        return restarts.with_config(obj, table)

    def why_too_late(self, obj: Obj, table: Mapping[str, str]) -> str | None:
        is_due = "expires" in table and wire.expiry(obj) < time.time() + 1
        return "the expiry time came before it could be changed" if is_due else None

    def canary(self, name: str) -> list[tuple[Resource, Obj]]:
        return [*self.new_pool(name, 1), (SANDBOXES, self.new_reporter(name))]

    def pods_of(self, state: State, resource: Resource, key: Key) -> list[Obj]:
        obj = state.get(resource, key)
        if obj is None or resource == SNAPSHOTS:
            return []
        return wire.serving_pods(state, obj) if resource == SANDBOXES else state.owned_by(PODS, obj)

    def idle_pods(self, state: State, pool: Key) -> list[Obj]:
        pods = self.pods_of(state, POOLS, pool)
        return [pod for pod in pods if not objects.pod_dead(pod) and not wire.holders(state, key_of(pod))]

    def reports_ready(self, obj: Obj) -> bool:
        # Succeed alone needs only one ready pod. Early releases have no phase.
        status = obj.get("status") or {}
        return bool(status.get("phase", "Succeed") == "Succeed" and status.get("ready") == wire.replicas(obj))

    def why_unready(self, state: State, resource: Resource, obj: Obj) -> str | None:
        return checks.ready_with(state, obj, wire.replicas(obj))

    def measures(self) -> Iterable[Measure]:
        of, jobs = ["sandbox"], "Of an unfinished snapshot, and yet to end"
        yield from super().measures()
        yield Measure(
            "holds", "pod", PODS, wire.held_pods, of, "By its record: alloc-status minus alloc-released"
        )
        yield Measure("has", "snapshot", SNAPSHOTS, pause.snapshots, of, "In any phase")
        yield Measure("has", "open commit Job", JOBS, pause.commit_jobs, of, jobs)
        yield Measure("has", "Job", JOBS, lambda state, _: state.all(JOBS), [CLUSTER], "In any state")

    def stand_ins(self, client: Client, pods: PodControl) -> Mapping[str, StandIn]:
        return {"exec": ExecStandIn(client, pods)}

    def describe(self, resource: Resource, obj: Obj) -> str:
        if resource == PODS:
            label = wire.identity(obj) if objects.owner(obj).get("kind") == POOLS.kind else None
            return pod_state(obj) + (f", labelled {short(label)}" if label else "")
        parts = ["terminating"] if objects.terminating(obj) else []
        status = obj.get("status") or {}
        if resource == SANDBOXES:
            record = wire.allocation(obj)
            parts.append(f"asks for {wire.replicas(obj)}")
            lists = {"holds": record.held, "asked back": record.asked_back, "released": record.released}
            parts += [f"{title} {listing(map(short, names))}" for title, names in lists.items() if names]
            if status:
                parts.append(
                    f"reports {status.get('phase')}, {status.get('ready')} of {status.get('replicas')} ready"
                )
        elif resource == POOLS:
            capacity = objects.dig(obj, "spec", "capacitySpec", default={})
            bands = (capacity.get(key) for key in ("bufferMin", "bufferMax", "poolMin", "poolMax"))
            parts.append("buffer {} to {}, size {} to {}".format(*bands))
            if status:
                parts.append(
                    "reports "
                    + ", ".join(f"{key} {read(obj)}" for key, read in manifests.POOL_STATUS.items())
                )
        elif status:
            parts.append(f"reports {status.get('phase')}")
        return "; ".join(parts) or "exists"

    def _with_template(self, resource: Resource) -> Obj:
        template = manifests.template(self.manifest(PODS))
        return merged(self.manifest(resource), nested("spec.template", template))
