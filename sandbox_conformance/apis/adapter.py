"""The `Adapter` interface: all that the suite knows of an API. Its keys and field names stay behind it."""

import abc
import copy
import functools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar, Protocol, Self
from weakref import WeakKeyDictionary

from ..cluster.pods import PodControl
from ..errors import UsageError
from ..gateway import Writes
from ..gateway.faults import Does
from ..history import Change, Invariant, Key, State, key_of
from ..inputs import read_yaml
from ..kube import objects, paths
from ..kube.client import Client
from ..kube.resources import PODS, Resource, Target
from ..kube.transport import Obj, Request, Response
from .goals import Goal
from .holding import Holdings, shared_pod
from .measures import Measure, common_measures
from .pods import list_pods, pod_state
from .reference import Reference
from .roles import Roles
from .tables import Settings, merged, with_settings
from .templates import with_template
from .values import count

CORE = "core"
UPGRADE, DOWNGRADE, FAILOVER, LEASE_RELEASE = "upgrade", "downgrade", "failover", "lease-release"
LOAD = "load"

_WRITE_PHRASES: Mapping[Does, str] = {
    "create": "create a {}",
    "change": "change a {}",
    "delete": "delete a {}",
    "status": "update {} status",
}


@dataclass(frozen=True)
class Feature:
    summary: str
    implies: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    reference_flags: tuple[str, ...] = ()
    """The flags that turn this feature on in the reference controller, if it is off by default."""
    is_opt_in: bool = False
    """Whether its scenarios run only when they are asked for."""


SHARED_FEATURES: Mapping[str, Feature] = {
    CORE: Feature("what upstream promises today"),
    "ready-lag": Feature("ready pods are reported soon, in a burst and after errors"),
    "resilience": Feature("what a correct controller does, though upstream has not promised it"),
    UPGRADE: Feature("it carries on with what an older build has left; name that build in upgradeFrom"),
    DOWNGRADE: Feature("that older build carries on with what this one has left"),
    FAILOVER: Feature("of two replicas one leads, and the other takes over; see leaderElection"),
    LEASE_RELEASE: Feature("a leader that is shut down gives its Lease up"),
    LOAD: Feature("opt-in: every one of a steady stream of claims is served; see load", is_opt_in=True),
}

BEHAVIOURS = {
    "rebind": "rebind after deletion",
    "scale-down": "scale-down gating",
    "identity-label": "label rollback",
    "long-names": "63-character names",
    "ready-lag": "ready lag",
}
"""The five behaviours that the project is for, in plain words, by the feature that checks each."""


@dataclass(frozen=True)
class ConfigKey:
    """A setting of one API in the config file. Steps find its value in `world.settings`."""

    description: str
    schema: Mapping[str, Any]
    default: Any


class StandIn(Protocol):
    async def answer(self, request: Request, target: Target) -> Response: ...


