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
from .cues import DOWN_ANNOTATION
from .waiting import poll


class Node:
    def __init__(self, name: str, network: IPv4Network) -> None:
        self.name = name
        self.network = network
        self.addresses = AddressPool(network)
        self.exists = True
        self.is_up = True
        self.is_cordoned = False

    @property
    def takes_pods(self) -> bool:
        return self.is_up and not self.is_cordoned

    def patch_for_its_state(self) -> Obj:
        """The patch that gives the node the taints and marks of its state, as Kubernetes would."""
        marks = {
            ("unschedulable", "NoSchedule"): self.is_cordoned,
            ("unreachable", "NoSchedule"): not self.is_up,
            ("unreachable", "NoExecute"): not self.is_up,
        }
        taints = [
            {"key": f"node.kubernetes.io/{key}", "effect": how} for (key, how), on in marks.items() if on
        ]
        return {
            "metadata": {"annotations": {DOWN_ANNOTATION: None if self.is_up else "true"}},
            "spec": {
                "unschedulable": self.is_cordoned or None,
                "taints": [*_template()["spec"]["taints"], *taints],
            },
        }

    def manifest(self, labels: dict[str, str]) -> Obj:
        template = _template()
        labels = {**objects.labels(template), **labels, "kubernetes.io/hostname": self.name}
        return {
            **template,
            "metadata": {**template["metadata"], "name": self.name, "labels": labels},
            "spec": {**template["spec"], "podCIDR": str(self.network), "podCIDRs": [str(self.network)]},
        }


def node_status(is_up: bool) -> Obj:
    now = objects.timestamp()
    status, reason = ("True", "KubeletReady") if is_up else ("Unknown", "NodeStatusUnknown")
    ready = {"type": "Ready", "status": status, "reason": reason}
    return {"conditions": [{**ready, "lastHeartbeatTime": now, "lastTransitionTime": now}]}


async def wait_until_ready(client: Client, nodes: Iterable[Node], seconds: float) -> None:
    """Waits until KWOK has made the nodes Ready. It ignores a pod on a node that it has not taken up yet."""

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
