"""Simulates node outages, and what Kubernetes then does to the nodes' pods."""

import asyncio
from collections.abc import Collection

from ..errors import SuiteError
from ..kube import objects
from ..kube.client import Client
from ..kube.resources import NODES, PODS
from ..kube.transport import Obj, tolerating
from . import statuses
from .nodes import Node, node_status
from .pods import UNFINISHED, PodControl

_GONE = (404, 409)
"""The status codes that say that a pod is gone. 409 means that its name has passed to another pod."""


class Outages:
    """Fails and recovers nodes. Each method takes a node's letter, and returns once the pods show it."""

    def __init__(self, client: Client, nodes: Collection[Node], pods: PodControl) -> None:
        self._client = client
        self._nodes = nodes
        self._pods = pods

    async def silence(self, letter: str) -> None:
        """Makes the node NotReady.

        Its pods turn unready, nothing starts there, and a deleted pod stays terminating.
        """
        node = await self._dispensable(letter)
        node.is_up = False
        await self._announce(node)

    async def recover(self, letter: str) -> None:
        node = self._existing(letter)
        node.is_up, node.is_cordoned = True, False
        await self._announce(node)

    async def drain(self, letter: str) -> None:
        node = await self._dispensable(letter)
        node.is_cordoned = True
        await self._client.patch(NODES, "", node.name, node.patch_for_its_state())
        await asyncio.gather(*map(self._evict, await self._pods.settled_on(node)))
        await self._pods.settled_on(node)

    async def remove(self, letter: str) -> None:
        node = await self._dispensable(letter)
        node.is_cordoned = True
        pods = await self._pods.settled_on(node)
        node.exists = node.is_up = False
        await self._client.delete(NODES, "", node.name)
        await asyncio.gather(*map(self._collect, pods))

    def _existing(self, letter: str) -> Node:
        node = self._pods.node_called(letter)
        if not node.exists:
            raise SuiteError(f"node {letter} has vanished")
        return node

    async def _dispensable(self, letter: str) -> Node:
        node = self._existing(letter)
        if not any(other.takes_pods for other in self._nodes if other is not node):
            raise SuiteError(
                f"node {letter} is the last one that takes pods; let new pods stay pending instead"
            )
        await self._pods.settled_on(node)
        return node

    async def _announce(self, node: Node) -> None:
        await self._client.patch(NODES, "", node.name, node.patch_for_its_state())
        await self._client.patch(
            NODES, "", node.name, {"status": node_status(node.is_up)}, subresource="status"
        )
        for pod in await self._pods.settled_on(node):
            await self._pods.report(pod, ("Running",), lambda now: statuses.out_of_touch(now, not node.is_up))

    async def _evict(self, pod: Obj) -> None:
        namespace, name = objects.namespace(pod), objects.name(pod)
        eviction = {
            "apiVersion": "policy/v1",
            "kind": "Eviction",
            "metadata": {"name": name, "namespace": namespace},
            "deleteOptions": {"preconditions": {"uid": objects.uid(pod)}},
        }
        with tolerating(*_GONE):
            await self._client.request("POST", PODS.path(namespace, name, "eviction"), eviction)

    async def _collect(self, pod: Obj) -> None:
        await self._pods.report(pod, UNFINISHED, statuses.without_a_node)
        options = {"gracePeriodSeconds": 0, "preconditions": {"uid": objects.uid(pod)}}
        with tolerating(*_GONE):
            await self._client.delete(PODS, objects.namespace(pod), objects.name(pod), **options)
