"""What a step can see and do."""

import time
from collections.abc import Callable, Collection, Coroutine, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, TypeVar

from ..apis import Adapter
from ..apis.adapter import LOAD, StandIn
from ..gateway import Call, Fault
from ..history import Key, State
from ..kube import objects
from ..kube.resources import Resource
from ..kube.transport import Obj
from ..shapes import Shape
from .accepting import refs
from .applying import Applier
from .disturbing import Disturbances
from .editing import Editor
from .expectations import Expectations
from .failover import Failover
from .field_tables import FieldCheck, FieldTable
from .lookups import Lookups
from .naming import Naming, last_seen
from .offering import Offer
from .pacing import Pacing
from .reading import Reading
from .references import Group, Objects, PodsRef, Ref
from .rig import Rig
from .stops import Check, Misstep, Unmet
from .subjects import Subjects
from .thens import CLUSTER, Eventually, Never, Scene, Then
from .writing import Writer

T = TypeVar("T")


class World:
    """A step's view of its scenario. docs/scenarios.md says what is public; the rest is for bundled steps.

    No step touches `rig`, `pacing`, `expect`, `transcript`, `lookups` or `reading`, which are the engine's.
    """

    def __init__(self, rig: Rig, adapter: Adapter, features: Collection[str] = ()) -> None:
        self.rig = rig
        holders = rig.setup.load.claims if rig.setup.load else 0
        self.adapter = adapter = adapter.configured(rig.setup.pod_template, rig.setup.api_settings, holders)
        self.features = features
        """The features that the scenario is tagged with."""
        self.site = rig.site
        self.pods = rig.site.pods
        self.limits = rig.setup.limits
        self.settings = dict(adapter.config)
        """The value of each of the API's config keys."""
        self.cluster_kind = rig.setup.cluster.kind
        self.faults = Disturbances(rig)
        self.pacing = Pacing(rig)
        self._naming = Naming(adapter, rig.site.namespaces)
        self._subjects = Subjects(rig, self._naming, self.pacing)
        self._writer = Writer(rig, self.pacing)
        self.edit = Editor(rig, adapter, self._naming, self._writer, self.faults)
        self.manifests = Applier(rig, adapter, self._naming, self._writer, self.edit)
        self.expect = Expectations(rig, self.pacing, self._subjects)
        self.names = self._naming.real_names
        self.notes: dict[str, Any] = {}
        """A place for steps to keep values for later steps."""
        self.measurements: dict[str, list[float]] = {}
        """Samples in seconds, for the report."""
        self.bounds: dict[str, dict[str, float]] = {}
        """For a measurement, the seconds that its `p50` and `p99` must stay under."""
        self.offer: Offer | None = None
        """The load's claims, once a step has begun to offer them."""
        self.transcript = self._writer.transcript
        self.lookups = Lookups(rig, adapter, self._naming)
        self.reading = Reading()

    @property
    def state(self) -> State:
        return self.rig.state

    @property
    def namespace(self) -> str:
        return self.site.namespaces[0]

    @property
    def failover(self) -> Failover:
        return Failover(self.rig, self.pacing)

    def eventually(self, check: Check) -> None:
        self.judge(Eventually(CLUSTER, check))

    def never(self, check: Check) -> None:
        self.judge(Never(CLUSTER, check))

    def judge(self, then: Then) -> None:
        if self.reading.takes(then):
            self.expect.take(then)

    def key(self, ref: Ref | str) -> Key:
        """The namespace and real name of the object that the scenario calls `ref`."""
        return self._naming.key(ref)

    @property
    def scene(self) -> Scene:
        return Scene(self._writer.made)

    def kept(self, resource: Resource) -> list[Obj]:
        """The objects of a kind that the scenario made and has not deleted, whatever became of them."""
        return self._writer.kept(resource)

    def states_so_far(self) -> Iterator[State]:
        """Replays the states of the current span."""
        return self._subjects.states_so_far()

    def get(self, ref: Ref) -> Obj:
        if obj := self.state.get(ref.resource, self.key(ref)):
            return obj
        self._subjects.refuse_if_unmade(ref)
        raise Unmet(f"{ref} does not exist")

    def last_seen(self, ref: Ref) -> Obj:
        """The object's latest version, even if it is gone."""
        return last_seen(self.state, ref.resource, self.key(ref)) or self.get(ref)

    def describe(self, ref: Ref, obj: Obj) -> str:
        return f"{ref} {self.adapter.describe(ref.resource, obj)}"

    def select(self, ref: PodsRef, from_start: bool = False) -> list[Obj]:
        """The pods that a phrase names. From here on they are "that pod" or "those pods"."""
        reading, subjects = self.reading, self._subjects
        if from_start or reading.from_start:
            pods = subjects.select_from_start(ref)
        else:
            pods = subjects.select(ref)
            reading.is_ambiguous |= reading.is_then and subjects.would_differ_from_start(ref, pods)
        if reading.is_then and not pods:
            self.expect.doubts.append(f"there is nothing to judge: {self._naming.owner(ref)} has no such pod")
        return pods

    def pods_of(self, resource: Resource, key: Key) -> list[Obj]:
        return self._naming.pods_of(self.state, resource, key)

    def living(self, named: Objects, terminating: bool = False) -> Callable[[State], list[Obj]]:
        """Returns a function that finds the phrase's objects in any state, by the names of this moment."""
        naming = self._naming.as_now()
        return lambda state: naming.living(state, named, terminating)

    def owner_of(self, named: PodsRef | Group) -> Ref | None:
        return self._naming.owner(named) if isinstance(named, PodsRef) else named.owner

    def fields(self, resource: Resource, table: Mapping[str, str]) -> FieldCheck:
        fields, naming = FieldTable(self.adapter, resource, table, sets=False), self._naming.as_now()
        self.lookups.note(refs(self.edit.resolved(each.of) for each in fields.references))
        return FieldCheck(
            fields, self.edit.kinds.schema(resource), lambda state: self.edit.finder(state, naming)
        )

    def remember(self, pods: list[Obj]) -> None:
        """Makes "that pod" and "those pods" mean these pods from here on."""
        self._naming.those_pods = pods

    def create(self, resource: Resource, key: Key, obj: Obj) -> None:
        self.create_all(resource, {key: obj})

    def create_all(self, resource: Resource, batch: Mapping[Key, Obj]) -> list[Obj]:
        return self._writer.create(resource, batch)

    @property
    def shape(self) -> Shape:
        if not self.rig.setup.load:
            raise Misstep(f"only a scenario that is tagged @feature:{LOAD} has a load")
        return self.rig.setup.load

    def offer_load(self, resource: Resource, keys: Sequence[Key], obj: Obj) -> None:
        if self.offer:
            raise Misstep("a scenario can offer its load only once")
        self.offer = Offer(self.rig.starved_with_suite())
        self._writer.offer(self.offer, resource, keys, obj, self.shape.rate)

    def patch(self, resource: Resource, key: Key, patch: Obj, subresource: str = "") -> None:
        """Applies a JSON merge patch to an object."""
        self._writer.patch(resource, key, patch, subresource)

    def delete(self, resource: Resource, key: Key, **options: Any) -> None:
        self._writer.delete(resource, key, options)

    def is_own_write(self, version: int) -> bool:
        return version in self.rig.own_versions

    def on_pods(self, pods: Iterable[Obj], act: Callable[[Obj], Coroutine[Any, Any, object]]) -> None:
        """Awaits `act`, a method of `self.pods`, for each of the pods."""
        self._writer.on_pods(act(self.state.current(pod) or pod) for pod in pods)

    def on_nodes(self, work: Coroutine[Any, Any, object]) -> None:
        """Awaits a call to a method of `self.site.outages`."""
        self._writer.on_pods([work])

    def treat_new_pods(self, **attributes: object) -> None:
        """Sets attributes of `self.pods`, for the pods that do not exist yet."""
        self.run(self.pods.catch_up())
        for name, value in attributes.items():
            setattr(self.pods, name, value)
        self._writer.see_all_pods()

    def rest(self) -> None:
        self.pacing.rest()

    def wait_for(self, check: Check, patience: float | None = None) -> None:
        """Waits for something that the controller owes. The step fails if the check never holds."""
        self.pacing.wait_for(check, patience)

    def wait_or_doubt(self, check: Check, patience: float | None = None) -> None:
        """Waits for a situation that the scenario needs. If it does not come, a pass is inconclusive."""
        try:
            self.wait_for(check, patience)
        except Unmet as unmet:
            self.expect.doubts.append(str(unmet))

    def doubt(self, why: str) -> None:
        """Records a reason that makes a pass inconclusive."""
        if why not in self.expect.doubts:
            self.expect.doubts.append(why)

    def check_of(self, ref: Ref, check: Callable[[State, Obj], str | None]) -> Check:
        """Turns a check of one object into a check of the state, which fails while the object is missing."""
        key = self.key(ref)
        return lambda state: (
            check(state, obj) if (obj := state.get(ref.resource, key)) else f"{ref} does not exist"
        )

    def outlast_timers(self) -> None:
        self.pacing.watch(self.pacing.timers_run_out)

    def outwait(self, elders: Iterable[Obj]) -> None:
        """Waits until a new object would be younger than `elders`. Creation times hold only whole seconds."""
        born = max((objects.epoch(each["metadata"]["creationTimestamp"]) for each in elders), default=0)
        moment = time.monotonic() + born + 1 - time.time()
        self.pacing.watch(lambda: moment)

    @property
    def version(self) -> int:
        """The highest resourceVersion seen."""
        return self.rig.recorder.version

    @property
    def last_fault(self) -> Fault:
        return self._subjects.last_fault

    @property
    def requests(self) -> list[Call]:
        """The controller's requests so far."""
        return self.rig.gateway.calls

    @property
    def controller_started(self) -> float:
        return self.rig.controller_started

    def stand_in(self, subresource: str) -> StandIn:
        return self.rig.stand_ins[subresource]

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Runs a coroutine on the event loop of the cluster and the stand-ins, and returns its result."""
        return self.rig.loop.run(work)

    def call(self, function: Callable[[], None]) -> None:
        self.rig.loop.call(function)

    def keep_open(self, context: AbstractAsyncContextManager[T]) -> T:
        """Enters an async context, and keeps it open until the scenario ends."""
        return self.rig.enter(context)
