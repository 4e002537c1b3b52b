"""One scenario's share of a cluster: its own namespaces, nodes and pod addresses."""

import asyncio
import contextlib
import re
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Network

from ..errors import SuiteError
from ..kube import objects
from ..kube.client import Client
from ..kube.resources import NAMESPACES, NODES, PODS, Resource
from ..kube.transport import ApiError, Obj, Transport, tolerating
from ..shapes import Shape
from . import kubelet
from .addresses import lease_block, lease_networks
from .background import Background
from .connection import ClusterInfo, connect
from .crds import resource_of
from .nodes import Node, wait_until_ready
from .outages import Outages
from .pods import PodControl
from .waiting import PATIENCE_SECONDS

SITE_NAMESPACE = re.compile(r"conformance-[0-9a-f]{10}-\d+")
SITE_LABEL = "sandbox-conformance/site"

_SERVICE_ACCOUNTS = Resource("", "v1", "serviceaccounts", "ServiceAccount")


@dataclass(frozen=True)
class Site:
    transport: Transport
    client: Client
    namespaces: list[str]
    nodes: dict[str, str]
    """The nodes' names, by their letters "a", "b" and "c". A load's further nodes have numbers."""
    addresses_bindable: bool
    """Whether a socket on this machine can listen on a pod's address."""
    pods: PodControl
    outages: Outages


@contextlib.asynccontextmanager
async def open_site(
    info: ClusterInfo,
    crds: Sequence[Obj],
    *,
    namespaces: int = 1,
    guests: Callable[[Obj], bool] | None = None,
    patience: float = PATIENCE_SECONDS,
    tidy: bool = True,
    load: Shape | None = None,
) -> AsyncIterator[Site]:
    """Creates a scenario's namespaces and nodes, drives its pods, and on exit removes them if `tidy`.

    With `guests`, the site drives the pods which that test picks, in any namespace, instead of its own.
    `patience` is the seconds that KWOK gets to take up the nodes. A `load` has its own number of nodes, which
    take the pods in turn.
    """
    name = f"conformance-{secrets.token_hex(5)}"
    labels = {SITE_LABEL: name}
    names = [f"{name}-{number}" for number in range(1, namespaces + 1)]
    async with contextlib.AsyncExitStack() as stack:
        networks, bindable = _lease_addresses(stack, load)
        transport = await stack.enter_async_context(connect(info, crds))
        client = Client(transport)
        nodes = {key: Node(f"{name}-{key}", network) for key, network in networks.items()}

        async def remove(_: object, earlier: BaseException | None, __: object) -> None:
            try:
                await _remove(client, crds, name)
            except SuiteError as error:
                if earlier is None:
                    raise
                earlier.add_note(str(error))

        if tidy and info.kind != "embedded":
            stack.push_async_exit(remove)
        background = Background()
        pods = PodControl(client, nodes, background, guests or (lambda pod: True), load)
        stack.callback(pods.close)
        stack.push_async_callback(background.aclose)
        try:
            await _all(_create_namespace(client, info, namespace, labels) for namespace in names)
            await _all(client.create(NODES, "", node.manifest(labels)) for node in nodes.values())
            await _start_nodes(client, info, nodes, background, patience)
            await _all(pods.watch(namespace) for namespace in ([""] if guests else names))
        except (ApiError, ConnectionError) as error:
            raise SuiteError(f"cannot create namespaces and nodes in the cluster: {error}") from error
        node_names = {key: node.name for key, node in nodes.items()}
        yield Site(
            transport, client, names, node_names, bindable, pods, Outages(client, nodes.values(), pods)
        )


def _lease_addresses(
    stack: contextlib.AsyncExitStack, load: Shape | None
) -> tuple[dict[str, IPv4Network], bool]:
    """Each node's network by the node's key, and whether the addresses can be bound."""
    if not load:
        block = stack.enter_context(lease_block())
        return block.node_networks(), block.bindable
    networks, bindable = stack.enter_context(lease_networks(load.nodes, load.pods))
    keys = [*"abc", *map(str, range(4, load.nodes + 1))]
    return dict(zip(keys, networks, strict=False)), bindable


async def _create_namespace(client: Client, info: ClusterInfo, name: str, labels: dict[str, str]) -> None:
    await client.create(NAMESPACES, "", {"metadata": {"name": name, "labels": labels}})
    if info.kind == "existing":
        # A full cluster refuses pods until this exists, and makes it only a moment later.
        with tolerating(409):
            await client.create(_SERVICE_ACCOUNTS, name, {"metadata": {"name": "default"}})


async def _start_nodes(
    client: Client, info: ClusterInfo, nodes: Mapping[str, Node], background: Background, patience: float
) -> None:
    if info.kind == "embedded":
        names = {node.name for node in nodes.values()}
        for name in names:
            await kubelet.register(client, name)
        background.spawn(kubelet.run, client, names)
    else:
        await wait_until_ready(client, nodes.values(), patience)


async def _remove(client: Client, crds: Sequence[Obj], site: str) -> None:
    """Deletes a site's namespaces and nodes."""
    # Goes by the site's label, which also finds an object whose create was cut short.
    kinds = [*(kind for kind in map(resource_of, crds) if kind.namespaced), PODS]
    selector = f"{SITE_LABEL}={site}"
    try:
        try:
            for namespace in (await client.list(NAMESPACES, labelSelector=selector))["items"]:
                # First, because nothing can be created in a terminating namespace.
                with tolerating(409):
                    await client.delete(NAMESPACES, "", objects.name(namespace))
                await _all(_empty(client, kind, objects.name(namespace)) for kind in kinds)
        finally:
            await client.request("DELETE", NODES.path(), query={"labelSelector": selector})
    except (ApiError, ConnectionError) as error:
        raise SuiteError(f"cannot remove the namespaces and nodes labelled {selector}: {error}") from error


async def _empty(client: Client, kind: Resource, namespace: str) -> None:
    """Strips the finalizers from a kind's objects in a namespace, and deletes them.

    The namespace's own deletion would stall: neither the controller nor the nodes are there to help.
    """
    items = (await client.list(kind, namespace))["items"]
    for obj in filter(objects.finalizers, items):
        with tolerating(404):
            await client.patch(kind, namespace, objects.name(obj), {"metadata": {"finalizers": None}})
    if items:
        await client.delete(kind, namespace, "", gracePeriodSeconds=0, propagationPolicy="Background")


async def _all(requests: Iterable[Awaitable[object]]) -> None:
    """Runs requests at once, and raises only when all have ended, so none creates after the clean-up."""
    for outcome in await asyncio.gather(*requests, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
