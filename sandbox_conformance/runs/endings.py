"""Ends a worker when the run's main process has ended, or has asked it to."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path

_STOP_FILE = "stop"
_CLEAN_UP_SECONDS = 8
_INTERRUPTS = (signal.SIGINT, signal.SIGTERM)


def dismiss_workers(scratch: Path) -> None:
    with contextlib.suppress(OSError):  # on a full disk, they end after their scenario
        (scratch / _STOP_FILE).touch()


def follow_leader(scratch: Path) -> None:
    leader = os.getppid()

    def watch() -> None:
        while os.getppid() == leader and not (scratch / _STOP_FILE).exists():
            time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_CLEAN_UP_SECONDS)
        os._exit(1)

    interrupt_once()
    threading.Thread(target=watch, daemon=True).start()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _INTERRUPTS)


@contextlib.contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Holds SIGINT and SIGTERM back while workers are started.

    The workers inherit the block until `follow_leader`, so none dies amid its imports.
    """
    caught: list[int] = []
    handlers = [signal.signal(number, lambda number, _: caught.append(number)) for number in _INTERRUPTS]
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _INTERRUPTS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        for number, handler in zip(_INTERRUPTS, handlers, strict=True):
            signal.signal(number, handler)
        if caught:  # it outranks the loss of a worker that it has ended
            signal.raise_signal(caught[0])


@contextlib.contextmanager
def interrupting_once() -> Iterator[None]:
    """As `interrupt_once`, but restores the handlers after the block, for a process that goes on."""
    with contextlib.ExitStack() as stack:
        for number in _INTERRUPTS:
            stack.callback(signal.signal, number, signal.getsignal(number))
        interrupt_once()
        yield


def interrupt_once() -> None:
    """Makes the first SIGINT or SIGTERM raise KeyboardInterrupt.

    Later ones must not cut the clean-up short, and are ignored.
    """

    def interrupt(*_: object) -> None:
        ignore_interrupts()
        raise KeyboardInterrupt

    for number in _INTERRUPTS:
        signal.signal(number, interrupt)


def ignore_interrupts() -> None:
    # Not SIG_IGN, which child processes would inherit.
    for number in _INTERRUPTS:
        signal.signal(number, lambda *_: None)
