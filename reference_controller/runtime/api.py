"""The Kubernetes verbs as coroutines. Threads only carry requests: all decisions run on the event loop."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Protocol
from urllib.parse import urlencode

from .errors import ApiError
from .objects import Json, Key, Resource

MAX_REQUESTS = 512
WATCH_SECONDS = 300


class Carrier(Protocol):
    """The interface of `Connection`. To name that class here would load the client even for `--help`."""

    def request(self, method: str, path: str, body: Json | None = None) -> Json: ...
    def stream(self, path: str) -> Iterator[Json]: ...
    def execute(self, path: str) -> None: ...


class Api:
    def __init__(self, connection: Carrier) -> None:
        self._connection = connection
        self._threads = ThreadPoolExecutor(MAX_REQUESTS)
        self._unanswered: set[Future[Json]] = set()
        self.writes_until = math.inf
        """The moment, on the monotonic clock, from which another replica may be the leader."""

    async def drain(self) -> None:
        """Waits for the requests that are on their way, though their senders were cancelled."""
        await asyncio.to_thread(wait, self._unanswered.copy())

    async def serves(self, resources: Sequence[Resource]) -> bool:
        served: set[tuple[str, str]] = set()
        for root in {resource.root for resource in resources}:
            listing = await self._find(root) or {}
            served.update((root, each["name"]) for each in listing.get("resources", []))
        return all((resource.root, resource.plural) in served for resource in resources)

    async def get(self, resource: Resource, key: Key) -> Json | None:
        return await self._find(resource.path(*key))

    async def list(self, resource: Resource) -> Json:
        return await self._request("GET", resource.path())

    async def create(self, resource: Resource, body: Json) -> Json:
        typed = {"apiVersion": resource.api_version, "kind": resource.kind, **body}
        return await self._request("POST", resource.path(body["metadata"]["namespace"]), typed)

    async def patch(self, resource: Resource, key: Key, patch: Json, subresource: str = "") -> Json:
        return await self._request("PATCH", resource.path(*key, subresource), patch)

    async def delete(
        self, resource: Resource, key: Key, preconditions: Json, *, foreground: bool = False
    ) -> Json:
        options = {"apiVersion": "v1", "kind": "DeleteOptions", "preconditions": preconditions}
        if foreground:
            options["propagationPolicy"] = "Foreground"
        return await self._request("DELETE", resource.path(*key), options)

    async def execute(self, resource: Resource, key: Key, container: str, command: Sequence[str]) -> None:
        """Runs a command in a pod's container. Its output and exit code are dropped."""
        self._check_lease()
        query = urlencode({"container": container, "command": command, "stdout": "true"}, doseq=True)
        path = f"{resource.path(*key, 'exec')}?{query}"
        await asyncio.get_running_loop().run_in_executor(self._threads, self._connection.execute, path)

    async def watch(self, resource: Resource, since: int, handle: Callable[[str, Json], None]) -> None:
        """Calls `handle` with each event's type and object, and returns when the server ends the watch."""
        loop = asyncio.get_running_loop()
        query = f"watch=true&allowWatchBookmarks=true&timeoutSeconds={WATCH_SECONDS}&resourceVersion={since}"

        def read() -> None:
            for event in self._connection.stream(f"{resource.path()}?{query}"):
                if event["type"] == "ERROR":
                    raise ApiError(event["object"].get("code"), event["object"].get("message", ""))
                loop.call_soon_threadsafe(handle, event["type"], event["object"])

        await loop.run_in_executor(self._threads, read)

    def _check_lease(self) -> None:
        if time.monotonic() > self.writes_until:
            raise ApiError(403, "not sent, since the Lease has run out")

    async def _find(self, path: str) -> Json | None:
        try:
            return await self._request("GET", path)
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    async def _request(self, method: str, path: str, body: Json | None = None) -> Json:
        if method != "GET":
            self._check_lease()
        request = self._threads.submit(self._connection.request, method, path, body)
        self._unanswered.add(request)
        request.add_done_callback(self._unanswered.discard)
        return await asyncio.wrap_future(request)
