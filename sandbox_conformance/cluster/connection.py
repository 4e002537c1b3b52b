"""Names a provisioned cluster, and connects to it from any process."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from ..errors import SuiteError
from ..kube import remote
from ..kube.client import Client
from ..kube.transport import ApiError, Obj, Transport
from .kubeconfig import read_kubeconfig

KINDS = ("embedded", "kwok", "existing")

_T = TypeVar("_T")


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


def run_connected(info: ClusterInfo, work: Callable[[Client], Awaitable[_T]]) -> _T:
    """For code outside any event loop. A refusal or a lost connection becomes a SuiteError."""

    async def connected() -> _T:
        async with connect(info, []) as transport:
            return await work(Client(transport))

    try:
        return asyncio.run(connected())
    except (ApiError, ConnectionError) as error:
        raise SuiteError(f"context {info.context!r} of {info.kubeconfig}: {error}") from error
