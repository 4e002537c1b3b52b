"""How long `explore` takes to catch each mutant, knowing nothing of the scenarios that name it."""

import argparse
import concurrent.futures
import json
import signal
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sandbox_conformance.bundled import FIXTURES
from sandbox_conformance.engine.catalog import load_catalog

from .measuring import COMMAND

AT_ONCE = 3


def measure(options: argparse.Namespace) -> Iterator[str]:
    listed = Path(__file__).with_name("hunted.txt").read_text().splitlines()
    rows = filter(None, (line.partition("#")[0].split() for line in listed))
    without_faults = _without_faults()
    flags = {name: [*(flags or without_faults), "--kind=faults"] for name, *flags in rows}
    names = options.mutant or list(flags)
    times = []
    with concurrent.futures.ThreadPoolExecutor(AT_ONCE) as pool:
        for name, caught in zip(
            names, pool.map(lambda name: _hunt(name, flags.get(name, [])), names), strict=True
        ):
            times += [caught[0]] if caught else []
            yield f"{name}: {caught[1]} after {caught[0]:.0f} s" if caught else f"{name}: NOT CAUGHT"
    median = f", in a median of {statistics.median(times):.0f} s" if times else ""
    yield f"explore caught {len(times)} of {len(names)} mutants{median}"


def _without_faults() -> list[str]:
    """Flags that make `explore` play only the fault-free workloads."""
    # Each worker has time to start one workload and nothing else, so there is a worker for each.
    most = max(len(load_catalog([path]).scenarios) for path in FIXTURES.glob("*/workloads.feature"))
    return ["--mode=sweep", "--budget=1", f"--jobs={most}"]


def _hunt(name: str, flags: list[str]) -> tuple[float, str] | None:
    """The seconds to the first failure that was then confirmed, and its symptom."""
    with tempfile.TemporaryDirectory() as out:
        command = [*COMMAND, "explore", f"--mutant={name}", *flags, "--seed=1", f"--out={out}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            if any(line.startswith("found:") for line in process.stdout):
                process.send_signal(signal.SIGINT)
            process.communicate()
        findings = json.loads((Path(out) / "explore.json").read_text())["findings"]
    return min(((each["seconds"], each["symptom"]) for each in findings), default=None)
