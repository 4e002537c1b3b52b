"""Tells a process that is waiting for a core from one that has nothing to do.

On a busy machine the two look alike from the API. This reads Linux's /proc, and finds nothing elsewhere.
"""

import contextlib
import os
from collections.abc import Iterator


def is_runnable(pid: int) -> bool:
    """Whether any thread of the process, or of its descendants, is running or wants to."""
    return any(stat.rpartition(")")[2].split()[0] in "RD" for stat in _thread_files(pid, "stat"))


def seconds_starved(pid: int, descendants: bool = True) -> float:
    """The longest total wait for a core of any one thread of the process, or of its descendants."""
    stats = _thread_files(pid, "schedstat", descendants)
    return max((int(stat.split()[1]) / 1e9 for stat in stats), default=0.0)


def _thread_files(pid: int, name: str, descendants: bool = True) -> Iterator[str]:
    with contextlib.suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
            folder = f"/proc/{pid}/task/{thread}"
            with contextlib.suppress(OSError):
                if text := _read(f"{folder}/{name}"):
                    yield text
                for child in _read(f"{folder}/children").split() if descendants else ():
                    yield from _thread_files(int(child), name)


def _read(path: str) -> str:
    # Every wait reads a few dozen of these files, and pathlib costs more than the reading.
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return file.read().decode(errors="replace")
