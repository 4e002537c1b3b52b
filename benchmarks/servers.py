"""Measures the speed of the embedded cluster and the gateway, against the real control plane."""

import argparse
import asyncio
import contextlib
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from pathlib import Path

from sandbox_conformance.apis import DEFAULT_APIS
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
    crds = crds_for(DEFAULT_APIS)
    embedded = statistics.median(asyncio.run(_site_seconds(ClusterInfo("embedded"), crds)) for _ in range(21))
    began = time.perf_counter()
    with provision("kwok", crds) as real:
        baseline = time.perf_counter() - began + asyncio.run(_site_seconds(real, crds))
        ratio = baseline / embedded
        yield f"fresh cluster: {embedded * 1000:.1f} ms, against {baseline:.1f} s ({ratio:.0f} times)"
        with _embedded_apart() as apart:
            rates = zip(asyncio.run(_write_rates(apart)), asyncio.run(_write_rates(real)), strict=True)
        for verb, (ours, theirs) in zip(("creates", "patches"), rates, strict=True):
            yield f"pod {verb} a second: {ours:.0f}, against {theirs:.0f} ({ours / theirs:.1f} times)"
        yield from asyncio.run(_gateway_latency(real))


@contextlib.contextmanager
def _embedded_apart() -> Iterator[ClusterInfo]:
    """Runs the fake API server in its own process, apart from its client, as the real server is."""
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder:
        kubeconfig = Path(folder) / "config"
        server = context.Process(target=_serve, args=(kubeconfig,), daemon=True)
        server.start()
        try:
            while server.is_alive() and not kubeconfig.exists():
                time.sleep(0.05)
            yield _reached_by(kubeconfig)
        finally:
            server.kill()


def _serve(kubeconfig: Path) -> None:
    async def serve() -> None:
        async with listen(ApiServer()) as endpoint:
            endpoint.write_kubeconfig(kubeconfig)
            await asyncio.Event().wait()

    asyncio.run(serve())


def _reached_by(kubeconfig: Path) -> ClusterInfo:
    return ClusterInfo("existing", kubeconfig=str(kubeconfig), context="sandbox-conformance")


async def _site_seconds(info: ClusterInfo, crds: list[Obj]) -> float:
    began = time.perf_counter()
    async with open_site(info, crds):
        return time.perf_counter() - began


async def _gateway_latency(info: ClusterInfo) -> list[str]:
    fake, lines = ApiServer(), []
    async with _over_https(fake) as embedded, connect(info, []) as real:
        for kind, direct, cluster in (("embedded", embedded, fake), ("kwok", real, real)):
            await _create(direct, "patched")
            async with _over_https(Gateway(cluster, ["default"])) as gated:
                added = await _added_seconds(direct, gated)
            lines.append(f"gateway latency on {kind}: {added * 1000:.2f} ms added to the median patch")
    return lines


@contextlib.asynccontextmanager
async def _over_https(transport: Transport) -> AsyncIterator[Transport]:
    with tempfile.TemporaryDirectory() as folder:
        async with listen(transport) as endpoint:
            endpoint.write_kubeconfig(Path(folder) / "config")
            async with connect(_reached_by(Path(folder) / "config"), []) as remote:
                yield remote


async def _create(transport: Transport, name: str) -> None:
    await Client(transport).create(PODS, "default", {"metadata": {"name": name}, "spec": SPEC})


async def _patch(transport: Transport, name: str) -> None:
    labels = {"round": str(time.perf_counter_ns())}
    await Client(transport).patch(PODS, "default", name, {"metadata": {"labels": labels}})


async def _write_rates(info: ClusterInfo) -> list[float]:
    async def one_by_one(write: Callable[[Transport, str], Awaitable[None]], lane: int) -> None:
        for index in range(PODS_EACH):
            await write(transport, f"pod-{lane}-{index}")

    rates = []
    async with connect(info, []) as transport:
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
            await _patch(transport, "patched")
            own.append(time.perf_counter() - began)
    return statistics.median(samples[1]) - statistics.median(samples[0])
