"""Records the history: watches every kind that a scenario cares about, and closes it without a gap."""

import asyncio
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import orjson

from ..cluster import MARKER_LABEL
from ..errors import SuiteError
from ..gateway import Call
from ..gateway.calls import CHATTER
from ..kube import objects
from ..kube.client import Client
from ..kube.resources import Resource
from ..kube.transport import ApiError, Obj
from .state import Change, Key, key_of

_MARKER_NAME = "end-of-history"


@dataclass(eq=False)
class _Stream:
    """The state of the watch of one kind in one namespace."""

    resource: Resource
    namespace: str
    known: dict[Key, Obj] = field(default_factory=dict)
    version: int = 0

    def gains_by(self, call: Call) -> bool:
        target = call.target if call.creates else None
        return target is not None and target.is_a(self.resource) and target.namespace == self.namespace


class Recorder:
    def __init__(self, client: Client, namespaces: Sequence[str], markers: Mapping[Resource, Obj]) -> None:
        """`markers` maps each kind to record from the start to a valid object, which `close` creates."""
        self._client = client
        self._namespaces = namespaces
        self._markers = markers
        self.resources = frozenset(markers)
        self._marked = [_Stream(resource, namespace) for resource in markers for namespace in namespaces]
        self._tasks: dict[_Stream, asyncio.Task[int]] = {}
        self._first_version = ""
        self.changes: list[Change] = []
        """The changes in order of arrival, which across kinds is not the order of writing. It only grows."""
        self.changed = threading.Event()
        self.last_change = 0.0
        """When the latest change arrived, Events and leases aside."""
        self.version = 0
        """The highest resourceVersion seen."""

    async def start(self) -> None:
        listings = await asyncio.gather(*(self._list(stream) for stream in self._marked))
        self._first_version = max((each["metadata"]["resourceVersion"] for each in listings), key=int)
        for stream, listing in zip(self._marked, listings, strict=True):
            self._follow(stream, listing)

    async def add(self, resource: Resource, calls: Sequence[Call]) -> None:
        """Records a further kind, and all that has happened to it since the start."""
        if not resource.namespaced:
            raise SuiteError(
                f"a check asks about {resource.plural}, but the history holds only namespaced kinds"
            )
        streams = [_Stream(resource, namespace) for namespace in self._namespaces]
        then = {"resourceVersion": self._first_version, "resourceVersionMatch": "Exact"}
        try:
            listings = [await self._list(stream, **then) for stream in streams]
        except ApiError as error:
            kind = f"{resource.plural} of {resource.api_version}"
            raise SuiteError(
                f"a check asks about {kind}, which cannot be recorded: {error.message}"
            ) from None
        self.resources |= {resource}
        for stream, listing in zip(streams, listings, strict=True):
            self._follow(stream, listing)
            await self._catch_up(stream, calls)

    def check(self) -> None:
        for task in list(self._tasks.values()):
            if task.done() and not task.cancelled() and (error := task.exception()):
                raise SuiteError(f"the history has a gap: {error or type(error).__name__}")

    async def close(self, calls: Sequence[Call]) -> None:
        """Ends the history: creates a marker object of each kind, and reads each watch up to its marker.

        Stop the controller first: it must not see the markers.
        """
        metadata = {"name": _MARKER_NAME, "labels": {MARKER_LABEL: "true"}}
        await asyncio.gather(
            *(
                self._client.create(
                    each.resource, each.namespace, {**self._markers[each.resource], "metadata": metadata}
                )
                for each in self._marked
            )
        )
        marked = [self._tasks[stream] for stream in self._marked]
        await asyncio.wait(marked, return_when=asyncio.FIRST_EXCEPTION)
        self.check()
        for stream in self._tasks.keys() - set(self._marked):
            await self._catch_up(stream, calls)

    def history(self) -> list[Change]:
        """The whole history, sorted by resourceVersion. Call it after `close`."""
        # The kubelet and the collector go on writing, so only the part before every marker is whole.
        end = min(self._tasks[stream].result() for stream in self._marked)
        return sorted((change for change in self.changes if change.version < end), key=lambda c: c.version)

    async def remove_markers(self) -> None:
        for stream in self._marked:
            await self._client.delete(stream.resource, stream.namespace, _MARKER_NAME)

    def stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    async def _list(self, stream: _Stream, **query: str) -> Obj:
        return await self._client.list(stream.resource, stream.namespace, **query)

    async def _catch_up(self, stream: _Stream, calls: Sequence[Call]) -> None:
        """Waits until the watch of a kind that has no marker is up to date."""
        # Not every kind can have a marker. A list and the controller's creates tell what is due.
        listing = await self._list(stream)
        listed, now = set(map(objects.uid, listing["items"])), int(listing["metadata"]["resourceVersion"])
        created = [call.version for call in calls if call.version and stream.gains_by(call)]
        due = max([*created, *map(objects.version, listing["items"])], default=0)

        def is_gone(obj: Obj) -> bool:
            return objects.version(obj) <= now and objects.uid(obj) not in listed

        while not self._tasks[stream].done() and (
            stream.version < due or any(map(is_gone, stream.known.values()))
        ):
            await asyncio.sleep(0.005)
        self.check()

    def _follow(self, stream: _Stream, listing: Obj) -> None:
        # The items of a built-in kind's list lack these.
        typed = {"apiVersion": stream.resource.api_version, "kind": stream.resource.kind}
        for item in listing["items"]:
            self._record(stream, "ADDED", typed | item)
        self._tasks[stream] = asyncio.create_task(self._watch(stream, listing["metadata"]["resourceVersion"]))

    async def _watch(self, stream: _Stream, since: str) -> int:
        """Records up to the marker, and returns the marker's version."""
        async for event, obj in self._client.watch(stream.resource, stream.namespace, since):
            if MARKER_LABEL in objects.labels(obj):
                return objects.version(obj)
            self._record(stream, event, obj)
        raise SuiteError(f"the watch of {stream.resource.plural} ended")

    def _record(self, stream: _Stream, event: str, obj: Obj) -> None:
        before, version = stream.known.pop(key_of(obj), None), objects.version(obj)
        if (before is None) != (event == "ADDED") or (before and objects.uid(before) != objects.uid(obj)):
            raise SuiteError(f"{stream.resource.kind} {objects.name(obj)} was {event.lower()} out of turn")
        if before:
            _share(before["metadata"], obj["metadata"])
            _share(before, obj)
        after = None if event == "DELETED" else stream.known.setdefault(key_of(obj), obj)
        change = Change(version, time.monotonic(), stream.resource, before, after)
        self.changes.append(change)
        stream.version, self.version = max(stream.version, version), max(self.version, version)
        if stream.resource.plural not in CHATTER:
            self.last_change = change.at
        self.changed.set()


def _share(before: Obj, after: Obj) -> None:
    """Makes a version use the unchanged parts of the one before it, to save memory."""
    for key, part in before.items():
        # Compared as JSON, since to Python 1 and true are equal.
        if key in after and orjson.dumps(part) == orjson.dumps(after[key]):
            after[key] = part
