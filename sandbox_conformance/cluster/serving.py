"""A cluster to explore with kubectl, or to run a controller against by hand."""

import asyncio
import contextlib
import fcntl
import os
import signal
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import orjson

from ..errors import UsageError
from ..kube import objects
from ..kube.listener import listen
from ..kube.objects import dig
from ..kube.transport import Obj
from .connection import ClusterInfo
from .provisioning import provision
from .site import SITE_NAMESPACE, open_site

_SIGNATURE = [{"name": "sandbox-conformance", "extension": {"writtenBy": "serve"}}]
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_MAX_KUBECONFIG_BYTES = 2**16


def serve(kind: str, crds: Sequence[Obj], kubeconfig_out: Path) -> None:
    """Runs a cluster until SIGINT or SIGTERM, so call it in the main thread.

    The kubeconfig exists only while the cluster is ready.
    """
    if kind == "existing":
        raise UsageError("serve starts a cluster of its own: choose --cluster embedded or kwok")
    _clear_the_way(kubeconfig_out)
    # Until the event loop takes over the signals, both unwind the stack.
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in _STOP_SIGNALS}
    try:
        with contextlib.suppress(KeyboardInterrupt), provision(kind, crds) as info:
            asyncio.run(_serve(info, crds, kubeconfig_out))
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


async def _serve(info: ClusterInfo, crds: Sequence[Obj], kubeconfig_out: Path) -> None:
    stop = asyncio.Event()
    for number in _STOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with contextlib.AsyncExitStack() as stack:
        site = await stack.enter_async_context(open_site(info, crds, namespaces=0, guests=_is_guest))
        if info.kind == "embedded":
            source = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "kubeconfig"
            (await stack.enter_async_context(listen(site.transport))).write_kubeconfig(source)
        else:
            source = Path(info.kubeconfig)
        stack.enter_context(_published(orjson.loads(source.read_bytes()), kubeconfig_out))
        await site.pods.run_until(stop)


def _is_guest(pod: Obj) -> bool:
    """Whether `serve` should drive the pod: it has the default scheduler, and is no scenario's.

    A run that uses this cluster as an `existing` one drives its own pods.
    """
    default = dig(pod, "spec", "schedulerName", default="default-scheduler") == "default-scheduler"
    return default and not SITE_NAMESPACE.fullmatch(objects.namespace(pod))


@contextlib.contextmanager
def _published(config: Obj, path: Path) -> Iterator[None]:
    """Writes the kubeconfig atomically, keeps it locked, and removes it on exit. It replaces no file."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.write(orjson.dumps({**config, "extensions": _SIGNATURE}, option=orjson.OPT_INDENT_2))
            file.flush()
            os.link(file.name, path)
        except OSError as error:
            raise UsageError(f"{path}: cannot write the kubeconfig: {error.strerror}") from None
        finally:
            Path(file.name).unlink()
        try:
            yield
        finally:
            with contextlib.suppress(FileNotFoundError):
                if os.path.samestat(path.lstat(), os.fstat(file.fileno())):
                    path.unlink()


def _clear_the_way(path: Path) -> None:
    """Removes the kubeconfig left by a `serve` that was killed, and refuses any other file at that path."""
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise UsageError(f"{path}: cannot write the kubeconfig: {path.parent} is not a writable directory")
    if not os.path.lexists(path):
        return
    refusal = UsageError(f"{path}: exists, and `serve` did not write it; remove it or name another file")
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        raise refusal
    with path.open("rb") as file:
        if not _signed(file):
            raise refusal
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"{path}: belongs to a `serve` that is still running") from None
        path.unlink()


def _signed(file: BinaryIO) -> bool:
    """Whether `serve` wrote this kubeconfig.

    kubectl rewrites one as YAML, so one that a user has added to no longer counts as ours.
    """
    try:
        return bool(dig(orjson.loads(file.read(_MAX_KUBECONFIG_BYTES)), "extensions") == _SIGNATURE)
    except orjson.JSONDecodeError:
        return False
