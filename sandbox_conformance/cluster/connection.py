"""Names a provisioned cluster, and connects to it from any process."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..kube import remote
from ..kube.transport import Obj, Transport
from .kubeconfig import read_kubeconfig

KINDS = ("embedded", "kwok", "existing")


@dataclass(frozen=True)
class ClusterInfo:
    """Plain JSON values without secrets, because it travels to the workers."""

    kind: str
    versions: dict[str, str] = field(default_factory=dict)
    """Only the programs that really ran, as they or the server report it."""
    kubeconfig: str = ""
    context: str = ""


@contextlib.asynccontextmanager
async def connect(info: ClusterInfo, crds: Sequence[Obj]) -> AsyncIterator[Transport]:
    """On `embedded`, each connection is a new, empty server."""
    if info.kind == "embedded":
        from ..apiserver import ApiServer

        with contextlib.closing(ApiServer(list(crds))) as server:
            yield server
    else:
        address = await asyncio.to_thread(read_kubeconfig, Path(info.kubeconfig), info.context)
        async with remote.dial(address) as transport:
            yield transport
