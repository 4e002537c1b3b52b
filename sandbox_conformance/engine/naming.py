"""Resolves a scenario's names and phrases to the objects of a state."""

from collections.abc import Sequence

from ..apis import Adapter
from ..history import Key, State, key_of
from ..kube import objects
from ..kube.resources import PODS, Resource
from ..kube.transport import Obj
from .references import ORDINALS, Objects, PodsRef, Ref
from .scenario import OTHER_NAMESPACE


class Naming:
    def __init__(self, adapter: Adapter, namespaces: Sequence[str]) -> None:
        self._adapter = adapter
        self._namespaces = namespaces
        self.real_names: dict[str, str] = {}
        """Objects' real names, by what the scenario calls them, where the two differ."""
        self.those_pods: list[Obj] = []
        self._implied: set[str] = set()

    def imply(self, noun: str, name: str) -> None:
        """Makes `the NOUN` mean the named object, until the scenario itself creates `the NOUN`."""
        self.real_names[noun] = name
        self._implied.add(noun)

    def drop_implied(self, ref: Ref) -> None:
        if ref.alias in self._implied:
            self._implied.remove(ref.alias)
            del self.real_names[ref.alias]

    def as_now(self) -> "Naming":
        """A snapshot of the names as they are now, since a later step may give a name another meaning."""
        frozen = Naming(self._adapter, self._namespaces)
        frozen.real_names = dict(self.real_names)
        frozen.those_pods = self.those_pods
        return frozen

    def key(self, ref: Ref | str) -> Key:
        alias = ref if isinstance(ref, str) else ref.alias
        namespace = self._namespaces[1 if alias.startswith(OTHER_NAMESPACE) else 0]
        return namespace, self.real_names.get(alias, alias.removeprefix(OTHER_NAMESPACE))

    def is_unmade(self, state: State, ref: Ref, may_be_owed: bool) -> bool:
        """Whether the object is missing because the scenario never made it.

        With `may_be_owed`, a namesake of any kind counts as made, since the controller may owe the object for
        it.
        """
        kind = None if may_be_owed else ref.resource
        return ref.resource in self._adapter.required and not state.has_seen(self.key(ref), kind)

    def owner(self, pods: PodsRef) -> Ref:
        return pods.owner or Ref("pool", self._adapter.nouns["pool"], "pool")

    def candidates(self, state: State, pods: PodsRef) -> list[Obj]:
        """The pods among which the phrase chooses: its owner's pods, or its idle ones."""
        owner = self.owner(pods)
        if pods.idle:
            return self._adapter.idle_pods(state, self.key(owner))
        found = self.pods_of(state, owner.resource, self.key(owner))
        return [pod for pod in found if pods.which != "any" or not objects.pod_dead(pod)]

    def pods_of(self, state: State, resource: Resource, key: Key) -> list[Obj]:
        if resource in self._adapter.nouns.values():
            return self._adapter.pods_of(state, resource, key)
        obj = state.get(resource, key)
        return [] if obj is None else [obj] if resource == PODS else state.owned_by(PODS, obj)

    def living(self, state: State, named: Objects, terminating: bool = False) -> list[Obj]:
        """The objects that a phrase may mean in this state.

        A terminating object counts only if the phrase names it, or with `terminating`.
        """
        if isinstance(named, Ref):
            return list(filter(None, [state.get(named.resource, self.key(named))]))
        if isinstance(named, PodsRef) and named.is_remembered:
            return list(filter(None, map(state.current, self.those_pods)))
        if isinstance(named, PodsRef):
            found = self.named(state, named) if named.which in ORDINALS else self.candidates(state, named)
        elif named.owner:
            owners = self.living(state, named.owner)
            belonging_to = self._adapter.belonging_to
            found = [each for owner in owners for each in belonging_to(state, named.resource, owner)]
        else:
            found = state.all(named.resource)
        return [each for each in found if terminating or not objects.terminating(each)]

    def named(self, state: State, pods: PodsRef) -> list[Obj]:
        """The pods that the phrase names in this state; none if it does not fit, as "the pod" of two."""
        found = self.candidates(state, pods)
        if pods.which in ("every", "the"):
            return found if pods.which == "every" or len(found) == 1 else []
        return found[ORDINALS.get(pods.which, 0) :][:1]

    def could_mean(self, state: State, pods: PodsRef) -> list[Obj]:
        """Every pod that the phrase could mean, for a "never", which must not miss the one that was meant."""
        return self.candidates(state, pods) if pods.which in ("any", "the") else self.named(state, pods)


def last_seen(state: State, resource: Resource, key: Key) -> Obj | None:
    """The object's latest version, even if it is gone."""
    versions = (change.obj for change in reversed(state.changes(resource)))
    return state.get(resource, key) or next((obj for obj in versions if key_of(obj) == key), None)
