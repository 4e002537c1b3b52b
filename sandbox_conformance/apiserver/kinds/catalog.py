"""The kinds that one server serves: the built-in ones, and those of its stored CRDs."""

from collections.abc import Iterator

from ..store import ObjectStore, StoreEvent
from . import plain
from .base import Kind
from .custom import CustomKind
from .definitions import Definitions
from .events import CoreEvents, Events
from .jobs import Jobs
from .network_policies import NetworkPolicies
from .pods import PodKind
from .services import ServiceKind


class KindCatalog:
    def __init__(self, store: ObjectStore) -> None:
        self.namespaces = plain.Namespaces()
        self.definitions = Definitions()
        self._by_path: dict[tuple[str, str, str], Kind] = {}
        self._by_type: dict[tuple[str, str], Kind] = {}
        self._by_collection: dict[str, Kind] = {}
        core = (
            PodKind(),
            ServiceKind(store),
            plain.ConfigMaps(),
            plain.Secrets(),
            plain.VolumeClaims(),
            plain.Nodes(),
        )
        grouped = (Events(), Jobs(), plain.Leases(), NetworkPolicies(), self.definitions)
        for kind in (*core, self.namespaces, plain.ServiceAccounts(), CoreEvents(), *grouped):
            self._add(kind)
        store.collections[self.definitions.collection].observers.append(self._follow_definition)

    def __iter__(self) -> Iterator[Kind]:
        return iter(self._by_path.values())

    def at(self, group: str, version: str, plural: str) -> Kind | None:
        return self._by_path.get((group, version, plural))

    def of_type(self, api_version: str, kind: str) -> Kind | None:
        return self._by_type.get((api_version, kind))

    def storing(self, collection: str) -> Kind:
        return self._by_collection[collection]

    def _add(self, kind: Kind, *, served: bool = True) -> None:
        resource = kind.resource
        self._by_collection[kind.collection] = kind
        if served:
            self._by_path[resource.group, resource.version, resource.plural] = kind
            self._by_type[resource.api_version, resource.kind] = kind

    def _follow_definition(self, change: StoreEvent) -> None:
        if change.old:
            name = change.key.name
            self._by_path = {key: kind for key, kind in self._by_path.items() if kind.collection != name}
            self._by_type = {key: kind for key, kind in self._by_type.items() if kind.collection != name}
        if change.new:
            # The storage version comes last, so that `storing` gives it.
            for version in sorted(change.new.obj["spec"]["versions"], key=lambda v: bool(v.get("storage"))):
                self._add(CustomKind(change.new.obj, version), served=bool(version.get("served")))
