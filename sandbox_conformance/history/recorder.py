"""Watches every kind that a scenario cares about, and closes the record without a gap."""

import asyncio
import threading
import time
from collections.abc import Mapping, Sequence

from ..cluster import MARKER_LABEL
from ..errors import SuiteError
from ..kube import objects
from ..kube.client import Client
from ..kube.resources import Resource
from ..kube.transport import Obj
from .state import Change, Key, key_of

_MARKER_NAME = "end-of-history"


class Recorder:
    def __init__(self, client: Client, namespaces: Sequence[str], markers: Mapping[Resource, Obj]) -> None:
        """`markers` holds, for each kind to record, an object that the cluster would accept."""
        self._client = client
        self._markers = markers
        self.resources = frozenset(markers)
        self._streams = [(resource, namespace) for resource in markers for namespace in namespaces]
        self._tasks: list[asyncio.Task[int]] = []
        self.changes: list[Change] = []
        """In order of arrival, which across kinds is not the order of writing. It only grows."""
        self.changed = threading.Event()
        self.version = 0
        """The highest resourceVersion seen."""

    async def start(self) -> None:
        listings = await asyncio.gather(*(self._client.list(*stream) for stream in self._streams))
        for stream, listing in zip(self._streams, listings, strict=True):
            self._tasks.append(asyncio.create_task(self._follow(*stream, listing)))

    def check(self) -> None:
        for task in self._tasks:
            if task.done() and not task.cancelled() and (error := task.exception()):
                raise SuiteError(f"the history has a gap: {error or type(error).__name__}")

    async def close(self) -> list[Change]:
        """The whole history, sorted. Stop the controller first: it must not see the markers."""
        metadata = {"name": _MARKER_NAME, "labels": {MARKER_LABEL: "true"}}
        await asyncio.gather(
            *(
                self._client.create(resource, namespace, {**self._markers[resource], "metadata": metadata})
                for resource, namespace in self._streams
            )
        )
        await asyncio.wait(self._tasks, return_when=asyncio.FIRST_EXCEPTION)
        self.check()
        # The kubelet and the collector go on writing, so only the part before every marker is whole.
        end = min(task.result() for task in self._tasks)
        return sorted((change for change in self.changes if change.version < end), key=lambda c: c.version)

    async def remove_markers(self) -> None:
        for resource, namespace in self._streams:
            await self._client.delete(resource, namespace, _MARKER_NAME)

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _follow(self, resource: Resource, namespace: str, listing: Obj) -> int:
        """Records one kind up to its marker, and returns the marker's version."""
        known: dict[Key, Obj] = {}

        def record(event: str, obj: Obj) -> None:
            before = known.pop(key_of(obj), None)
            if (before is None) != (event == "ADDED") or (before and objects.uid(before) != objects.uid(obj)):
                raise SuiteError(f"{resource.kind} {objects.name(obj)} was {event.lower()} out of turn")
            after = None if event == "DELETED" else known.setdefault(key_of(obj), obj)
            self.changes.append(Change(objects.version(obj), time.monotonic(), resource, before, after))
            self.version = max(self.version, objects.version(obj))
            self.changed.set()

        for item in listing["items"]:
            record("ADDED", item)
        async for event, obj in self._client.watch(
            resource, namespace, listing["metadata"]["resourceVersion"]
        ):
            if MARKER_LABEL in objects.labels(obj):
                return objects.version(obj)
            record(event, obj)
        raise SuiteError(f"the watch of {resource.plural} ended")
