"""Whether shards share a run evenly, and merge to its outcomes."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .measuring import MeasuredRun, measured

COUNT = 4


def measure(options: argparse.Namespace) -> Iterator[str]:
    config = [f"--config={options.config}"] if options.config else []
    whole = measured("run", *config, must_pass=False)
    yield f"the whole run: {whole}, {whole.report['result']}"
    with tempfile.TemporaryDirectory() as folder:
        folders = [Path(folder, str(index)) for index in range(1, COUNT + 1)]
        for out in folders:
            shard = measured("run", *config, f"--shard={out.name}/{COUNT}", out=out, must_pass=False)
            seconds, worked = _work(shard) / _work(whole), shard.worked / whole.worked
            yield f"shard {out.name}: {shard}; {seconds:.0%} of the scenarios' time, {worked:.0%} of the work"
        merged = measured("merge", *map(str, folders), must_pass=False)
    differing = sorted({name for name, _ in _outcomes(whole) ^ _outcomes(merged)})
    yield f"merged: {merged.report['result']}; outcomes that differ: {', '.join(differing) or 'none'}"


def _work(run: MeasuredRun) -> float:
    return float(sum(entry.get("seconds", 0) for entry in run.report["scenarios"]))


def _outcomes(run: MeasuredRun) -> set[tuple[str, str]]:
    return {(entry["id"], entry["outcome"]) for entry in run.report["scenarios"]}
