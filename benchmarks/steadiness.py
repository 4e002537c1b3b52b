"""Whether the same command gives the same outcomes, run after run."""

import argparse
import collections
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sandbox_conformance.processes import GuardedProcess

from .measuring import measured


def measure(options: argparse.Namespace) -> Iterator[str]:
    config = [f"--config={options.config}"] if options.config else []
    outcomes = collections.defaultdict[str, collections.Counter[str]](collections.Counter)
    folder = Path(tempfile.mkdtemp(prefix="steady-"))
    for number in range(1, options.runs + 1):
        is_busy = number <= options.busy
        out = folder / str(number)
        with _busy_cores() if is_busy else contextlib.nullcontext():
            run = measured("run", *config, must_pass=False, out=out)
        for entry in run.report["scenarios"]:
            outcomes[entry["id"]][entry["outcome"]] += 1
        tally = collections.Counter(entry["outcome"] for entry in run.report["scenarios"])
        yield f"run {number}{', busy' * is_busy}: {run}, {run.report['result']}, {dict(tally)}"
        for entry in run.report["scenarios"]:
            if len(seen := outcomes[entry["id"]]) > 1 and seen[entry["outcome"]] == 1:
                yield f"  {entry['id']} {entry['outcome']}: {entry['message']}"
    varying = {name: dict(seen) for name, seen in outcomes.items() if len(seen) > 1}
    yield f"{len(varying)} of {len(outcomes)} scenarios vary{f': {varying}' if varying else ''}"
    if varying:  # a race may not come again
        yield f"The reports are kept in {folder}"
    else:
        shutil.rmtree(folder)


@contextlib.contextmanager
def _busy_cores() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for _ in range(os.cpu_count() or 1):
            spinner = GuardedProcess(
                [sys.executable, "-c", "while True: pass"], env={}, output=subprocess.DEVNULL
            )
            stack.callback(spinner.stop)
        yield
