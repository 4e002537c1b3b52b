"""Lets a load have the machine to itself, whichever of the run's processes play the other scenarios."""

import contextlib
import fcntl
import threading
from collections.abc import Iterator
from pathlib import Path

_holders: set[int] = set()


@contextlib.contextmanager
def turn(folder: Path, alone: bool) -> Iterator[None]:
    """Waits until no load is playing, and if `alone` until nothing is. `folder` is one for the whole run."""
    if (thread := threading.get_ident()) in _holders:  # a test with two clusters would wait for itself
        yield
        return
    with (folder / "room.lock").open("a") as room:
        # Whoever waits for the room blocks the door, or a load would never find it empty.
        with (folder / "door.lock").open("a") as door:
            fcntl.flock(door, fcntl.LOCK_EX)
            fcntl.flock(room, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        _holders.add(thread)
        try:
            yield
        finally:
            _holders.remove(thread)
            fcntl.flock(room, fcntl.LOCK_UN)  # a forked child may still have the file open
