"""Keeps a user's code from ending the process with an exit code that looks like a verdict."""

import contextlib
import importlib.abc
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from ..errors import UsageError
from .step_files import import_step_file


def import_steps(path: Path, loader: importlib.abc.Loader | None = None) -> None:
    """Imports a step file. Raises UsageError, naming the file, if it raises, exits or is interrupted."""
    try:
        with catchable_exits():
            import_step_file(path, loader)
    except KeyboardInterrupt:
        raise UsageError(f"{path}: KeyboardInterrupt while this file was being imported") from None


@contextlib.contextmanager
def catchable_exits() -> Iterator[None]:
    """Makes `os._exit` raise SystemExit within the block.

    In a forked child, or another thread such as a watchdog's, it still ends the process at once.
    """
    real, guarded = os._exit, [(os.getpid(), threading.get_ident())]

    def exit_by_raising(status: int) -> NoReturn:
        if (os.getpid(), threading.get_ident()) in guarded:
            raise SystemExit(status)
        real(status)

    os._exit = exit_by_raising
    try:
        yield
    finally:
        os._exit = real
        guarded.clear()  # for whoever has imported it by name
