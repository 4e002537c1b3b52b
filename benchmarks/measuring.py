"""Runs sandbox-conformance, and measures its time and the memory of all its processes together."""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

COMMAND = [sys.executable, "-m", "sandbox_conformance"]


@dataclass
class MeasuredRun:
    seconds: float
    mebibytes: float
    report: Any

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.mebibytes:.0f} MiB"


def measured(*arguments: str, report: str = "report.json", must_pass: bool = True) -> MeasuredRun:
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as log:
        began, peak = time.perf_counter(), 0
        process = subprocess.Popen([*COMMAND, *arguments, f"--out={out}"], stdout=log, stderr=log)
        while process.returncode is None:
            peak = max(peak, _kibibytes(process.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                # Reading memory maps is costly, so a long run is sampled less often.
                process.wait(min(2, 0.1 + (time.perf_counter() - began) / 10))
        seconds = time.perf_counter() - began
        if process.returncode not in ((0,) if must_pass else (0, 1, 3)):
            log.seek(0)
            sys.exit(f"{log.read()[-4000:]}\n{' '.join(arguments)} exited with {process.returncode}")
        return MeasuredRun(seconds, peak / 1024, json.loads((Path(out) / report).read_text()))


def _kibibytes(pid: int) -> int:
    """The proportional set size of a process and its descendants, so that shared pages count once."""
    try:
        own = Path(f"/proc/{pid}/smaps_rollup").read_text().partition("\nPss:")[2].split()[:1]
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:  # it has just ended
        return 0
    return sum(map(int, own)) + sum(_kibibytes(int(child)) for child in " ".join(lists).split())
