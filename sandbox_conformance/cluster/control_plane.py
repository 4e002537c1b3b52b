"""The `kwok` cluster: real etcd, kube-apiserver, garbage collector and KWOK, without containers."""

import asyncio
import contextlib
import secrets
import socket
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import trustme

from ..errors import SuiteError
from ..kube.client import Client
from ..kube.listener import Endpoint
from ..kube.transport import Obj, Request, Transport
from .binaries import KWOK_VERSION, PROGRAMS, require_binaries
from .connection import ClusterInfo, connect
from .crds import create_crd, wait_until_served
from .cues import STAGES
from .probes import probe_collector, probe_kwok
from .programs import Programs
from .waiting import poll

# Unix sockets in the private working directory: no port to race for, and no door for other users.
# etcd wants their names in the form host:port.
_ETCD_CLIENTS = "unix://etcd-clients:0"
_ETCD_PEERS = "unix://etcd-peers:0"


@contextlib.contextmanager
def control_plane(crds: Sequence[Obj], stages: Path = STAGES) -> Iterator[ClusterInfo]:
    binaries = require_binaries(PROGRAMS)
    with (
        tempfile.TemporaryDirectory(prefix="sandbox-conformance-") as directory,
        _reserved_port() as port,
        Programs(binaries, Path(directory)) as programs,
    ):
        kubeconfig = _write_credentials(Path(directory), port)
        _start_etcd(programs)
        _start_apiserver(programs, port)
        versions = {name: programs.version(name) for name in PROGRAMS}
        info = ClusterInfo("kwok", versions, str(kubeconfig), "sandbox-conformance")
        asyncio.run(_bring_up(programs, info, crds, stages))
        try:
            probe_kwok(info)
        except SuiteError as error:
            found = f"This is KWOK {versions['kwok']}, and the stages are written for {KWOK_VERSION}"
            raise SuiteError(f"{error}. {found}. {programs.last_lines('kwok')}") from None
        probe_collector(info, crds)
        yield info


async def _bring_up(programs: Programs, info: ClusterInfo, crds: Sequence[Obj], stages: Path) -> None:
    async with connect(info, crds) as transport:
        await _wait_for_apiserver(programs, transport)
        # The garbage collector looks for new kinds only every 30 s, so the CRDs come first.
        client = Client(transport)
        for crd in crds:
            await create_crd(client, crd)
        await wait_until_served(client, crds)
    programs.start(
        "kube-controller-manager",
        f"--kubeconfig={info.kubeconfig}",
        "--controllers=garbagecollector,namespace",
        "--leader-elect=false",
        "--secure-port=0",
        "--kube-api-qps=2000",
        "--kube-api-burst=4000",
    )
    programs.start(
        "kwok",
        f"--kubeconfig={info.kubeconfig}",
        f"--config={stages}",
        "--manage-all-nodes",
        "--node-ip=127.0.0.1",
        "--cidr=127.0.128.0/17",
    )


async def _wait_for_apiserver(programs: Programs, transport: Transport) -> None:
    async def ready() -> bool:
        programs.check()
        try:
            paths = ("/readyz", "/api/v1/namespaces/default")
            return all([(await transport.send(Request("GET", path))).ok for path in paths])
        except ConnectionError:
            return False

    try:
        await poll(ready, "kube-apiserver is not ready", seconds=120)
    except SuiteError as error:
        raise SuiteError(f"{error}. {programs.last_lines('kube-apiserver')}") from None


@contextlib.contextmanager
def _reserved_port() -> Iterator[int]:
    """Reserves a loopback port. kube-apiserver shares it, and gets every connection since we never listen."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        # Only after the bind, or the kernel could pick a port that another run shares in the same way.
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        yield holder.getsockname()[1]


def _write_credentials(directory: Path, port: int) -> Path:
    authority = trustme.CA()
    serving = authority.issue_cert("127.0.0.1", "localhost")
    serving.cert_chain_pems[0].write_to_path(directory / "serving.crt")
    serving.private_key_pem.write_to_path(directory / "serving.key")
    trustme.CA().private_key_pem.write_to_path(directory / "service-accounts.key")
    token = secrets.token_hex(16)
    (directory / "tokens.csv").write_text(f"{token},sandbox-conformance,1,system:masters\n")
    kubeconfig = directory / "kubeconfig"
    Endpoint(f"https://127.0.0.1:{port}", authority.cert_pem.bytes(), token).write_kubeconfig(kubeconfig)
    return kubeconfig


def _start_etcd(programs: Programs) -> None:
    programs.start(
        "etcd",
        "--data-dir=etcd",
        f"--listen-client-urls={_ETCD_CLIENTS}",
        f"--advertise-client-urls={_ETCD_CLIENTS}",
        f"--listen-peer-urls={_ETCD_PEERS}",
        f"--initial-advertise-peer-urls={_ETCD_PEERS}",
        f"--initial-cluster=default={_ETCD_PEERS}",
        "--enable-grpc-gateway=false",
        "--unsafe-no-fsync",
        "--heartbeat-interval=10",
        "--election-timeout=100",
    )


def _start_apiserver(programs: Programs, port: int) -> None:
    programs.start(
        "kube-apiserver",
        f"--etcd-servers={_ETCD_CLIENTS}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        f"--secure-port={port}",
        "--permit-port-sharing",
        "--cert-dir=.",
        "--tls-cert-file=serving.crt",
        "--tls-private-key-file=serving.key",
        "--token-auth-file=tokens.csv",
        "--anonymous-auth=false",
        "--authorization-mode=RBAC",
        "--service-account-issuer=https://kubernetes.default.svc",
        "--service-account-key-file=service-accounts.key",
        "--service-account-signing-key-file=service-accounts.key",
        "--service-cluster-ip-range=10.96.0.0/16",
        "--endpoint-reconciler-type=none",
        "--allow-privileged=true",
        # Each of these waits for a controller that does not run here.
        "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection",
        # The cache needs progress notifications that etcd 3.4.16 lacks: watches would get 504.
        "--watch-cache=false",
        "--profiling=false",
        # All clients are one user, so there is nobody to be fair to.
        "--enable-priority-and-fairness=false",
        "--max-requests-inflight=0",
        "--max-mutating-requests-inflight=0",
    )
