"""Prints how fast the fake API server and a real one take pod writes, and how fast the fake starts.

Usage: python tools/measure_api_server.py CRD_FOLDER
"""

import asyncio
import sys
import tempfile
import time
import timeit
from pathlib import Path

from sandbox_conformance.apiserver import ApiServer
from sandbox_conformance.cluster import ClusterInfo, connect, load_crds, provision
from sandbox_conformance.kube.client import Client
from sandbox_conformance.kube.listener import listen
from sandbox_conformance.kube.resources import PODS
from sandbox_conformance.kube.transport import Transport

IN_FLIGHT = 16
PODS_EACH = 50
SPEC = {"containers": [{"name": "main", "image": "busybox:1"}]}


async def measure(label: str, transport: Transport) -> None:
    client = Client(transport)

    async def create(prefix: str) -> None:
        for index in range(PODS_EACH):
            await client.create(PODS, "default", {"metadata": {"name": f"{prefix}-{index}"}, "spec": SPEC})

    async def patch(prefix: str) -> None:
        for index in range(PODS_EACH):
            await client.patch(PODS, "default", f"{prefix}-{index}", {"metadata": {"labels": {"a": "b"}}})

    for write in (create, patch):
        start = time.perf_counter()
        await asyncio.gather(*(write(f"{label}-{worker}") for worker in range(IN_FLIGHT)))
        print(
            f"{label}: {IN_FLIGHT * PODS_EACH / (time.perf_counter() - start):.0f} {write.__name__} calls/s"
        )


async def compare(real: ClusterInfo, folder: Path) -> None:
    await measure("fake-in-process", ApiServer())
    async with listen(ApiServer()) as endpoint:
        endpoint.write_kubeconfig(folder / "config")
        fake = ClusterInfo("existing", kubeconfig=str(folder / "config"), context="sandbox-conformance")
        for label, info in (("fake-over-https", fake), ("real-over-https", real)):
            async with connect(info, []) as transport:
                await measure(label, transport)


def main() -> None:
    crds = load_crds(Path(sys.argv[1]))
    print(f"start: {min(timeit.repeat(lambda: ApiServer(crds), number=1, repeat=20)) * 1000:.1f} ms")
    with provision("kwok", []) as real, tempfile.TemporaryDirectory() as folder:
        asyncio.run(compare(real, Path(folder)))


if __name__ == "__main__":
    main()
