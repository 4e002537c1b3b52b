"""What the machinery needs to know about an API. Its keys and field names stay behind this interface."""

import abc
import copy
import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from ..bundled import FIXTURES
from ..gateway import Writes
from ..gateway.faults import Does
from ..history import Invariant, Key, State
from ..inputs import read_yaml
from ..kube.resources import PODS, Resource
from ..kube.transport import Obj
from .goals import Goal

CORE = "core"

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
    """What the reference controller needs for this feature, if it does not have it by default."""


class Adapter(abc.ABC):
    name: ClassVar[str]
    features: ClassVar[Mapping[str, Feature]]
    nouns: ClassVar[Mapping[str, Resource]]
    """What scenarios call each kind. The history records these kinds, and pods."""
    adjectives: ClassVar[Sequence[str]] = ()
    """Words that may stand before a noun, for the step that creates the object."""
    required: ClassVar[Sequence[Resource]]
    """The custom kinds without which no scenario can run."""
    switched_on_by: ClassVar[Mapping[str, Sequence[Resource]]] = {}
    """Upstream's flags, each with the kinds that its controller serves only when it is given."""
    own_writes: ClassVar[Mapping[str, Callable[[], Writes]]]
    """Targets for faults, besides the plain ones. Each key completes "every write to ..."."""
    invariants: ClassVar[Sequence[Invariant]]
    goal_features: ClassVar[Sequence[str]] = ()
    """The features for which a goal asks more than core does."""
    config_help: ClassVar[str] = ""
    """Commented lines for the config file, on this API's own settings."""

    @property
    @abc.abstractmethod
    def goals(self) -> Sequence[Goal]:
        """The desired state. Causes come before their effects."""

    @abc.abstractmethod
    def canary(self) -> list[tuple[Resource, Obj]]:
        """Objects that any controller of this API must act on."""

    @abc.abstractmethod
    def pods_of(self, state: State, resource: Resource, key: Key) -> list[Obj]:
        """The existing pods that serve that object, or that belong to that pool, in the API's order."""

    @abc.abstractmethod
    def idle_pods(self, state: State, pool: Key) -> list[Obj]:
        """The pool's living pods that nobody holds, oldest first."""

    @abc.abstractmethod
    def reports_ready(self, obj: Obj) -> bool:
        """Whether the object's status says that it is wholly ready."""

    @abc.abstractmethod
    def describe(self, resource: Resource, obj: Obj) -> str:
        """One line on the object's state, in the API's own words."""

    @functools.cached_property
    def plain_writes(self) -> Mapping[str, Writes]:
        """Each thing that a write can do to each kind. No write is of two of these."""
        return {
            phrase.format(noun): Writes(resource, does)
            for noun, resource in {"pod": PODS, **self.nouns}.items()
            for does, phrase in _WRITE_PHRASES.items()
        }

    @functools.cached_property
    def writes(self) -> Mapping[str, Callable[[], Writes]]:
        plain = {phrase: functools.partial(copy.copy, each) for phrase, each in self.plain_writes.items()}
        return {**self.own_writes, **plain}

    def manifest(self, resource: Resource) -> Obj:
        """The smallest useful object of that kind, without a name."""
        return copy.deepcopy(_manifests(self.name)[resource.kind])

    def noun(self, resource: Resource) -> str:
        return next((noun for noun, kind in self.nouns.items() if kind == resource), resource.kind.lower())


@functools.cache
def _manifests(api: str) -> dict[str, Obj]:
    return {manifest["kind"]: manifest for manifest in read_yaml(FIXTURES / api / "manifests.yaml")}
