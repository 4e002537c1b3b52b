"""A site's simulated nodes."""

import asyncio
import functools
from collections.abc import Iterable
from ipaddress import IPv4Network

from .. import inputs
from ..bundled import FIXTURES
from ..kube import objects
from ..kube.client import Client
from ..kube.resources import NODES
from ..kube.transport import Obj
from .addresses import AddressPool
from .waiting import poll


class Node:
    def __init__(self, name: str, network: IPv4Network) -> None:
        self.name = name
        self.network = network
        self.addresses = AddressPool(network)

    def manifest(self, labels: dict[str, str]) -> Obj:
        template = _template()
        labels = {**objects.labels(template), **labels, "kubernetes.io/hostname": self.name}
        return {
            **template,
            "metadata": {**template["metadata"], "name": self.name, "labels": labels},
            "spec": {**template["spec"], "podCIDR": str(self.network), "podCIDRs": [str(self.network)]},
        }


async def wait_until_ready(client: Client, nodes: Iterable[Node], seconds: float) -> None:
    """KWOK ignores a pod on a node that it has not taken up yet. Ready shows that it has."""

    async def wait(name: str) -> None:
        async def ready() -> bool:
            return objects.condition(await client.get(NODES, "", name), "Ready").get("status") == "True"

        problem = (
            f"no KWOK has made node {name} ready; the cluster needs a KWOK that manages nodes with the "
            "annotation kwok.x-k8s.io/node=fake"
        )
        await poll(ready, problem, seconds=seconds)

    await asyncio.gather(*(wait(node.name) for node in nodes))


@functools.cache
def _template() -> Obj:
    template: Obj = inputs.read_yaml(FIXTURES / "cluster" / "node.yaml")[0]
    return template
