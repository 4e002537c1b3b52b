"""How fast the commands are."""

import argparse
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from .measuring import COMMAND, MeasuredRun, measured

FIVE = ("rebind", "scale-down", "identity-label", "long-names", "ready-lag")
BURST = """@api:opensandbox
Feature: Scale
  @id:burst @slow
  Scenario: A burst
    Given new pods stay pending
    And {count} direct sandboxes ask for 1 pod each
    And the cluster has {count} pods
    When the waiting pods become ready
    Then the lag from ready pods to ready sandboxes has P50 under 600 seconds and P99 under 600 seconds
"""


def one_verdict(options: argparse.Namespace) -> Iterator[str]:
    embedded, real = (
        statistics.median(measured("run", "--only=pool-min", f"--cluster={kind}").seconds for _ in range(3))
        for kind in ("embedded", "kwok")
    )
    yield f"command to verdict: {embedded:.1f} s, against {real:.1f} s ({real / embedded:.1f} times)"


def five_behaviours(options: argparse.Namespace) -> Iterator[str]:
    run = measured("run", "--api=opensandbox", *(f"--feature={name}" for name in FIVE))
    yield f"the five behaviours, {len(run.report['scenarios'])} scenarios: {run}"


def default_run(options: argparse.Namespace) -> Iterator[str]:
    run = measured("run")
    yield f"the default run, {len(run.report['scenarios'])} scenarios: {run}"


def scale(options: argparse.Namespace) -> Iterator[str]:
    runs = []
    for count in (128, 1280):
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "burst.feature").write_text(BURST.format(count=count))
            runs.append(run := measured("run", folder))
        [entry] = run.report["scenarios"]
        run.seconds = entry["seconds"]  # the command's own start would flatter the ratio
        lag = entry["measurements"]["ready lag"]["p99"]
        yield f"{count} sandboxes at once: {run}, ready lag P99 {lag:.2f} s"
    small, large = runs
    slower, larger = large.seconds / small.seconds, large.mebibytes / small.mebibytes
    yield f"their ratio: {slower:.1f} in time, {larger:.1f} in memory"


def explore(options: argparse.Namespace) -> Iterator[str]:
    config = [f"--config={options.config}"] if options.config else []
    rate, run = plans_a_minute("--kind=faults", *config)
    yield f"explore, {run.report['implementation']['name']}: {rate:.0f} fault plans a minute ({run})"


def plans_a_minute(*arguments: str, command: Sequence[str] = COMMAND) -> tuple[float, MeasuredRun]:
    run = measured(
        "explore",
        "--budget=180",
        "--seed=1",
        *arguments,
        command=command,
        report="explore.json",
        must_pass=False,
    )
    return 60 * sum(run.report["sweep"]["outcomes"].values()) / run.seconds, run
