"""The kubelet of the embedded cluster. It does what fixtures/cluster/kwok-stages.yaml has KWOK do."""

import contextlib
from collections.abc import Collection

from ..kube import objects
from ..kube.client import Client
from ..kube.objects import dig
from ..kube.resources import NODES, PODS
from ..kube.transport import ApiError, Obj
from . import statuses
from .cues import ADDRESS_ANNOTATION, START_ANNOTATION, Start
from .following import follow
from .nodes import node_status


async def register(client: Client, node: str) -> None:
    status = {**node_status(is_up=True), "addresses": [{"type": "InternalIP", "address": statuses.HOST_IP}]}
    await client.patch(NODES, "", node, {"status": status}, subresource="status")


async def run(client: Client, nodes: Collection[str]) -> None:
    async with contextlib.aclosing(follow(client, PODS, "", await client.list(PODS))) as pods:
        async for pod, gone in pods:
            if gone or dig(pod, "spec", "nodeName") not in nodes:
                continue
            try:
                await _sync(client, pod)
            except ApiError as error:
                # The pod has changed or gone since, and that event is still to come.
                if error.code not in (404, 409):
                    raise


async def _sync(client: Client, pod: Obj) -> None:
    cue = objects.annotations(pod).get(START_ANNOTATION)
    if objects.terminating(pod):
        if dig(pod, "metadata", "deletionGracePeriodSeconds") and objects.pod_finished(pod):
            await _report(client, pod, statuses.torn_down(pod))
            options = {"gracePeriodSeconds": 0, "preconditions": {"uid": objects.uid(pod)}}
            await client.delete(PODS, objects.namespace(pod), objects.name(pod), **options)
    elif dig(pod, "status", "phase") == "Pending" and cue in (Start.READY.value, Start.UNREADY.value):
        address = objects.annotations(pod).get(ADDRESS_ANNOTATION, "")
        await _report(client, pod, statuses.started(pod, address, ready=cue == Start.READY.value))


async def _report(client: Client, pod: Obj, status: Obj) -> None:
    patch = {"metadata": {"resourceVersion": pod["metadata"]["resourceVersion"]}, "status": status}
    await client.patch(PODS, objects.namespace(pod), objects.name(pod), patch, subresource="status")
