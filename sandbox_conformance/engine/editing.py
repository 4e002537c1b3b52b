"""Makes and changes objects as a step's table says."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ..apis import Adapter
from ..history import Key, State
from ..kube import objects, paths
from ..kube.resources import PODS, Resource
from ..kube.transport import Obj
from . import schemas
from .choices import Chosen
from .disturbing import Disturbances
from .field_tables import FieldTable, Find
from .naming import Naming, last_seen
from .references import Group, PodsRef, Ref
from .rig import Rig
from .secrecy import secrets_in
from .served_kinds import ServedKinds
from .stops import CutShort, Misstep
from .writing import Writer

T = TypeVar("T")

Table = Mapping[str, str]


class Editor:
    def __init__(
        self, rig: Rig, adapter: Adapter, naming: Naming, writer: Writer, faults: Disturbances
    ) -> None:
        self._rig = rig
        self._adapter = adapter
        self._naming = naming
        self._writer = writer
        self._faults = faults
        self.half_made: list[Obj] = []
        """The versions of created objects from before their status was seeded. No controller saw them."""

    @functools.cached_property
    def kinds(self) -> ServedKinds:
        return ServedKinds(self._adapter, self._rig.setup.crds)

    def resolved(self, value: T) -> T:
        """Returns a step's argument with each kind that it names as the cluster serves that kind."""
        parts: dict[str, Any] = {}
        if isinstance(value, Ref) and not value.resource.plural:
            if not (kind := self.kinds.find(value.resource)):
                raise Misstep(f"no manifest so far has a {value.noun}")
            return replace(value, resource=kind)
        if isinstance(value, Chosen):
            parts["values"] = list(map(self.resolved, value.values))
        for name in ("owner", "target"):
            if isinstance(inner := getattr(value, name, None), Ref | PodsRef | Group):
                parts[name] = self.resolved(inner)
        return replace(value, **parts) if parts else value  # type: ignore[type-var]

    def finder(self, state: State, naming: Naming | None = None) -> Find:
        return lambda named: (naming or self._naming).living(state, self.resolved(named))

    def make(self, refs: Sequence[Ref], table: Table, patch: Obj | None = None) -> None:
        """Creates objects of one kind at once, from the blank manifest, then `patch`, then the table."""
        for ref in refs:
            self._naming.drop_implied(ref)
        resource = refs[0].resource
        blank = self._adapter.blank(resource, refs[0].adjective, self._name_of)
        obj = self.edited(resource, paths.merged(blank, patch or {}), table)
        with self.unseen(bool(obj.get("status"))):
            made = self.create(resource, dict.fromkeys(map(self._naming.key, refs), obj))
        if resource == PODS:
            self._naming.those_pods = made

    def make_pool(self, ref: Ref, spares: int, table: Table) -> None:
        """Creates a pool, after any objects that it needs and that do not exist yet."""
        self._naming.drop_implied(ref)
        key = self._naming.key(ref)
        for resource, obj in self._adapter.new_pool(key[1], spares):
            if resource == ref.resource or not self._rig.state.get(resource, key):
                wanted = self.edited(resource, obj, table) if resource == ref.resource else obj
                with self.unseen(bool(wanted.get("status"))):
                    self.create(resource, {key: wanted})

    def create(self, resource: Resource, batch: Mapping[Key, Obj]) -> list[Obj]:
        """Creates the objects, and then writes any status that they have, which a create would drop."""
        is_apart = self.kinds.keeps_status_apart(resource)
        bare = {key: paths.merged(obj, {"status": None}) if is_apart else obj for key, obj in batch.items()}
        made = self._writer.create(resource, bare)
        for (key, obj), first in zip(batch.items(), made, strict=True):
            if is_apart and obj.get("status"):
                self.half_made.append(first)
                self._writer.patch(
                    resource, key, {"status": self._completed(resource, obj["status"])}, "status"
                )
        return made

    def change(self, resource: Resource, key: Key, table: Table) -> None:
        last = last_seen(self._rig.state, resource, key)
        if why := last and self._adapter.why_too_late(last, table):
            raise CutShort(why)
        self.update(resource, key, lambda obj: self.edited(resource, obj, table))

    def update(self, resource: Resource, key: Key, edit: Callable[[Obj], Obj]) -> None:
        """Changes an object, its status included, to what `edit` returns for its current version."""

        def part(is_status: bool, old: Obj) -> Obj:
            new = edit(old)
            if new.get("status") not in (None, old.get("status")):
                new = {**new, "status": self._completed(resource, new["status"])}
            patch = paths.patch_between(old, new)
            return {
                name: each for name, each in patch.items() if (is_apart and name == "status") == is_status
            }

        is_apart = self.kinds.keeps_status_apart(resource)
        old = self._writer.update(resource, key, functools.partial(part, False), "")
        if is_apart and part(True, old):
            self._writer.update(resource, key, functools.partial(part, True), "status")

    def edited(self, resource: Resource, obj: Obj, table: Table) -> Obj:
        named = {
            key: self._name_of(text) if key in self._adapter.references else text
            for key, text in table.items()
        }
        try:
            obj = self._adapter.edited(resource, obj, named)
            fields = FieldTable(self._adapter, resource, table, sets=True)
            obj = fields.applied(obj, self.kinds.schema(resource), self.finder(self._rig.state))
        except ValueError as error:
            raise Misstep(f"the scenario could not write a {resource.kind}: {error}") from None
        if resource.kind == "Secret":
            self._rig.controller.secrets_seen.update(secrets_in(obj))
        return obj

    @contextlib.contextmanager
    def unseen(self, is_needed: bool) -> Iterator[None]:
        """Stops a running controller for the length of the block, if `is_needed`.

        An object and its status are two writes, and the controller would act between them.
        """
        restarts = is_needed and self._rig.controller_is_up
        if restarts:
            self._faults.stop_controller()
        yield
        if restarts:
            self._faults.start_controller()

    def _completed(self, resource: Resource, status: object) -> object:
        return schemas.with_required(
            objects.dig(self.kinds.schema(resource), "properties", "status", default={}), status
        )

    def _name_of(self, alias: str) -> str:
        return self._naming.key(alias)[1]
