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
    """How to reach a provisioned cluster. It is sent to the workers, so it is plain JSON without secrets."""

    kind: str
    versions: dict[str, str] = field(default_factory=dict)
    """The version of each program that really ran, as the program or the server reports it."""
    kubeconfig: str = ""
    context: str = ""


@contextlib.asynccontextmanager
async def connect(info: ClusterInfo, crds: Sequence[Obj]) -> AsyncIterator[Transport]:
    """Opens a Transport to the cluster. On `embedded`, each connection is a new, empty server."""
    if info.kind == "embedded":
        from ..apiserver import ApiServer

        with contextlib.closing(ApiServer(list(crds))) as server:
            yield server
    else:
        address = await asyncio.to_thread(read_kubeconfig, Path(info.kubeconfig), info.context)
        async with remote.dial(address) as transport:
            yield transport


def run_connected(info: ClusterInfo, work: Callable[[Client], Awaitable[_T]]) -> _T:
    """Runs `work` with a client of the cluster, from outside any event loop.

    A refusal or a lost connection becomes a SuiteError.
    """

    async def connected() -> _T:
        async with connect(info, []) as transport:
            return await work(Client(transport))

    try:
        return asyncio.run(connected())
    except (ApiError, ConnectionError) as error:
        raise SuiteError(f"context {info.context!r} of {info.kubeconfig}: {error}") from error
