"""Whole commands: their time, and the memory of all their processes together."""

import argparse
import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

COMMAND = [sys.executable, "-m", "sandbox_conformance"]
FIVE = ("rebind", "scale-down", "identity-label", "long-names", "ready-lag")
BURST = """@api:opensandbox
Feature: Scale
  @id:burst @slow
  Scenario: A burst
    Given new pods stay pending
    And {count} direct sandboxes ask for 1 pod each
    And the number of pods is {count}
    When the waiting pods become ready
    Then the lag from ready pods to ready sandboxes has P50 under 600 seconds and P99 under 600 seconds
"""


@dataclass
class Run:
    seconds: float
    mebibytes: float
    report: Any

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.mebibytes:.0f} MiB"


def one_verdict(options: argparse.Namespace) -> Iterator[str]:
    embedded, real = (
        statistics.median(_run("run", "--only=pool-min", f"--cluster={kind}").seconds for _ in range(3))
        for kind in ("embedded", "kwok")
    )
    yield f"command to verdict: {embedded:.1f} s, against {real:.1f} s ({real / embedded:.1f} times)"


def five_behaviours(options: argparse.Namespace) -> Iterator[str]:
    run = _run("run", "--api=opensandbox", *(f"--feature={name}" for name in FIVE))
    yield f"the five behaviours, {len(run.report['scenarios'])} scenarios: {run}"


def default_run(options: argparse.Namespace) -> Iterator[str]:
    run = _run("run")
    yield f"the default run, {len(run.report['scenarios'])} scenarios: {run}"


def scale(options: argparse.Namespace) -> Iterator[str]:
    runs = []
    for count in (128, 1280):
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "burst.feature").write_text(BURST.format(count=count))
            runs.append(run := _run("run", folder))
        [entry] = run.report["scenarios"]
        run.seconds = entry["seconds"]  # the command's own start would flatter the ratio
        lag = entry["measurements"]["ready lag"]["p99"]
        yield f"{count} sandboxes at once: {run}, ready lag P99 {lag:.2f} s"
    small, large = runs
    slower, larger = large.seconds / small.seconds, large.mebibytes / small.mebibytes
    yield f"their ratio: {slower:.1f} in time, {larger:.1f} in memory"


def explore(options: argparse.Namespace) -> Iterator[str]:
    config = [f"--config={options.config}"] if options.config else []
    run = _run("explore", "--mode=sweep", "--budget=90", "--seed=1", *config, report="explore.json")
    rate = 60 * sum(run.report["sweep"]["outcomes"].values()) / run.seconds
    yield f"explore, {run.report['implementation']['name']}: {rate:.0f} fault plans a minute ({run})"


def _run(*arguments: str, report: str = "report.json") -> Run:
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as log:
        began, peak = time.perf_counter(), 0
        process = subprocess.Popen([*COMMAND, *arguments, f"--out={out}"], stdout=log, stderr=log)
        while process.returncode is None:
            peak = max(peak, _kibibytes(process.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                # Reading memory maps is costly, so a long run is sampled less often.
                process.wait(min(2, 0.1 + (time.perf_counter() - began) / 10))
        seconds = time.perf_counter() - began
        if process.returncode not in ((0,) if arguments[0] == "run" else (0, 1, 3)):
            log.seek(0)
            sys.exit(f"{log.read()[-4000:]}\n{' '.join(arguments)} exited with {process.returncode}")
        return Run(seconds, peak / 1024, json.loads((Path(out) / report).read_text()))


def _kibibytes(pid: int) -> int:
    """The proportional set size of a process and its descendants, so that shared pages count once."""
    try:
        own = Path(f"/proc/{pid}/smaps_rollup").read_text().partition("\nPss:")[2].split()[:1]
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:  # it has just ended
        return 0
    return sum(map(int, own)) + sum(_kibibytes(int(child)) for child in " ".join(lists).split())
