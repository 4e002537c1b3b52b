"""Ends a worker when the run's main process has ended, or has asked it to."""

import os
import signal
import threading
import time
from pathlib import Path

_STOP_FILE = "stop"
_CLEAN_UP_SECONDS = 8


def dismiss_workers(scratch: Path) -> None:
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


def interrupt_once() -> None:
    """SIGINT and SIGTERM both interrupt. A second one must not cut the clean-up short."""

    def interrupt(*_: object) -> None:
        ignore_interrupts()
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)


def ignore_interrupts() -> None:
    # Not SIG_IGN, which child processes would inherit.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
