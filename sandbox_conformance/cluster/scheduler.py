"""Watches a site's pods, and brings each as far as the suite wants it.

It works from each pod's newest version, never from events, and every write names the UID or the
resourceVersion that it was made for. So none can land on a later pod of the same name.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterable, Mapping

from ..errors import SuiteError
from ..kube import objects
from ..kube.client import Client
from ..kube.resources import PODS
from ..kube.transport import ApiError, Obj
from .background import Background
from .cues import HOLD_FINALIZER, STAGES
from .following import follow
from .nodes import Node
from .tracking import TrackedPod

# A burst then shares a few connections, where each pod would otherwise pay for a TLS handshake.
_WRITES_IN_FLIGHT = 16

Admission = Callable[[Obj], tuple[TrackedPod, float] | None]
"""Decides on a newly seen pod: its TrackedPod and its delay in seconds, or None to leave it alone."""


class Scheduler:
    def __init__(
        self, client: Client, nodes: Iterable[Node], background: Background, admit: Admission, patience: float
    ) -> None:
        self.due: set[TrackedPod] = set()
        self.longest_wait = 0.0
        self._client = client
        self._nodes: Mapping[str, Node] = {node.name: node for node in nodes}
        self._background = background
        self._admit = admit
        self._patience = patience
        self._tracked: dict[str, TrackedPod] = {}
        self._gone: set[str] = set()
        self._slots = asyncio.Semaphore(_WRITES_IN_FLIGHT)

    async def watch(self, namespace: str) -> None:
        """Starts to follow a namespace's pods, and returns once the existing ones are known."""
        listing = await self._client.list(PODS, namespace)
        for pod in listing["items"]:
            self.observe(pod)
        self._background.spawn(self._follow, namespace, listing)

    def close(self) -> None:
        for tracked in self._tracked.values():
            if tracked.overdue:
                tracked.overdue.cancel()

    def observe(self, pod: Obj) -> TrackedPod | None:
        """Takes in any version of a pod, however old. None if the pod is gone or is not ours to drive."""
        uid = objects.uid(pod)
        tracked = self._tracked.get(uid)
        if tracked is None:
            if uid in self._gone or (admitted := self._admit(pod)) is None:
                return None
            tracked, delay = admitted
            self._tracked[uid] = tracked
            if delay > 0:
                tracked.delayed = True
                self._background.spawn(self._end_delay, tracked, delay)
        elif objects.version(pod) > objects.version(tracked.pod):
            tracked.pod = pod
        self.review(tracked)
        return tracked

    @property
    def pods(self) -> list[TrackedPod]:
        return list(self._tracked.values())

    def review(self, tracked: TrackedPod) -> None:
        """Works out what is due for the pod, and starts the writes.

        Call it after any change to what is known or wanted of the pod.
        """
        node = self._nodes.get(tracked.bound_to)
        tracked.stranded = bool(tracked.bound_to) and not (node and node.is_up)
        if tracked.ignored_cue:
            self._background.fail(
                SuiteError(
                    f"pod {objects.name(tracked.pod)} was to stay {tracked.start.value}, but the cluster "
                    f"started it; run the cluster's KWOK with the stages in {STAGES} and no other pod stages"
                )
            )
        if tracked.overdue and (tracked.delayed or not tracked.due):
            began = tracked.overdue.when() - self._patience
            self.longest_wait = max(self.longest_wait, asyncio.get_running_loop().time() - began)
            tracked.overdue.cancel()
            tracked.overdue = None
        if not tracked.due:
            self.due.discard(tracked)
            tracked.settled.set()
            return
        self.due.add(tracked)
        tracked.settled.clear()
        if not tracked.overdue and not tracked.delayed:
            tracked.overdue = asyncio.get_running_loop().call_later(self._patience, self._give_up, tracked)
        if tracked.needs_write and not tracked.driven:
            tracked.driven = True
            self._background.spawn(self._drive, tracked)

    async def make_due_writes(self, tracked: TrackedPod) -> None:
        while tracked.needs_write:
            await self.write(tracked, lambda: self._next_write(tracked))

    async def write(self, tracked: TrackedPod, attempt: Callable[[], Awaitable[None]]) -> None:
        """Repeats `attempt` on newer versions until one is not stale, or the pod is gone."""
        async with tracked.writing, self._slots:
            while not tracked.gone:
                tried = objects.version(tracked.pod)
                try:
                    return await attempt()
                except ApiError as error:
                    if error.code not in (403, 404, 409, 422):
                        raise
                    await self._refresh(tracked)
                    if not tracked.gone and objects.version(tracked.pod) == tried:
                        raise SuiteError(f"cannot drive pod {objects.name(tracked.pod)}: {error}") from error
        return None

    async def patch(self, pod: Obj, patch: Obj, subresource: str = "") -> None:
        guard = {"resourceVersion": pod["metadata"]["resourceVersion"]}
        guarded = {**patch, "metadata": {**patch.get("metadata", {}), **guard}}
        namespace, name = objects.namespace(pod), objects.name(pod)
        self.observe(await self._client.patch(PODS, namespace, name, guarded, subresource=subresource))

    async def _follow(self, namespace: str, listing: Obj) -> None:
        async with contextlib.aclosing(follow(self._client, PODS, namespace, listing)) as pods:
            async for pod, gone in pods:
                if gone:
                    self._forget(objects.uid(pod))
                else:
                    self.observe(pod)

    def _forget(self, uid: str) -> None:
        self._gone.add(uid)
        if tracked := self._tracked.pop(uid, None):
            tracked.gone = True
            for node in self._nodes.values():
                node.addresses.release(tracked.address)
            self.review(tracked)

    async def _refresh(self, tracked: TrackedPod) -> None:
        try:
            pod = await self._client.get(PODS, objects.namespace(tracked.pod), objects.name(tracked.pod))
        except ApiError as error:
            if error.code != 404:
                raise
        else:
            if objects.uid(pod) == objects.uid(tracked.pod):
                self.observe(pod)
                return
        self._forget(objects.uid(tracked.pod))

    async def _end_delay(self, tracked: TrackedPod, delay: float) -> None:
        await asyncio.sleep(delay)
        tracked.delayed = False
        self.review(tracked)

    def _give_up(self, tracked: TrackedPod) -> None:
        what = "removed" if objects.terminating(tracked.pod) else "started"
        problem = f"the cluster has not {what} pod {objects.name(tracked.pod)} in {self._patience:g} s"
        self._background.fail(SuiteError(problem))

    async def _drive(self, tracked: TrackedPod) -> None:
        await self.make_due_writes(tracked)
        tracked.driven = False

    async def _next_write(self, tracked: TrackedPod) -> None:
        pod = tracked.pod
        if tracked.needs_finalizer_change:
            finalizers = [name for name in objects.finalizers(pod) if name != HOLD_FINALIZER]
            finalizers += [HOLD_FINALIZER] if tracked.hold else []
            await self.patch(pod, {"metadata": {"finalizers": finalizers or None}})
            # The reply to a write that ends an object's life shows the object as it was before.
            await self._refresh(tracked)
        elif tracked.needs_cue:
            node = self._nodes.get(tracked.bound_to) or self._open_node(tracked.node)
            tracked.address = tracked.address or node.addresses.take()
            if tracked.bound_to:
                await self.patch(pod, {"metadata": {"annotations": tracked.cue}})
            else:
                await self._bind(tracked, node)
        elif report := tracked.owed_report:
            await self.patch(pod, {"status": report(pod)}, "status")
            tracked.stuck_in = ""
            self.review(tracked)

    def _open_node(self, wanted: str) -> Node:
        return next(node for node in (self._nodes[wanted], *self._nodes.values()) if node.takes_pods)

    async def _bind(self, tracked: TrackedPod, node: Node) -> None:
        pod = tracked.pod
        binding = {
            "apiVersion": "v1",
            "kind": "Binding",
            "metadata": {"name": objects.name(pod), "uid": objects.uid(pod), "annotations": tracked.cue},
            "target": {"apiVersion": "v1", "kind": "Node", "name": node.name},
        }
        await self._client.request(
            "POST", PODS.path(objects.namespace(pod), objects.name(pod), "binding"), binding
        )
        # The reply holds no pod, so unless the watch was quicker we would bind it again.
        if not tracked.bound_to:
            await self._refresh(tracked)
