"""Ends a run at many moments, in three ways, and looks for what it leaves behind."""

import argparse
import contextlib
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .measuring import COMMAND, measured

MOMENTS = 12
GRACE_SECONDS = 15
RUN = ("run", "--only=pool-min", "--only=restart-catches-up")
ENDINGS = {"Ctrl-C": signal.SIGINT, "SIGTERM": signal.SIGTERM, "SIGKILL": signal.SIGKILL}


def measure(options: argparse.Namespace) -> Iterator[str]:
    for cluster in ("embedded", "kwok"):
        arguments = [*RUN, f"--cluster={cluster}"]
        whole, dirty = measured(*arguments).seconds, 0
        for step in range(1, MOMENTS + 1):
            for offset, ending in enumerate(ENDINGS):
                moment = whole * (step - offset / len(ENDINGS)) / MOMENTS
                if left := _interrupt(arguments, ending, moment):
                    dirty += 1
                    yield f"  {ending} at {moment:.1f} s left {left}"
        yield f"{cluster}: {dirty} of {MOMENTS * len(ENDINGS)} interrupted runs left a process"


def _interrupt(arguments: list[str], ending: str, moment: float) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen(
            [*COMMAND, *arguments, f"--out={folder}/out"],
            env={**os.environ, "TMPDIR": folder},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        time.sleep(moment)
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if ending == "Ctrl-C" else os.kill)(process.pid, ENDINGS[ending])
        deadline = time.monotonic() + GRACE_SECONDS
        while (left := _processes_using(folder)) and time.monotonic() < deadline:
            time.sleep(0.1)
        process.kill()
        process.wait()
        return left


def _processes_using(folder: str) -> list[str]:
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if folder.encode() in (entry / "environ").read_bytes() + (entry / "cmdline").read_bytes():
                found.append((entry / "cmdline").read_text().replace("\0", " "))
    return found
