"""The command: connect, choose the APIs, serve them until a signal comes."""

import argparse
import asyncio
import functools
import gc
import importlib
import logging
import math
import os
import signal
import sys
import tempfile
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from typing import Any, NoReturn

from .runtime.api import Api
from .runtime.election import Elector
from .runtime.errors import ApiError, LeaseLost, StartupError
from .runtime.manager import Manager, Settings
from .runtime.objects import Resource
from .runtime.parts import Parts

# For each API, the resources that reveal it. Its package has the same name, with underscores for dashes.
APIS = {
    "opensandbox": [
        Resource("sandbox.opensandbox.io/v1alpha1", "batchsandboxes", "BatchSandbox"),
        Resource("sandbox.opensandbox.io/v1alpha1", "pools", "Pool"),
    ],
    "agent-sandbox": [
        Resource("agents.x-k8s.io/v1beta1", "sandboxes", "Sandbox"),
        Resource("extensions.agents.x-k8s.io/v1beta1", "sandboxclaims", "SandboxClaim"),
        Resource("extensions.agents.x-k8s.io/v1beta1", "sandboxtemplates", "SandboxTemplate"),
        Resource("extensions.agents.x-k8s.io/v1beta1", "sandboxwarmpools", "SandboxWarmPool"),
    ],
    "kruise-agents": [
        Resource("agents.kruise.io/v1alpha1", "sandboxes", "Sandbox"),
        Resource("agents.kruise.io/v1alpha1", "sandboxclaims", "SandboxClaim"),
        Resource("agents.kruise.io/v1alpha1", "sandboxsets", "SandboxSet"),
        Resource("agents.kruise.io/v1alpha1", "sandboxtemplates", "SandboxTemplate"),
    ],
}

log = logging.getLogger(__name__)


def main() -> NoReturn:
    parser = argparse.ArgumentParser(description="The reference controller of sandbox-conformance.")
    add_options(parser)
    options = parser.parse_args()
    run(options, options.api, Parts())


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--kubeconfig",
        metavar="FILE",
        help="default: $KUBECONFIG, ~/.kube/config, then the pod's own account",
    )
    parser.add_argument(
        "--api",
        action="append",
        default=[],
        choices=APIS,
        help="an API to serve; repeat for more (default: each one whose CRDs the cluster has)",
    )
    parser.add_argument(
        "--select",
        choices=("least-loaded", "most-warm"),
        default=Settings.select,
        help="agent-sandbox: the node that a claim's warm sandbox comes from (default: %(default)s)",
    )
    parser.add_argument(
        "--member-grace",
        type=_positive_seconds,
        default=Settings.member_grace,
        metavar="SECONDS",
        help="agent-sandbox: the age at which an unready pool member is replaced (default: %(default)s)",
    )
    parser.add_argument(
        "--leader-elect-in", metavar="NAMESPACE", help="work only while holding a Lease in this namespace"
    )
    parser.add_argument(
        "--lease-duration",
        type=_positive_seconds,
        default=15,
        metavar="SECONDS",
        help="how long a standby waits for a leader that has fallen silent (default: %(default)s)",
    )


def _positive_seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text} is not a positive number of seconds")


def run(options: argparse.Namespace, apis: Sequence[str], parts: Parts) -> NoReturn:
    logging.basicConfig(format="%(asctime)s.%(msecs)03d %(message)s", datefmt="%H:%M:%S", level=logging.INFO)
    settings = Settings(options.select, options.member_grace)
    status = 0
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="reference-controller-") as certificates:
        try:
            api = _connect(options.kubeconfig, certificates)
            work = functools.partial(_manage, api, apis, parts, settings)
            elector = parts(Elector)(api, options.leader_elect_in, options.lease_duration)
            asyncio.new_event_loop().run_until_complete(
                _until_signal(elector.lead(work) if options.leader_elect_in else work())
            )
        except KeyboardInterrupt:
            pass
        except (StartupError, ApiError, LeaseLost) as error:
            print(f"reference controller: {error}", file=sys.stderr, flush=True)
            status = 1
    # An ordinary exit would wait for the threads that read watches. There is no state to save.
    os._exit(status)


def _connect(kubeconfig: str | None, certificates: str) -> Api:
    # Importing the client is most of start-up, and collecting garbage meanwhile finds none.
    gc.disable()
    from .runtime.connection import Connection

    gc.freeze()
    gc.enable()
    return Api(Connection(kubeconfig, certificates))


async def _until_signal(work: Coroutine[Any, Any, None]) -> None:
    task = asyncio.create_task(work)
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    with suppress(asyncio.CancelledError):
        await task


async def _manage(api: Api, wanted: Sequence[str], parts: Parts, settings: Settings) -> None:
    names = await _choose_apis(api, wanted)
    async with asyncio.TaskGroup() as tasks:
        manager = parts(Manager)(api, parts, settings, tasks)
        for name in names:
            await importlib.import_module(f".{name.replace('-', '_')}.wiring", __package__).start(manager)
            log.info("serving %s", name)


async def _choose_apis(api: Api, wanted: Sequence[str]) -> list[str]:
    candidates = list(dict.fromkeys(wanted or APIS))
    found = [name for name in candidates if await api.serves(APIS[name])]
    missing = [name for name in candidates if name not in found]
    if not found or (wanted and missing):
        raise StartupError(f"the cluster lacks the CRDs of {', '.join(missing)}")
    return found
