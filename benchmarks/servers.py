"""The embedded cluster and the gateway, beside the real control plane."""

import argparse
import asyncio
import contextlib
import statistics
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from pathlib import Path

from sandbox_conformance.apis import ADAPTERS
from sandbox_conformance.apiserver import ApiServer
from sandbox_conformance.cluster import ClusterInfo, connect, open_site, provision
from sandbox_conformance.gateway import Gateway
from sandbox_conformance.kube.client import Client
from sandbox_conformance.kube.listener import listen
from sandbox_conformance.kube.resources import PODS
from sandbox_conformance.kube.transport import Obj, Transport
from sandbox_conformance.runs.plan import crds_for

IN_FLIGHT = 16
PODS_EACH = 100
SPEC = {"containers": [{"name": "main", "image": "sandbox.invalid/main:1"}]}


def measure(options: argparse.Namespace) -> Iterator[str]:
    crds = crds_for(ADAPTERS)
    embedded = statistics.median(asyncio.run(_site_seconds(ClusterInfo("embedded"), crds)) for _ in range(21))
    began = time.perf_counter()
    with provision("kwok", crds) as real:
        baseline = time.perf_counter() - began + asyncio.run(_site_seconds(real, crds))
        ratio = baseline / embedded
        yield f"fresh cluster: {embedded * 1000:.1f} ms, against {baseline:.1f} s ({ratio:.0f} times)"
        yield from asyncio.run(_compare(real))


async def _site_seconds(info: ClusterInfo, crds: list[Obj]) -> float:
    began = time.perf_counter()
    async with open_site(info, crds):
        return time.perf_counter() - began


async def _compare(info: ClusterInfo) -> list[str]:
    fake = ApiServer()
    async with _over_https(fake) as embedded, connect(info, []) as real:
        rates = zip(await _write_rates(embedded), await _write_rates(real), strict=True)
        lines = [
            f"pod {verb} a second: {ours:.0f}, against {theirs:.0f} ({ours / theirs:.1f} times)"
            for verb, (ours, theirs) in zip(("creates", "patches"), rates, strict=True)
        ]
        for kind, direct, cluster in (("embedded", embedded, fake), ("kwok", real, real)):
            async with _over_https(Gateway(cluster, ["default"])) as gated:
                added = await _added_seconds(direct, gated)
            lines.append(f"gateway latency on {kind}: {added * 1000:.2f} ms added to the median patch")
    return lines


@contextlib.asynccontextmanager
async def _over_https(transport: Transport) -> AsyncIterator[Transport]:
    with tempfile.TemporaryDirectory() as folder:
        async with listen(transport) as endpoint:
            endpoint.write_kubeconfig(Path(folder) / "config")
            info = ClusterInfo("existing", kubeconfig=f"{folder}/config", context="sandbox-conformance")
            async with connect(info, []) as remote:
                yield remote


async def _create(transport: Transport, name: str) -> None:
    await Client(transport).create(PODS, "default", {"metadata": {"name": name}, "spec": SPEC})


async def _patch(transport: Transport, name: str) -> None:
    labels = {"round": str(time.perf_counter_ns())}
    await Client(transport).patch(PODS, "default", name, {"metadata": {"labels": labels}})


async def _write_rates(transport: Transport) -> list[float]:
    async def one_by_one(write: Callable[[Transport, str], Awaitable[None]], lane: int) -> None:
        for index in range(PODS_EACH):
            await write(transport, f"pod-{lane}-{index}")

    rates = []
    for write in (_create, _patch):
        began = time.perf_counter()
        await asyncio.gather(*(one_by_one(write, lane) for lane in range(IN_FLIGHT)))
        rates.append(IN_FLIGHT * PODS_EACH / (time.perf_counter() - began))
    return rates


async def _added_seconds(direct: Transport, gated: Transport) -> float:
    samples: tuple[list[float], list[float]] = ([], [])
    for _ in range(500):
        for transport, own in zip((direct, gated), samples, strict=True):
            began = time.perf_counter()
            await _patch(transport, "pod-0-0")
            own.append(time.perf_counter() - began)
    return statistics.median(samples[1]) - statistics.median(samples[0])
