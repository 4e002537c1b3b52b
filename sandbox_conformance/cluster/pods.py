"""A scenario's control over its pods: how they start, and the accidents that befall them afterwards."""

import asyncio
import itertools
from collections.abc import Callable, Collection, Mapping
from typing import Literal

from ..errors import SuiteError, unknown
from ..kube import objects
from ..kube.client import Client
from ..kube.objects import dig
from ..kube.resources import PODS
from ..kube.transport import Obj
from ..shapes import Shape
from . import statuses
from .background import Background
from .cues import MARKER_LABEL, Start
from .nodes import Node
from .scheduler import Scheduler
from .tracking import TrackedPod
from .waiting import PATIENCE_SECONDS

UNFINISHED = ("Pending", "Running")


class PodControl:
    """Drives a scenario's pods: starts them, and makes them fail, crash or linger.

    The attributes may be set from any thread, and apply to pods first seen afterwards. Each method returns
    once its change is visible in the API. It does nothing where the pod has gone or is past that change: the
    controller may have brought that about, and the scenario is to judge it.
    """

    def __init__(
        self,
        client: Client,
        nodes: Mapping[str, Node],
        background: Background,
        wanted: Callable[[Obj], bool],
        load: Shape | None = None,
    ) -> None:
        self.start = Start.READY
        self.delay = 0.0
        """Seconds for which a new pod stays unbound before it starts."""
        self.node = "a"
        self.slow_termination = False
        self.stuck_in = ""
        """The reason with which a new pod's containers wait, unless it is to become ready."""
        self._client = client
        self._nodes = nodes
        self._background = background
        self._wanted = wanted
        self._namespaces: list[str] = []
        self._turns = itertools.cycle(nodes) if load else None
        patience = PATIENCE_SECONDS * (load.slowness if load else 1)
        self._scheduler = Scheduler(client, nodes.values(), background, self._admit, patience)

    @property
    def busy(self) -> bool:
        """Whether a pod is due to be bound, started or removed. Any thread may ask."""
        return bool(self._scheduler.due)

    @property
    def longest_wait(self) -> float:
        """The most seconds that a pod has had to wait for the nodes, so far. Any thread may ask."""
        return self._scheduler.longest_wait

    @property
    def failure(self) -> BaseException | None:
        """The first error of a background task. After one, pods may no longer move."""
        return self._background.failure

    async def watch(self, namespace: str) -> None:
        self._namespaces.append(namespace)
        await self._scheduler.watch(namespace)

    def close(self) -> None:
        self._scheduler.close()

    async def run_until(self, stop: asyncio.Event) -> None:
        """Waits for `stop` while pods are driven. Raises SuiteError if a background task fails first."""
        await self._background.wait_for(stop)

    async def catch_up(self) -> None:
        """Takes in every pod that exists now, so that a later change of an attribute affects none of them."""
        for namespace in self._namespaces:
            for pod in (await self._client.list(PODS, namespace))["items"]:
                self._scheduler.observe(pod)

    async def advance(self, pod: Obj, start: Start = Start.READY, node: str | None = None) -> None:
        """Moves a held or delayed pod on, never back. `node` counts only while the pod is unbound."""
        if not (tracked := self._scheduler.observe(pod)):
            return
        if node is not None:
            tracked.node = self.node_called(node).name
        tracked.start = tracked.start.or_later(start)
        tracked.may_be_ready |= start is Start.READY
        tracked.delayed = False
        if start is Start.READY:
            tracked.stuck_in = ""
        await self._settle(tracked)
        if start is Start.READY:
            await self._set_readiness(tracked, True)

    async def set_ready(self, pod: Obj, ready: bool) -> None:
        if ready:
            await self.advance(pod)
        elif tracked := self._scheduler.observe(pod):
            await self._set_readiness(tracked, False)

    async def finish(self, pod: Obj, phase: Literal["Failed", "Succeeded"]) -> None:
        await self.report(pod, UNFINISHED, lambda now: statuses.finished(now, phase))

    async def evict(self, pod: Obj) -> None:
        """Fails the pod as Evicted, as a kubelet does that is short of memory."""
        await self.report(pod, UNFINISHED, statuses.evicted)

    async def crash(self, pod: Obj) -> None:
        """Makes the pod's containers fail and start again. A ready pod is unready in between."""
        if tracked := self._scheduler.observe(pod):
            await self._settle(tracked)
            was_ready = objects.pod_ready(tracked.pod)
            await self._set_readiness(tracked, False)
            await self.restart_containers(pod, reason="Error")
            await self._set_readiness(tracked, was_ready)

    async def set_waiting(self, pod: Obj, reason: str) -> None:
        """Makes the pod's containers wait with that reason, until `set_ready`.

        A pod that was held before its start first gets as far as that reason needs.
        """
        await self.advance(pod, statuses.start_that_ends_in(reason))
        if tracked := self._scheduler.observe(pod):
            await self.report(pod, UNFINISHED, lambda now: statuses.waiting(now, reason, tracked.address))

    async def restart_containers(
        self, pod: Obj, names: Collection[str] | None = None, reason: str = "Completed"
    ) -> None:
        await self.report(pod, ("Running",), lambda now: statuses.restarted(now, names, reason))

    async def mark_unschedulable(self, pod: Obj, reason: str = "Unschedulable") -> None:
        def refusal(now: Obj) -> Obj:
            if dig(now, "spec", "nodeName"):
                raise SuiteError(f"pod {objects.name(now)} is bound, so it cannot be marked unschedulable")
            return statuses.unschedulable(now, reason)

        await self.report(pod, UNFINISHED, refusal)

    async def hold_termination(self, pod: Obj) -> None:
        """Makes the pod, once it is deleted, stay terminating until `finish_termination`."""
        await self._set_hold(pod, True)

    async def finish_termination(self, pod: Obj) -> None:
        await self._set_hold(pod, False)

    def node_called(self, letter: str) -> Node:
        if letter not in self._nodes:
            raise SuiteError(unknown("node", letter, self._nodes))
        return self._nodes[letter]

    async def settled_on(self, node: Node) -> list[Obj]:
        """The node's pods, once all pods have got as far as they can with the nodes as they are now."""
        await self.catch_up()
        await asyncio.gather(*(self._settle(each) for each in self._scheduler.pods if not each.delayed))
        return [each.pod for each in self._scheduler.pods if each.bound_to == node.name]

    async def report(self, pod: Obj, phases: Collection[str], change: Callable[[Obj], Obj]) -> None:
        """Patches the status of a pod that is in one of those phases."""
        if not (tracked := self._scheduler.observe(pod)):
            return

        async def attempt() -> None:
            if tracked.phase not in phases:
                return
            status = change(tracked.pod)
            if any(value != dig(tracked.pod, "status", key) for key, value in status.items()):
                await self._scheduler.patch(tracked.pod, {"status": status}, "status")

        # A start that is under way would otherwise overwrite the accident.
        await self._settle(tracked)
        await self._scheduler.write(tracked, attempt)

    def _admit(self, pod: Obj) -> tuple[TrackedPod, float] | None:
        if MARKER_LABEL in objects.labels(pod) or not self._wanted(pod):
            return None
        start, node = self.start, self.node_called(next(self._turns) if self._turns else self.node).name
        is_ready = start is Start.READY
        stuck_in = "" if is_ready else self.stuck_in
        return TrackedPod(
            pod, start, node, self.slow_termination, stuck_in, may_be_ready=is_ready
        ), self.delay

    async def _set_hold(self, pod: Obj, hold: bool) -> None:
        if tracked := self._scheduler.observe(pod):
            tracked.hold = hold
            self._scheduler.review(tracked)
            await self._scheduler.make_due_writes(tracked)
            if objects.terminating(tracked.pod):
                await self._settle(tracked)

    async def _set_readiness(self, tracked: TrackedPod, ready: bool) -> None:
        await self.report(tracked.pod, ("Running",), lambda now: statuses.with_readiness(now, ready))

    async def _settle(self, tracked: TrackedPod) -> None:
        self._scheduler.review(tracked)
        if tracked.due:
            await self._background.wait_for(tracked.settled)
        self._background.check()
