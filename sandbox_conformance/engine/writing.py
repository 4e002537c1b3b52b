"""The suite's own writes. They bypass the gateway, and the next step sees what they did."""

import asyncio
import functools
import itertools
import time
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from ..cluster.classes import provide_classes
from ..history import Key, key_of
from ..kube import objects, paths
from ..kube.resources import PODS, Resource
from ..kube.transport import ApiError, Obj
from .offering import Offer
from .pacing import Pacing
from .rig import Rig
from .stops import Misstep, Unmet
from .transcript import Transcript

T = TypeVar("T")

_WRITES_AT_ONCE = 16
_CONFLICTS = 100


class Writer:
    def __init__(self, rig: Rig, pacing: Pacing) -> None:
        self._rig = rig
        self._pacing = pacing
        self._client = rig.site.client
        self.made: list[Obj] = []
        """Every object that the scenario has created, whether or not the history records its kind."""
        self.transcript = Transcript(rig)
        self._deleted: set[str] = set()

    def kept(self, resource: Resource) -> list[Obj]:
        made = (
            obj
            for obj in self.made
            if (obj["apiVersion"], obj["kind"]) == (resource.api_version, resource.kind)
        )
        return [obj for obj in made if objects.uid(obj) not in self._deleted]

    def create(self, resource: Resource, batch: Mapping[Key, Obj]) -> list[Obj]:
        for obj in {id(each): each for each in batch.values()}.values():
            self._provide_for(obj)
        for obj, alike in itertools.groupby(batch, batch.__getitem__):
            self.transcript.note("create", resource, list(alike), obj)
        work = (self._create(resource, key, obj) for key, obj in batch.items())
        try:
            made = self._write(resource, work)
        except ApiError as error:
            raise Misstep(f"the scenario could not create a {resource.kind}: {error.message}") from None
        self.made += made
        return made

    def offer(self, offer: Offer, resource: Resource, keys: Sequence[Key], obj: Obj, rate: float) -> None:
        """Creates objects alike, so many a second."""
        self._provide_for(obj)
        self.transcript.note("create", resource, keys, obj)
        creates = [functools.partial(self._create, resource, key, obj) for key in keys]
        try:
            made = offer.make(self._rig, creates, rate)
        except ApiError as error:
            raise Misstep(f"the scenario could not create a {resource.kind}: {error.message}") from None
        self._pacing.stimulus = time.monotonic()
        self.made += made
        self._await_versions(resource, made)

    async def _create(self, resource: Resource, key: Key, obj: Obj) -> Obj:
        namespace, name = key
        named = {**obj, "metadata": {**obj.get("metadata", {}), "name": name}}
        made = await self._client.create(resource, namespace, named)
        self._rig.own_versions.add(objects.version(made))
        return made

    def patch(self, resource: Resource, key: Key, patch: Obj, subresource: str) -> None:
        self.transcript.note("patch", resource, [key], patch, subresource)
        try:
            self._write(resource, [self._client.patch(resource, *key, patch, subresource=subresource)])
        except ApiError as error:
            raise self._refusal("change", resource, key, error) from None

    def read(self, resource: Resource, key: Key) -> Obj | None:
        """Gets an object, or None, from the cluster itself, since the history may lag behind."""
        try:
            return self._rig.loop.run(self._client.get(resource, *key))
        except ApiError as error:
            if error.code != 404:
                raise
            return None

    def update(self, resource: Resource, key: Key, patch_for: Callable[[Obj], Obj], subresource: str) -> Obj:
        """Patches an object with what `patch_for` returns for it, and returns the object as it was.

        A patch replaces a list whole, so one with a list is tied to that version, and retried on conflict.
        """
        for _ in range(_CONFLICTS):
            try:
                old = self._rig.loop.run(self._client.get(resource, *key))
                patch = plain = patch_for(old)
                if _has_a_list(patch):
                    patch = paths.merged(
                        patch, {"metadata": {"resourceVersion": str(objects.version(old))}}, True
                    )
                if patch:
                    self._provide_for(patch)
                    self._write(
                        resource, [self._client.patch(resource, *key, patch, subresource=subresource)]
                    )
                    self.transcript.note("patch", resource, [key], plain, subresource)
                return old
            except ApiError as error:
                if error.code != 409:
                    raise self._refusal("change", resource, key, error) from None
        raise Misstep(f"the scenario could not change a {resource.kind}: it met {_CONFLICTS} conflicts")

    def delete(self, resource: Resource, key: Key, options: Mapping[str, Any]) -> None:
        obj = self._rig.state.get(resource, key) if resource in self._rig.recorder.resources else None
        self.transcript.note("delete", resource, [key], dict(options))
        try:
            [reply] = self.gather([self._client.delete(resource, *key, **options)])
        except ApiError as error:
            raise self._refusal("delete", resource, key, error) from None
        if "resourceVersion" in reply["metadata"] and not objects.terminating(obj):
            self._rig.own_versions.add(objects.version(reply))
        if obj:
            self._deleted.add(objects.uid(obj))
            self._rig.wait_until(lambda: any(change.deletes for change in self._rig.state.life(obj)))

    def on_pods(self, work: Iterable[Coroutine[Any, Any, object]]) -> None:
        """Runs work of the simulated nodes, and waits until the history shows every pod as it now is."""
        try:
            self.gather(work)
        except ApiError as error:
            if error.code == 404:
                raise Unmet(error.message) from None
            raise
        self.see_all_pods()

    def gather(self, work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
        async def limited(one: Coroutine[Any, Any, T], slots: asyncio.Semaphore) -> T:
            async with slots:
                return await one

        async def writes(pending: list[Coroutine[Any, Any, T]]) -> list[T]:
            slots = asyncio.Semaphore(_WRITES_AT_ONCE)
            return await asyncio.gather(*(limited(one, slots) for one in pending))

        try:
            return self._rig.loop.run(writes(list(work)))
        finally:
            self._pacing.stimulus = time.monotonic()

    def see_all_pods(self) -> None:
        for namespace in self._rig.site.namespaces:
            self._await_versions(PODS, self._rig.loop.run(self._client.list(PODS, namespace))["items"])

    def _provide_for(self, obj: Obj) -> None:
        if self._rig.setup.cluster.kind == "kwok":
            self._rig.loop.run(provide_classes(self._client, obj))

    def _refusal(self, verb: str, resource: Resource, key: Key, error: ApiError) -> Unmet | Misstep:
        """The exception for a refused write: Unmet if the controller is to blame, or else Misstep.

        A missing object is the controller's doing only if it once existed, and the suite did not delete it.
        """
        if error.code == 404 and resource in self._rig.recorder.resources:
            lives = [each.obj for each in self._rig.state.changes(resource) if key_of(each.obj) == key]
            if lives and not self._is_ours_to_blame(lives[-1]):
                return Unmet(error.message)
        return Misstep(f"the scenario could not {verb} a {resource.kind}: {error.message}")

    def _is_ours_to_blame(self, gone: Obj) -> bool:
        return not self._deleted.isdisjoint([objects.uid(gone), objects.owner(gone).get("uid")])

    def _write(self, resource: Resource, work: Iterable[Coroutine[Any, Any, Obj]]) -> list[Obj]:
        seen = self._rig.recorder.version
        replies = self.gather(work)
        # A write that changes nothing returns a version that someone else made.
        self._rig.own_versions.update(version for version in map(objects.version, replies) if version > seen)
        self._await_versions(resource, replies)
        return replies

    def _await_versions(self, resource: Resource, replies: list[Obj]) -> None:
        if resource in self._rig.recorder.resources:
            # The newest first, so that a look ends at once while the watch is behind.
            self._rig.wait_until(lambda: all(map(self._has_seen, reversed(replies))))

    def _has_seen(self, obj: Obj) -> bool:
        life = self._rig.state.life(obj)
        return bool(life) and (life[-1].after is None or life[-1].version >= objects.version(obj))


def _has_a_list(patch: object) -> bool:
    return isinstance(patch, list) or (isinstance(patch, dict) and any(map(_has_a_list, patch.values())))
