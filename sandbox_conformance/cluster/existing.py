"""The `existing` cluster: someone else's, in which we add what is missing and remove only that."""

import asyncio
import contextlib
import dataclasses
import logging
import time
import uuid
from collections.abc import Awaitable, Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from ..errors import SuiteError
from ..kube import objects
from ..kube.client import Client
from ..kube.objects import dig
from ..kube.resources import CONFIG_MAPS, CRDS, NODES, PODS, Resource
from ..kube.transport import ApiError, Obj
from .connection import ClusterInfo, connect
from .control_plane import STAGES
from .crds import create_crd, resource_of, wait_until_served
from .cues import SCHEDULER_NAME
from .site import Site, open_site
from .waiting import poll

PROBE_SECONDS = 20.0
# The garbage collector looks for new kinds every 30 s.
_COLLECTOR_SECONDS = 90.0

_T = TypeVar("_T")
_log = logging.getLogger(__name__)


@contextlib.contextmanager
def existing_cluster(crds: Sequence[Obj], kubeconfig: Path, context: str) -> Iterator[ClusterInfo]:
    info = ClusterInfo("existing", {}, str(kubeconfig.absolute()), context)
    # The probe comes first, so that a cluster named by mistake gets no CRD.
    info = dataclasses.replace(info, versions=_run(info, lambda client: _probe_kwok(client, info)))
    with missing_crds_added(info, crds):
        _run(info, lambda _: _probe_collector(info, crds))
        yield info


@contextlib.contextmanager
def missing_crds_added(info: ClusterInfo, crds: Sequence[Obj]) -> Iterator[None]:
    added: list[Obj] = []
    try:
        _run(info, lambda client: _add_missing(client, crds, added))
        yield
    finally:
        if added:
            _run(info, lambda client: _remove_unused(client, added))


def _run(info: ClusterInfo, work: Callable[[Client], Awaitable[_T]]) -> _T:
    async def connected() -> _T:
        async with connect(info, []) as transport:
            return await work(Client(transport))

    try:
        return asyncio.run(connected())
    except (ApiError, ConnectionError) as error:
        raise SuiteError(f"context {info.context!r} of {info.kubeconfig}: {error}") from error


async def _add_missing(client: Client, crds: Sequence[Obj], added: list[Obj]) -> None:
    for crd in crds:
        present = await _find(client, CRDS, "", objects.name(crd))
        if present is None:
            if created := await create_crd(client, crd):
                added.append(created)
        elif (version := resource_of(crd).version) not in _served_versions(present):
            raise SuiteError(
                f"the cluster's CRD {objects.name(crd)} does not serve {version}, and is not ours"
            )
    await wait_until_served(client, crds)


def _served_versions(crd: Obj) -> list[str]:
    return [version["name"] for version in crd["spec"]["versions"] if version["served"]]


async def _remove_unused(client: Client, added: Sequence[Obj]) -> None:
    for crd in added:
        name = objects.name(crd)
        try:
            # Deleting a CRD deletes its objects, and any that are left by now are not ours.
            if (await client.list(resource_of(crd), limit="1"))["items"]:
                _log.warning("leaving the CRD %s in the cluster: someone else has objects of it", name)
            else:
                await client.delete(CRDS, "", name, preconditions={"uid": objects.uid(crd)})
        except ApiError as error:
            if error.code not in (404, 409):
                raise


async def _probe_kwok(client: Client, info: ClusterInfo) -> dict[str, str]:
    """Sees a pod start on a node that has no machine. Returns the versions that the cluster reports."""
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
            return objects.pod_ready(await _find(site.client, PODS, site.namespaces[0], "probe"))

        problem = f"no KWOK has started the probe pod; run the cluster's KWOK with the stages in {STAGES}"
        await poll(started, problem, seconds=PROBE_SECONDS)
        node = await site.client.get(NODES, "", site.nodes["a"])
    kubelet = str(dig(node, "status", "nodeInfo", "kubeletVersion", default=""))
    return versions | ({"kwok": kubelet.removeprefix("kwok-")} if kubelet.startswith("kwok-") else {})


async def _probe_collector(info: ClusterInfo, crds: Sequence[Obj]) -> None:
    """Until the collector knows a kind, what its objects own outlives them, and a controller is blamed."""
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
        return await _find(site.client, CONFIG_MAPS, namespace, orphans[-1]) is None

    problem = (
        f"no garbage collector removes what a missing {kind.kind} owns; is kube-controller-manager running?"
    )
    await poll(collected, problem, seconds=_COLLECTOR_SECONDS)


async def _find(client: Client, kind: Resource, namespace: str, name: str) -> Obj | None:
    try:
        return await client.get(kind, namespace, name)
    except ApiError as error:
        if error.code != 404:
            raise
        return None
