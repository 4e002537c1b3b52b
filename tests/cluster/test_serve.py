import asyncio
import signal

import pytest

from sandbox_conformance.cluster import ClusterInfo, connect, serve
from sandbox_conformance.errors import UsageError
from sandbox_conformance.kube.client import Client
from sandbox_conformance.kube.objects import pod_ready


@pytest.fixture(params=["embedded", "kwok"])
def kubeconfig(request, start_serve, tmp_path):
    if request.param == "kwok":
        yield request.getfixturevalue("served_kwok")
    else:
        with start_serve("embedded", tmp_path / "kubeconfig"):
            yield tmp_path / "kubeconfig"


def test_only_pods_of_the_default_scheduler_start(kubeconfig, pods_in):
    async def main():
        async with connect(
            ClusterInfo("existing", {}, str(kubeconfig), "sandbox-conformance"), []
        ) as transport:
            pods = pods_in(Client(transport), "default")
            await pods.create("a-runs")
            await pods.create("a-users", schedulerName="default-scheduler")
            await pods.until(pod_ready, "a-users")
            assert "nodeName" not in (await pods.get("a-runs"))["spec"]

    asyncio.run(main())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_and_nothing_is_left(start_serve, tmp_path, stop):
    with start_serve("embedded", tmp_path / "kubeconfig") as process:
        assert (tmp_path / "kubeconfig").stat().st_mode & 0o777 == 0o600
        process.send_signal(stop)
        assert process.wait() == 0
    assert list(tmp_path.iterdir()) == []


def test_its_own_file_is_replaced_only_once_its_writer_is_dead(start_serve, tmp_path):
    path = tmp_path / "kubeconfig"
    with start_serve("embedded", path) as process:
        with pytest.raises(UsageError, match="still running"):
            serve("embedded", [], path)
        process.kill()
    stale = path.read_bytes()
    with start_serve("embedded", path):
        assert path.read_bytes() != stale


def test_another_file_is_never_overwritten(tmp_path):
    path = tmp_path / "config"
    path.write_text("kind: Config\n")
    with pytest.raises(UsageError, match="did not write it"):
        serve("embedded", [], path)
    assert path.read_text() == "kind: Config\n"
