"""Watches: the changes of one collection as a stream of events."""

import asyncio
import math
from collections import deque
from collections.abc import AsyncGenerator

import orjson

from ..kube.transport import ApiError, Obj
from . import listing
from .calls import ResourceCall
from .store import ObjectStore, Record, StoreEvent, at_version
from .views import View

BOOKMARK_SECONDS = 60.0


class WatchServer:
    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        self._open: set[_ServedWatch] = set()
        self._closed = False

    def start(self, call: ResourceCall, view: View) -> AsyncGenerator[bytes, None]:
        return self._stream(_ServedWatch(self._store, call, view))

    def end(self, collection: str) -> None:
        for watch in self._open:
            if watch.kind.collection == collection:
                watch.end()

    def close(self) -> None:
        self._closed = True
        for watch in self._open:
            watch.end()

    async def _stream(self, watch: "_ServedWatch") -> AsyncGenerator[bytes, None]:
        # Nothing is registered before the first read, because a generator that never started cannot clean
        # up. The changes since the request are replayed from the store.
        collection = self._store.collections[watch.kind.collection]
        try:
            for change in collection.changes_after(watch.since):
                watch.observe(change)
        except ApiError as error:
            yield _event(b"ERROR", orjson.dumps(error.status()))
            return
        if self._closed:
            watch.end()
        self._open.add(watch)
        collection.observers.append(watch.observe)
        try:
            while line := await watch.next_line():
                yield line
        finally:
            self._open.remove(watch)
            collection.observers.remove(watch.observe)
            watch.end()


class _ServedWatch:
    def __init__(self, store: ObjectStore, call: ResourceCall, view: View) -> None:
        self.kind = call.kind
        self._store = store
        self._view = view
        self._namespace = call.target.namespace
        self._name = call.target.name
        self._matches = call.selector()
        self._bookmarks = bool(call.flag("allowWatchBookmarks"))
        self._lines: deque[bytes] = deque()
        self._wake = asyncio.Event()
        self._ended = False
        self._timer: asyncio.TimerHandle | None = None
        self._loop = asyncio.get_running_loop()
        self._deadline = self._loop.time() + (call.number("timeoutSeconds") or math.inf)
        self.since = self._queue_initial_events(call)

    def observe(self, change: StoreEvent) -> None:
        if self._ended or change.version <= self.since:
            return
        old, new = self._selected(change.old), self._selected(change.new)
        if new:
            self._queue(b"MODIFIED" if old else b"ADDED", self._view.one(new))
        elif old:
            self._queue(b"DELETED", self._view.one(Record.of(old.key, at_version(old.obj, change.version))))

    def end(self) -> None:
        """Ends the watch. Events that are already queued are still delivered."""
        self._ended = True
        self._wake.set()
        if self._timer:
            self._timer.cancel()

    async def next_line(self) -> bytes | None:
        if self._timer is None:
            self._set_timer()
        while not self._lines and not self._ended:
            self._wake.clear()
            await self._wake.wait()
        return self._lines.popleft() if self._lines else None

    def _queue_initial_events(self, call: ResourceCall) -> int:
        """Queues ADDED for each existing object, if asked. Returns the version after which changes follow."""
        version, match = listing.requested_version(call), call.text("resourceVersionMatch")
        initial = call.flag("sendInitialEvents")
        if match != ("" if initial is None else "NotOlderThan"):
            why = "a watch takes sendInitialEvents and resourceVersionMatch=NotOlderThan only together"
            raise listing.forbidden_option("resourceVersionMatch", why)
        now = self._store.version
        if not (initial or (initial is None and not version)):
            return version or now
        listing.require_reached(self._store, version)
        for record in self._store.collections[self.kind.collection].snapshot(self._namespace, now):
            if self._selected(record):
                self._queue(b"ADDED", self._view.one(record))
        if initial:
            self._queue_bookmark({"annotations": {"k8s.io/initial-events-end": "true"}})
        return now

    def _selected(self, record: Record | None) -> Record | None:
        if record and self._namespace in ("", record.key.namespace) and self._name in ("", record.key.name):
            return record if self._matches(self.kind.convert(record.obj)) else None
        return None

    def _set_timer(self) -> None:
        self._timer = self._loop.call_at(
            min(self._deadline, self._loop.time() + BOOKMARK_SECONDS), self._tick
        )

    def _tick(self) -> None:
        if self._store.version >= self.since:
            self._queue_bookmark({})
        if self._timer and self._timer.when() >= self._deadline:
            self.end()
        else:
            self._set_timer()

    def _queue_bookmark(self, meta: Obj) -> None:
        if self._bookmarks:
            self._queue(
                b"BOOKMARK", self._view.bookmark({"resourceVersion": str(self._store.version), **meta})
            )

    def _queue(self, type_: bytes, body: bytes) -> None:
        self._lines.append(_event(type_, body))
        self._wake.set()


def _event(type_: bytes, body: bytes) -> bytes:
    return b'{"type":"%b","object":%b}\n' % (type_, body)
