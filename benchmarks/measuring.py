"""Runs sandbox-conformance, and measures its time and the memory of all its processes together."""

import contextlib
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

COMMAND = [sys.executable, "-m", "sandbox_conformance"]


@dataclass
class MeasuredRun:
    seconds: float
    mebibytes: float
    report: Any
    worked: float
    """Seconds of processor time."""

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.mebibytes:.0f} MiB, {self.worked:.1f} s of processor"


def measured(
    *arguments: str,
    report: str = "report.json",
    must_pass: bool = True,
    command: Sequence[str] = COMMAND,
    out: Path | None = None,
) -> MeasuredRun:
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as log:
        out = out or Path(scratch)
        began, peak, before = time.perf_counter(), 0, _processor_seconds()
        process = subprocess.Popen([*command, *arguments, f"--out={out}"], stdout=log, stderr=log)
        while process.returncode is None:
            peak = max(peak, _kibibytes(process.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                # Reading memory maps is costly, so a long run is sampled less often.
                process.wait(min(2, 0.1 + (time.perf_counter() - began) / 10))
        seconds = time.perf_counter() - began
        if process.returncode not in ((0,) if must_pass else (0, 1, 3)):
            log.seek(0)
            sys.exit(f"{log.read()[-4000:]}\n{' '.join(arguments)} exited with {process.returncode}")
        worked = _processor_seconds() - before
        return MeasuredRun(seconds, peak / 1024, json.loads((out / report).read_text()), worked)


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _kibibytes(pid: int) -> int:
    """The proportional set size of a process and its descendants, so that shared pages count once."""
    try:
        own = Path(f"/proc/{pid}/smaps_rollup").read_text().partition("\nPss:")[2].split()[:1]
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:  # it has just ended
        return 0
    return sum(map(int, own)) + sum(_kibibytes(int(child)) for child in " ".join(lists).split())
