"""Checks that a real cluster does its part, before a controller can be blamed for what it fails to do."""

import time
import uuid
from collections.abc import Sequence

from ..errors import SuiteError
from ..kube import objects
from ..kube.client import Client
from ..kube.objects import dig
from ..kube.resources import CONFIG_MAPS, NODES, PODS, Resource
from ..kube.transport import ApiError, Obj
from .connection import ClusterInfo, run_connected
from .crds import resource_of
from .cues import SCHEDULER_NAME, STAGES
from .site import Site, open_site
from .waiting import poll

PROBE_SECONDS = 20.0
# The garbage collector looks for new kinds every 30 s.
_COLLECTOR_SECONDS = 90.0


def probe_kwok(info: ClusterInfo) -> dict[str, str]:
    """Checks that KWOK starts a pod on a simulated node. Returns the versions that the cluster reports."""
    return run_connected(info, lambda client: _probe_kwok(client, info))


def probe_collector(info: ClusterInfo, crds: Sequence[Obj]) -> None:
    """Waits until the garbage collector knows each kind. Before that, what its objects own outlives them."""
    run_connected(info, lambda _: _probe_collector(info, crds))


async def _probe_kwok(client: Client, info: ClusterInfo) -> dict[str, str]:
    versions = {"kube-apiserver": str((await client.request("GET", "/version"))["gitVersion"])}
    async with open_site(info, [], patience=PROBE_SECONDS) as site:
        spec = {
            "schedulerName": SCHEDULER_NAME,
            "containers": [{"name": "probe", "image": "probe.invalid/none"}],
        }
        await site.client.create(PODS, site.namespaces[0], {"metadata": {"name": "probe"}, "spec": spec})

        async def started() -> bool:
            if site.pods.failure:
                raise SuiteError(f"the probe pod cannot be bound: {site.pods.failure}")
            return objects.pod_ready(await find(site.client, PODS, site.namespaces[0], "probe"))

        problem = f"no KWOK has started the probe pod; run the cluster's KWOK with the stages in {STAGES}"
        await poll(started, problem, seconds=PROBE_SECONDS)
        node = await site.client.get(NODES, "", site.nodes["a"])
    kubelet = str(dig(node, "status", "nodeInfo", "kubeletVersion", default=""))
    return versions | ({"kwok": kubelet.removeprefix("kwok-")} if kubelet.startswith("kwok-") else {})


async def _probe_collector(info: ClusterInfo, crds: Sequence[Obj]) -> None:
    async with open_site(info, []) as site:
        for crd in crds:
            await _wait_for_collection(site, resource_of(crd))


async def _wait_for_collection(site: Site, kind: Resource) -> None:
    namespace = site.namespaces[0]
    orphans: list[str] = []
    next_orphan = 0.0

    async def collected() -> bool:
        nonlocal next_orphan
        # The collector backs off from an object that it failed on, so each second brings a fresh one.
        if time.monotonic() >= next_orphan:
            next_orphan = time.monotonic() + 1
            owner = {
                "apiVersion": kind.api_version,
                "kind": kind.kind,
                "name": "none",
                "uid": str(uuid.uuid4()),
            }
            orphan = {"metadata": {"generateName": "orphan-", "ownerReferences": [owner]}}
            orphans.append(objects.name(await site.client.create(CONFIG_MAPS, namespace, orphan)))
        return await find(site.client, CONFIG_MAPS, namespace, orphans[-1]) is None

    problem = (
        f"no garbage collector removes what a missing {kind.kind} owns; is kube-controller-manager running?"
    )
    await poll(collected, problem, seconds=_COLLECTOR_SECONDS)


async def find(client: Client, kind: Resource, namespace: str, name: str) -> Obj | None:
    try:
        return await client.get(kind, namespace, name)
    except ApiError as error:
        if error.code != 404:
            raise
        return None
