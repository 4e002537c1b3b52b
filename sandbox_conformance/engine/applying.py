"""Applies a user's manifest inside the scenario's namespaces."""

import graphlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ..apis import Adapter
from ..history import Key
from ..kube import objects, paths
from ..kube.resources import PODS, Resource
from ..kube.transport import ApiError, Obj
from .editing import Editor, Table
from .manifest_steps import Manifest
from .naming import Naming
from .references import named_kind
from .rig import Rig
from .stops import Misstep
from .writing import Writer

_OF_THE_NODES = {"spec": {"nodeName": None}, "status": None}
"""A merge patch that removes what an exported pod has from the node that it ran on."""


class Applier:
    def __init__(self, rig: Rig, adapter: Adapter, naming: Naming, writer: Writer, editor: Editor) -> None:
        self._rig = rig
        self._adapter = adapter
        self._naming = naming
        self._writer = writer
        self._editor = editor
        self._namespaces: tuple[str, ...] = ()
        self._applied: dict[tuple[Resource, Key], Obj] = {}

    def apply(self, manifest: Manifest, table: Table) -> None:
        """Creates or updates the manifest's objects, as `kubectl apply` does.

        An existing object loses the fields that its last manifest had and this one lacks.
        """
        known = len(self._rig.site.client.pruned)
        try:
            self._apply(manifest, table)
        except Misstep as misstep:
            raise Misstep(f"{manifest.source}: {misstep}") from None
        # Only a real cluster knows the fields of its further kinds.
        checked = {kind.plural for kind in self._adapter.kinds.values()}
        for target, field in self._rig.site.client.pruned[known:]:
            if target and target.plural not in checked:
                raise Misstep(f'{manifest.source}: {target.plural} have no field "{field}"')

    def _apply(self, manifest: Manifest, table: Table) -> None:
        self._namespaces = manifest.namespaces(self._namespaces)
        wanted = {}
        for named, obj in manifest.objects:
            kind = self._served(named)
            wanted[kind, self._key(obj)] = self._editor.edited(kind, self._fitted(kind, obj), table)
        new = [place for place in wanted if not self._writer.read(*place)]
        with self._editor.unseen(any(wanted[place].get("status") for place in new)):
            for kind, key in _owners_first(wanted):
                obj = self._with_owners(key, wanted[kind, key])
                if (kind, key) in new:
                    self._editor.create(kind, {key: obj})
                else:
                    self._change(kind, key, obj)
                self._applied[kind, key] = obj
        self._imply_names(new)

    def _change(self, kind: Resource, key: Key, obj: Obj) -> None:
        patch = paths.merged(
            paths.patch_between(self._applied.get((kind, key), {}), obj), obj, keep_nulls=True
        )
        self._editor.update(kind, key, lambda old: paths.merged(old, patch))

    def _key(self, obj: Obj) -> Key:
        named = obj["metadata"].get("namespace")
        return self._rig.site.namespaces[self._namespaces.index(named) if named else 0], objects.name(obj)

    def _fitted(self, kind: Resource, obj: Obj) -> Obj:
        obj = paths.merged({}, paths.merged(obj, {"metadata": {"namespace": None}}))
        obj = paths.merged(obj, _OF_THE_NODES) if kind == PODS else obj
        scheduler = objects.dig(self._adapter.manifest(PODS), "spec", "schedulerName")
        if self._rig.setup.cluster.kind == "existing":  # or its own scheduler would run real containers
            for place in pod_specs(obj):
                obj = paths.written(obj, (*place, "schedulerName"), scheduler)
        return obj

    def _with_owners(self, key: Key, obj: Obj) -> Obj:
        """Points the object's ownerReferences at the UIDs that the owners have in this cluster.

        With the manifest's UIDs, the garbage collector would take the owners for gone.
        """
        for index, reference in enumerate(_owners(obj)):
            kind = self._served(named_kind(str(reference.get("kind"))))
            if not (owner := self._writer.read(kind, (key[0], str(reference.get("name"))))):
                raise Misstep(f"the owner of {key[1]}, {kind.kind} {reference.get('name')}, does not exist")
            obj = paths.written(obj, ("metadata", "ownerReferences", index, "uid"), objects.uid(owner))
        return obj

    def _served(self, named: Resource) -> Resource:
        kinds = self._editor.kinds
        if not kinds.find(named) and named.version:
            kinds.all += self._discover(named)
        if not (kind := kinds.find(named)):
            raise Misstep(f"the cluster serves no namespaced {named.kind} {named.api_version}".strip())
        return kind

    def _discover(self, named: Resource) -> list[Resource]:
        try:
            listing = self._rig.loop.run(self._rig.site.client.request("GET", named.path()))
        except ApiError as error:
            if error.code != 404:
                raise
            return []
        entries = (each for each in listing["resources"] if each["namespaced"] and "/" not in each["name"])
        return [replace(named, plural=each["name"]) for each in entries if each["kind"] == named.kind]

    def _imply_names(self, made: list[tuple[Resource, Key]]) -> None:
        """Lets "the pool" mean the manifest's new pool if there is only one, and likewise for each noun."""
        at_home = [(kind, key) for kind, key in made if key[0] == self._rig.site.namespaces[0]]
        counts = Counter(kind for kind, _ in at_home)
        for kind, key in at_home:
            noun = self._adapter.noun(kind)
            is_free = noun in self._adapter.nouns and not self._rig.state.has_seen(
                self._naming.key(noun), kind
            )
            if counts[kind] == 1 and is_free:
                self._naming.imply(noun, key[1])


def pod_specs(value: object, place: paths.Path = ()) -> Iterator[paths.Path]:
    """Yields the path of each pod spec in `value`, at any depth, as in a CronJob.

    A pod spec inside a list is taken for a patch of another, and is skipped.
    """
    if isinstance(value, dict):
        if place[-1:] == ("spec",) and isinstance(value.get("containers"), list):
            yield place
        for key, inner in value.items():
            yield from pod_specs(inner, (*place, key))


def _owners(obj: Obj) -> list[Obj]:
    found = objects.dig(obj, "metadata", "ownerReferences")
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def _owners_first(wanted: dict[tuple[Resource, Key], Obj]) -> list[tuple[Resource, Key]]:
    """Orders the objects so that owners precede what they own, and otherwise as in the manifest."""
    by_name = {(kind.kind, key): (kind, key) for kind, key in wanted}
    order = graphlib.TopologicalSorter[tuple[Resource, Key]](dict.fromkeys(wanted, ()))
    for (kind, key), obj in wanted.items():
        owners = (
            by_name.get((str(each.get("kind")), (key[0], str(each.get("name"))))) for each in _owners(obj)
        )
        order.add((kind, key), *filter(None, owners))
    try:
        return list(order.static_order())
    except graphlib.CycleError:
        raise Misstep("the manifest's objects own each other") from None
