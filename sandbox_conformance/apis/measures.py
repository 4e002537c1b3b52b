"""What a step can count, as in `the pool has 2 idle pods`."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ..history import State, key_of
from ..kube import objects
from ..kube.resources import EVENTS, PODS, Resource
from ..kube.transport import Obj
from .pods import pod_state
from .roles import plural

if TYPE_CHECKING:
    from .adapter import Adapter

CLUSTER = "cluster"

Find = Callable[[State, Obj], list[Obj]]
Flaw = Callable[[State, Obj], str | None]


@dataclass(frozen=True)
class Measure:
    verb: Literal["has", "holds", "owns"]
    thing: str
    """The noun for what is counted, in the singular. What follows a comma takes no plural."""
    kind: Resource
    find: Find
    """Finds the objects to count, given the owner. A count of the whole cluster has none."""
    owners: Collection[str]
    """The nouns of the owners that can have this count, or CLUSTER."""
    summary: str
    flaw: Flaw | None = None
    """Says why a counted object is not as the step's words describe it, such as not ready."""
    family: str = ""
    """The shared name of the measures that count several kinds by the same code."""

    @property
    def things(self) -> str:
        head, comma, tail = self.thing.partition(",")
        return plural(head) + comma + tail

    @property
    def name(self) -> str:
        return f"{'the cluster ' * (CLUSTER in self.owners)}{self.verb} N {self.family or self.things}"


def common_measures(adapter: "Adapter") -> Iterator[Measure]:
    """The measures that every API has, built from its adapter."""
    yield from _of_the_cluster(adapter)

    def staying(state: State, owner: Obj) -> list[Obj]:
        kind = next(kind for kind in adapter.nouns.values() if kind.kind == owner["kind"])
        return objects.staying(adapter.pods_of(state, kind, key_of(owner)))

    def idle(state: State, pool: Obj) -> list[Obj]:
        return adapter.idle_pods(state, key_of(pool))

    def unready_spare(state: State, obj: Obj) -> str | None:
        return _unready(state, obj) if spare == PODS else adapter.why_unready(state, spare, obj)

    spare, pools, nouns = adapter.kinds[adapter.roles.spare], ["pool"], list(adapter.nouns)
    yield Measure("has", "pod", PODS, staying, nouns, "Terminating ones do not count")
    yield Measure("has", "idle pod", PODS, idle, pools, "Held by nobody; all must be ready", _unready)
    yield Measure("has", "unheld pod", PODS, idle, pools, "The same, ready or not")
    summary = "What it keeps warm; all must be ready"
    yield Measure("has", f"spare {adapter.roles.spare}", spare, adapter.spares, pools, summary, unready_spare)
    for noun, kind in adapter.kinds.items():
        yield Measure("owns", noun, kind, owned(kind), nouns, "Terminating ones count", family="KIND")
    summary = "Events about it, or only those of the type Warning. A series is one"
    for thing, types in (("event", ("Normal", "Warning")), ("warning", ("Warning",))):
        yield Measure("has", thing, EVENTS, _events(types), nouns, summary, family="events or warnings")


def owned(kind: Resource) -> Find:
    return lambda state, owner: state.owned_by(kind, owner)


def _events(types: Collection[str]) -> Find:
    def find(state: State, subject: Obj) -> list[Obj]:
        about = (
            each for each in state.all(EVENTS) if each["involvedObject"].get("uid") == objects.uid(subject)
        )
        return [each for each in about if each.get("type") in types]

    return find


def _of_the_cluster(adapter: "Adapter") -> Iterator[Measure]:
    def every(kind: Resource, test: Callable[[Obj], bool] = bool) -> Find:
        return lambda state, _: list(filter(test, state.all(kind)))

    def created(state: State, _: Obj) -> list[Obj]:
        return [change.obj for change in state.changes(PODS) if change.before is None]

    def unreported(state: State, obj: Obj) -> str | None:
        if obj["kind"] == PODS.kind:
            return _unready(state, obj)
        return None if adapter.reports_ready(obj) else "does not report ready"

    of, pods = [CLUSTER], "pod, past or present"
    for noun, kind in adapter.kinds.items():
        yield Measure("has", noun, kind, every(kind), of, "Terminating ones count", family="KIND")
        ready, summary = f"{noun}, all ready", "And each reports ready"
        yield Measure("has", ready, kind, every(kind), of, summary, unreported, "KIND, all ready")
    yield Measure("has", "ready pod", PODS, every(PODS, objects.pod_ready), of, "Others do not count")
    yield Measure("has", "terminating pod", PODS, every(PODS, objects.terminating), of, "Others do not count")
    yield Measure("has", pods, PODS, created, of, "Each that was created since the scenario began")


def _unready(state: State, pod: Obj) -> str | None:
    return None if objects.pod_ready(pod) else pod_state(pod)
