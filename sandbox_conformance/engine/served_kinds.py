"""The kinds that a run is known to serve: the fake server's built-in ones, and those of its CRDs."""

from collections.abc import Sequence
from dataclasses import replace

from ..apis import Adapter
from ..apiserver.dry_run import built_in_kinds
from ..cluster.crds import resource_of
from ..kube import objects
from ..kube.resources import Resource
from ..kube.transport import Obj
from . import schemas


class ServedKinds:
    def __init__(self, adapter: Adapter, crds: Sequence[Obj]) -> None:
        self._adapter = adapter
        self._versions = {
            replace(resource_of(crd), version=version["name"]): version
            for crd in crds
            for version in crd["spec"]["versions"]
        }
        self._schemas: dict[Resource, Obj] = {}
        self.all = [*self._versions, *built_in_kinds()]
        """The known kinds. A real cluster's further kinds are added once a manifest has used them."""

    def find(self, named: Resource) -> Resource | None:
        """The served kind that a step or a manifest means, or None."""
        if named.plural:
            return named
        # Two APIs may have a kind of one name.
        alike = (each for each in (*self._adapter.required, *self.all) if each.kind == named.kind)
        return next((each for each in alike if named.api_version in ("", each.api_version)), None)

    def schema(self, named: Resource) -> Obj:
        if (kind := self.find(named)) is None:
            return schemas.ANYTHING
        if kind not in self._schemas:
            own = objects.dig(self._versions.get(kind), "schema", "openAPIV3Schema")
            schema = own or schemas.of_struct(built_in_kinds().get(kind, ""))
            self._schemas[kind] = schemas.of_object(schema, self._adapter.template_path(kind))
        return self._schemas[kind]

    def keeps_status_apart(self, kind: Resource) -> bool:
        version = self._versions.get(kind)
        return version is None or objects.dig(version, "subresources", "status") is not None