class Adapter(abc.ABC):
    name: ClassVar[str]
    features: ClassVar[Mapping[str, Feature]] = SHARED_FEATURES

    # Its kinds
    nouns: ClassVar[Mapping[str, Resource]]
    """The API's kinds, by the noun that scenarios use for each. One noun must be `pool`."""
    adjectives: ClassVar[Sequence[str]] = ()
    """Words that may stand before a noun in the step that creates the object, as in `pooled sandbox`."""
    required: ClassVar[Sequence[Resource]]
    """The custom kinds without which no scenario can run."""
    pod_templates: ClassVar[Mapping[Resource, str]] = {}
    """The field path of the pod template, for each kind that has one."""
    numbered: ClassVar[str] = "n"
    """The prefix of the numbered names (n1, n2, ...) of objects that one step creates in bulk."""
    references: ClassVar[Collection[str]] = ()
    """The table keys whose value names another object, by what the scenario calls that object."""
    own_writes: ClassVar[Mapping[str, Callable[[], Writes]]] = {}
    """The API's own targets for faults, besides `plain_writes`. Each key completes "every write to ..."."""

    # Its controllers
    launch_flags: ClassVar[Sequence[str]] = ()
    """The flags that upstream's binary needs besides a kubeconfig, for many copies to run side by side."""
    launch_env: ClassVar[Mapping[str, str]] = {}
    """The environment variables that it needs for the same end."""
    leader_election: ClassVar[Mapping[str, Any] | None] = None
    """The config's `leaderElection` for upstream's binary."""
    switched_on_by: ClassVar[Mapping[str, Sequence[Resource]]] = {}
    """Upstream's opt-in flags, each with the kinds that its controller serves only with that flag."""
    config_keys: ClassVar[Mapping[str, ConfigKey]] = {}
    reference: ClassVar[Reference | None] = None

    # Its files
    fixtures: ClassVar[Path]
    """The folder with crds/ and manifests.yaml, and with the workloads and moves of `explore`."""
    scenarios: ClassVar[Path | None] = None
    """The folder with the API's own feature files."""
    vocabulary: ClassVar[Sequence[str]] = ()
    """The modules or packages that define the API's own steps."""

    # Its part in the shared promises
    roles: ClassVar[Roles]
    shared_ids: ClassVar[Mapping[str, str]] = {}
    """This API's id for a shared scenario, by shared id. The default is `id_prefix` plus the shared id."""
    promised: ClassVar[Collection[str]] = ()
    """The ids of the shared scenarios that are core for this API, whatever feature they are tagged with."""
    differs_in: ClassVar[Collection[str]] = ()
    """The ids of the shared scenarios that the API contradicts by design. It has its own in their place."""
    behaviours_in_core: ClassVar[Mapping[str, str]] = {}
    """The keys of BEHAVIOURS that are no feature here since core answers them, each with a scenario's id."""

    goal_features: ClassVar[Sequence[str]] = ()
    """The features for which a goal asks more than core does."""

    # What a run's config says; see `configured`
    own_template: Obj | None = None
    config: Mapping[str, Any] = MappingProxyType({})
    most_holders = 128
    """How many holders a pool must have room for. Only a load has more."""

    def configured(self, template: Obj | None, config: Mapping[str, Any], holders: int = 0) -> Self:
        """Returns a copy of the adapter with the user's pod template and the values of its config keys."""
        twin = copy.copy(self)
        twin.own_template = template
        twin.most_holders = max(self.most_holders, holders)
        twin.config = {**{key: each.default for key, each in self.config_keys.items()}, **config}
        return twin

    @property
    def id_prefix(self) -> str:
        return f"{self.name}-"

    @property
    def invariants(self) -> Sequence[Invariant]:
        """The rules that must hold at every version of the history.

        An override must keep a rule at least as strict as `one-holder`.
        """
        return [Invariant("one-holder", CORE, "A pod never has two holders", self._one_holder)]

    @property
    @abc.abstractmethod
    def goals(self) -> Sequence[Goal]:
        """The conditions that make up the desired state, with causes listed before their effects."""

    # Making objects

    @abc.abstractmethod
    def keeping(self, spares: int) -> Obj:
        """The merge patch that makes a pool keep this many spares, however many it has granted."""

    @abc.abstractmethod
    def new_holder(self, pool: str) -> Obj:
        """The manifest of a holder that asks the named pool for one pod."""

    def new_reporter(self, pool: str) -> Obj:
        return self.new_holder(pool)

    def new_pool(self, name: str, spares: int) -> list[tuple[Resource, Obj]]:
        """The manifests of a pool and of what it needs, the pool last. All will be created under `name`."""
        pools = self.nouns["pool"]
        return [(pools, merged(self.manifest(pools), self.keeping(spares)))]

    def blank(self, resource: Resource, adjective: str, name_of: Callable[[str], str]) -> Obj:
        """The manifest that `is created` starts from. `name_of("pool")` is the default pool's name."""
        phrase = f"{adjective} {self.noun(resource)}".strip()
        if phrase == self.roles.holder:
            return self.new_holder(name_of("pool"))
        if phrase == self.roles.reporter_phrase:
            return self.new_reporter(name_of("pool"))
        return self.manifest(resource) if resource in self.kinds.values() else {}

    def settings(self, resource: Resource) -> Settings:
        """The table keys, besides field paths, of a step that creates or changes an object of this kind."""
        return {"spares": lambda text: self.keeping(count(text))} if resource == self.nouns["pool"] else {}

    def edited(self, resource: Resource, obj: Obj, table: Mapping[str, str]) -> Obj:
        """Returns a copy of `obj` with the table's settings applied.

        Raises ValueError. The caller applies the table's field paths afterwards.
        """
        return with_settings(obj, self.settings(resource), table)

    def why_too_late(self, obj: Obj, table: Mapping[str, str]) -> str | None:
        """Says why it is too late for the table's change to test anything, or returns None if it is not.

        `obj` is the object's last version.
        """
        return None

    def canary(self, name: str) -> list[tuple[Resource, Obj]]:
        """Objects that any controller of this API must act on. All will be created under `name`."""
        return [*self.new_pool(name, 1), (self.nouns[self.roles.holder], self.new_holder(name))]

    # Reading objects

    @abc.abstractmethod
    def pods_of(self, state: State, resource: Resource, key: Key) -> list[Obj]:
        """The existing pods that serve this object, or belong to this pool, in the API's order."""

    @abc.abstractmethod
    def idle_pods(self, state: State, pool: Key) -> list[Obj]:
        """The pool's living pods that nobody holds, oldest first."""

    @abc.abstractmethod
    def reports_ready(self, obj: Obj) -> bool:
        """Whether the object's status says that it is wholly ready."""

    @staticmethod
    def bound_to(obj: Obj) -> Sequence[str]:
        """The UID of the holder that has the object, in an API that binds it without an owner reference.

        Such an object may outlive its holder, and is then no leak.
        """
        return ()

    def spares(self, state: State, pool: Obj) -> list[Obj]:
        """The pool's spares, ready or not, oldest first. They are of the kind that `roles.spare` names."""
        return self.idle_pods(state, key_of(pool))

    def why_unready(self, state: State, resource: Resource, obj: Obj) -> str | None:
        """Says why a holder, or a spare that is not a pod, is not ready.

        Returns None if it has pods, all of them are ready, and its status says so.
        """
        pods = self.pods_of(state, resource, key_of(obj))
        if pods and all(map(objects.pod_ready, pods)) and self.reports_ready(obj):
            return None
        return f"it {self.describe(resource, obj)}, and its pods are: {list_pods(pods)}"

    def measures(self) -> Iterable[Measure]:
        """The things that a step can count, such as a pool's spares."""
        return common_measures(self)

    def stand_ins(self, client: Client, pods: PodControl) -> Mapping[str, StandIn]:
        """Handlers that answer in the kubelet's place in one scenario, by pod subresource such as `exec`."""
        return {}

    def describe(self, resource: Resource, obj: Obj) -> str:
        """One line on the object's state, in the API's own words."""
        if resource == PODS:
            return pod_state(obj)
        return "reports ready" if self.reports_ready(obj) else "does not report ready"

    # What follows from the above

    @functools.cached_property
    def kinds(self) -> Mapping[str, Resource]:
        """The API's kinds and Pod, by noun."""
        return {"pod": PODS, **self.nouns}

    @functools.cached_property
    def plain_writes(self) -> Mapping[str, Writes]:
        """A fault target for each kind and effect of a write, by phrase. No write matches two targets."""
        return {
            phrase.format(noun): Writes(resource, does)
            for noun, resource in self.kinds.items()
            for does, phrase in _WRITE_PHRASES.items()
        }

    @functools.cached_property
    def writes(self) -> Mapping[str, Callable[[], Writes]]:
        plain = {phrase: functools.partial(copy.copy, each) for phrase, each in self.plain_writes.items()}
        edits = {
            f"edit a {noun}": functools.partial(Writes, kind, "edit") for noun, kind in self.kinds.items()
        }
        return {**self.own_writes, **plain, **edits}

    @property
    def manifests_file(self) -> Path:
        return self.fixtures / "manifests.yaml"

    def manifest(self, resource: Resource) -> Obj:
        """The smallest useful object of this kind, without a name."""
        if resource.kind not in self._manifests:
            raise UsageError(f"{self.manifests_file}: it has no {resource.kind}")
        manifest, place = self._manifests[resource.kind], self.template_path(resource)
        if self.own_template and place is not None and (own := paths.read(manifest, place)):
            template = with_template(own, self.own_template)
            manifest = paths.written(paths.written(manifest, place, None), place, template)
        return copy.deepcopy(manifest)

    def template_path(self, resource: Resource) -> paths.Path | None:
        """The path of the kind's pod template, or None if it has none. For a pod, the path is empty."""
        if resource in self.pod_templates:
            return paths.parse(self.pod_templates[resource])
        return () if resource == PODS else None

    def belonging_to(self, state: State, resource: Resource, owner: Obj) -> list[Obj]:
        """The objects of a kind that `owner` controls, and then those bound to it, each oldest first."""
        bound = state.find(resource, self.bound_to, objects.uid(owner))
        return state.owned_by(resource, owner) + sorted(bound, key=lambda obj: state.life(obj)[0].version)

    def noun(self, resource: Resource) -> str:
        return next((noun for noun, kind in self.nouns.items() if kind == resource), resource.kind.lower())

    @functools.cached_property
    def _manifests(self) -> dict[str, Obj]:
        documents = read_yaml(self.manifests_file)
        if not all(isinstance(each, dict) and "kind" in each for each in documents):
            raise UsageError(f"{self.manifests_file}: each document needs a `kind`")
        return {manifest["kind"]: manifest for manifest in documents}

    @functools.cached_property
    def _holdings(self) -> WeakKeyDictionary[State, Holdings]:
        return WeakKeyDictionary()

    def _one_holder(self, change: Change, state: State) -> str | None:
        kind = self.nouns[self.roles.holder]
        if state not in self._holdings:
            self._holdings[state] = Holdings(kind, self.pods_of)
        if not self._holdings[state].any_shared(state):
            return None
        return shared_pod(state.all(kind), lambda holder: self.pods_of(state, kind, key_of(holder)))
