"""What a load costs: a tenth of the preset, and the preset."""

import argparse
from collections.abc import Iterator

from sandbox_conformance.apis import DEFAULT_APIS
from sandbox_conformance.reports.text import measurements
from sandbox_conformance.shapes import PRESETS, Shape

from .measuring import measured

WHOLE = PRESETS["presubmit"]
# At the same rate: with the same duration, the schedule would hide what the claims cost.
TENTH = Shape(WHOLE.nodes // 10, WHOLE.pool // 10, WHOLE.rate, WHOLE.seconds / 10)


def measure(options: argparse.Namespace) -> Iterator[str]:
    subjects = [f"--config={options.config}"] if options.config else [f"--api={api}" for api in DEFAULT_APIS]
    for subject in subjects:
        costs = []
        for shape in (TENTH, WHOLE):
            run = measured("run", subject, "--feature=load", f"--load={shape}", must_pass=False)
            costs.append((run.seconds, run.worked, run.mebibytes))
            for entry in run.report["scenarios"]:
                notes = "; ".join(filter(None, [*measurements(entry), entry["message"]]))
                yield f"{entry['id']} at {shape}: {run}, {entry['outcome']} ({notes})"
        time, work, memory = (whole / tenth for tenth, whole in zip(*costs, strict=True))
        yield f"ten times the claims: {time:.1f}x time, {work:.1f}x processor, {memory:.1f}x memory"
